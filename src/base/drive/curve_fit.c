// Tells the corners of a history from its smooth stretches, and fits splines to those.
#include "base/drive/curve_spans.h"

#include <string.h>

enum { REACH = 3, STENCIL = 2 * REACH + 1 }; // The rows or knots that give derivatives.
enum { FEWEST_SMOOTH_ROWS = 16, FIRST_SPANS = 8 };

// These are shares of the range of the values.
#define LEAST_TOLERANCE 1e-10
#define MOST_TOLERANCE 2e-4 // Coarser digits are taken as exact, as those of 0, 1, 0 are.
#define MOST_BULGE 0.01     // Of a spline over the chords. A sine with 16 rows a period has this.

// Of the last digit. A row and the spline through its neighbours may each be off by half of that.
#define TOLERANCE_PER_ROUNDING 1.5
// A row's distance from the polynomial through its neighbours, over their distances from their
// chords. It is 0.6 at a corner, 0.1 where only the curvature jumps, and less where all is smooth.
#define MOST_ROUGHNESS 0.15
#define MOST_UNEVENNESS 4.0 // The ratio of two successive intervals of time.
#define MOST_JITTER 0.1     // Of the interval: times so near to an even grid were rounded from it.

// The rows to fit, and the spans so far.
typedef struct {
  const double *t, *y;
  size_t count;
  double range, tolerance;
  CurveSpan *spans;
  size_t nspans;
  Arena *arena;
} Fitter;

static double slope_after(const Fitter *f, size_t row) {
  return (f->y[row + 1] - f->y[row]) / (f->t[row + 1] - f->t[row]);
}

static void choose_tolerance(Fitter *f, double rounding) {
  const double interval = (f->t[f->count - 1] - f->t[0]) / (double)(f->count - 1);
  Interval values = INTERVAL_EMPTY;
  double jitter = 0, steepest = 0;
  for (size_t row = 0; row < f->count; row++) {
    values = interval_with(values, f->y[row]);
    jitter = fmax(jitter, fabs(f->t[row] - f->t[0] - (double)row * interval));
    steepest = row ? fmax(steepest, fabs(slope_after(f, row - 1))) : 0;
  }
  f->range = interval_width(values);
  const double noises[] = {rounding, jitter < MOST_JITTER * interval ? 2 * jitter * steepest : 0};
  f->tolerance = LEAST_TOLERANCE * f->range + 1e-15 * interval_abs(values).high;
  for (size_t i = 0; i < 2; i++)
    if (TOLERANCE_PER_ROUNDING * noises[i] <= MOST_TOLERANCE * f->range)
      f->tolerance += TOLERANCE_PER_ROUNDING * noises[i];
}

// Overwrites the values with the coefficients of Newton's form of the polynomial through them.
static void divide_differences(const double t[STENCIL], double y[STENCIL]) {
  for (int level = 1; level < STENCIL; level++)
    for (int k = STENCIL - 1; k >= level; k--)
      y[k] = (y[k] - y[k - 1]) / (t[k] - t[k - level]);
}

// The first of the STENCIL items that are nearest to this one.
static size_t stencil_start(size_t item, size_t count) {
  return item < REACH ? 0 : item + REACH >= count ? count - STENCIL : item - REACH;
}

// A row's distance from the chord of its neighbours, if both were as far as the farther one.
static double bend_at(const Fitter *f, size_t row) {
  const double interval = fmax(f->t[row + 1] - f->t[row], f->t[row] - f->t[row - 1]);
  return fabs(slope_after(f, row) - slope_after(f, row - 1)) * interval / 2;
}

static bool is_smooth_at(const Fitter *f, const double *bends, size_t row) {
  const double before = f->t[row] - f->t[row - 1], after = f->t[row + 1] - f->t[row];
  if (bends[row] / 4 > MOST_BULGE * f->range ||
      fmax(before, after) > MOST_UNEVENNESS * fmin(before, after))
    return false;
  const size_t first = stencil_start(row, f->count);
  const double *t = f->t + first;
  double y[STENCIL], bend = 0;
  divide_differences(t, memcpy(y, f->y + first, sizeof y));
  double distance = y[STENCIL - 1];
  for (size_t k = 0; k < STENCIL; k++)
    distance *= k == REACH ? 1 : t[REACH] - t[k];
  for (size_t k = 1; k + 1 < STENCIL; k++)
    bend = fmax(bend, bends[first + k]);
  return fabs(distance) <= MOST_ROUGHNESS * bend + f->tolerance;
}

// The knots of a spline are some of the rows.
typedef struct {
  size_t row;
  double rate, acceleration;
} Knot;

// Takes the derivatives of the polynomial through the nearest knots, by Horner's rule.
static void differentiate_at(const Fitter *f, Knot *knots, size_t count, size_t index) {
  const Knot *first = knots + stencil_start(index, count);
  double t[STENCIL], y[STENCIL], value = 0, rate = 0, acceleration = 0;
  for (size_t k = 0; k < STENCIL; k++) {
    t[k] = f->t[first[k].row];
    y[k] = f->y[first[k].row];
  }
  divide_differences(t, y);
  for (size_t k = STENCIL; k-- > 0;) {
    const double s = f->t[knots[index].row] - t[k];
    acceleration = acceleration * s + 2 * rate;
    rate = rate * s + value;
    value = value * s + y[k];
  }
  knots[index].rate = rate;
  knots[index].acceleration = acceleration;
}

// Hermite's quintic from this knot to the next.
static CurveSpan span_after(const Fitter *f, const Knot *a) {
  const Knot *b = a + 1;
  const double h = f->t[b->row] - f->t[a->row], h2 = h * h;
  const double value = f->y[b->row] - f->y[a->row] - h * a->rate - h2 / 2 * a->acceleration;
  const double rate = h * (b->rate - a->rate - h * a->acceleration);
  const double bend = h2 * (b->acceleration - a->acceleration);
  return (CurveSpan){f->t[a->row], .terms = {f->y[a->row], a->rate, a->acceleration / 2,
                                             (10 * value - 4 * rate + bend / 2) / (h2 * h),
                                             (7 * rate - 15 * value - bend) / (h2 * h2),
                                             (6 * value - 3 * rate + bend / 2) / (h2 * h2 * h)}};
}

static bool span_fits(const Fitter *f, const Knot *knot) {
  const CurveSpan span = span_after(f, knot);
  for (size_t row = knot->row + 1; row < knot[1].row; row++)
    if (!(fabs(span_at(&span, 0, f->t[row]) - f->y[row]) <= f->tolerance))
      return false;
  return true;
}

// Lopsided stencils would magnify the rounding.
static bool dwarfs_neighbour(const Knot *knots, size_t count, size_t i) {
  const size_t rows = knots[i + 1].row - knots[i].row;
  return (i > 0 && rows > 3 * (knots[i].row - knots[i - 1].row)) ||
         (i + 2 < count && rows > 3 * (knots[i + 2].row - knots[i + 1].row));
}

// Halves the spans that miss a row, until none does.
static void add_spline(Fitter *f, size_t first, size_t last) {
  SCOPED Arena scratch = {0};
  Knot *knots = ARENA_NEW(&scratch, Knot, last - first + 1);
  Knot *finer = ARENA_NEW(&scratch, Knot, last - first + 1);
  for (size_t i = 0; i <= FIRST_SPANS; i++)
    finer[i].row = first + (last - first) * i / FIRST_SPANS;
  size_t count = 0;
  for (size_t nfiner = FIRST_SPANS + 1; nfiner > count;) {
    memcpy(knots, finer, (count = nfiner) * sizeof *knots);
    for (size_t i = 0; i < count; i++)
      differentiate_at(f, knots, count, i);
    nfiner = 1;
    for (size_t i = 0; i + 1 < count; i++) {
      if (dwarfs_neighbour(knots, count, i) || !span_fits(f, &knots[i]))
        finer[nfiner++].row = (knots[i].row + knots[i + 1].row) / 2;
      finer[nfiner++].row = knots[i + 1].row;
    }
  }
  for (size_t i = 0; i + 1 < count; i++) {
    *ARENA_PUSH(f->arena, f->spans, f->nspans) = span_after(f, &knots[i]);
    f->spans[f->nspans - 1].starts_at_corner = i == 0;
  }
}

static void add_chords(Fitter *f, size_t first, size_t last) {
  for (size_t row = first; row < last; row++)
    *ARENA_PUSH(f->arena, f->spans, f->nspans) =
        (CurveSpan){f->t[row], {f->y[row], slope_after(f, row)}, true, true};
}

const Curve *curve_join(CurveRows rows, Arena *arena) {
  Fitter f = {rows.times, rows.values, rows.count, .arena = arena};
  add_chords(&f, 0, f.count - 1);
  return curve_of_spans(f.spans, f.nspans, f.t[f.count - 1], arena);
}

const Curve *curve_fit(CurveRows rows, double rounding, Arena *arena) {
  if (rows.count <= FEWEST_SMOOTH_ROWS)
    return curve_join(rows, arena);
  Fitter f = {rows.times, rows.values, rows.count, .arena = arena};
  choose_tolerance(&f, rounding);
  SCOPED Arena scratch = {0};
  double *bends = ARENA_NEW(&scratch, double, f.count);
  for (size_t row = 1; row + 1 < f.count; row++)
    bends[row] = bend_at(&f, row);
  for (size_t first = 0, row = 1; row < f.count; row++)
    if (row + 1 == f.count || !is_smooth_at(&f, bends, row)) {
      (row - first >= FEWEST_SMOOTH_ROWS ? add_spline : add_chords)(&f, first, row);
      first = row;
    }
  return curve_of_spans(f.spans, f.nspans, f.t[f.count - 1], arena);
}
