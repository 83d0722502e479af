// Adaptive importance sampling. Each round proposes its points from a mixture that is fitted to all
// the points before it. The caller evaluates them, so a round can fill any number of cores.
#pragma once

#include "methods/calibrate/posterior/mixture.h"

#include <stdbool.h>

enum { MOST_IMPORTANCE_ROUNDS = 40, OTHER_CHARTS = 2 };

typedef struct {
  size_t d, round_size;
  double goal; // The effective sample size at which it stops.
  uint64_t key;
  // A proposal may choose one of these in place of the scores.
  const ChartAxis *charts[OTHER_CHARTS];

  size_t nrounds; // This counts the round whose points wait for their densities.
  Mixture proposals[MOST_IMPORTANCE_ROUNDS];
  size_t ndefensive[MOST_IMPORTANCE_ROUNDS]; // Points that a round takes from an early proposal.
  double *points;                            // [rounds * round_size][d]
  // The log density of the target at each point; -infinity where its cases fail.
  double *log_densities;
  // Those of the point's own proposal, and of the sum of all the proposals.
  double *log_own, *log_all;

  // The sample so far is the points from `first` on.
  size_t first, count;
  double *weights; // The weights of those points, which add up to 1.
  double effective, log_evidence;
  Arena *arena;
} Importance;

// The caller sets the members up to `charts`.
void importance_start(Importance *importance, const Mixture *first_proposal, Arena *arena);
// Call this once the latest round has its densities. Returns whether it has proposed another round.
bool importance_advance(Importance *importance);

// Gives the numbers of `count` points, in random order, that stand for the sample with equal
// weights.
void importance_resample(const Importance *importance, size_t count, size_t *chosen);
