// Evaluates drives, always in lanes, so that a case has the same bits alone and in a pack.
#include "base/drive/internal.h"

#include "base/lanes.h"

// Drives of one signature, and where they are evaluated.
typedef struct {
  const Drive *const *of;
  Lanes t;
  const Lanes *state;
  Mask is_held;
} TapeRun;

INLINE Lanes gather(const Drive *const *of, Term term) {
  return (Lanes){of[0]->values[term], of[1]->values[term], of[2]->values[term],
                 of[3]->values[term]};
}

static double apply_slowly(const TapeOperation *o, double a, double b) {
  switch (o->kind) {
  case TERM_POWER:
    return isnan(a + b) ? NAN : pow(a, b);
  case TERM_FLOOR:
    return floor(a);
  case TERM_ATAN:
    return atan(a);
  default:
    return asin(a);
  }
}

// A lane often repeats the one before it.
INLINE Lanes lane_by_lane(const TapeOperation *o, Lanes a, Lanes b) {
  double x[LANES];
  for (int l = 0; l < LANES; l++)
    x[l] = l && a[l] == a[l - 1] && b[l] == b[l - 1] && a[l] != 0 ? x[l - 1]
                                                                  : apply_slowly(o, a[l], b[l]);
  return (Lanes){x[0], x[1], x[2], x[3]};
}

INLINE Lanes lanes_tanh(Lanes x) {
  const Lanes e = lanes_expm1(2 * lanes_min(lanes_all(20), lanes_abs(x)));
  return lanes_select(x < 0, -e, e) / (e + 2);
}

// Neither 0 nor 1 follows from an undefined value.
INLINE Lanes either(Mask is_first, Lanes first, Mask is_second, Lanes second) {
  return lanes_select(is_first, first, lanes_select(is_second, second, lanes_all(NAN)));
}

// The curves that one evaluation has looked up, so that a value and its rates share that work.
typedef struct {
  int count, most; // `most` is the highest order that is wanted.
  const Curve *of[VECTOR];
  Lanes values[VECTOR][CURVE_ORDERS];
} FoundCurves;

INLINE Lanes look_up(FoundCurves *found, const Curve *curve, int order, const Lanes *t) {
  if (!found->most && !order) { // A tape asks for each value only once.
    curve_at(curve, 0, t, found->values[0]);
    return found->values[0][0];
  }
  for (int i = 0; i < found->count && order <= found->most; i++)
    if (found->of[i] == curve)
      return found->values[i][order];
  const int place = found->count < VECTOR ? found->count++ : 0;
  found->of[place] = curve;
  curve_at(curve, order > found->most ? order : found->most, t, found->values[place]);
  return found->values[place][order];
}

// A case's force and torque often follow one sine, and are evaluated one after the other. Angles
// are compared by their bits, so the result is always what a new evaluation would give.
INLINE SinCos sine_and_cosine(Lanes angle) {
  static _Thread_local struct {
    Lanes angle;
    SinCos waves;
  } latest = {.waves.cos = {1, 1, 1, 1}};
  if (!lanes_any((LaneBits)angle != (LaneBits)latest.angle))
    return latest.waves;
  latest.angle = angle;
  return latest.waves = lanes_sincos_turns(angle * (0.5 * M_1_PI));
}

// Writes the term's result into x.
INLINE void apply(const TapeRun *e, const TapeOperation *o, Term term, FoundCurves *curves,
                  Lanes *x) {
  const Lanes *a = &x[o->in[0]], *b = &x[o->in[1]];
  switch (o->kind) {
  case TERM_NUMBER:
  case TERM_SLOT:
  case TERM_COS:
    return;
  case TERM_TIME:
    x[term] = e->t;
    return;
  case TERM_STATE:
    x[term] = e->state ? e->state[o->index] : lanes_all(0);
    return;
  case TERM_CURVE:
    x[term] = look_up(curves, o->curve, (int)o->index, &e->t);
    return;
  case TERM_ADD:
    x[term] = *a + *b;
    return;
  case TERM_SUBTRACT:
    x[term] = *a - *b;
    return;
  case TERM_MULTIPLY:
    x[term] = *a * *b;
    return;
  case TERM_DIVIDE:
    x[term] = *a / *b;
    return;
  case TERM_SQUARE:
    x[term] = *a * *a;
    return;
  case TERM_SIN:
    *(SinCos *)&x[term] = sine_and_cosine(*a);
    return;
  case TERM_FLOOR:
    x[term] = lanes_select(e->is_held, gather(e->of, term), lane_by_lane(o, *a, *a));
    return;
  case TERM_SWITCH:
    x[term] = lanes_select(e->is_held, gather(e->of, term),
                           either(*a > 0, lanes_all(1), *a <= 0, lanes_all(0)));
    return;
  case TERM_SELECT:
    x[term] = either(lanes_abs(*a) > 0, *b, *a == 0, x[o->in[2]]);
    return;
  default:
    x[term] = o->kind == TERM_EXP    ? lanes_exp(*a)
              : o->kind == TERM_LOG  ? lanes_log(*a)
              : o->kind == TERM_SQRT ? lanes_sqrt(*a)
              : o->kind == TERM_TANH ? lanes_tanh(*a)
                                     : lane_by_lane(o, *a, o->kind == TERM_POWER ? *b : *a);
  }
}

INLINE void run(const TapeRun *e, int order, Lanes *x) {
  const TapeProgram program = e->of[0]->programs[order];
  const TapeOperation *terms = e->of[0]->tape.terms;
  const double *a = e->of[0]->values, *b = e->of[1]->values, *c = e->of[2]->values,
               *d = e->of[3]->values;
  for (int i = 0; i < program.constants.count; i++) {
    const Term term = program.constants.items[i];
    x[term] = (Lanes){a[term], b[term], c[term], d[term]};
  }
  FoundCurves curves;
  curves.most = order;
  curves.count = 0; // Clearing the rest would cost as much as a lookup.
  for (int i = 0; i < program.steps.count; i++)
    apply(e, &terms[program.steps.items[i]], program.steps.items[i], &curves, x);
}

KERNEL void drive_fold(Drive *d, const double *slots) {
  const DriveLanes all = drive_in_all_lanes(d);
  Lanes x[d->tape.count + 1];
  for (Term term = 0; term < d->tape.count; term++) {
    const TapeOperation *o = &d->tape.terms[term];
    if (o->follows)
      continue;
    if (o->kind <= TERM_SLOT)
      x[term] = lanes_all(o->kind == TERM_SLOT ? slots[o->index] : o->number);
    apply(&(TapeRun){.of = all.of}, o, term, &(FoundCurves){0}, x);
    const double value = x[term][0];
    d->is_surveyed &= value == d->values[term] || (isnan(value) && isnan(d->values[term]));
    d->values[term] = value;
  }
}

// Gives NULL for NULL.
INLINE const Lanes *spread(const DriveState *state, Lanes lanes[STATE_SIZE]) {
  for (size_t i = 0; state && i < STATE_SIZE; i++)
    lanes[i] = lanes_all(((const double *)state)[i]);
  return state ? lanes : NULL;
}

KERNEL void drive_run(const Drive *d, int order, double t, const DriveState *state, bool is_held,
                      Lanes *terms) {
  const DriveLanes all = drive_in_all_lanes(d);
  Lanes lanes[STATE_SIZE];
  run(&(TapeRun){all.of, lanes_all(t), spread(state, lanes), lanes_all(is_held) > 0}, order, terms);
}

// A time counts from the latest event, so rounding may put it just beyond the piece.
INLINE void keep_to_pieces(TapeRun *e) {
  const DrivePiece *p[] = {&e->of[0]->piece, &e->of[1]->piece, &e->of[2]->piece, &e->of[3]->piece};
  const Lanes from = {p[0]->from, p[1]->from, p[2]->from, p[3]->from};
  const Lanes latest = {p[0]->latest, p[1]->latest, p[2]->latest, p[3]->latest};
  const Lanes kept = lanes_min(lanes_max(e->t, from), latest);
  e->is_held = (lanes_abs(kept - e->t) <= 128 * DBL_EPSILON * e->t) & (from <= latest);
  e->t = lanes_select(e->is_held, kept, e->t);
}

// A held branch may be undefined beyond its switch, as max(0, x)^1.5 is. The switch is then let go.
KERNEL static void evaluate_alike(const Drive *const *of, const Lanes *t, const Lanes *state,
                                  int order, Lanes *const *out) {
  const Drive *d = of[0];
  TapeRun e = {of, *t, .state = state};
  Lanes x[d->tape.count + 1];
  if (d->has_pieces)
    keep_to_pieces(&e);
  for (;;) {
    run(&e, order, x);
    Mask is_lost = {0};
    for (int k = 0; k <= order; k++)
      for (int c = 0; out[k] && c < d->ncomponents; c++) {
        const Term result = d->results[k][c];
        out[k][c] = x[result];
        if (d->has_pieces && d->tape.terms[result].follows)
          is_lost |= e.is_held & ~(lanes_abs(x[result]) < INFINITY);
      }
    if (!lanes_any(is_lost))
      return;
    e.is_held &= ~is_lost;
  }
}

// The highest order that is wanted.
static int order_of(const void *rate, const void *acceleration) {
  return acceleration ? 2 : rate ? 1 : 0;
}

// Writes one lane of each result to every `stride`th double.
static void evaluate_one(const Drive *d, const Lanes *t, const Lanes *state, int lane,
                         double *const *out, size_t stride) {
  const int order = order_of(out[1], out[2]);
  Lanes results[CURVE_ORDERS][MATRIX];
  evaluate_alike(drive_in_all_lanes(d).of, t, state, order,
                 (Lanes *[]){results[0], results[1], results[2]});
  for (int k = 0; k <= order; k++)
    for (size_t c = 0; out[k] && c < (size_t)d->ncomponents; c++)
      out[k][c * stride + (size_t)lane] = results[k][c][lane];
}

INLINE bool are_alike(const Drive *const *of) {
  return of[0] && of[1] && of[2] && of[3] && of[1]->signature == of[0]->signature &&
         of[2]->signature == of[0]->signature && of[3]->signature == of[0]->signature;
}

static void evaluate_lanes(const DriveLanes *drives, const Lanes *t, const Lanes *state,
                           Lanes *const *out) {
  const Drive *const *of = drives->of;
  if (are_alike(of)) {
    evaluate_alike(of, t, state, order_of(out[1], out[2]), out);
    return;
  }
  for (int lane = 0; lane < LANES; lane++)
    if (of[lane])
      evaluate_one(of[lane], t, state, lane,
                   (double *[]){(double *)out[0], (double *)out[1], (double *)out[2]}, LANES);
}

// A smooth load is the usual drive of a small model, and is worth a way of its own.
KERNEL void drive_value_lanes(const DriveLanes *drives, const Lanes *t,
                              const DriveStateLanes *state, Lanes *value) {
  const Drive *d = drives->of[0];
  if (!are_alike(drives->of) || d->has_pieces) {
    evaluate_lanes(drives, t, (const Lanes *)state, (Lanes *[]){value, NULL, NULL});
    return;
  }
  if (d->is_bare) {
    for (int c = 0, count = d->ncomponents; c < count; c++) {
      const Term result = d->results[0][c];
      if (d->tape.terms[result].curve)
        curve_at(d->tape.terms[result].curve, 0, t, &value[c]);
      else
        value[c] = gather(drives->of, result);
    }
    return;
  }
  Lanes x[d->tape.count + 1];
  run(&(TapeRun){drives->of, *t, .state = (const Lanes *)state}, 0, x);
  for (int c = 0, count = d->ncomponents; c < count; c++)
    value[c] = x[d->results[0][c]];
}

void drive_motion_lanes(const DriveLanes *drives, const Lanes *t, Lanes *value, Lanes *rate,
                        Lanes *acceleration) {
  evaluate_lanes(drives, t, NULL, (Lanes *[]){value, rate, acceleration});
}

KERNEL void drive_value(const Drive *d, double t, const DriveState *state, double *value) {
  Lanes lanes[STATE_SIZE];
  if (d)
    evaluate_one(d, &(Lanes){t, t, t, t}, spread(d->senses ? state : NULL, lanes), 0,
                 (double *[]){value, NULL, NULL}, 1);
}

KERNEL void drive_value_unheld(const Drive *d, double t, const DriveState *state, double *value) {
  if (!d || !d->guards.count) {
    drive_value(d, t, state, value);
    return;
  }
  const DriveLanes all = drive_in_all_lanes(d);
  TapeRun e = {all.of, .t = lanes_all(t)};
  Lanes x[d->tape.count + 1];
  keep_to_pieces(&e);
  drive_run(d, 0, e.t[0], state, false, x);
  for (int c = 0; c < d->ncomponents; c++)
    value[c] = x[d->results[0][c]][0];
}

KERNEL void drive_motion(const Drive *d, double t, double *value, double *rate,
                         double *acceleration) {
  if (d)
    evaluate_one(d, &(Lanes){t, t, t, t}, NULL, 0, (double *[]){value, rate, acceleration}, 1);
}
