#include "methods/calibrate/search/fit.h"

#include <float.h>
#include <math.h>

// No sigma is taken to be smaller than the noise, or exact data would have an infinite likelihood.
void fit_prepare(Fit *fit, Arena *arena) {
  const double resolution = fmin(10 * fit->noise, 1e-6);
  fit->sizes = ARENA_NEW(arena, double, fit->ngroups);
  fit->floors = ARENA_NEW(arena, double, fit->ngroups);
  for (size_t i = 0; i < fit->n; i++) {
    fit->sizes[fit->group[i]]++;
    fit->floors[fit->group[i]] += pow(resolution * fit->observed[i], 2) + 1e-100;
  }
}

double fit_sum_squares(const Fit *fit, const double *fitted, size_t group) {
  double sum = 0;
  for (size_t i = 0; i < fit->n; i++) {
    const double residual = (fitted[i] - fit->observed[i]) / fit_sigma(fit, i, fitted[i]);
    sum += fit->group[i] == group ? residual * residual : 0;
  }
  return sum;
}

static double variance_of(const Fit *fit, const double *fitted, size_t group) {
  return fmax(fit_sum_squares(fit, fitted, group), fit->floors[group]) / fit->sizes[group];
}

double fit_cost(const Fit *fit, const double *fitted) {
  if (!fitted)
    return INFINITY;
  double cost = fit_sum_squares(fit, fitted, 0);
  for (size_t g = 1; g < fit->ngroups; g++)
    cost += fit->sizes[g] > 0 ? fit->sizes[g] * log(variance_of(fit, fitted, g)) : 0;
  for (size_t i = 0; fit->share && i < fit->n; i++)
    cost += fit->share[i] > 0 ? 2 * log(fit_sigma(fit, i, fitted[i]) / fit->sigma[i]) : 0;
  return cost;
}

// A group of n values with the sum of squares S has the likelihood Gamma(n/2) (pi S)^(-n/2) / 2.
double fit_log_constant(const Fit *fit) {
  double constant = -fit->sizes[0] * log(2 * M_PI) / 2;
  for (size_t i = 0; i < fit->n; i++)
    constant -= log(fit->sigma[i]);
  for (size_t g = 1; g < fit->ngroups; g++) {
    const double n = fit->sizes[g];
    constant += n > 0 ? lgamma(n / 2) - M_LN2 - n / 2 * log(M_PI * n) : 0;
  }
  return constant;
}

void fit_weigh(const Fit *fit, const double *fitted, double *weights) {
  for (size_t g = 0; g < fit->ngroups; g++) {
    const double sigma = g && fit->sizes[g] > 0 ? sqrt(variance_of(fit, fitted, g)) : 1;
    for (size_t i = 0; i < fit->n; i++)
      if (fit->group[i] == g)
        weights[i] = 1 / (sigma * fit_sigma(fit, i, fitted[i]));
  }
}

double fit_chi_square(const Fit *fit, const double *fitted, const double *weights) {
  double sum = 0;
  for (size_t i = 0; i < fit->n; i++) {
    const double residual = (fitted[i] - fit->observed[i]) * weights[i];
    sum += residual * residual;
  }
  return sum;
}

// A group that is met exactly, as a count may be, has no noise, and its weight would drown the
// rest.
double fit_signal(const Fit *fit, const double *fitted, const double *weights) {
  double all = 0, inexact = 0;
  for (size_t g = 0; g < fit->ngroups; g++) {
    double sum = 0;
    bool is_exact = g > 0;
    for (size_t i = 0; fit->sizes[g] > 0 && i < fit->n; i++)
      if (fit->group[i] == g) {
        sum += pow(fmax(fabs(fitted[i]), fabs(fit->observed[i])) * weights[i], 2);
        is_exact &= fitted[i] == fit->observed[i];
      }
    all += sum;
    inexact += is_exact ? 0 : sum;
  }
  return sqrt(inexact > 0 ? inexact : all);
}

// As a rule the scale is the unknown's own size. But that is too short near zero, and too long for
// a position far from the origin.
double fit_scale(const Fit *fit, size_t j, double x, double reach) {
  const double width = fit->high[j] - fit->low[j], size = fit->is_logarithmic[j] ? 1 : fabs(x);
  if (!(reach > 0))
    return fmax(size, 1e-3 * fmin(width, 1));
  return fmax(fmin(size, reach), fit->is_logarithmic[j] ? 0 : 0.1 * fmin(reach, width));
}

double fit_forward_step(const Fit *fit) {
  return sqrt(fit->noise);
}

double fit_central_step(const Fit *fit) {
  return cbrt(fit->noise) / 3;
}

void fit_stencil(const Fit *fit, size_t j, double x, double step, double nodes[STENCIL]) {
  const double low = fit->low[j], high = fit->high[j];
  double h = fmin(fmax(step, 64 * DBL_EPSILON * fabs(x)), (high - low) / 7);
  if (high - x < x - low)
    h = -h;
  const bool has_both_sides = x - h >= low && x - h <= high;
  nodes[0] = x + h;
  nodes[1] = has_both_sides ? x - h : x + 2 * h;
  nodes[2] = has_both_sides ? x + 2 * h : x + 3 * h;
}
