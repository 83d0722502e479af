// The draws and bands come from a normal distribution about the estimates, in the coordinates of
// the search. It is made as wide as the intervals are.
#include "methods/calibrate/least_squares.h"

#include "base/arrays.h"
#include "base/special.h"
#include "methods/calibrate/predict/bands.h"
#include "methods/calibrate/predict/specimens.h"
#include "methods/calibrate/warnings.h"
#include "physics/linalg/svd.h"

#include <string.h>

enum { MOST_TRIES = 32 }; // A draw that is still outside the ranges after so many tries is clipped.

static void describe_unknowns(const Inquiry *q) {
  const Objective *o = &q->starts->objective;
  const BestFit *v = q->verdict;
  const size_t p = o->fit.p, count = count_parameters(q->cal);
  double *const *figures = q->found->figures;
  for (size_t j = 0; j < p; j++) {
    const double value = figures[FIGURE_ESTIMATE][j] = unknown_value(o, j, v->best->descent.x[j]);
    if (!is_appraised(v))
      continue;
    const Judgement *u = &v->appraisal.unknowns[j];
    figures[FIGURE_STANDARD_ERROR][j] = u->error * (o->fit.is_logarithmic[j] ? value : 1);
    figures[FIGURE_LOWER][j] = unknown_value(o, j, u->ends[0]);
    figures[FIGURE_UPPER][j] = unknown_value(o, j, u->ends[1]);
    figures[FIGURE_AT_BOUND][j] = side_of_bound(&v->best->descent, j) != 0;
    figures[FIGURE_IDENTIFIABLE][j] = !u->doubts;
    memcpy(q->found->correlation + j * count, v->appraisal.correlation + j * p, p * sizeof(double));
  }
}

// Adds factor * column column' to a covariance matrix. The column may be part of that matrix.
static void add_outer_product(double *covariance, size_t p, const double *column, double factor,
                              Arena *scratch) {
  const double *copy = ARRAY_COPY(scratch, column, p);
  for (size_t i = 0; i < p * p; i++)
    covariance[i] += factor * copy[i / p] * copy[i % p];
}

// Where an unknown's interval is longer than the covariance implies, the covariance grows in the
// direction in which the other unknowns follow that one. A variance far beyond its range is
// reduced, as a prior of that width would reduce it.
static double *widened_covariance(const Appraisal *a, Arena *scratch) {
  const Fit *fit = &a->fit;
  const size_t p = fit->p;
  double *c = ARENA_NEW(scratch, double, p *p);
  for (size_t i = 0; i < p * p; i++)
    c[i] = a->noise.covariance ? a->noise.covariance[i]
                               : pow(a->quantile / NORMAL_975, 2) * a->covariance[i];
  for (size_t j = 0; j < p; j++) {
    const Judgement *u = &a->unknowns[j];
    const double x = a->best->x[j], plain = a->covariance[j * p + j];
    const double reach =
        fmax(x - fmax(u->ends[0], fit->low[j]), fmin(u->ends[1], fit->high[j]) - x);
    const double lack = pow(reach / NORMAL_975, 2) - c[j * p + j];
    if (lack > 0 && plain > 0 && isfinite(u->error) && !(u->doubts & DOUBT_RIVAL))
      add_outer_product(c, p, a->covariance + j * p, lack / plain / plain, scratch);
  }
  for (size_t j = 0; j < p; j++) {
    const double room = pow(fit->high[j] - fit->low[j], 2);
    if (c[j * p + j] > room)
      add_outer_product(c, p, c + j * p, -1 / (c[j * p + j] + room), scratch);
  }
  return c;
}

// Gives a square root of the covariance, as [p][p]. A draw is the sum of its rows, each times a
// standard normal number.
static double *find_root(const double *covariance, size_t p, Arena *scratch) {
  double *scaled = ARENA_NEW(scratch, double, p *p), *root = ARENA_NEW(scratch, double, p *p);
  double *sds = ARENA_NEW(scratch, double, 2 * p), *values = sds + p;
  for (size_t j = 0; j < p; j++)
    sds[j] = sqrt(fmax(covariance[j * p + j], 0));
  for (size_t i = 0; i < p * p; i++)
    scaled[i] = sds[i / p] > 0 && sds[i % p] > 0 ? covariance[i] / sds[i / p] / sds[i % p] : 0;
  svd(scaled, p, p, values, root);
  for (size_t i = 0; i < p * p; i++)
    root[i] *= sqrt(values[i / p]) * sds[i % p];
  return root;
}

// An unknown that has no effect may be anywhere in its range. Returns whether all are within
// theirs.
static bool try_draw(const Appraisal *a, const double *root, const Sampler *sampler, size_t row,
                     double *x) {
  const Fit *fit = &a->fit;
  memcpy(x, a->best->x, fit->p * sizeof *x);
  for (size_t k = 0; k < fit->p; k++) {
    const double z = normal_quantile(sampler_draw(sampler, row, k));
    for (size_t j = 0; j < fit->p; j++)
      x[j] += z * root[k * fit->p + j];
  }
  bool is_within = true;
  for (size_t j = 0; j < fit->p; j++) {
    if (a->unknowns[j].doubts & DOUBT_NO_EFFECT)
      x[j] = fit->low[j] + sampler_draw(sampler, row, fit->p + j) * (fit->high[j] - fit->low[j]);
    is_within &= x[j] >= fit->low[j] && x[j] <= fit->high[j];
  }
  return is_within;
}

static void draw_unknowns(const Inquiry *q, const double *covariance, Arena *scratch) {
  const size_t p = q->cal->nunknowns;
  const double *root = find_root(covariance, p, scratch);
  const Sampler sampler =
      sampler_create(SAMPLER_SOBOL, inquiry_key(q, "errors"), q->ndraws, 2 * p, scratch);
  for (size_t k = 0, row = 0; k < q->ndraws; k++) {
    double *draw = q->found->draws + k * draw_width(q->cal);
    for (int tries = 1; !try_draw(&q->verdict->appraisal, root, &sampler, row++, draw);)
      if (tries++ == MOST_TRIES)
        break;
    for (size_t j = 0; j < p; j++)
      draw[j] = unknown_value(&q->starts->objective, j, draw[j]);
  }
}

// The linearised model gives the bands of the fitted values, so no case is run for them.
static void band_fitted_values(const Inquiry *q, const NoiseLaw *law, const double *covariance) {
  const Appraisal *a = &q->verdict->appraisal;
  const size_t p = a->fit.p;
  for (size_t i = 0; i < a->fit.n; i++) {
    const double fitted = q->found->fitted[i];
    double variance = 0;
    for (size_t j = 0; j < p; j++)
      for (size_t m = 0; a->slopes[j].values[i] != 0 && m < p; m++)
        variance += a->slopes[j].values[i] * covariance[j * p + m] * a->slopes[m].values[i];
    const double reach =
        NORMAL_975 * hypot(sqrt(fmax(variance, 0)), law->inflation * noise_of(law, 0, i, fitted));
    q->found->bands[0][i] = fitted - reach;
    q->found->bands[1][i] = fitted + reach;
  }
}

static bool predict(const Inquiry *q) {
  const Appraisal *a = &q->verdict->appraisal;
  const Fit *data = &q->starts->objective.data;
  SCOPED Arena scratch = {0};
  const double *covariance = widened_covariance(a, &scratch);
  const NoiseLaw law = {data, find_scales(data, a->best->response, a->weights, &scratch), 0,
                        a->noise.quantities, a->quantile / NORMAL_975};
  draw_unknowns(q, covariance, &scratch);
  draw_specimens(q);
  correlate_draws(q, q->cal->nunknowns);
  band_fitted_values(q, &law, covariance);
  double *centre = ARENA_NEW(&scratch, double, draw_width(q->cal));
  memcpy(centre, q->found->figures[FIGURE_ESTIMATE], count_parameters(q->cal) * sizeof *centre);
  for (size_t set = 0; set < q->cal->nspecimens; set++)
    centre[new_specimen_column(q->cal, set)] = centre[centre_column(q->cal, set)];
  return predict_held_out(q, &law, centre);
}

bool conclude_least_squares(const Inquiry *q) {
  const BestFit *v = q->verdict;
  Conclusion *c = q->found;
  describe_unknowns(q);
  memcpy(c->fitted, v->best->descent.response, q->cal->nfitted * sizeof *c->fitted);
  if (!is_appraised(v)) {
    inquiry_warn(q, CODE(fit_unconverged),
                 "the search did not converge; the estimates are merely where it stopped");
    return true;
  }
  memcpy(c->sigma, v->appraisal.sigmas, q->cal->nfitted * sizeof *c->sigma);
  c->freedom = v->appraisal.freedom;
  c->reduced_chi_square = v->appraisal.reduced_chi_square;
  warn_of_least_squares(q);
  return isnan(v->appraisal.quantile) || predict(q);
}
