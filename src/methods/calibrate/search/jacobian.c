// The Jacobian at a fit's best point. Each column is a central difference, and a third point gives
// its error. A poor column is taken again with other steps, or at a tighter tolerance.
#include "base/difference.h"
#include "methods/calibrate/search/stages.h"

enum { STEP_FACTOR = 5 }; // The ratio of one try's step to the next one's.

// A derivative is good, or is lost, at these relative errors.
#define GOOD 0.02
#define LOST 0.33

static void add_stencil(Appraisal *a, size_t j, double step) {
  double nodes[STENCIL];
  fit_stencil(&a->fit, j, a->best->x[j], step, nodes);
  for (size_t k = 0; k < STENCIL; k++)
    add_trial(a, (Purpose){j, fabs(nodes[0] - a->best->x[j])})[j] = nodes[k];
}

static double first_step(const Appraisal *a, size_t j) {
  return fit_central_step(&a->fit) * scale_of(a, j);
}

void forget_slopes(Appraisal *a) {
  for (size_t j = 0; j < a->fit.p; j++)
    a->slopes[j] = (Slope){a->slopes[j].values, .defect = INFINITY, .step = first_step(a, j)};
}

void ask_for_slopes(Appraisal *a) {
  for (size_t j = 0; j < a->fit.p; j++)
    add_stencil(a, j, first_step(a, j));
}

static double weighted_noise(const Appraisal *a) {
  return a->fit.noise * fit_signal(&a->fit, a->centre, a->weights);
}

// Keeps the derivative from trials t to t + 2 if it is the best so far. Its error is how far a
// cubic through all four points moves it, but no less than the noise that shorter steps have shown.
static void take_stencil(Appraisal *a, size_t t, const double *const *y, Arena *scratch) {
  const size_t n = a->fit.n, j = a->purposes[t].unknown;
  if (!y[t] || !y[t + 1] || !y[t + 2])
    return;
  Slope *kept = &a->slopes[j];
  const double *centre = a->centre, step = a->purposes[t].step, noise = weighted_noise(a);
  double h[STENCIL], *slopes = ARENA_NEW(scratch, double, 2 * n), *errors = slopes + n;
  for (size_t k = 0; k < STENCIL; k++)
    h[k] = a->trials.points[(t + k) * a->fit.p + j] - a->best->x[j];
  for (size_t i = 0; i < n; i++) {
    slopes[i] = three_point_slope(centre[i], h[0], y[t][i], h[1], y[t + 1][i]);
    errors[i] = (slopes[i] - three_point_slope(centre[i], h[0], y[t][i], h[2], y[t + 2][i])) *
                h[1] / (h[2] - h[1]);
  }
  double least = fmax(noise / 16, step > kept->step ? kept->noise : 0);
  if (weighted_norm(a, slopes) * step < GLOBAL_ERROR * noise) // The solver's error may look smooth.
    least = fmax(least, GLOBAL_ERROR * noise / 2);
  const double defect = fmax(weighted_norm(a, errors), least / step);
  if (defect < kept->defect && isfinite(weighted_norm(a, slopes)))
    *kept = (Slope){memcpy(kept->values, slopes, n * sizeof *slopes), defect, step, defect * step,
                    a->rounds ? copysign(1, step - kept->step) : 0};
}

double relative_defect(const Appraisal *a, size_t j) {
  const double norm = weighted_norm(a, a->slopes[j].values);
  return norm > 0 ? a->slopes[j].defect / norm : INFINITY;
}

void judge_columns(Appraisal *a) {
  const double noise = GLOBAL_ERROR * weighted_noise(a);
  for (size_t j = 0; j < a->fit.p; j++) {
    const double defect = relative_defect(a, j);
    a->unknowns[j].is_rough = defect > ROUGH && defect <= LOST;
    if (defect > LOST)
      a->unknowns[j].doubts = isinf(a->slopes[j].defect)    ? DOUBT_FAILS
                              : a->slopes[j].noise <= noise ? DOUBT_NO_EFFECT
                                                            : DOUBT_NOISY;
  }
}

// A poor column is first tried with a longer and a shorter step, and then further in the direction
// that helped. The closer the columns are to being dependent, the better they must be.
void ask_for_other_steps(Appraisal *a) {
  for (size_t j = 0; j < a->fit.p; j++) {
    Slope *slope = &a->slopes[j];
    const bool is_poor = !(relative_defect(a, j) < fmin(GOOD, SPOILT / a->best->condition));
    if (is_poor && (a->rounds == 1 || slope->trend < 0))
      add_stencil(a, j, slope->step / STEP_FACTOR);
    if (is_poor && (a->rounds == 1 || slope->trend > 0))
      add_stencil(a, j, slope->step * STEP_FACTOR);
    slope->trend = 0;
  }
}

void tighten(Appraisal *a) {
  a->fit.noise = a->fit.tight_noise;
  a->is_tight = true;
  a->rounds = 0;
  ask_for_slopes(a);
  add_trial(a, (Purpose){0});
}

void take_slopes(Appraisal *a, const double *const *responses, Arena *scratch) {
  if (a->is_tight && !a->rounds) {
    const double *centre = responses[a->trials.count - 1];
    if (!centre) { // The tighter solve has failed, so the looser derivatives must do.
      a->fit.noise = a->best->fit->noise;
      a->rounds = MAX_RETRIES;
      return;
    }
    memcpy(a->centre, centre, a->fit.n * sizeof *centre);
    forget_slopes(a);
  }
  for (size_t t = 0; t + STENCIL <= a->trials.count; t += STENCIL)
    take_stencil(a, t, responses, scratch);
}
