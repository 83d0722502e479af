// Whether the residuals of a fit are independent and alike, as its standard errors assume, and how
// far its intervals must reach where they are not.
#pragma once

#include "methods/calibrate/search/fit.h"

// A fit, linearised at its best point. The weighted Jacobian times `map` is `basis`.
typedef struct {
  const Fit *fit;
  const double *response, *weights;
  size_t rank;
  const double *basis; // [rank][n], orthonormal
  const double *map;   // [rank][p]
  double quantile;     // A plain 95% interval reaches so many standard errors to each side.
  bool trusts_sigmas;  // Whether all sigmas are stated, and the residuals bear them out.
} LinearFit;

// How surely a test has found something. Chance gives a hint about once in 20 fits.
typedef enum { SIGN_NONE, SIGN_HINT, SIGN_CLEAR, SIGN_GLARING } NoiseSign;

// The noise of one measured quantity. A value with the weight w and the fitted value f has the
// variance constant / w^2 + growth f^2. A streak is a run of residuals that are correlated.
typedef struct {
  double constant, growth;
  NoiseSign grows, has_streaks;
  double correlation; // The correlation of neighbouring residuals, if they run in streaks.
} QuantityNoise;

typedef struct {
  QuantityNoise *quantities;
  NoiseSign experiments_differ;
  double widening;    // The largest factor by which an interval grows; 1 if none grows to speak of.
  double *reaches;    // Per unknown: half its 95% interval, or 0 if that is not widened.
  double *covariance; // [p][p], of a normal distribution with about those intervals; or NULL.
} NoiseFindings;

NoiseFindings noise_examine(const LinearFit *linear, Arena *arena);
