#include "solver/integrate/events.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BEFORE, AFTER, BETWEEN }; // the sets of guards
enum { MOST_HALVINGS = 1000 };   // in one step, in search of a guard's dip
#define TIME_TOLERANCE 1e-3      // of rtol times the span between two looks
#define LEAST_ADVANCE 1e-7       // of the step, so that a search always ends
#define BLIND_REACH 0.7          // of the way to where a straight line puts a guard's zero
#define LEAST_BLIND_ADVANCE 1e-5 // of the time in the mode, for guards that hover about zero

static double *guards_of(const Stepper *s, size_t set) {
  return s->guards + set * stepper_count_guards(s);
}

static void copy_guards(const Stepper *s, size_t from, size_t to) {
  memcpy(guards_of(s, to), guards_of(s, from), stepper_count_guards(s) * sizeof(double));
}

// Returns the time of the next look.
static double look(Stepper *s, double t, size_t set) {
  const double *y = stepper_state_at(s, t);
  double *guards = guards_of(s, set);
  if (s->driving.nguards)
    driving_guards(s, s->origin + t, y, guards + s->layout->nguards);
  return s->layout->nguards ? t + s->model->guards(s->self, s->origin + t, y, guards) : INFINITY;
}

// Nothing is known of how fast these guards may change, as with those of drives, which come last.
static size_t count_blind(const Stepper *s) {
  return s->layout->has_blind_guards ? stepper_count_guards(s) : s->driving.nguards;
}

static bool is_blind(const Stepper *s) {
  return s->layout->has_blind_guards || s->driving.nguards;
}

static bool has_crossed(const Stepper *s, size_t set) {
  for (size_t i = 0; i < stepper_count_guards(s); i++)
    if (guards_of(s, set)[i] < 0)
      return true;
  return false;
}

// The share of the bracket at which straight lines put the first zero.
static double first_zero(const Stepper *s, double weight_before) {
  const double *before = guards_of(s, BEFORE), *after = guards_of(s, AFTER);
  double share = 1;
  for (size_t i = 0; i < stepper_count_guards(s); i++)
    if (after[i] < 0)
      share = fmin(share, isinf(before[i])
                              ? 0.5
                              : weight_before * before[i] / (weight_before * before[i] - after[i]));
  return share;
}

// The Illinois method, with a bisection whenever three rounds have not halved the bracket. It nears
// the origin warily, since the guard that has just fired is still within rounding of zero there.
static void locate(Stepper *s, double before, double after) {
  const double tolerance = TIME_TOLERANCE * s->options->rtol * (after - before);
  double weight_before = 1, width_then = after - before;
  for (int round = 1, side = 0;; round++) {
    const double width = after - before, nudge = tolerance + 2 * DBL_EPSILON * after;
    if (width <= 2 * nudge)
      break;
    const bool stalls = round % 3 == 0 && width > width_then / 2;
    width_then = round % 3 ? width_then : width;
    const double share = fmax(stalls ? 0.5 : first_zero(s, weight_before), before == 0 ? 0.1 : 0);
    const double t = fmin(fmax(before + share * width, before + nudge), after - nudge);
    look(s, t, BETWEEN);
    const int moved = has_crossed(s, BETWEEN) ? 1 : -1;
    copy_guards(s, BETWEEN, moved > 0 ? AFTER : BEFORE);
    *(moved > 0 ? &after : &before) = t;
    weight_before = moved != side ? 1 : weight_before * (moved > 0 ? 0.5 : 2);
    side = moved;
  }
  const size_t bytes = s->layout->nstate * sizeof(double);
  memcpy(s->trial, stepper_state_at(s, after), bytes);
  memmove(s->y, stepper_state_at(s, before), bytes);
  s->t = after;
}

// The time of the next look, after those at `from` and `to`. Looks draw apart at most twofold, so
// that a guard that swings is seen, and they close in on any guard that falls.
static double pace_blindly(const Stepper *s, double from, double to, double planned) {
  const double *before = guards_of(s, BEFORE), *after = guards_of(s, AFTER);
  double span = fmax(2 * (to - from), planned - to);
  for (size_t i = stepper_count_guards(s) - count_blind(s); i < stepper_count_guards(s); i++)
    if (after[i] < before[i] && isfinite(before[i]))
      span = fmin(span, BLIND_REACH * (to - from) * after[i] / (before[i] - after[i]));
  return to + fmax(span, LEAST_BLIND_ADVANCE * to);
}

void events_start(Stepper *s) {
  s->next_look = stepper_count_guards(s) ? look(s, 0, BEFORE) : INFINITY;
  if (is_blind(s))
    s->next_look = 0;
}

static bool ends_in_event(Stepper *s) {
  if (s->t < s->to)
    return false;
  look(s, s->t, AFTER);
  if (!has_crossed(s, AFTER))
    return false;
  memcpy(s->trial, s->y, s->layout->nstate * sizeof(double));
  return true;
}

bool events_search(Stepper *s, double from) {
  if (s->layout->has_whole_steps)
    return ends_in_event(s);
  const double least = fmax(LEAST_ADVANCE * (s->t - from), 2 * DBL_EPSILON * s->t);
  int halvings = s->driving.nguards ? MOST_HALVINGS : 0;
  while (from < s->t) {
    double to = fmin(fmax(s->next_look, from + least), s->t);
    for (; halvings && to - from > 2 * least && driving_may_dip(s, from, to); halvings--)
      to = from + (to - from) / 2;
    const double planned = s->next_look;
    s->next_look = look(s, to, AFTER);
    if (has_crossed(s, AFTER)) {
      locate(s, from, to);
      return true;
    }
    if (is_blind(s))
      s->next_look = fmin(s->next_look, pace_blindly(s, from, to, planned));
    copy_guards(s, AFTER, BEFORE);
    from = to;
  }
  return false;
}
