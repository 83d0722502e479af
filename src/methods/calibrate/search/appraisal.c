// Leads an appraisal through its stages: the Jacobian, the covariance, and then the intervals.
#include "methods/calibrate/search/stages.h"

#include "base/arrays.h"

void appraisal_start(Appraisal *a, const Descent *best, Arena *arena) {
  const size_t n = best->fit->n, p = best->fit->p,
               most = 2 * p * (STENCIL + profile_most_trials(p));
  *a = (Appraisal){*best->fit, best, .trials.points = ARENA_NEW(arena, double, most *p),
                   .arena = arena};
  a->purposes = ARENA_NEW(arena, Purpose, most);
  a->unknowns = ARENA_NEW(arena, Judgement, p);
  a->slopes = ARENA_NEW(arena, Slope, p);
  for (size_t j = 0; j < p; j++)
    a->slopes[j].values = ARENA_NEW(arena, double, n);
  a->correlation = ARENA_NEW(arena, double, p *p);
  a->covariance = ARENA_NEW(arena, double, p *p);
  a->directions = ARENA_NEW(arena, double, p *p);
  a->gain = ARENA_NEW(arena, double, p *n);
  a->sigmas = ARENA_NEW(arena, double, n);
  a->centre = ARRAY_COPY(arena, best->response, n);
  fit_weigh(&a->fit, a->centre, a->weights = ARENA_NEW(arena, double, n));
  forget_slopes(a);
  ask_for_slopes(a);
}

// Only a fall beyond what the response's noise can make counts.
static void watch_for_falls(Appraisal *a, const double *const *responses) {
  const Fit *fit = a->best->fit;
  const double least = fit_chi_square(fit, a->best->response, a->weights);
  const double noise = GLOBAL_ERROR * fit->noise * fit_signal(fit, a->best->response, a->weights);
  double fall = !a->rounds ? a->best->predicted : 0;
  for (size_t t = 0; t + a->trials.ntight < a->trials.count; t++)
    if (responses[t])
      fall = fmax(fall, -rise_at(a, responses[t]));
  if (least > noise * noise)
    a->fall = fmax(a->fall, fall / fmax(1, least / (double)fit->n));
}

// Returns whether it has asked for any trial points.
static bool ask_for_better_slopes(Appraisal *a, Arena *scratch) {
  if (a->rounds++ < MAX_RETRIES)
    ask_for_other_steps(a);
  if (!a->trials.count && a->fit.tight_noise > 0 && !a->is_tight && is_unclear(a, scratch))
    tighten(a);
  a->trials.ntight = a->is_tight ? a->trials.count : 0;
  return a->trials.count;
}

void appraisal_tell(Appraisal *a, const double *const *responses, Arena *scratch) {
  watch_for_falls(a, responses);
  if (a->phase == APPRAISAL_DIFFERENCING) {
    take_slopes(a, responses, scratch);
    a->trials.count = 0;
    if (ask_for_better_slopes(a, scratch))
      return;
    estimate_errors(a, scratch);
    a->phase = APPRAISAL_PROBING;
    ask_for_probes(a);
    if (a->trials.count)
      return;
  }
  if (a->phase == APPRAISAL_PROBING)
    take_probes(a, responses, scratch);
  else
    tell_profiles(a, responses, scratch);
  a->phase = APPRAISAL_PROFILING;
  a->trials.count = a->trials.ntight = 0;
  ask_for_profiles(a);
  for (size_t j = 0; !a->trials.count && j < a->fit.p; j++)
    set_interval(a, j);
}

bool appraisal_compare(Appraisal *a, const Descent *other) {
  const double rise = rise_at(a, other->response);
  bool is_near = true;
  for (size_t j = 0; j < a->fit.p; j++) {
    Judgement *u = &a->unknowns[j];
    const double distance = fabs(other->x[j] - a->best->x[j]), reach = a->quantile * u->error;
    const bool is_beside = distance <= a->slopes[j].step;
    is_near &= is_beside && isfinite(u->error);
    const bool is_outside =
        other->x[j] < u->ends[0] - 2 * reach || other->x[j] > u->ends[1] + 2 * reach;
    if (is_beside || !is_outside || !(rise < a->quantile * a->quantile))
      continue;
    u->doubts |= DOUBT_RIVAL;
    u->ends[0] = fmin(u->ends[0], other->x[j] - reach);
    u->ends[1] = fmax(u->ends[1], other->x[j] + reach);
  }
  return rise < 1 || is_near;
}
