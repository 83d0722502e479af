// The distributions that a posterior's points are proposed from, in the normal scores of its
// priors.
#pragma once

#include "base/arena.h"
#include "methods/calibrate/posterior/chart.h"
#include "study/sampling/sampler.h"

// A component of a mixture: an ellipsoid, and the share of the mixture that lies about it.
typedef struct {
  double weight;
  double *centre;
  double *axes;    // [d][d], orthonormal
  double *lengths; // The standard deviation along each axis.
} Ellipsoid;

// About each ellipsoid lies Student's t with 5 degrees of freedom, a fifth of which is three times
// as wide. The weights add up to 1 with the prior's.
typedef struct {
  size_t d, count;
  Ellipsoid *parts;
  double prior_weight;
  // The chart that the ellipsoids lie in. It must be NULL if the prior has any weight.
  const ChartAxis *chart;
} Mixture;

// The square of a point's distance from the centre, in units of the lengths.
double ellipsoid_distance(const Ellipsoid *ellipsoid, size_t d, const double *point);
double ellipsoid_log_volume(const Ellipsoid *ellipsoid, size_t d);

double log_standard_normal(const double *point, size_t d);
// log(exp(a) + exp(b))
double log_add(double a, double b);

// Gives the log density at each of `count` points. It is infinite for a point that is off the
// chart, so that this gets no weight.
void mixture_log_densities(const Mixture *mixture, const double *scores, size_t count,
                           double *densities);
// The points follow a scrambled Sobol' sequence, so they are more even than random ones.
void mixture_draw(const Mixture *mixture, uint64_t key, size_t count, double *points);
