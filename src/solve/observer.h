// Fills in a solution's outputs as the steps go by.
#pragma once

#include "solve/impacts.h"
#include "solve/peak.h"
#include "solve/solve.h"

typedef struct {
  const Problem *problem;
  Solution *solution;
  Probe probe;
  bool has[OUTPUT_IMPACT_COUNT + 1]; // which kinds are asked for
  unsigned needs[OUTPUT_IMPACT_COUNT + 1];
  Peak *peaks;  // per output
  double *sums; // per output
  Impacts impacts;
} Observer;

// These two return what was wrong with the solution, if anything.
Objection observer_start(Observer *observer, const Problem *problem, Stepper *stepper,
                         const double *start, Solution *solution);
Objection observer_advance(Observer *observer, double from);
// Writes the scalars and the impacts, once the solution has its status.
Objection observer_finish(Observer *observer);
