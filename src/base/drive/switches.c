// Holds a drive's switches for a piece, and finds the time at which the next one changes.
#include "base/drive/internal.h"

// Intervals are too wide where a margin only touches zero, so their use within a span that can hide
// no pulse is limited. One search down to the last digit takes about a hundred.
enum { ENCLOSURES_PER_SPAN = 600, FEWEST_SPANS = 64 };

static bool is_timed_switch(const Drive *d, Term term) {
  return d->tape.terms[term].kind == TERM_SWITCH && d->counts[term] &&
         term_follows_time_alone(d, term);
}

static void mark_what_counts(Drive *d, bool has_state) {
  memset(d->counts, 0, (size_t)d->tape.count * sizeof *d->counts);
  for (int c = 0; c < d->ncomponents; c++)
    d->counts[d->results[0][c]] = has_state || term_follows_time_alone(d, d->results[0][c]);
  const Terms steps = d->programs[0].steps;
  for (int i = steps.count - 1; i >= 0; i--) {
    const TapeOperation *o = &d->tape.terms[steps.items[i]];
    const int unchosen = o->kind != TERM_SELECT ? -1 : d->values[o->in[0]] != 0 ? 2 : 1;
    for (int k = 0; d->counts[steps.items[i]] && k < 3; k++)
      d->counts[o->in[k]] |= k != unchosen;
  }
}

static bool has_switched_at(const Drive *d, double t) {
  Lanes x[d->tape.count + 1];
  drive_run(d, 0, t, NULL, true, x);
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++)
    if (is_timed_switch(d, *term) &&
        (x[d->tape.terms[*term].in[0]][0] > 0) != (d->values[*term] > 0))
      return true;
  return false;
}

// `is_short` tells whether the span can hide no pulse.
static bool may_switch(const Drive *d, Interval times, bool *is_short) {
  Interval x[d->tape.count + 1];
  drive_enclose(d, 0, (DriveSpan){times, .is_held = true}, x);
  *is_short = interval_width(times) <= fmin(d->last_time / FEWEST_SPANS, d->piece.period_step) &&
              drive_is_resolved(d, x);
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++) {
    if (!is_timed_switch(d, *term))
      continue;
    const Interval margin = x[d->tape.terms[*term].in[0]];
    if (d->values[*term] > 0 ? margin.low <= 0 : margin.high > 0)
      return true;
  }
  return false;
}

// The first time in (from, to] at which a switch has changed, or infinity. `allowance` is NULL
// until the spans are short.
static double find_switch(const Drive *d, double from, double to, int *allowance) {
  const double middle = from + (to - from) / 2;
  if (middle <= from || middle >= to)
    return has_switched_at(d, to) ? to : INFINITY;
  bool is_short = false;
  if (allowance && --*allowance < 0 ? !has_switched_at(d, to)
                                    : !may_switch(d, (Interval){from, to}, &is_short))
    return INFINITY;
  int own = ENCLOSURES_PER_SPAN;
  if (!allowance && (is_short || to - from < 1e-6 * d->last_time))
    allowance = &own;
  const double first = find_switch(d, from, middle, allowance);
  return first < INFINITY ? first : find_switch(d, middle, to, allowance);
}

void drive_hold(Drive *d, double t, const DriveState *state) {
  const double after = t + drive_grain(d, t);
  Lanes x[d->tape.count + 1];
  drive_run(d, 0, t < d->last_time ? after : t, state, false, x);
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++)
    if (d->tape.terms[*term].is_stepwise)
      d->values[*term] = x[*term][0];
  mark_what_counts(d, state);

  DrivePiece *piece = &d->piece;
  *piece = (DrivePiece){
      .from = INFINITY, .next_switch = INFINITY, .period_step = INFINITY, .sensed_time = INFINITY};
  bool has_switches = false;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++) {
    const TapeOperation *o = &d->tape.terms[*term];
    if (!d->counts[*term])
      continue;
    has_switches |= is_timed_switch(d, *term);
    piece->has_curves |= o->kind == TERM_CURVE;
    piece->has_features |= term_is_feature(d, *term);
    if (o->kind == TERM_SIN && !term_is_feature(d, *term))
      piece->period_step =
          fmin(piece->period_step, M_PI / 2 / fabs(d->values[d->tape.terms[o->in[0]].rate]));
  }
  if (has_switches && after < d->last_time)
    piece->next_switch = find_switch(d, after, d->last_time, NULL);
}
