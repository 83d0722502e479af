// Interval arithmetic on a drive's tape. It proves what sampling cannot: that no switch, pulse or
// pole lies within a span of time.
#include "base/drive/internal.h"

#include "base/lanes.h"

#define NEGLIGIBLE_EXPONENT (-36.0) // Its exponential is lost in the rounding of 1.
#define MOST_RATIO 2.0              // Between the values of a divisor within a step.
#define GENTLE_POWER 4.0            // Powers up to this make no narrow pulse.

// Zero times infinity is zero here, since the infinity is only a bound.
static double times(double a, double b) {
  return a == 0 || b == 0 ? 0 : a * b;
}

static Interval product(Interval a, Interval b) {
  return interval_hull(interval_between(times(a.low, b.low), times(a.low, b.high)),
                       interval_between(times(a.high, b.low), times(a.high, b.high)));
}

static Interval quotient(Interval a, Interval b) {
  if (b.low <= 0 && b.high >= 0)
    return INTERVAL_ALL;
  return interval_hull(interval_between(a.low / b.low, a.low / b.high),
                       interval_between(a.high / b.low, a.high / b.high));
}

// Of a sine with these values at the ends, whose crests are at whole numbers of turns.
static Interval wave(Interval turns, double first, double last) {
  if (!(interval_width(turns) < 1))
    return (Interval){-1, 1};
  const Interval ends = interval_between(first, last);
  return (Interval){ceil(turns.low - 0.5) <= turns.high - 0.5 ? -1 : ends.low,
                    ceil(turns.low) <= turns.high ? 1 : ends.high};
}

KERNEL static void enclose_waves(Interval angle, Interval out[2]) {
  const Interval turns = {angle.low * (0.5 * M_1_PI), angle.high * (0.5 * M_1_PI)};
  const SinCos ends = lanes_sincos_turns((Lanes){turns.low, turns.high});
  out[0] = wave((Interval){turns.low - 0.25, turns.high - 0.25}, ends.sin[0], ends.sin[1]);
  out[1] = wave(turns, ends.cos[0], ends.cos[1]);
}

// The part of `a` that lies within a function's domain.
static Interval confined(Interval a, Interval domain, bool *is_defined) {
  *is_defined &= a.low >= domain.low && a.high <= domain.high;
  return (Interval){fmin(fmax(a.low, domain.low), domain.high),
                    fmax(fmin(a.high, domain.high), domain.low)};
}

static Interval rising(double (*function)(double), Interval a) {
  return (Interval){function(a.low), function(a.high)};
}

static Interval power(Interval a, Interval b, bool *is_defined) {
  const bool is_whole = b.low == b.high && b.low == rint(b.low);
  if (is_whole && fmod(b.low, 2) != 0)
    return b.low < 0 && a.low <= 0 && a.high >= 0
               ? INTERVAL_ALL
               : interval_between(pow(a.low, b.low), pow(a.high, b.low));
  a = is_whole ? interval_abs(a) : confined(a, (Interval){0, INFINITY}, is_defined);
  const Interval first = interval_between(pow(a.low, b.low), pow(a.high, b.low));
  return b.low == b.high
             ? first
             : interval_hull(first, interval_between(pow(a.low, b.high), pow(a.high, b.high)));
}

static Interval enclose_function(TermKind kind, Interval a, bool *is_defined) {
  switch (kind) {
  case TERM_SQUARE:
    a = interval_abs(a);
    return (Interval){a.low * a.low, a.high * a.high};
  case TERM_EXP:
    return rising(exp, a);
  case TERM_LOG:
  case TERM_SQRT:
    return rising(kind == TERM_LOG ? log : sqrt, confined(a, (Interval){0, INFINITY}, is_defined));
  case TERM_ASIN:
    return rising(asin, confined(a, (Interval){-1, 1}, is_defined));
  default:
    return rising(kind == TERM_TANH ? tanh : atan, a);
  }
}

static Interval enclose_term(const Drive *d, Term term, const DriveSpan *span, Interval *x,
                             bool *is_defined) {
  const TapeOperation *o = &d->tape.terms[term];
  const Interval a = x[o->in[0]], b = x[o->in[1]];
  switch (o->kind) {
  case TERM_TIME:
    return span->times;
  case TERM_STATE:
    return span->state ? span->state[o->index] : INTERVAL_ALL;
  case TERM_CURVE:
    return curve_range(o->curve, (int)o->index, span->times);
  case TERM_ADD:
    return (Interval){a.low + b.low, a.high + b.high};
  case TERM_SUBTRACT:
    return (Interval){a.low - b.high, a.high - b.low};
  case TERM_MULTIPLY:
    return product(a, b);
  case TERM_DIVIDE:
    return quotient(a, b);
  case TERM_POWER:
    return power(a, b, is_defined);
  case TERM_SIN:
    enclose_waves(a, &x[term]);
    return x[term];
  case TERM_COS:
    return x[term];
  case TERM_FLOOR:
    return span->is_held ? (Interval){d->values[term], d->values[term]} : rising(floor, a);
  case TERM_SWITCH:
    return span->is_held ? (Interval){d->values[term], d->values[term]}
                         : (Interval){a.low > 0, a.high > 0};
  case TERM_SELECT:
    return interval_abs(a).low > 0     ? b
           : interval_abs(a).high == 0 ? x[o->in[2]]
                                       : interval_hull(b, x[o->in[2]]);
  default:
    return enclose_function(o->kind, a, is_defined);
  }
}

bool drive_enclose(const Drive *d, int order, DriveSpan span, Interval *x) {
  const TapeProgram *program = &d->programs[order];
  x[0] = (Interval){0, 0};
  for (int i = 0; i < program->constants.count; i++) {
    const Term term = program->constants.items[i];
    x[term] = (Interval){d->values[term], d->values[term]};
  }
  bool are_defined = true;
  for (int i = 0; i < program->steps.count; i++) {
    const Term term = program->steps.items[i];
    bool is_defined = true;
    const Interval range = enclose_term(d, term, &span, x, &is_defined);
    x[term] = range.low <= range.high ? range : INTERVAL_ALL;
    are_defined &= is_defined || !d->counts[term];
  }
  return are_defined;
}

bool term_is_feature(const Drive *d, Term term) {
  const TapeOperation *terms = d->tape.terms, *o = &terms[term];
  if (o->is_stepwise)
    return false;
  if (o->kind == TERM_SIN) // A steady frequency needs no intervals.
    return o->follows & FOLLOWS_MOTION || terms[terms[o->in[0]].rate].follows;
  if (o->kind == TERM_POWER)
    return terms[o->in[1]].follows || d->values[o->in[1]] < 0 || d->values[o->in[1]] > GENTLE_POWER;
  return o->kind == TERM_DIVIDE ? !terms[o->in[1]].is_stepwise
                                : o->kind == TERM_EXP || o->kind == TERM_LOG ||
                                      o->kind == TERM_TANH || o->kind == TERM_ATAN;
}

// A function that turns near 0 and levels out far from it may be crossed in ever longer strides.
static bool is_short_stride(Interval a) {
  return interval_width(a) <= 1 + interval_abs(a).low / 2;
}

static bool is_tame_exponent(Interval a) {
  a = (Interval){fmax(a.low, NEGLIGIBLE_EXPONENT), fmax(a.high, NEGLIGIBLE_EXPONENT)};
  return a.low > 0 ? interval_width(a) <= 1 : is_short_stride(a);
}

static bool is_tame(const TapeOperation *o, const Interval *x, Term term) {
  const Interval a = x[o->in[0]];
  switch (o->kind) {
  case TERM_SIN:
    return interval_width(a) <= M_PI / 2;
  case TERM_EXP:
    return is_tame_exponent(a);
  case TERM_POWER:
    if (x[o->in[1]].high >= 0 || interval_width(x[o->in[1]]) > 0)
      return is_tame_exponent(rising(log, interval_abs(x[term])));
    return interval_abs(x[term]).high <= MOST_RATIO * interval_abs(x[term]).low;
  case TERM_TANH:
    return 2 * interval_abs(a).low > -NEGLIGIBLE_EXPONENT || is_short_stride(a);
  case TERM_ATAN:
    return is_short_stride(a);
  default: {
    const Interval divisor = interval_abs(o->kind == TERM_DIVIDE ? x[o->in[1]] : a);
    return divisor.high <= MOST_RATIO * divisor.low;
  }
  }
}

bool drive_is_resolved(const Drive *d, const Interval *x) {
  const Terms steps = d->programs[0].steps;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++)
    if (d->counts[*term] && term_is_feature(d, *term) && !is_tame(&d->tape.terms[*term], x, *term))
      return false;
  return true;
}
