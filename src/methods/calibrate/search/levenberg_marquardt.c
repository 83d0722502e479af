// Levenberg-Marquardt as a trust region (Moré, 1978), with an active set for the bounds. MINPACK
// has no bounds, and drives the evaluations itself, so many starts could not share a batch.
//
// A step that is likely to be taken is asked for together with the differences around it, so an
// iteration costs one round. Differences are forward until that is too coarse, and then central.
#include "methods/calibrate/search/levenberg_marquardt.h"

#include "base/difference.h"
#include "physics/linalg/svd.h"

#include <math.h>
#include <string.h>

enum { ROUNDS_PER_UNKNOWN = 300, CRAWLING_ROUNDS = 16 };
#define FIRST_RADIUS 0.3
// A difference is lost if it changes the response by less than so many times its noise.
#define LOST_CHANGE 3.0
#define STRETCH 30.0
// A step shorter than this many standard errors is the last. It leaves a small part of itself.
#define PRECISION_WITH_A_SOLVER 0.2
#define PRECISION_OF_FORMULAS 2e-7

static size_t nodes_per_unknown(const Descent *d) {
  return d->is_central ? 2 : 1;
}

static void ask(Descent *d, bool has_point, bool has_differences) {
  const Fit *fit = d->fit;
  const size_t p = fit->p, each = has_differences ? nodes_per_unknown(d) : 0;
  const double *centre = has_point ? d->candidate : d->x;
  const double step = d->is_central ? fit_central_step(fit) : fit_forward_step(fit);
  d->has_point = has_point;
  d->has_differences = has_differences;
  d->trials.count = has_point + each * p;
  for (size_t t = 0; t < d->trials.count; t++)
    memcpy(d->trials.points + t * p, centre, p * sizeof *centre);
  for (size_t j = 0; j < p; j++) {
    double nodes[STENCIL];
    const double scale = d->stretch[j] * fit_scale(fit, j, centre[j], d->reach[j]);
    fit_stencil(fit, j, centre[j], step * scale, nodes);
    for (size_t k = 0; k < each; k++)
      d->trials.points[(has_point + j * each + k) * p + j] = nodes[k];
  }
}

static void finish(Descent *d, DescentState state) {
  d->state = state;
  d->trials.count = 0;
}

void descent_start(Descent *d, const Fit *fit, const double *x, Arena *arena) {
  const size_t p = fit->p;
  *d = (Descent){fit,
                 .trials.points = ARENA_NEW(arena, double, (1 + 2 * p) * p),
                 .x = ARENA_NEW(arena, double, p),
                 .response = ARENA_NEW(arena, double, fit->width),
                 .cost = INFINITY,
                 .cost_at_stride = INFINITY,
                 .reach = ARENA_NEW(arena, double, p),
                 .stretch = ARENA_NEW(arena, double, p),
                 .is_lost = ARENA_NEW(arena, bool, p),
                 .r = ARENA_NEW(arena, double, p *p),
                 .q = ARENA_NEW(arena, double, p),
                 .lengths = ARENA_NEW(arena, double, p),
                 .radius = FIRST_RADIUS,
                 .candidate = ARENA_NEW(arena, double, p),
                 .is_pressed = ARENA_NEW(arena, bool, p),
                 .presses = ARENA_NEW(arena, bool, p)};
  for (size_t j = 0; j < p; j++) {
    d->x[j] = d->candidate[j] = x[j];
    d->reach[j] = NAN;
    d->stretch[j] = 1;
  }
  ask(d, true, true);
}

// Finds column j of the Jacobian from the nodes that did not fail, and leaves it zero if all did.
// Returns whether none failed.
static bool difference(const Descent *d, size_t j, const double *const *responses, double *column) {
  const size_t p = d->fit->p, each = nodes_per_unknown(d), first = d->has_point + j * each;
  const double *y[2];
  double h[2];
  size_t count = 0;
  for (size_t t = first; t < first + each; t++)
    if (responses[t]) {
      y[count] = responses[t];
      h[count++] = d->trials.points[t * p + j] - d->x[j];
    }
  for (size_t i = 0; count && i < d->fit->n; i++)
    column[i] = count == 2 ? three_point_slope(d->response[i], h[0], y[0][i], h[1], y[1][i])
                           : (y[0][i] - d->response[i]) / h[0];
  return count == each;
}

// With the columns of J scaled to unit length, J = U S V', R = S V' and q = U' r.
static void reduce(Descent *d, double *jacobian, const double *residuals, const double *norms,
                   Arena *scratch) {
  const size_t n = d->fit->n, p = d->fit->p;
  double *s = ARENA_NEW(scratch, double, p), *v = ARENA_NEW(scratch, double, p *p);
  svd(jacobian, n, p, s, v);
  d->condition = 1;
  for (size_t k = 0; k < p; k++) {
    const bool is_null = s[k] < 1e-13; // It is only rounding.
    d->q[k] = is_null ? 0 : inner_product(jacobian + k * n, residuals, n) / s[k];
    d->condition = is_null ? d->condition : fmax(d->condition, 1 / s[k]);
    for (size_t j = 0; j < p; j++)
      d->r[j * p + k] = is_null ? 0 : s[k] * v[k * p + j] * norms[j];
  }
}

// The unit of the trust region for an unknown is the largest size that it has had. The columns'
// norms, as in MINPACK, would send an unknown of little effect far away. A start that is nearer to
// zero than the difference step counts as zero, since steps of its size would be lost. That shows
// only once the unknown has an effect.
static double choose_length(const Descent *d, size_t j, bool is_first_effect) {
  const double width = d->fit->high[j] - d->fit->low[j];
  if (d->fit->is_logarithmic[j])
    return fmin(width, 1);
  const double size = fmax(fabs(d->x[j]), d->lengths[j]), at_zero = 0.1 * fmin(d->reach[j], width);
  const double least = is_first_effect ? fit_forward_step(d->fit) * at_zero : 0;
  return size > least ? fmin(width, size) : at_zero;
}

static void judge_difference(Descent *d, size_t j, double norm) {
  const Fit *fit = d->fit;
  const size_t node = d->has_point + j * nodes_per_unknown(d);
  const double step = fabs(d->trials.points[node * fit->p + j] - d->x[j]);
  const double lost = LOST_CHANGE * fit->noise * d->signal;
  d->is_lost[j] = norm * step < lost && step < (fit->high[j] - fit->low[j]) / STRETCH &&
                  d->stretch[j] * fit->noise < 1;
  if (norm * step > STRETCH * STRETCH * lost)
    d->stretch[j] = fmax(1, d->stretch[j] * STRETCH * lost / (norm * step));
}

// Returns whether every difference could be taken.
static bool linearise(Descent *d, const double *const *responses, Arena *scratch) {
  const Fit *fit = d->fit;
  const size_t n = fit->n, p = fit->p;
  double *weights = ARENA_NEW(scratch, double, n), *residuals = ARENA_NEW(scratch, double, n);
  double *jacobian = ARENA_NEW(scratch, double, n *p), *norms = ARENA_NEW(scratch, double, p);
  fit_weigh(fit, d->response, weights);
  for (size_t i = 0; i < n; i++)
    residuals[i] = (d->response[i] - fit->observed[i]) * weights[i];
  d->chi_square = inner_product(residuals, residuals, n);
  d->signal = fit_signal(fit, d->response, weights);
  bool is_whole = true;
  for (size_t j = 0; j < p; j++) {
    double *column = jacobian + j * n;
    is_whole &= difference(d, j, responses, column);
    for (size_t i = 0; i < n; i++)
      column[i] *= weights[i];
    norms[j] = sqrt(inner_product(column, column, n));
    norms[j] = isfinite(norms[j]) ? norms[j] : 0;
    for (size_t i = 0; i < n; i++)
      column[i] = norms[j] > 0 ? column[i] / norms[j] : 0;
    const bool is_first_effect = norms[j] > 0 && !isfinite(d->reach[j]);
    d->reach[j] = norms[j] > 0 ? d->signal / norms[j] : INFINITY;
    d->lengths[j] = choose_length(d, j, is_first_effect);
    judge_difference(d, j, norms[j]);
  }
  reduce(d, jacobian, residuals, norms, scratch);
  return is_whole;
}

// Gives the linearised residuals R s + q after the step s.
static void predict(const Descent *d, const double *step, double *residuals) {
  const size_t p = d->fit->p;
  for (size_t k = 0; k < p; k++) {
    residuals[k] = d->q[k];
    for (size_t j = 0; j < p; j++)
      residuals[k] += d->r[j * p + k] * step[j];
  }
}

// The damping at which the step, whose components are g / (s^2 + damping), has this length.
static double find_damping(const double *s, const double *g, size_t count, double radius) {
  double damping = 0;
  for (int iteration = 0; iteration < 100; iteration++) {
    double squares = 0, slope = 0;
    for (size_t k = 0; k < count; k++) {
      const double divisor = s[k] * s[k] + damping, component = divisor > 0 ? g[k] / divisor : 0;
      squares += component * component;
      slope += divisor > 0 ? component * component / divisor : 0;
    }
    if (!(sqrt(squares) > 1.01 * radius))
      break;
    // This is Newton's step on the inverse of the length.
    damping += (sqrt(squares) / radius - 1) * squares / slope;
  }
  return damping;
}

// Completes `step`, whose held components are given, with the best within the radius.
static void solve_for_free(const Descent *d, const bool *is_held, double radius, double *step,
                           Arena *scratch) {
  const size_t p = d->fit->p;
  double *a = ARENA_NEW(scratch, double, p *p), *v = ARENA_NEW(scratch, double, p *p);
  double *s = ARENA_NEW(scratch, double, 3 * p), *g = s + p, *residuals = g + p;
  for (size_t j = 0; j < p; j++) {
    step[j] = is_held[j] ? step[j] : 0;
    for (size_t k = 0; !is_held[j] && k < p; k++)
      a[j * p + k] = d->r[j * p + k] * d->lengths[j];
  }
  predict(d, step, residuals);
  svd(a, p, p, s, v);
  double largest = 0;
  for (size_t k = 0; k < p; k++)
    largest = fmax(largest, s[k]);
  for (size_t k = 0; k < p; k++)
    g[k] = s[k] > 1e-15 * largest ? -inner_product(a + k * p, residuals, p) : 0;
  const double damping = find_damping(s, g, p, radius);
  for (size_t k = 0; k < p; k++)
    for (size_t j = 0; g[k] != 0 && j < p; j++)
      step[j] += v[k * p + j] * g[k] / (s[k] * s[k] + damping) * d->lengths[j];
}

static double bound_ahead(const Descent *d, size_t j, double step) {
  return step > 0 ? d->fit->high[j] : d->fit->low[j];
}

// The unknown whose step is the first to leave its range, or p if none does.
static size_t find_blocked(const Descent *d, const bool *is_held, const double *step) {
  size_t blocked = d->fit->p;
  double least = 1;
  for (size_t j = 0; j < d->fit->p; j++) {
    const double room = bound_ahead(d, j, step[j]) - d->x[j];
    if (!is_held[j] && step[j] != 0 && room / step[j] < least) {
      least = room / step[j];
      blocked = j;
    }
  }
  return blocked;
}

// A bound such as zero may leave other unknowns without effect, so a wary step stops short of it
// once.
static void choose_candidate(Descent *d, double radius, bool is_wary, Arena *scratch) {
  const Fit *fit = d->fit;
  const size_t p = fit->p;
  double *step = ARENA_NEW(scratch, double, 2 * p), *residuals = step + p;
  bool *is_held = d->presses;
  for (size_t j = 0; j < p; j++) {
    const double slope = inner_product(d->r + j * p, d->q, p);
    is_held[j] = d->x[j] == (slope > 0 ? fit->low[j] : fit->high[j]);
    d->candidate[j] = d->x[j];
  }
  for (size_t j; solve_for_free(d, is_held, radius, step, scratch),
                 (j = find_blocked(d, is_held, step)) < p;) {
    const double bound = bound_ahead(d, j, step[j]);
    const bool is_near = fabs(bound - d->x[j]) < 0.01 * d->lengths[j] || !is_wary;
    d->candidate[j] = d->is_pressed[j] || is_near ? bound : bound + 0.1 * (d->x[j] - bound);
    step[j] = d->candidate[j] - d->x[j];
    is_held[j] = true;
  }
  d->step_length = 0;
  for (size_t j = 0; j < p; j++) {
    if (!is_held[j])
      d->candidate[j] = fmin(fmax(d->x[j] + step[j], fit->low[j]), fit->high[j]);
    d->step_length = hypot(d->step_length, step[j] / d->lengths[j]);
  }
  predict(d, step, residuals);
  d->predicted = 0;
  for (size_t k = 0; k < p; k++)
    d->predicted += (d->q[k] - residuals[k]) * (d->q[k] + residuals[k]);
}

static double precision(const Fit *fit) {
  return fit->has_solver ? PRECISION_WITH_A_SOLVER : PRECISION_OF_FORMULAS;
}

// A fall in chi-square that is not worth another Jacobian.
static double negligible(const Descent *d) {
  const double variance = d->chi_square / (double)d->fit->n, noise = d->fit->noise * d->signal;
  return pow(precision(d->fit), 2) * variance + noise * noise;
}

// Bounds may spoil a long step, but never a short one.
static void choose_useful_candidate(Descent *d, Arena *scratch) {
  for (int tries = 0; tries < 20; tries++, d->radius /= 4) {
    choose_candidate(d, d->radius, true, scratch);
    if (d->predicted >= 0)
      return;
  }
}

// A model's landscape may be rough at every scale, and then tiny steps would gain a little for
// ever.
static bool is_crawling(Descent *d) {
  if (d->step_length > 0.01 || d->cost < d->cost_at_stride - 0.05 * d->chi_square) {
    d->cost_at_stride = d->cost;
    d->round_of_stride = d->rounds;
  }
  return d->fit->has_solver && d->rounds > d->round_of_stride + CRAWLING_ROUNDS;
}

static void try_candidate(Descent *d, bool with_differences) {
  const Fit *fit = d->fit;
  if (d->rounds < (fit->most_rounds ? fit->most_rounds : ROUNDS_PER_UNKNOWN * (fit->p + 1)))
    ask(d, true, with_differences);
  else
    finish(d, DESCENT_EXHAUSTED);
}

// A slope that rounding has hidden, as in what a command prints, would pass for a minimum.
static bool stretch_lost_steps(Descent *d) {
  bool has_any = false;
  for (size_t j = 0; j < d->fit->p; j++) {
    d->stretch[j] *= d->is_lost[j] ? STRETCH : 1;
    has_any |= d->is_lost[j];
  }
  return has_any;
}

static void plan(Descent *d, bool is_hopeful, Arena *scratch) {
  const Fit *fit = d->fit;
  choose_useful_candidate(d, scratch);
  // A region that is merely too small, as around a start near zero, must not end the search.
  for (int tries = 0;
       is_hopeful && tries < 30 && d->predicted <= negligible(d) && d->step_length > d->radius / 2;
       tries++)
    choose_candidate(d, d->radius *= 4, true, scratch);
  const bool crawls = is_crawling(d);
  if (!crawls && d->predicted > (is_hopeful ? 1 : 0.1) * negligible(d)) {
    try_candidate(d, is_hopeful);
    return;
  }
  // Forward differences may have stalled it, or may put the minimum in the wrong place.
  choose_candidate(d, fmax(d->radius, FIRST_RADIUS), false, scratch);
  const bool is_coarse = d->predicted > 10 * negligible(d) ||
                         fit_forward_step(fit) * d->condition > precision(fit) / 2;
  if (!crawls && stretch_lost_steps(d)) {
    d->radius = fmax(d->radius, FIRST_RADIUS);
    ask(d, false, true);
  } else if (is_coarse && !d->is_central && !crawls) {
    d->is_central = true;
    d->radius = FIRST_RADIUS / 10;
    ask(d, false, true);
  } else if (is_hopeful && !crawls && d->predicted > 0) {
    d->is_last = true;
    ask(d, true, false);
  } else {
    finish(d, DESCENT_CONVERGED);
  }
}

// Takes the candidate if it is better. Returns the share of the predicted fall that came true.
static double judge(Descent *d, const double *response, Arena *scratch) {
  const Fit *fit = d->fit;
  if (!isfinite(fit_cost(fit, response)))
    return -1;
  double gain = 1;
  if (isfinite(d->cost)) {
    double *weights = ARENA_NEW(scratch, double, fit->n);
    fit_weigh(fit, d->response, weights);
    gain = (d->chi_square - fit_chi_square(fit, response, weights)) / d->predicted;
  }
  if (gain > 0) {
    memcpy(d->x, d->candidate, fit->p * sizeof *d->x);
    memcpy(d->response, response, fit->width * sizeof *response);
    memcpy(d->is_pressed, d->presses, fit->p * sizeof *d->presses);
    d->cost = fit_cost(fit, response);
  }
  return gain;
}

void descent_tell(Descent *d, const double *const *responses, Arena *scratch) {
  const double gain = d->has_point ? judge(d, responses[0], scratch) : 1;
  if (!isfinite(d->cost) || d->is_last) {
    finish(d, d->is_last ? DESCENT_CONVERGED : DESCENT_FAILED);
    return;
  }
  if (d->rounds++ && d->has_point)
    d->radius = !(gain > 0.25) ? fmin(d->radius, d->step_length) / (gain > 0 ? 2 : 4)
                : gain > 0.75  ? fmax(d->radius, 2 * d->step_length)
                               : d->radius;
  if (!(gain > 0)) {
    plan(d, false, scratch);
  } else if (!d->has_differences) {
    ask(d, false, true);
  } else if (linearise(d, responses, scratch) || d->is_central) {
    plan(d, true, scratch);
  } else {
    d->is_central = true; // A node on the other side may succeed.
    ask(d, false, true);
  }
}
