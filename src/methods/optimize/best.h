// What an optimisation adds to its result: the best cases, and how far they can be trusted.
#pragma once

#include "methods/optimize/goal.h"

typedef struct {
  const Candidates *candidates;
  double spread; // As race_spread gives it. For a front it is 0 once NSGA-II has a population.
  size_t *best, nbest;
} BestCases;

// Finds the best cases of each search. Any that `verify` has not checked are checked first, if
// `may_verify`, and those that then fail give way to the next.
void best_cases_find(BestCases *searches, size_t count, bool may_verify);
void best_cases_store(const BestCases *searches, size_t count);
// Adds the coordinates of the dimensions that best_cases_store has used.
int best_cases_label(const void *study, const Result *result, Error *err);
