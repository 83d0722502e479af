#include "methods/calibrate/objective.h"

#include "study/user_model.h"

#include <string.h>

#define FARTHEST_SCORE 30.0 // A little beyond this score, the normal distribution underflows.
enum { ROUNDS_TO_A_MODE = 24 };

double unknown_value(const Objective *o, size_t j, double x) {
  const Distribution *d = &calibration_of(o->study)->unknowns[j].setting->distribution;
  if (o->has_prior)
    return isnan(x) ? x : distribution_between(d, normal_cdf(x), normal_cdf(-x));
  if (x <= o->fit.low[j] || x >= o->fit.high[j])
    return x <= o->fit.low[j] ? d->low : d->high;
  return isnan(x) ? x : fmin(fmax(o->fit.is_logarithmic[j] ? exp(x) : x, d->low), d->high);
}

// A start on the end of a range would have an infinite score, so it is moved a little inside.
double unknown_coordinate(const Objective *o, size_t j, double value) {
  if (!o->has_prior)
    return o->fit.is_logarithmic[j] ? log(value) : value;
  const Distribution *d = &calibration_of(o->study)->unknowns[j].setting->distribution;
  if (value <= d->low || value >= d->high)
    return value <= d->low ? -2 : 2;
  double low = -FARTHEST_SCORE, high = FARTHEST_SCORE;
  for (int i = 0; i < 64; i++) {
    const double middle = (low + high) / 2;
    *(unknown_value(o, j, middle) < value ? &low : &high) = middle;
  }
  return high;
}

bool has_unknown_scale(const Quantity *quantity) {
  return strcmp(quantity->sure_units, "1") == 0;
}

// Outputs of unknown scale get a sigma each, unless the unknowns could fit one of them exactly.
// Returns the number of groups.
static size_t split_groups(const Calibration *cal, size_t *group, Arena *arena) {
  size_t *counts = ARENA_NEW(arena, size_t, cal->nquantities);
  for (size_t i = 0; i < cal->nfitted; i++) {
    const size_t q = cal->measurements[i].quantity;
    counts[q] += group[i] && has_unknown_scale(&cal->quantities[q]);
  }
  for (size_t q = 0; q < cal->nquantities; q++)
    if (counts[q] && counts[q] <= cal->nunknowns)
      return cal->ngroups;
  for (size_t i = 0; i < cal->nmeasurements; i++)
    if (group[i] && counts[cal->measurements[i].quantity])
      group[i] = cal->ngroups + cal->measurements[i].quantity;
  return cal->ngroups + cal->nquantities;
}

// Describes the first `count` measurements, and then so many priors.
static void describe_values(const Calibration *cal, size_t count, size_t npriors, Fit *fit,
                            Arena *arena) {
  const size_t room = cal->nmeasurements + npriors;
  double *observed = ARENA_NEW(arena, double, room), *sigma = ARENA_NEW(arena, double, room);
  double *share = ARENA_NEW(arena, double, room);
  size_t *group = ARENA_NEW(arena, size_t, room);
  Origin *origins = ARENA_NEW(arena, Origin, count);
  bool has_shares = false;
  for (size_t i = 0; i < count; i++) {
    const Measurement *m = &cal->measurements[i];
    observed[i] = m->value;
    sigma[i] = isnan(m->sigma) ? 1 : m->sigma;
    share[i] = m->share;
    group[i] = isnan(m->sigma) ? cal->quantities[m->quantity].group : 0;
    origins[i] =
        (Origin){m->quantity, setup_of(cal, m)->experiment, cal->observations[m->observation].setup,
                 m->time + m->impact, m->observation};
    has_shares |= m->share > 0;
  }
  for (size_t j = 0; j < npriors; j++)
    sigma[count + j] = 1;
  fit->n = cal->nfitted + npriors;
  fit->width = fit->n + COMMON_FIELDS;
  fit->observed = observed;
  fit->sigma = sigma;
  fit->share = has_shares ? share : NULL;
  fit->group = group;
  fit->ngroups = split_groups(cal, group, arena);
  fit->origins = origins;
  fit->nquantities = cal->nquantities;
  fit_prepare(fit, arena);
}

// Normal scores, like logarithms, have no size of their own that steps could be proportioned to.
static Fit describe_unknowns(const Calibration *cal, bool has_prior, Arena *arena) {
  const size_t p = cal->nunknowns;
  double *low = ARENA_NEW(arena, double, p), *high = ARENA_NEW(arena, double, p);
  bool *is_logarithmic = ARENA_NEW(arena, bool, p);
  for (size_t j = 0; j < p; j++) {
    const Distribution *d = &cal->unknowns[j].setting->distribution;
    is_logarithmic[j] = has_prior || d->family == LOG_UNIFORM;
    low[j] = has_prior ? -FARTHEST_SCORE : is_logarithmic[j] ? log(d->low) : d->low;
    high[j] = has_prior ? FARTHEST_SCORE : is_logarithmic[j] ? log(d->high) : d->high;
  }
  return (Fit){p, low, high, .is_logarithmic = is_logarithmic};
}

Objective objective_create(const Study *study, bool is_former, Arena *arena) {
  const Calibration *cal = study->plan;
  const size_t p = cal->nunknowns, nfits = study_count_lists(study);
  Objective o = {study, .has_prior = cal->method == FIT_POSTERIOR,
                 .is_used = ARENA_NEW(arena, bool, nfits *p), .holds_unused = !is_former};
  o.data = describe_unknowns(cal, o.has_prior, arena);
  o.data.noise = study_noise(study);
  o.data.has_solver = study->has_model;
  // An external model prints no more digits for a tighter tolerance.
  o.data.tight_noise =
      study_is_solved(study) && study->verify != 0 ? tighter_rtol(o.data.noise) : 0;
  describe_values(cal, cal->nmeasurements, 0, &o.data, arena);
  o.fit = o.data;
  if (o.has_prior) {
    describe_values(cal, cal->nfitted, p, &o.fit, arena);
    o.fit.has_solver = true; // Its coarser precision is enough to place a proposal.
    o.fit.most_rounds = ROUNDS_TO_A_MODE;
  }
  for (size_t f = 0; f < nfits; f++)
    calibration_find_used(study, f, o.is_used + f * p);
  return o;
}

void objective_place(const Objective *o, size_t fit, const Trials *trials, TrialPoint *points,
                     Arena *arena) {
  const size_t p = o->fit.p;
  double *values = ARENA_NEW(arena, double, p);
  for (size_t t = 0; t < trials->count; t++) {
    for (size_t j = 0; j < p; j++)
      values[j] = unknown_value(o, j,
                                o->holds_unused && !fit_uses(o, fit, j)
                                    ? (o->fit.low[j] + o->fit.high[j]) / 2
                                    : trials->points[t * p + j]);
    points[t] = (TrialPoint){calibration_values(o->study, fit, values, NULL, arena),
                             .is_tight = t + trials->ntight >= trials->count};
  }
}

const double **objective_responses(const Objective *o, const Trials *trials, TrialPoint *points,
                                   Arena *arena) {
  const double **responses = ARENA_NEW(arena, const double *, trials->count);
  for (size_t t = 0; t < trials->count; t++) {
    double *response = points[t].response;
    memcpy(response + o->data.n, trials->points + t * o->fit.p,
           (o->fit.n - o->data.n) * sizeof *response);
    memcpy(response + o->fit.n, points[t].common, sizeof points[t].common);
    responses[t] = points[t].status ? NULL : response;
  }
  return responses;
}

const double **objective_evaluate(const Objective *o, Evaluator *evaluator, size_t fit,
                                  const Trials *trials, TrialPoint **evaluated, Arena *arena) {
  TrialPoint *points = ARENA_NEW(arena, TrialPoint, trials->count);
  objective_place(o, fit, trials, points, arena);
  if (evaluated)
    *evaluated = points;
  return evaluate_points(evaluator, points, trials->count, arena)
             ? objective_responses(o, trials, points, arena)
             : NULL;
}
