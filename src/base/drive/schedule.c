#include "base/drive/internal.h"

#include "base/hash.h"

#define SHORTEST_SPAN 1e-12 // Of the run. Steps get past a divisor that touches zero by this.
#define FORESIGHT 1.5       // The state is taken to move up to this many times as fast as it does.
#define LEAST_JUMP 1e-3 // Of the greatest value. A switch that changes less may come a step late.

// The next corner of the histories that count, and the span within which their splines are
// resolved.
static void look_along_curves(const Drive *d, double t, DriveLimits *limits) {
  const Terms steps = d->programs[0].steps;
  t += drive_grain(d, t);
  for (const Term *term = steps.items; term < steps.items + steps.count; term++) {
    const Curve *curve = d->tape.terms[*term].curve;
    if (!curve || !d->counts[*term])
      continue;
    limits->corner = fmin(limits->corner, curve_next_corner(curve, t));
    limits->spline = fmin(limits->spline, curve_resolved_span(curve, t));
  }
}

// Of all that is held and follows the motion.
static uint64_t hash_of_guards(const Drive *d) {
  uint64_t hash = HASH_START;
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; d->guards.count && term < steps.items + steps.count; term++)
    if (d->tape.terms[*term].is_stepwise && d->tape.terms[*term].follows & FOLLOWS_MOTION)
      hash = hash_bytes(hash, &d->values[*term], sizeof *d->values);
  return hash;
}

bool drive_enter(Drive *d, double t, const DriveState *state) {
  DrivePiece *piece = &d->piece;
  const uint64_t before = hash_of_guards(d);
  if (isinf(piece->from) || d->guards.count || t + drive_grain(d, t) >= piece->next_switch)
    drive_hold(d, t, state);
  DriveLimits limits = {INFINITY, INFINITY, INFINITY};
  if (d->kind == DRIVEN_MOTION && piece->has_curves) // Its velocity jumps at a corner.
    look_along_curves(d, t, &limits);
  piece->from = t;
  piece->until = fmin(piece->next_switch, limits.corner);
  piece->latest = nextafter(piece->until, 0);
  piece->sensed_time = INFINITY;
  return hash_of_guards(d) != before;
}

void drive_leave(Drive *d) {
  d->piece = (DrivePiece){.from = INFINITY};
  memset(d->margins, 0, (size_t)d->guards.count * sizeof *d->margins);
  memset(d->trends, 0, (size_t)d->guards.count * sizeof *d->trends);
  d->forecast_time = INFINITY;
  d->greatest_value = 0;
  memset(d->rates, 0, sizeof d->rates);
}

// An event within rounding of the last time is put there.
double drive_until(const Drive *d) {
  const double until = d->piece.until;
  return until < d->last_time && until + drive_grain(d, until) >= d->last_time ? d->last_time
                                                                               : until;
}

static bool has_features_of_motion(const Drive *d) {
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; d->senses && term < steps.items + steps.count; term++)
    if (d->tape.terms[*term].follows & FOLLOWS_MOTION && term_is_feature(d, *term))
      return true;
  return false;
}

size_t drive_count_guards(const Drive *d) {
  return (size_t)d->guards.count + has_features_of_motion(d);
}

static bool is_resolved_over(const Drive *d, double t, double span, const Interval *state) {
  Interval x[d->tape.count + 1];
  const Interval times = {t, fmax(t, fmin(t + span, fmin(d->piece.latest, d->last_time)))};
  drive_enclose(d, 0, (DriveSpan){times, state, true}, x);
  return drive_is_resolved(d, x);
}

static const Interval *sweep(const DriveState *from, const DriveState *to,
                             Interval out[STATE_SIZE]) {
  for (size_t i = 0; i < STATE_SIZE; i++)
    out[i] = interval_between(((const double *)from)[i], ((const double *)to)[i]);
  return out;
}

// Whether a pulse could hide between the state at the start of the step and this one.
static bool has_overreached(const Drive *d, double t, const DriveState *state) {
  const double span = t - d->piece.sensed_time;
  if (span <= 2 * SHORTEST_SPAN * d->last_time)
    return false;
  Interval swept[STATE_SIZE];
  return !is_resolved_over(d, d->piece.sensed_time, span, sweep(&d->piece.sensed, state, swept));
}

// Whether a product or a power that feeds this term has an operand that changes sign.
static bool may_turn(const Drive *d, Term result, const Interval *x) {
  const TapeOperation *terms = d->tape.terms;
  bool feeds[result + 1];
  memset(feeds, 0, sizeof feeds);
  feeds[result] = true;
  for (Term term = result; term > 0; term--) {
    const TapeOperation *o = &terms[term];
    if (!feeds[term] || o->is_stepwise || !d->counts[term])
      continue;
    const bool is_product =
        o->kind == TERM_MULTIPLY && !terms[o->in[0]].is_stepwise && !terms[o->in[1]].is_stepwise;
    const int nfactors = is_product ? 2 : o->kind == TERM_SQUARE || o->kind == TERM_POWER;
    for (int k = 0; k < 3; k++) {
      feeds[o->in[k]] = true;
      if (k < nfactors && x[o->in[k]].low < 0 && x[o->in[k]].high > 0)
        return true;
    }
  }
  return false;
}

// Intervals alone would often raise a false alarm while a body moves along a switch.
bool drive_may_dip(const Drive *d, Interval times, const DriveState ends[2]) {
  Interval x[d->tape.count + 1], swept[STATE_SIZE];
  drive_enclose(d, 0, (DriveSpan){times, sweep(&ends[0], &ends[1], swept), true}, x);
  for (const Term *term = d->guards.items; term < d->guards.items + d->guards.count; term++) {
    const Term margin = d->tape.terms[*term].in[0];
    if (d->counts[*term] && x[margin].low < 0 && x[margin].high > 0 && may_turn(d, margin, x))
      return true;
  }
  return false;
}

void drive_guards(Drive *d, double t, const DriveState *state, double slack, double *guards) {
  if (has_features_of_motion(d))
    guards[d->guards.count] = has_overreached(d, t, state) ? -1 : INFINITY;
  if (!d->guards.count)
    return;
  Lanes x[d->tape.count + 1];
  drive_run(d, 0, t, state, true, x);
  for (int g = 0; g < d->guards.count; g++) {
    const Term term = d->guards.items[g];
    const double margin = x[d->tape.terms[term].in[0]][0];
    guards[g] = INFINITY;
    if (!d->counts[term] || !isfinite(margin))
      continue;
    guards[g] = (d->values[term] > 0 ? margin : -margin) + slack * d->margins[g];
    d->margins[g] = fmax(d->margins[g], guards[g]);
  }
}

// How much the drive would change if this switch did. `x` has the terms as they are.
static double jump_at_switch(Drive *d, Term term, double t, const DriveState *state,
                             const Lanes *x) {
  Lanes flipped[d->tape.count + 1];
  d->values[term] = 1 - d->values[term];
  drive_run(d, 0, t, state, true, flipped);
  d->values[term] = 1 - d->values[term];
  double jump = 0;
  for (const Term *result = d->results[0]; result < d->results[0] + d->ncomponents; result++)
    jump = fmax(jump, fabs(flipped[*result][0] - x[*result][0]));
  return jump;
}

double drive_time_to_switch(Drive *d, double t, const DriveState *state) {
  Lanes x[d->tape.count + 1];
  drive_run(d, 0, t, state, true, x);
  for (int c = 0; c < d->ncomponents; c++)
    d->greatest_value = fmax(d->greatest_value, fabs(x[d->results[0][c]][0]));
  const double span = t - d->forecast_time;
  double soonest = INFINITY;
  for (int g = 0; g < d->guards.count; g++) {
    const Term term = d->guards.items[g];
    MarginTrend *trend = &d->trends[g];
    const double margin = fabs(x[d->tape.terms[term].in[0]][0]);
    // An event takes no time, and the trend outlasts it.
    *trend = (MarginTrend){margin, span > 0 ? (trend->margin - margin) / span : trend->fall};
    if (trend->fall > 0 && d->counts[term] &&
        jump_at_switch(d, term, t, state, x) > LEAST_JUMP * d->greatest_value)
      soonest = fmin(soonest, margin / trend->fall);
  }
  d->forecast_time = t;
  return soonest;
}

// The rates outlast an event, since nothing better is known just after it.
static void note_state(Drive *d, double t, const DriveState *state) {
  DrivePiece *piece = &d->piece;
  const double *now = (const double *)state, *before = (const double *)&piece->sensed;
  for (size_t i = 0; t > piece->sensed_time && i < STATE_SIZE; i++)
    d->rates[i] = (now[i] - before[i]) / (t - piece->sensed_time);
  piece->sensed_time = t;
  piece->sensed = *state;
}

// Each number of the state goes on at its latest rate, or at its velocity. Gives NULL for a drive
// that does not follow the motion.
static const Interval *foresee(const Drive *d, double span, Interval out[STATE_SIZE]) {
  if (!d->senses)
    return NULL;
  const double *now = (const double *)&d->piece.sensed;
  for (size_t i = 0; i < STATE_SIZE; i++)
    out[i] = interval_between(now[i], now[i] + FORESIGHT * span * d->rates[i]);
  for (size_t i = 0; i < 3; i++)
    out[i] = interval_hull(out[i], (Interval){now[i] + FORESIGHT * span * out[3 + i].low,
                                              now[i] + FORESIGHT * span * out[3 + i].high});
  return out;
}

// A span of time alone serves until half of it is used up.
static double resolved_span(Drive *d, double t, const DriveState *state) {
  DrivePiece *piece = &d->piece;
  if (!d->senses && piece->span > 0 && piece->horizon - t > piece->span / 2)
    return piece->horizon - t;
  if (d->senses)
    note_state(d, t, state);
  Interval foreseen[STATE_SIZE];
  double span = piece->span > 0 ? fmin(2 * piece->span, d->last_time) : d->last_time;
  while (span > SHORTEST_SPAN * d->last_time &&
         !is_resolved_over(d, t, span, foresee(d, span, foreseen)))
    span /= 2;
  piece->span = span;
  piece->horizon = t + span;
  return span;
}

void drive_limit(Drive *d, double t, const DriveState *state, DriveLimits *limits) {
  const DrivePiece *piece = &d->piece;
  if (piece->period_step < limits->formula)
    limits->formula = piece->period_step;
  if (piece->has_features)
    limits->formula = fmin(limits->formula, resolved_span(d, t, state));
  if (piece->has_curves)
    look_along_curves(d, t, limits);
}
