// The covariances that the residuals of one quantity may have, each weighed by the restricted
// likelihood of the linearised model (REML; Patterson and Thompson, 1971).
#pragma once

#include "methods/calibrate/search/noise.h"

// How a value is tied to the one before it.
typedef enum { LINK_NONE, LINK_NEXT, LINK_REPEAT } SeriesLink;

// The weighted values of a quantity, in the order of their series.
typedef struct {
  size_t count, rank, p;
  double *rows;  // [count][rank + 1]: a basis of what the fit can absorb, and the residual.
  double *gains; // [count][p]: the change of each unknown per change of the value.
  double *sizes; // The square of each fitted value, over the mean of those squares.
  SeriesLink *links;
} NoiseSeries;

// Value i has a variance in proportion to 1 + growth * sizes[i]. Within a series, values that are
// k steps apart correlate at (1 - white) * memory^k.
typedef struct {
  double growth, memory, white;
  double log_likelihood, scale; // `scale` is the most likely factor of the variances.
} NoiseShape;

typedef struct {
  NoiseShape *items; // The first is independent noise.
  size_t count;
  const NoiseShape *best;
  double ratio; // Twice the best one's gain in log-likelihood over the first.
} NoiseShapes;

NoiseShapes shapes_of_growth(const NoiseSeries *series, Arena *arena);
NoiseShapes shapes_of_streaks(const NoiseSeries *series, double growth, Arena *arena);

// What a quantity adds to the errors of the unknowns.
typedef struct {
  double *squares;         // For each unknown, the square of half its 95% interval.
  double *covariance;      // [p][p]
  double constant, growth; // A weighted value has the variance constant + growth * its size.
} NoiseShare;

// Averages the shapes by their likelihoods. The intervals are those of a mixture of Student's t.
NoiseShare shapes_average(const NoiseSeries *series, const NoiseShapes *shapes, Arena *arena);
