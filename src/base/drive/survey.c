// Surveys a drive over the whole run of a case, by branch and bound: a span is halved until its
// intervals are hardly wider than the values that have been met. That gives tight bounds, and finds
// where a formula is not finite.
#include "base/drive/internal.h"

enum { MOST_PIECES = 1000000, ENCLOSURES_PER_PIECE = 2000, MOST_ENCLOSURES_PER_PIECE = 200000 };
#define TIGHTNESS 0.05    // Of the range that has been met.
#define FINEST_SPAN 1e-13 // Of the run.
#define LEAST_JUMP 1e-8   // Of the range of a motion.

// A number for each component, and for each of its derivatives.
typedef struct {
  double at[CURVE_ORDERS][MATRIX];
} Sample;

typedef struct {
  Interval times, at[CURVE_ORDERS][MATRIX];
  bool is_defined;
} Enclosure;

typedef struct {
  Drive *drive;
  Interval piece;
  Interval met[CURVE_ORDERS][MATRIX];
  int spent;                                // Enclosures in this piece.
  double jumps[MATRIX], jump_times[MATRIX]; // The greatest of each component.
  int *culprit;
  Error *err;
} DriveSurvey;

// The components that follow the motion cannot be known in advance.
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot be put in them.
#define FOR_SURVEYED(d, order, c)                                                                  \
  for (int order = 0; order < (d)->norders; order++)                                               \
    for (int c = 0; c < (d)->ncomponents; c++)                                                     \
      if (term_follows_time_alone(d, (d)->results[0][c]))
// NOLINTEND(bugprone-macro-parentheses)

static Sample sample_at(const Drive *d, double t) {
  Sample s = {0};
  drive_motion(d, t, s.at[0], d->norders > 1 ? s.at[1] : NULL, d->norders > 1 ? s.at[2] : NULL);
  return s;
}

static int refuse_infinite(const DriveSurvey *s, int order, int component, double t) {
  static const char *const names[] = {"value", "velocity", "acceleration"};
  *s->culprit = component;
  return error_set(s->err, "the formula's %s is not finite at time %.9g", names[order], t);
}

static int meet(DriveSurvey *s, double t) {
  const Sample sample = sample_at(s->drive, t);
  FOR_SURVEYED(s->drive, order, c) {
    if (!isfinite(sample.at[order][c]))
      return refuse_infinite(s, order, c, t);
    s->met[order][c] = interval_with(s->met[order][c], sample.at[order][c]);
  }
  return 0;
}

static void enclose(DriveSurvey *s, double from, double to, Enclosure *e) {
  const Drive *d = s->drive;
  Interval x[d->tape.count + 1];
  *e = (Enclosure){.times = {from, to}};
  e->is_defined = drive_enclose(d, d->norders - 1, (DriveSpan){e->times, .is_held = true}, x);
  FOR_SURVEYED(d, order, c)
  e->at[order][c] = x[d->results[order][c]];
  s->spent++;
}

// How far the intervals reach beyond the values that have been met, in the ranges of those.
static double excess(const DriveSurvey *s, const Enclosure *e) {
  double most = 0;
  FOR_SURVEYED(s->drive, order, c) {
    const Interval met = s->met[order][c], own = e->at[order][c];
    const double range = interval_width(met) + (order ? 1 : 1e-12) * interval_abs(met).high;
    const double beyond = fmax(met.low - own.low, own.high - met.high);
    if (beyond > 0)
      most = fmax(most, isinf(beyond) ? beyond : fmin(beyond / (range + DBL_MIN), DBL_MAX));
  }
  return most;
}

// An interval is infinite at a pole, but also where 0 / 0 has a limit. Only the first grows.
static int check_for_pole(const DriveSurvey *s, const Enclosure *e) {
  const double t = e->times.high, away = 1000 * interval_width(e->times);
  const Sample near = sample_at(s->drive, t);
  const Sample far =
      sample_at(s->drive, t + away < s->piece.high ? t + away : fmax(t - away, s->piece.low));
  FOR_SURVEYED(s->drive, order, c)
  if (isinf(interval_width(e->at[order][c])) &&
      !(fabs(near.at[order][c]) <= 10 * fabs(far.at[order][c])))
    return refuse_infinite(s, order, c, t);
  return 0;
}

// The half that reaches farther comes first, since what is met there may settle the other.
static int explore(DriveSurvey *s, const Enclosure *e) {
  Drive *d = s->drive;
  const double reach = excess(s, e), from = e->times.low, to = e->times.high;
  const bool is_finest = to - from <= FINEST_SPAN * d->last_time;
  const int allowance = isinf(reach) ? MOST_ENCLOSURES_PER_PIECE : ENCLOSURES_PER_PIECE;
  if ((reach <= TIGHTNESS && e->is_defined) || is_finest || s->spent > allowance) {
    FOR_SURVEYED(d, order, c)
    if (isfinite(interval_width(e->at[order][c])))
      d->ranges[order][c] = interval_hull(d->ranges[order][c], e->at[order][c]);
    return isinf(reach) && is_finest ? check_for_pole(s, e) : 0;
  }
  const double cut = from + 0.4812 * (to - from); // It is uneven, so as to meet no period.
  if (meet(s, cut))
    return -1;
  Enclosure halves[2];
  enclose(s, from, cut, &halves[0]);
  enclose(s, cut, to, &halves[1]);
  const int first = excess(s, &halves[1]) > excess(s, &halves[0]);
  return explore(s, &halves[first]) || explore(s, &halves[!first]) ? -1 : 0;
}

// The switch may be off by a grain, in which time the motion goes on.
static void note_jumps(DriveSurvey *s, const Sample *before, double t) {
  const Drive *d = s->drive;
  const Sample after = sample_at(d, t);
  for (int c = 0; c < d->ncomponents; c++) {
    const double speed = fabs(before->at[1][c]) + fabs(after.at[1][c]);
    const double jump = fabs(after.at[0][c] - before->at[0][c]) - 2 * speed * drive_grain(d, t) -
                        16 * DBL_EPSILON * fabs(after.at[0][c]);
    if (jump > s->jumps[c]) {
      s->jumps[c] = jump;
      s->jump_times[c] = t;
    }
  }
}

static int survey_pieces(DriveSurvey *s) {
  Drive *d = s->drive;
  Sample before = sample_at(d, 0);
  double t = 0;
  int count = 0;
  while (t <= d->last_time) {
    if (count++ == MOST_PIECES)
      return error_set(s->err, "a formula of this parameter switches more than %d times",
                       MOST_PIECES);
    drive_hold(d, t, NULL);
    d->piece.from = t;
    d->piece.latest = nextafter(d->piece.next_switch, 0);
    s->piece = (Interval){t, fmin(d->piece.latest, d->last_time)};
    s->spent = 0;
    Enclosure whole;
    enclose(s, s->piece.low, s->piece.high, &whole);
    if (meet(s, s->piece.low) || meet(s, s->piece.high) || explore(s, &whole))
      return -1;
    if (d->kind == DRIVEN_MOTION) {
      note_jumps(s, &before, t);
      before = sample_at(d, s->piece.high);
    }
    t = d->piece.next_switch;
  }
  return 0;
}

// A component that is not given is NaN, and is left out.
static DriveBounds bounds_of(const Drive *d, Interval ranges[CURVE_ORDERS][MATRIX], double start) {
  double squares[CURVE_ORDERS] = {0}, change = 0, value[MATRIX] = {0};
  drive_value(d, start, NULL, value);
  for (int c = 0; c < d->ncomponents; c++) {
    if (d->tape.terms[d->results[0][c]].follows & FOLLOWS_MOTION || isnan(value[c]))
      continue;
    for (int order = 0; order < d->norders; order++)
      squares[order] += interval_abs(ranges[order][c]).high * interval_abs(ranges[order][c]).high;
    const double farthest = fmax(ranges[0][c].high - value[c], value[c] - ranges[0][c].low);
    change += farthest * farthest;
  }
  return (DriveBounds){sqrt(squares[0]), sqrt(change), sqrt(squares[1]), sqrt(squares[2])};
}

static int survey(Drive *d, int *culprit, Error *err) {
  DriveSurvey s = {d, .culprit = culprit, .err = err};
  for (int order = 0; order < d->norders; order++)
    for (int c = 0; c < d->ncomponents; c++) {
      const Term term = d->results[order][c];
      const double value = d->tape.terms[term].follows ? 0 : d->values[term];
      s.met[order][c] = d->ranges[order][c] =
          term_follows_time_alone(d, d->results[0][c]) ? INTERVAL_EMPTY : (Interval){value, value};
    }
  const int status = survey_pieces(&s);
  drive_leave(d);
  if (status)
    return -1;
  FOR_SURVEYED(d, order, c)
  d->ranges[order][c] = interval_hull(d->ranges[order][c], s.met[order][c]);
  memcpy(d->met, s.met[0], sizeof d->met);
  for (*culprit = 0; *culprit < d->ncomponents; ++*culprit)
    if (s.jumps[*culprit] > LEAST_JUMP * interval_width(d->met[*culprit]))
      return error_set(err,
                       "the formula jumps by %.3g at time %.9g, but a prescribed motion must be "
                       "continuous; give the change a short time, as min(max((time - t0) / rise, "
                       "0), 1) does",
                       s.jumps[*culprit], s.jump_times[*culprit]);
  d->bounds = bounds_of(d, d->ranges, 0);
  return 0;
}

int drive_bind(Drive *d, const double *slots, double last_time, int *component, Error *err) {
  for (*component = 0; *component + 1 < d->ncomponents && !drive_varies(d, *component);)
    ++*component;
  if (d->tape.is_full)
    return error_set(err, "the formula needs more than %d operations; use a history", MAX_TERMS);
  drive_leave(d);
  drive_fold(d, slots);
  if (d->is_surveyed && last_time == d->last_time)
    return 0;
  d->last_time = last_time;
  d->is_surveyed = survey(d, component, err) == 0;
  return d->is_surveyed ? 0 : -1;
}

DriveBounds drive_bounds_within(const Drive *d, double from, double to) {
  if (!d)
    return (DriveBounds){0};
  from = fmin(from, d->last_time);
  const Interval times = {from, fmax(from, fmin(to, d->last_time))};
  Interval x[d->tape.count + 1], ranges[CURVE_ORDERS][MATRIX] = {0};
  drive_enclose(d, d->norders - 1, (DriveSpan){.times = times}, x);
  for (int order = 0; order < d->norders; order++)
    for (int c = 0; c < d->ncomponents; c++) {
      const Interval own = x[d->results[order][c]], whole = d->ranges[order][c];
      ranges[order][c] = (Interval){fmax(own.low, whole.low), fmin(own.high, whole.high)};
    }
  DriveBounds bounds = bounds_of(d, ranges, from);
  if (d->kind == DRIVEN_MOTION)
    bounds.change = fmin(bounds.change, bounds.rate * interval_width(times));
  return bounds;
}
