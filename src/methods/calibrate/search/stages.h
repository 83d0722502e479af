// What the stages of an appraisal share.
#pragma once

#include "methods/calibrate/search/appraisal.h"

#include <math.h>
#include <string.h>

enum { MAX_RETRIES = 4 }; // A poor derivative is taken again so many times.

#define ROUGH 0.1  // A derivative with this relative error is rough.
#define SPOILT 0.3 // The columns' errors spoil a singular value if they are this share of it.

struct Purpose {
  size_t unknown;
  double step; // It is 0 for the probe of an interval's end.
};

static inline double weighted_norm(const Appraisal *a, const double *values) {
  double sum = 0;
  for (size_t i = 0; i < a->fit.n; i++)
    sum += pow(values[i] * a->weights[i], 2);
  return sqrt(sum);
}

static inline double rise_at(const Appraisal *a, const double *response) {
  return fit_chi_square(&a->fit, response, a->weights) -
         fit_chi_square(&a->fit, a->best->response, a->weights);
}

static inline double *add_trial(Appraisal *a, Purpose purpose) {
  const size_t p = a->fit.p, t = a->trials.count++;
  a->purposes[t] = purpose;
  return memcpy(a->trials.points + t * p, a->best->x, p * sizeof(double));
}

static inline double scale_of(const Appraisal *a, size_t j) {
  return fit_scale(&a->fit, j, a->best->x[j], a->best->reach[j]);
}

// jacobian.c
void forget_slopes(Appraisal *a);
void ask_for_slopes(Appraisal *a);
double relative_defect(const Appraisal *a, size_t j);
void judge_columns(Appraisal *a);
void ask_for_other_steps(Appraisal *a);
void tighten(Appraisal *a);
void take_slopes(Appraisal *a, const double *const *responses, Arena *scratch);

// covariance.c
void estimate_errors(Appraisal *a, Arena *scratch);
bool is_unclear(const Appraisal *a, Arena *scratch);

// intervals.c
void ask_for_probes(Appraisal *a);
void take_probes(Appraisal *a, const double *const *responses, Arena *scratch);
void tell_profiles(Appraisal *a, const double *const *responses, Arena *scratch);
void ask_for_profiles(Appraisal *a);
void set_interval(Appraisal *a, size_t j);
