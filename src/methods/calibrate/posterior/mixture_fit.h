// Fits a mixture to weighted points.
#pragma once

#include "methods/calibrate/posterior/mixture.h"

#include <stdbool.h>

typedef struct {
  size_t d, count;
  const double *points;  // [count][d]
  const double *weights; // They add up to 1.
  double effective;      // The number of equal points that they are worth.
} WeightedPoints;

// The ellipsoid of their mean and covariance.
Ellipsoid ellipsoid_fit(const WeightedPoints *points, Arena *arena);
// It has as many parts as the points can fix, and at least one. A fine one has more, each less
// sure.
Mixture mixture_fit(const WeightedPoints *points, bool is_fine, uint64_t key, Arena *arena);
