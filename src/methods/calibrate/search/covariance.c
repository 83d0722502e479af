// The covariance of the linearised model, (J' W J)^-1. The singular values of J are judged against
// the errors of its columns.
#include "base/special.h"
#include "methods/calibrate/search/stages.h"
#include "physics/linalg/svd.h"

#define BLUR 1e-3 // A singular value that is known to be below this counts as zero.

// The singular value decomposition of the weighted Jacobian, with its columns scaled to unit
// length. Those of unknowns that are in doubt are left as zeros.
typedef struct {
  double *us, *s, *v;
  double *norms;
  // For each singular value, how large the columns' errors could have made a true zero.
  double *limits;
  size_t rank;
} Spectrum;

static Spectrum decompose(const Appraisal *a, Arena *scratch) {
  const size_t n = a->fit.n, p = a->fit.p;
  Spectrum z = {ARENA_NEW(scratch, double, p *n), ARENA_NEW(scratch, double, p),
                ARENA_NEW(scratch, double, p *p), ARENA_NEW(scratch, double, p),
                ARENA_NEW(scratch, double, p),    0};
  for (size_t j = 0; j < p; j++) {
    z.norms[j] = a->unknowns[j].doubts ? 0 : weighted_norm(a, a->slopes[j].values);
    for (size_t i = 0; z.norms[j] > 0 && i < n; i++)
      z.us[j * n + i] = a->slopes[j].values[i] * a->weights[i] / z.norms[j];
  }
  svd(z.us, n, p, z.s, z.v);
  for (size_t j = 0; j < p; j++)
    for (size_t k = 0; z.norms[j] > 0 && k < p; k++)
      z.limits[k] = hypot(z.limits[k], a->slopes[j].defect / z.norms[j] * z.v[k * p + j]);
  for (size_t k = 0; k < p; k++) {
    z.limits[k] = fmax(2 * z.limits[k], 1e-12);
    z.rank += z.s[k] > z.limits[k];
  }
  return z;
}

// The degrees of freedom of a group are its count of values less their leverages, so it pays for
// the unknowns that it fixes. They have a floor, since next to none would magnify the search's
// error.
static double freedom_of(const Appraisal *a, const Spectrum *z, size_t group) {
  const Fit *fit = &a->fit;
  double left = fit->sizes[group];
  if (left == (double)fit->n)
    return a->freedom;
  for (size_t k = 0; k < fit->p; k++)
    for (size_t i = 0; z->s[k] > z->limits[k] && i < fit->n; i++)
      left -= fit->group[i] == group ? pow(z->us[k * fit->n + i] / z->s[k], 2) : 0;
  return fit->sizes[group] > 0 ? fmax(left, fmin(1, a->freedom)) : 0;
}

static void estimate_sigmas(Appraisal *a, Arena *scratch) {
  const Fit *fit = &a->fit;
  const Spectrum z = decompose(a, scratch);
  a->freedom = (double)(fit->n - z.rank);
  double *freedoms = ARENA_NEW(scratch, double, fit->ngroups);
  for (size_t g = 0; g < fit->ngroups; g++)
    freedoms[g] = freedom_of(a, &z, g);
  const double stated = freedoms[0];
  a->reduced_chi_square = stated > 0 ? fit_sum_squares(fit, a->best->response, 0) / stated : NAN;
  a->widening =
      a->reduced_chi_square > likely_reduced_chi_square(stated) ? sqrt(a->reduced_chi_square) : 1;
  // The fewest degrees of freedom behind any estimated sigma.
  double fewest = a->widening > 1 ? stated : INFINITY;
  for (size_t g = 1; g < fit->ngroups; g++)
    fewest = fit->sizes[g] > 0 ? fmin(fewest, freedoms[g]) : fewest;
  a->quantile = fewest > 0 ? student_quantile(round(fewest)) : NAN;
  for (size_t i = 0; i < fit->n; i++) {
    const double share = freedoms[fit->group[i]] / fit->sizes[fit->group[i]];
    a->sigmas[i] = !fit->group[i] ? fit_sigma(fit, i, a->best->response[i])
                   : share > 0    ? 1 / (a->weights[i] * sqrt(share))
                                  : NAN;
    if (!isnan(a->sigmas[i]))
      a->weights[i] = 1 / (a->sigmas[i] * (fit->group[i] ? 1 : a->widening));
  }
}

// An unknown is part of a direction that the data do not see if it has a tenth of it, or if that
// would dominate its variance even with the largest singular value that may hide there.
static void find_directions(Appraisal *a, const Spectrum *z) {
  const size_t p = a->fit.p;
  for (size_t k = 0; k < p; k++) {
    double *direction = a->directions + a->ndirections * p;
    size_t members = 0;
    for (size_t j = 0; z->s[k] <= z->limits[k] && j < p; j++) {
      const double part = z->norms[j] > 0 ? z->v[k * p + j] / z->norms[j] : 0;
      const bool is_member =
          pow(part / z->limits[k], 2) > a->covariance[j * p + j] || fabs(part * z->norms[j]) > 0.1;
      direction[j] = is_member ? part : 0;
      a->unknowns[j].doubts |= is_member ? DOUBT_COMBINED : 0;
      members += is_member;
    }
    a->ndirections += members > 0;
    a->is_blurred |= members > 0 && z->limits[k] > BLUR;
  }
}

static void correlate(Appraisal *a, const Spectrum *z) {
  const size_t p = a->fit.p;
  double *c = a->correlation;
  for (size_t k = 0; k < p; k++)
    for (size_t i = 0; i < p * p; i++) {
      const bool counts = z->s[k] > z->limits[k] ||
                          a->unknowns[i / p].doubts & a->unknowns[i % p].doubts & DOUBT_COMBINED;
      c[i] += counts * (z->v[k * p + i / p] * z->v[k * p + i % p]) /
              pow(fmax(z->s[k], z->limits[k]), 2);
    }
  for (size_t i = 0; i < p * p; i++)
    if (i / p != i % p)
      c[i] = z->norms[i / p] > 0 && z->norms[i % p] > 0
                 ? fmax(-1, fmin(1, c[i] / sqrt(c[i / p * (p + 1)] * c[i % p * (p + 1)])))
                 : NAN;
  for (size_t j = 0; j < p; j++)
    c[j * (p + 1)] = 1;
}

static void examine_noise(Appraisal *a, const Spectrum *z, Arena *scratch) {
  const size_t n = a->fit.n, p = a->fit.p;
  double *basis = ARENA_NEW(scratch, double, p *n), *map = ARENA_NEW(scratch, double, p *p);
  size_t rank = 0;
  for (size_t k = 0; k < p; k++) {
    if (!(z->s[k] > z->limits[k]))
      continue;
    for (size_t i = 0; i < n; i++)
      basis[rank * n + i] = z->us[k * n + i] / z->s[k];
    for (size_t j = 0; j < p; j++)
      map[rank * p + j] = z->norms[j] > 0 ? z->v[k * p + j] / z->norms[j] / z->s[k] : 0;
    rank++;
  }
  const LinearFit linear = {
      &a->fit,     a->best->response,
      a->weights,  rank,
      basis,       map,
      a->quantile, .trusts_sigmas = a->fit.sizes[0] == (double)n && a->widening == 1};
  a->noise = noise_examine(&linear, a->arena);
}

void estimate_errors(Appraisal *a, Arena *scratch) {
  const Fit *fit = &a->fit;
  const size_t n = fit->n, p = fit->p;
  judge_columns(a);
  estimate_sigmas(a, scratch);
  const Spectrum z = decompose(a, scratch);
  for (size_t k = 0; k < p; k++)
    for (size_t j = 0; z.s[k] > z.limits[k] && j < p; j++) {
      const double part = z.norms[j] > 0 ? z.v[k * p + j] / z.norms[j] / (z.s[k] * z.s[k]) : 0;
      for (size_t m = 0; m < p; m++)
        a->covariance[j * p + m] += z.norms[m] > 0 ? part * z.v[k * p + m] / z.norms[m] : 0;
      for (size_t i = 0; i < n; i++)
        a->gain[j * n + i] += part * z.us[k * n + i] * a->weights[i];
    }
  find_directions(a, &z);
  correlate(a, &z);
  for (size_t j = 0; j < p; j++)
    a->unknowns[j].error = a->unknowns[j].doubts ? INFINITY
                           : isnan(a->quantile)  ? NAN
                                                 : sqrt(a->covariance[j * p + j]);
  examine_noise(a, &z, scratch);
}

// Whether better derivatives might change the errors, or what the data are said to fix.
bool is_unclear(const Appraisal *a, Arena *scratch) {
  bool unclear = false;
  for (size_t j = 0; j < a->fit.p; j++)
    unclear |= relative_defect(a, j) > ROUGH;
  const Spectrum z = decompose(a, scratch);
  for (size_t k = 0; k < a->fit.p; k++)
    unclear |= z.limits[k] > fmax(2 * SPOILT * z.s[k], BLUR);
  return unclear;
}
