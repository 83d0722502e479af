#include "base/drive/internal.h"

#include "base/hash.h"

#define SHORTEST_SPAN 1e-12 // Of the run. Steps get past a divisor that touches zero by this.
#define FORESIGHT 1.5       // The state is taken to move up to this many times as fast as it does.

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

static uint64_t hash_of_guards(const Drive *d) {
  uint64_t hash = HASH_START;
  for (int g = 0; g < d->guards.count; g++)
    hash = hash_random(hash, d->values[d->guards.items[g]] > 0);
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
}

// An event within rounding of the last time is put there.
double drive_until(const Drive *d) {
  const double until = d->piece.until;
  return until < d->last_time && until + drive_grain(d, until) >= d->last_time ? d->last_time
                                                                               : until;
}

size_t drive_count_guards(const Drive *d) {
  return (size_t)d->guards.count;
}

void drive_guards(Drive *d, double t, const DriveState *state, double slack, double *guards) {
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

// Each number of the state goes on at its rate since the last step, or at its velocity.
static void foresee(const DrivePiece *piece, double t, const DriveState *state, double span,
                    Interval *out) {
  const double *now = (const double *)state, *before = (const double *)&piece->sensed;
  for (size_t i = 0; i < STATE_SIZE; i++) {
    const double rate =
        t > piece->sensed_time ? (now[i] - before[i]) / (t - piece->sensed_time) : 0;
    out[i] = interval_between(now[i], now[i] + FORESIGHT * span * rate);
  }
  for (size_t i = 0; i < 3; i++)
    out[i] = interval_hull(out[i], (Interval){now[i] + FORESIGHT * span * out[3 + i].low,
                                              now[i] + FORESIGHT * span * out[3 + i].high});
}

static bool is_resolved_over(const Drive *d, double t, const DriveState *state, double span) {
  Interval x[d->tape.count + 1], foreseen[STATE_SIZE];
  if (d->senses)
    foresee(&d->piece, t, state, span, foreseen);
  const Interval times = {t, fmax(t, fmin(t + span, fmin(d->piece.latest, d->last_time)))};
  drive_enclose(d, 0, (DriveSpan){times, d->senses ? foreseen : NULL, true}, x);
  return drive_is_resolved(d, x);
}

// A span of time alone serves until half of it is used up.
static double resolved_span(Drive *d, double t, const DriveState *state) {
  DrivePiece *piece = &d->piece;
  if (!d->senses && piece->span > 0 && piece->horizon - t > piece->span / 2)
    return piece->horizon - t;
  double span = piece->span > 0 ? fmin(2 * piece->span, d->last_time) : d->last_time;
  while (span > SHORTEST_SPAN * d->last_time && !is_resolved_over(d, t, state, span))
    span /= 2;
  piece->span = span;
  piece->horizon = t + span;
  piece->sensed_time = t;
  if (d->senses)
    piece->sensed = *state;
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
