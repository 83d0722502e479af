// Searches of the unit cube of a study's ranges, one for each value of its lists. They advance in
// step, so that their points share each round, until each has as many as the study has samples.
//
// No search may ask how many that is. Then a study with more samples has the same ones first.
#pragma once

#include "base/hash.h"
#include "methods/outcome.h"

// A trail is the history of one search: the points that it has tried, in their order.
typedef struct {
  Outcome *outcome;
  const Study *study;
  size_t number, d; // The number of the search, and the count of the ranges.
  size_t count;
  double *points;   // [count][d]
  size_t *rows;     // The row of each point in the outcome.
  bool *is_uniform; // Whether each point comes from the study's Sobol' sequence.

  size_t nproposed; // The points for the next round. They follow the tried ones in `points`.
  size_t nuniform;  // How many points of the study's Sobol' sequence it has used.
  uint64_t draws;   // How many random numbers it has used.
} Trail;

// Learns from the points that are new in the trail, and proposes at least one more.
typedef void Propose(void *state, Trail *trail, Arena *scratch);

// Makes an empty trail for each search.
Trail *trails_create(Outcome *outcome);
// Runs rounds until every trail is full. `states` has a state of `size` bytes for each trail, or is
// NULL. Returns whether all cases are finished.
bool trails_extend(Trail *trails, Propose *propose, void *states, size_t size);

static inline const double *trail_point(const Trail *trail, size_t i) {
  return trail->points + i * trail->d;
}
void trail_propose(Trail *trail, const double *point);
void trail_propose_uniform(Trail *trail, size_t count);
// Whether the point's case has been run.
bool trail_has_tried(const Trail *trail, const double *point, Arena *scratch);

uint64_t trail_random_bits(Trail *trail);
static inline double trail_random(Trail *trail) {
  return hash_unit(trail_random_bits(trail));
}

// Gives the range that a coordinate of the unit cube stands for.
const Setting *range_at(const Study *study, size_t column);
// How many values a range of whole numbers has; 0 for any other.
double range_count_values(const Setting *range);

static inline double squared_distance(const double *a, const double *b, size_t d) {
  double sum = 0;
  for (size_t j = 0; j < d; j++)
    sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}
