// What the methods of fitting share. Each asks for trial points and is then told their responses,
// so that its caller can put the points of many into one batch. All are deterministic.
#pragma once

#include "base/arena.h"

#include <math.h>
#include <stdbool.h>

#define GLOBAL_ERROR 100.0 // The error of a whole case may be so many times the noise.

// Where a value was measured. Those of a quantity are in the order of experiment, setup and time.
typedef struct {
  size_t quantity, experiment, setup;
  size_t moment; // The number of its time or impact.
  size_t row;    // The number of its row, in the order of the files.
} Origin;

typedef struct {
  size_t p; // The number of unknowns.
  // The bounds. Like all points, they are logarithms where `is_logarithmic` says so.
  const double *low, *high;
  const bool *is_logarithmic;

  size_t n; // The number of measured values.
  const double *observed;
  const double *sigma; // It is 1 where no sigma is stated.
  const size_t *group; // Group 0 has the stated sigmas. Each other group shares an unknown one.
  size_t ngroups;
  size_t width; // The length of a response: the n values, and whatever the caller keeps with them.

  double noise;       // The relative noise of a response.
  bool has_solver;    // Whether that noise is the tolerance of a solver.
  double tight_noise; // The noise at the tighter tolerance, or 0 if that is not to be used.

  // These are optional.
  const double *share; // A relative sigma is this share of the fitted value, but at least `sigma`.
  const Origin *origins; // An appraisal needs them.
  size_t nquantities;
  size_t most_rounds; // The most rounds that a descent may take.

  // fit_prepare sets these: each group's count of values, and the floor of its sum of squares.
  double *sizes, *floors;
} Fit;

void fit_prepare(Fit *fit, Arena *arena);

// The points that a method waits for; none once it has finished. It is told a response for each, or
// NULL where that failed.
typedef struct {
  size_t count;
  double *points; // [count][p]
  size_t ntight;  // So many of the last points are to be solved at a tighter tolerance.
} Trials;

// The stated sigma of value i, where the model gives `fitted`. A relative one is a share of that,
// since a share of the measured value would favour the values that came out low.
static inline double fit_sigma(const Fit *fit, size_t i, double fitted) {
  return fit->share ? fmax(fit->sigma[i], fit->share[i] * fabs(fitted)) : fit->sigma[i];
}

// The sum of the squares of a group's residuals, each over its stated sigma.
double fit_sum_squares(const Fit *fit, const double *fitted, size_t group);
// Minus twice the logarithm of the likelihood, but for a constant; infinite for NULL.
double fit_cost(const Fit *fit, const double *fitted);
// What completes the likelihood: its logarithm is this, less half the cost. Each sigma that is not
// stated is integrated out, under the prior 1 / sigma.
double fit_log_constant(const Fit *fit);
// Sets each weight to the inverse of its sigma. A sigma that is not stated gets its most likely
// value.
void fit_weigh(const Fit *fit, const double *fitted, double *weights);

double fit_chi_square(const Fit *fit, const double *fitted, const double *weights);
// The weighted norm of the data or the response, whichever is larger.
double fit_signal(const Fit *fit, const double *fitted, const double *weights);

// The length to which a difference step in unknown j is proportioned. `reach` is the change in it
// that would alter the response by its own size; NaN if that is not known yet.
double fit_scale(const Fit *fit, size_t j, double x, double reach);
// These give the difference steps, relative to that length, at which the errors of truncation and
// of noise are alike.
double fit_forward_step(const Fit *fit);
double fit_central_step(const Fit *fit);

enum { STENCIL = 3 };
// Where to evaluate unknown j around x, within its bounds. The first suits a forward difference,
// the first two a central one, and the last shows the error of that.
void fit_stencil(const Fit *fit, size_t j, double x, double step, double nodes[STENCIL]);
