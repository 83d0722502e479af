// Looks for hidden modes: regions of the event that the levels have passed by, because the margin
// gives no hint of them until one is close.
#pragma once

#include "methods/subset/simulation.h"

#include "base/hash.h"
#include "study/sampling/distribution.h"

// A hidden mode is known by a ray from the origin, which enters the event at this distance.
typedef struct {
  const double *direction; // A unit vector.
  double distance;
} HiddenMode;

// What the levels have found.
typedef struct {
  const double *points, *margins; // The points and margins of the last level.
  const size_t *ancestors;
  double probability;
  HiddenMode *modes; // The hidden modes that the levels were led to.
  size_t nmodes;
} KnownRegions;

// A hit is a point in the event, and its ancestor is the point of the first level that its chain
// descends from. The hits of one ancestor rise and fall together, across the levels too. This sets
// `share` to the share of the `size` points that `is_counted` marks. It returns sum(w^2), where w
// is each ancestor's share of the marked points.
double measure_kinship(const size_t *ancestors, const bool *is_counted, size_t size, double *share);

// The radius at which modes are sought. A plane at that distance has a tenth of the probability
// beyond it.
double modes_radius(double probability);

// Appends the modes that it finds. `stream` keys its random numbers. Returns false if stopped.
bool modes_find(const RareEvent *event, uint64_t stream, KnownRegions *known, Arena *arena);

static inline double draw_normal(uint64_t stream, size_t counter) {
  return normal_quantile(hash_unit(hash_random(stream, counter)));
}
