// Fits a mixture of normal distributions to weighted points, as the next proposal.
#pragma once

#include "methods/calibrate/posterior/mixture.h"

#include <stdbool.h>

typedef struct {
  size_t d, count;
  const double *points;  // [count][d]
  const double *weights; // They add up to 1.
  double effective;      // The number of equal points that they are worth.
} WeightedPoints;

// Gives the ellipsoid of the points' mean and covariance.
Ellipsoid ellipsoid_fit(const WeightedPoints *points, Arena *arena);
// The mixture has as many components as the points can fix, and at least one. A fine mixture has
// more, and each of them rests on fewer points.
Mixture mixture_fit(const WeightedPoints *points, bool is_fine, uint64_t key, Arena *arena);
