#include "solver/integrate/stepper.h"

#include <float.h>

// Changes of the step are in octaves, and errors in octaves above the tolerance.
#define ORDER 7.0  // of the estimated error in the step's length
#define AIM (-2.0) // for the error of the next step
#define MOST_GROWTH 2.3
#define MOST_SHRINKING 3.3
#define SHRINKING_AT_OBJECTION 2.0

#define UNKNOWN (-2000.0) // an ideal step below all others, from which no trend is downward

#define FIRST_CHANGE 0.01            // of the state, in a first step
#define FIRST_SHARE 1e-4             // of the time, at most
#define LEAST_STEP (4 * DBL_EPSILON) // of the time
// Within this share of a step from its ends, Hermite's cubic has under 1e-6 of its greatest error.
#define NEAR_END 2e-4
#define MOST_MOVE 1000.0 // tolerances, between the continuous solutions of orders 5 and 6

static double lesser(double a, double b) {
  return a < b ? a : b;
}
static double greater(double a, double b) {
  return a > b ? a : b;
}

// These two are within 1%, cheap, and the same with every C library. A double's bits are nearly
// its logarithm, and a parabola makes up the rest.
static double rough_log2(double x) {
  int64_t bits;
  memcpy(&bits, &x, sizeof x);
  const double fraction = 0x1p-52 * (double)(bits & ((INT64_C(1) << 52) - 1));
  return 0x1p-52 * (double)bits - 1023 + 0.346 * fraction * (1 - fraction);
}

static double rough_exp2(double x) {
  const double biased = x + 1023, fraction = biased - (double)(int64_t)biased;
  const int64_t bits = (int64_t)(0x1p52 * (biased - 0.34 * fraction * (1 - fraction)));
  memcpy(&x, &bits, sizeof x);
  return x;
}

// After an objection, the model is spared the remaining stages.
static void own_rate(void *stepper, const Lanes *t, const Lanes *y, Lanes *ydot) {
  Stepper *s = stepper;
  double *rates = (double *)ydot;
  if (!s->objection)
    s->objection = s->model->ode.rate(s->self, (*t)[0], (const double *)y, rates);
  double sum = 0; // Loading vectors just after their parts were stored would stall.
  for (size_t i = 0, n = s->objection ? 0 : s->layout->nstate; i < n; i++)
    sum += rates[i];
  if (!isfinite(sum))
    s->objection = objection_not_finite;
  if (s->objection)
    rates[0] = NAN;
}

static double first_step(const Stepper *s) {
  if (s->t == 0 && s->first_step > 0)
    return s->first_step;
  double fastest = 0;
  for (size_t i = 0; i < s->layout->nstate; i++)
    fastest = greater(fabs(s->ydot[i]) / (fabs(s->y[i]) + s->layout->scale[i]), fastest);
  return lesser(FIRST_CHANGE / fastest, FIRST_SHARE * s->end);
}

static int open_explicit(Stepper *s) {
  Explicit *e = &s->explicit;
  const size_t n = lanes_needed(s->layout->nstate);
  if (!e->own.y)
    e->own = verner_create(lanes_needed(s->capacity), 0, s->arena);
  const double most_squares = s->rtol * s->rtol * (double)s->layout->nstate;
  *e = (Explicit){.own = e->own,
                  .most_squares = most_squares,
                  .log_tolerance = rough_log2(most_squares) / 2,
                  .last_ideal = UNKNOWN};
  e->own.n = e->own.nlive = n;
  e->own.rate = own_rate;
  e->own.context = s;
  if (n) { // The last vector may have lanes to spare.
    e->own.y[n - 1] = lanes_all(0);
    e->own.scale[n - 1] = lanes_all(1);
    for (int stage = 0; stage < VERNER_STAGES; stage++)
      verner_rate(&e->own, stage)[n - 1] = lanes_all(0);
    memcpy(e->own.scale, s->layout->scale, s->layout->nstate * sizeof(double));
  }
  if (s->t > 0 && stepper_check(s))
    s->ydot[0] = NAN;
  e->h = first_step(s);
  return 0;
}

void explicit_plan(Stepper *s, Stages *stages, int lane) {
  Explicit *e = &s->explicit;
  const double h = greater(lesser(e->h, s->longest_step), greater(LEAST_STEP * s->t, DBL_MIN));
  e->from = s->t;
  e->to = lesser(s->t + h, s->end);
  e->length = e->to - e->from;
  stages->t[lane] = s->origin + e->from;
  stages->h[lane] = e->length;
  stages->end[lane] = s->origin + e->to;
}

// Sets the next step. As a body nears a barrier, each step must be shorter than the last, and
// heeding that trend saves every other attempt (Gustafsson's predictive control).
static bool judge(Stepper *s, double squares, double jolt) {
  squares += jolt * jolt;
  Explicit *e = &s->explicit;
  double change = (AIM - rough_log2(squares) / 2 + e->log_tolerance) * (1 / ORDER);
  if (!(squares <= e->most_squares)) {
    e->failures++;
    change = isfinite(squares) ? greater(change, -MOST_SHRINKING) : -SHRINKING_AT_OBJECTION;
    e->h = e->length * rough_exp2(change);
    return false;
  }
  const double ideal = rough_log2(e->length) + change, trend = ideal - e->last_ideal;
  e->last_ideal = change < MOST_GROWTH ? ideal : UNKNOWN;
  if (!s->stiffness.is_at_limit)                      // There the errors swing, and show no trend.
    change += greater((trend - fabs(trend)) / 2, -1); // A branch on the sign would be mispredicted.
  const double wished = e->h;
  e->h = e->length * rough_exp2(lesser(change, e->failures ? 0 : MOST_GROWTH));
  if (s->driving.drives.count && change > 0) // A row or a switch may have cut the step short.
    e->h = greater(e->h, wished);
  e->failures = 0;
  e->is_extracted = e->is_extended = false;
  s->t = e->to;
  return true;
}

bool explicit_accept(Stepper *s, const Stages *pack, int lane, double squares) {
  if (!judge(s, squares, pack->jolt[lane]))
    return false;
  s->explicit.pack = pack;
  s->explicit.lane = lane;
  const double *next = (const double *)pack->next + lane;
  double *y = s->y;
  for (const size_t *i = pack->live, *end = i + pack->nlive; i < end; i++)
    y[*i] = next[LANES * *i];
  return true;
}

static int step(Stepper *s) {
  Explicit *e = &s->explicit;
  Stages *own = &e->own;
  const size_t bytes = s->layout->nstate * sizeof(double);
  memcpy(own->y, s->y, bytes);
  memcpy(own->k, s->ydot, bytes);
  e->pack = NULL;
  for (Objection latest = NULL;; s->objection = NULL) {
    for (int lane = 0; lane < LANES; lane++)
      explicit_plan(s, own, lane);
    Lanes squares;
    verner_step(own, &squares);
    if (judge(s, lanes_sum(squares), lanes_sum(own->jolt)))
      break;
    s->objection = latest = s->objection ? s->objection : latest;
    if (e->failures >= MAX_FAILURES_PER_STEP || e->h < LEAST_STEP * s->t)
      return -1;
  }
  memcpy(s->y, own->next, bytes);
  memcpy(s->ydot, verner_rate(own, VERNER_END), bytes);
  return 0;
}

// What it gives depends on t alone, and not on what was asked before.
static int interpolate(Stepper *s, double t) {
  Explicit *e = &s->explicit;
  if (e->pack && !e->is_extracted)
    verner_extract(e->pack, e->lane, &e->own);
  e->is_extracted = true;
  const double share = (t - e->from) / e->length;
  const bool is_inside = share > NEAR_END && share < 1 - NEAR_END;
  if (is_inside && !e->is_extended) {
    s->objection = NULL;
    verner_extend(&e->own, e->pack, e->lane, MOST_MOVE * MOST_MOVE * e->most_squares);
    s->objection = NULL;
    e->is_extended = true;
  }
  verner_interpolate(&e->own, share, is_inside, (Lanes *)s->between);
  return 0;
}

static double mean(const Stepper *s, size_t unknown) {
  const Explicit *e = &s->explicit;
  return e->pack ? verner_mean(e->pack, LANES * unknown + (size_t)e->lane)
                 : verner_mean(&e->own, unknown);
}

const Integrator explicit_integrator = {
    .step = step, .interpolate = interpolate, .open = open_explicit, .mean = mean};
