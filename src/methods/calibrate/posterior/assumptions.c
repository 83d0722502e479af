#include "methods/calibrate/posterior/assumptions.h"

#include "base/special.h"
#include "methods/calibrate/warnings.h"
#include "physics/linalg/svd.h"

#include <string.h>

#define STEP 0.5 // The step of the differences, in standard deviations of the posterior.
// The solver's error may be this large, as a norm over all values in units of their sigmas. No
// estimate can then move by more than this share of its standard error.
#define SOLVER_ERROR 0.2
// The data fix a direction if the root of their share in its curvature is above this.
#define FIXED_BY_DATA 0.5
#define WORTH_A_WARNING 1.5
// Thinned data must keep so many more values than there are unknowns.
enum { FEWEST_SPARE_VALUES = 4 };

// The differences are along the axes of the mode.
static LinearFit linearise(const Fit *data, const Ellipsoid *mode, const double *centre,
                           const double *const *responses, const double *weights, Arena *scratch) {
  const size_t n = data->n, p = data->p;
  double *basis = ARENA_NEW(scratch, double, p *n), *map = ARENA_NEW(scratch, double, p *p);
  double *s = ARENA_NEW(scratch, double, p), *v = ARENA_NEW(scratch, double, p *p);
  for (size_t k = 0; k < p; k++)
    for (size_t i = 0; responses[k] && i < n; i++)
      basis[k * n + i] = (responses[k][i] - centre[i]) * weights[i] / STEP;
  svd(basis, n, p, s, v);
  size_t rank = 0;
  for (size_t k = 0; k < p; k++) {
    if (!(s[k] > FIXED_BY_DATA))
      continue;
    for (size_t i = 0; i < n; i++)
      basis[rank * n + i] = basis[k * n + i] / s[k];
    for (size_t m = 0; m < p; m++)
      for (size_t j = 0; j < p; j++)
        map[rank * p + j] += v[k * p + m] / s[k] * mode->lengths[m] * mode->axes[m * p + j];
    rank++;
  }
  return (LinearFit){data, centre, weights, rank, basis, map, NORMAL_975, .trusts_sigmas = true};
}

// Values that err together are worth fewer independent ones, by the square of the widening. So a
// series that is thinned by that much loses little, and is nearly free of streaks.
static const char *advise(const LinearFit *linear, const NoiseFindings *noise, double widening,
                          Arena *scratch) {
  const Fit *data = linear->fit;
  const double step = ceil(widening * widening);
  bool has_streaks = false;
  for (size_t i = 0; i < data->nquantities; i++)
    has_streaks |= noise->quantities[i].has_streaks != SIGN_NONE;
  const bool can_thin = has_streaks && !noise->experiments_differ &&
                        (double)data->n / step >= (double)(data->p + FEWEST_SPARE_VALUES);
  return arena_printf(scratch,
                      "The posterior does not allow for that, so it may be %.3g times too narrow. "
                      "Quote the intervals of least squares instead%s",
                      noise->widening,
                      can_thin ? arena_printf(scratch, ", or keep only one row in %.0f", step)
                               : "");
}

// Chance alone gives either warning under once in 100 fits.
static void test_noise(const Inquiry *q, const LinearFit *linear, Arena *scratch) {
  const Fit *data = linear->fit;
  Conclusion *c = q->found;
  c->freedom = (double)(data->n - linear->rank);
  const double stated = data->sizes[0] * c->freedom / (double)data->n;
  c->reduced_chi_square = stated > 0 ? fit_sum_squares(data, linear->response, 0) / stated : NAN;
  const double excess = sqrt(fmax(1, c->reduced_chi_square));
  c->posterior.too_narrow = stated > 0 && excess > likely_reduced_chi_square(stated) ? excess : 1;
  if (c->posterior.too_narrow > 1)
    inquiry_warn(
        q, CODE(residuals_too_large),
        "the residuals exceed the stated errors (reduced chi-square %.3g): the model or the "
        "sigmas are wrong. The posterior believes them, so it is too narrow; without a sigma, "
        "it estimates one",
        c->reduced_chi_square);
  const NoiseFindings noise = noise_examine(linear, scratch);
  if (noise.widening > WORTH_A_WARNING * excess) {
    c->posterior.too_narrow = noise.widening;
    warn_of_noise(q, &noise, advise(linear, &noise, noise.widening / excess, scratch));
  }
  warn_of_poor_fit(q, linear->weights);
}

size_t test_assumptions(Inquiry *q, const Ellipsoid *mode) {
  const Objective *o = &q->starts->objective;
  const size_t p = o->fit.p, ntight = o->data.tight_noise > 0;
  SCOPED Arena scratch = {0};
  const Trials trials = {p + ntight, ARENA_NEW(&scratch, double, (p + 1) * p), ntight};
  for (size_t i = 0; i < trials.count * p; i++)
    trials.points[i] =
        mode->centre[i % p] + (i < p * p ? STEP * mode->lengths[i / p] * mode->axes[i] : 0);
  q->evaluator->progress.stage = "testing the solver and the noise";
  const double **responses = objective_evaluate(o, q->evaluator, q->fit, &trials, NULL, &scratch);
  if (!responses)
    return 0;
  const double *centre = q->verdict->best->descent.response;
  double *weights = ARENA_NEW(&scratch, double, o->data.n), error = 0;
  fit_weigh(&o->data, centre, weights);
  for (size_t i = 0; ntight && responses[p] && i < o->data.n; i++)
    error = hypot(error, (responses[p][i] - centre[i]) * weights[i]);
  q->is_tight = error > SOLVER_ERROR;
  const LinearFit linear = linearise(&o->data, mode, centre, responses, weights, &scratch);
  test_noise(q, &linear, &scratch);
  return trials.count;
}
