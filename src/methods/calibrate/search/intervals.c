// The ends of each interval are probed, and one where the model is not linear is sought by a
// profile.
#include "methods/calibrate/search/stages.h"
#include "physics/linalg/svd.h"

// Adds a trial at one end of the interval of unknown j, where the others follow as best they can.
// None is needed if the differences have been nearly as far, or if the range ends first.
static void add_probe(Appraisal *a, size_t j, double sign) {
  const Fit *fit = &a->fit;
  const double *x = a->best->x, *follow = a->covariance + j * fit->p;
  const double unit = sign * a->quantile / a->unknowns[j].error, end = x[j] + unit * follow[j];
  double far = 0;
  for (size_t m = 0; m < fit->p; m++)
    far = fmax(far, fabs(unit * follow[m]) / scale_of(a, m));
  if (far < 5 * fit_central_step(a->best->fit) || end <= fit->low[j] || end >= fit->high[j] ||
      end == x[j])
    return;
  double *point = add_trial(a, (Purpose){.unknown = j});
  for (size_t m = 0; m < fit->p; m++)
    point[m] = fmin(fmax(x[m] + unit * follow[m], fit->low[m]), fit->high[m]);
}

// What the solver's own error does to an estimate is added to that of the data.
static void take_tighter_solve(Appraisal *a, const double *tight) {
  const size_t n = a->fit.n;
  for (size_t j = 0; j < a->fit.p; j++) {
    double shift = 0, *error = &a->unknowns[j].error;
    for (size_t i = 0; i < n; i++)
      shift += a->gain[j * n + i] * (tight[i] - a->best->response[i]);
    a->solver_shift = fmax(a->solver_shift, fabs(shift) / *error);
    *error = hypot(*error, shift);
  }
}

void ask_for_probes(Appraisal *a) {
  for (size_t j = 0; j < a->fit.p; j++)
    if (isnormal(a->unknowns[j].error)) {
      add_probe(a, j, -1);
      add_probe(a, j, 1);
    }
  a->trials.ntight = a->fit.tight_noise > 0 && !a->is_tight;
  if (a->trials.ntight)
    add_trial(a, (Purpose){0});
}

// Whether chi-square at a probe would stay high enough if the others were fitted again. The linear
// model can tell, unless the response is far from it.
static bool confirms_end(const Appraisal *a, size_t t, const double *response, Arena *scratch) {
  const size_t n = a->fit.n, p = a->fit.p, j = a->purposes[t].unknown;
  const double *x = a->trials.points + t * p;
  double *refitted = ARENA_NEW(scratch, double, 3 * n), *departure = refitted + n,
         *misfit = departure + n;
  for (size_t i = 0; i < n; i++) {
    refitted[i] = response[i];
    departure[i] = response[i] - a->best->response[i];
    misfit[i] = response[i] - a->fit.observed[i];
  }
  for (size_t m = 0; m < p; m++) {
    const double excess = inner_product(a->gain + m * n, misfit, n);
    for (size_t i = 0; i < n; i++) {
      refitted[i] -= a->slopes[m].values[i] * excess;
      departure[i] -= a->slopes[m].values[i] * (x[m] - a->best->x[m]);
    }
  }
  const double held = pow(inner_product(a->gain + j * n, misfit, n), 2) / a->covariance[j * p + j];
  return weighted_norm(a, departure) < 2 * a->quantile &&
         rise_at(a, refitted) + held > pow(PROFILE_FAIR * a->quantile, 2);
}

// Gives a copy of the fit in which every sigma is stated, at the value that it is now taken to
// have.
static const Fit *hold_sigmas(const Appraisal *a) {
  Fit *fit = memcpy(ARENA_NEW(a->arena, Fit, 1), a->best->fit, sizeof *fit);
  double *sigma = ARENA_NEW(a->arena, double, fit->n);
  for (size_t i = 0; i < fit->n; i++)
    sigma[i] = 1 / a->weights[i];
  fit->sigma = sigma;
  fit->share = NULL;
  fit->group = ARENA_NEW(a->arena, size_t, fit->n);
  fit->ngroups = 1;
  fit->width = fit->n;
  fit_prepare(fit, a->arena);
  return fit;
}

void take_probes(Appraisal *a, const double *const *responses, Arena *scratch) {
  const size_t nprobes = a->trials.count - a->trials.ntight;
  const double *tight = a->trials.ntight ? responses[nprobes] : a->centre;
  if (tight)
    take_tighter_solve(a, tight);
  a->profiles = ARENA_NEW(a->arena, Profile, nprobes);
  for (size_t t = 0; t < nprobes; t++) {
    const double *x = a->trials.points + t * a->fit.p;
    if (!responses[t] || confirms_end(a, t, responses[t], scratch))
      continue;
    const Fit *fit = a->nprofiles ? a->profiles->fit : hold_sigmas(a);
    Profile *profile = &a->profiles[a->nprofiles++];
    *profile = (Profile){fit, a->best->x, fit_cost(fit, a->best->response),
                         a->quantile * a->quantile, .unknown = a->purposes[t].unknown};
    profile_start(profile, x, a->arena);
  }
}

void tell_profiles(Appraisal *a, const double *const *responses, Arena *scratch) {
  for (Profile *profile = a->profiles; profile < a->profiles + a->nprofiles; profile++) {
    const size_t count = profile->trials.count;
    if (count)
      profile_tell(profile, responses, scratch);
    responses += count;
  }
}

void ask_for_profiles(Appraisal *a) {
  const size_t p = a->fit.p;
  for (const Profile *profile = a->profiles; profile < a->profiles + a->nprofiles; profile++) {
    memcpy(a->trials.points + a->trials.count * p, profile->trials.points,
           profile->trials.count * p * sizeof(double));
    a->trials.count += profile->trials.count;
  }
}

// A profile only ever widens an interval, since a point that it fails to reach proves nothing.
static void widen_interval(Appraisal *a, const Profile *profile, double reach) {
  const size_t j = profile->unknown;
  Judgement *u = &a->unknowns[j];
  const double x = a->best->x[j];
  const double distance = profile->is_open ? INFINITY : fmax(profile->distance, reach);
  const bool is_upper = profile->x[j] > x;
  u->ends[is_upper] = is_upper ? x + distance : x - distance;
  if (profile->distance > 2 * reach && profile->is_open && !u->doubts)
    u->doubts = DOUBT_FLAT;
  u->is_skewed |= profile->distance > 2 * reach;
  if (distance > 10 * reach && !profile->is_open) // The derivative was that of a ripple.
    u->error = fmax(u->error, distance / a->quantile);
}

void set_interval(Appraisal *a, size_t j) {
  Judgement *u = &a->unknowns[j];
  double reach = isinf(u->error) ? INFINITY : a->quantile * u->error;
  const double low = a->fit.low[j], high = a->fit.high[j];
  u->ends[0] = a->best->x[j] - reach;
  u->ends[1] = a->best->x[j] + reach;
  for (const Profile *profile = a->profiles; profile < a->profiles + a->nprofiles; profile++)
    if (profile->unknown == j)
      widen_interval(a, profile, reach);
  if (u->doubts || isnan(reach))
    return;
  reach = fmax(reach, a->noise.reaches[j]);
  u->ends[0] = fmin(u->ends[0], a->best->x[j] - reach);
  u->ends[1] = fmax(u->ends[1], a->best->x[j] + reach);
  if (2 * reach > high - low || (u->ends[0] <= low && u->ends[1] >= high))
    u->doubts = DOUBT_WIDE;
  else if (a->fit.is_logarithmic[j] && fmin(u->ends[1], high) - fmax(u->ends[0], low) > log(100))
    u->doubts = DOUBT_DECADES;
}
