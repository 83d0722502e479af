// The search for the least of one objective: a race of CMA-ES runs from the best points of a Sobol'
// sample. Once the last run has converged, another race begins, with a larger population.
//
// A study may end long before that, and a search cannot ask when. So it opens with one short run,
// from the best of the sample's first points. The races take nothing from that run.
#pragma once

#include "methods/optimize/goal.h"

typedef struct RaceRun RaceRun;

typedef struct {
  Candidates candidates;
  bool has_opened;
  size_t nraces;      // The number of races that have ended.
  size_t sample_from; // The first case of the present race.
  size_t rounds;      // The rounds since the runs of the present race began.
  RaceRun *runs;
  size_t nruns;
} Race;

Propose race_propose;

// How much the objective varies in the leading run's last generation. It is 0 once a race has
// ended, and infinite before any of its runs has had a generation.
double race_spread(const Race *race);
