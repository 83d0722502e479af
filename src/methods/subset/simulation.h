// Subset simulation (Au and Beck, 2001): a small probability as a product of larger ones. Each
// level keeps the tenth of its points that are nearest to the event, and Markov chains breed the
// next level from those. All points are in standard normal space.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { CHAIN_LENGTH = 10 };

typedef struct {
  size_t ninputs;
  size_t size; // The points in a level, which is a multiple of CHAIN_LENGTH.
  uint64_t seed;
  // Runs further cases, whose points are [count][ninputs]. A margin is positive in the event,
  // negative outside it, and NaN if the case has failed. Returns false to stop the simulation.
  bool (*run)(void *context, const double *points, size_t count, double *margins);
  void *context;
} RareEvent;

typedef struct {
  double probability, lower, upper;
  double variation; // The coefficient of variation of the probability.
  double ancestors; // In effect, how many points of the first level the hits descend from.
  double failed;    // What the failed cases may add, which `upper` includes.
  size_t nlevels, nhidden;
  size_t ncases;
  double *weights; // Per case, in their order: the probability that it stands for.
} RareEstimate;

// Returns false if it was stopped.
bool subset_estimate(const RareEvent *event, Arena *arena, RareEstimate *estimate);
