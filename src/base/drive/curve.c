#include "base/drive/curve_spans.h"

#include "base/lanes.h"

enum { SPANS_PER_LEAF = 8, BUCKETS_PER_SPAN = 2 };
// A spline needs twenty knots or more for a swing or a pulse, so no step spans much of one.
enum { SPANS_PER_STEP = 8 };

typedef Interval Ranges[CURVE_ORDERS];

struct Curve {
  const CurveSpan *spans;
  size_t count;
  Interval times;
  double *next_corners; // For each span, the first corner after its start.

  // Time is cut into equal buckets, so that a span is found at once.
  size_t nbuckets;
  double buckets_per_second;
  size_t *first_in_bucket;

  // A binary tree of ranges. Node i covers the nodes 2 i and 2 i + 1, and the leaves come last.
  size_t nleaves;
  Ranges *tree;
};

static size_t bucket_of(const Curve *c, double t) {
  const double place = (t - c->times.low) * c->buckets_per_second;
  return place < (double)(ptrdiff_t)c->nbuckets ? (size_t)(ptrdiff_t)place : c->nbuckets - 1;
}

static double within(const Curve *c, double t) {
  return t > c->times.low ? t < c->times.high ? t : c->times.high : c->times.low;
}

// The last span that starts at t or before. The time must lie within the curve's.
static size_t span_of(const Curve *c, double t) {
  const size_t bucket = bucket_of(c, t);
  size_t low = c->first_in_bucket[bucket], high = c->first_in_bucket[bucket + 1];
  while (low < high) {
    const size_t middle = (low + high + 1) / 2;
    if (c->spans[middle].start <= t)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

static double end_of(const Curve *c, size_t span) {
  return span + 1 < c->count ? c->spans[span + 1].start : c->times.high;
}

// A function departs from its chord by at most h^2 / 8 times its greatest second derivative.
static Interval span_range(const Curve *c, size_t index, int order, Interval times) {
  const CurveSpan *span = &c->spans[index];
  const double from = fmax(times.low, span->start), to = fmin(times.high, end_of(c, index));
  const Interval chord = interval_between(span_at(span, order, from), span_at(span, order, to));
  double curvature = 0;
  for (int k = SPAN_TERMS - 1; !span->is_straight && k >= order + 2; k--) {
    double term = fabs(span->terms[k]);
    for (int j = 0; j < order + 2; j++)
      term *= k - j;
    curvature = curvature * (to - span->start) + term;
  }
  const double bulge = curvature * (to - from) * (to - from) / 8;
  return (Interval){chord.low - bulge, chord.high + bulge};
}

static void plant_tree(Curve *c, Arena *arena) {
  c->nleaves = c->count / SPANS_PER_LEAF;
  c->tree = ARENA_NEW(arena, Ranges, 2 * c->nleaves);
  for (size_t node = 2 * c->nleaves; node-- > 1;)
    for (int order = 0; order < CURVE_ORDERS; order++) {
      Interval range = node < c->nleaves
                           ? interval_hull(c->tree[2 * node][order], c->tree[2 * node + 1][order])
                           : INTERVAL_EMPTY;
      for (size_t k = 0; node >= c->nleaves && k < SPANS_PER_LEAF; k++)
        range = interval_hull(
            range, span_range(c, (node - c->nleaves) * SPANS_PER_LEAF + k, order, c->times));
      c->tree[node][order] = range;
    }
}

const Curve *curve_of_spans(const CurveSpan *spans, size_t count, double end, Arena *arena) {
  const size_t nbuckets = BUCKETS_PER_SPAN * count;
  Curve *c = ARENA_NEW(arena, Curve, 1);
  *c = (Curve){spans,
               count,
               {spans->start, end},
               ARENA_NEW(arena, double, count),
               nbuckets,
               (double)nbuckets / (end - spans->start),
               .first_in_bucket = ARENA_NEW(arena, size_t, nbuckets + 1)};
  double corner = INFINITY;
  for (size_t i = count; i-- > 0;) {
    c->next_corners[i] = corner;
    corner = spans[i].starts_at_corner ? spans[i].start : corner;
  }
  for (size_t bucket = 1, span = 0; bucket <= nbuckets; bucket++) {
    while (span + 1 < count && bucket_of(c, spans[span + 1].start) < bucket)
      span++;
    c->first_in_bucket[bucket] = span;
  }
  plant_tree(c, arena);
  return c;
}

// Most buckets hold one start or none. Those need no branch, which the CPU would often mispredict.
INLINE const CurveSpan *span_in_bucket(const Curve *c, double t) {
  const size_t bucket = bucket_of(c, t);
  const size_t low = c->first_in_bucket[bucket], high = c->first_in_bucket[bucket + 1];
  if (__builtin_expect(high > low + 1, 0))
    return &c->spans[span_of(c, t)];
  return &c->spans[high - ((high > low) & (c->spans[high].start > t))];
}

KERNEL void curve_at(const Curve *c, int most, const Lanes *times, Lanes *values) {
  if (!lanes_any(*times != (*times)[0])) { // One case fills the lanes.
    const double t = within(c, (*times)[0]);
    const CurveSpan *span = span_in_bucket(c, t);
    values[0] = lanes_all(span_at(span, 0, t));
    for (int order = 1; order <= most; order++)
      values[order] = lanes_all(span_at(span, order, t));
    return;
  }
  const Lanes t = lanes_min(lanes_max(*times, lanes_all(c->times.low)), lanes_all(c->times.high));
  const CurveSpan *of[LANES] = {span_in_bucket(c, t[0]), span_in_bucket(c, t[1]),
                                span_in_bucket(c, t[2]), span_in_bucket(c, t[3])};
  const Lanes s = t - (Lanes){of[0]->start, of[1]->start, of[2]->start, of[3]->start};
  Lanes terms[SPAN_TERMS];
#pragma GCC unroll 6
  for (int k = 0; k < SPAN_TERMS; k++)
    terms[k] = (Lanes){of[0]->terms[k], of[1]->terms[k], of[2]->terms[k], of[3]->terms[k]};
  values[0] = SPAN_VALUE(terms, s);
  if (most > 0)
    values[1] = SPAN_RATE(terms, s);
  if (most > 1)
    values[2] = SPAN_ACCELERATION(terms, s);
}

double curve_value(const Curve *c, int order, double t) {
  t = within(c, t);
  return span_at(span_in_bucket(c, t), order, t);
}

Interval curve_range(const Curve *c, int order, Interval times) {
  times = (Interval){within(c, times.low), within(c, times.high)};
  size_t first = span_of(c, times.low), end = span_of(c, times.high);
  Interval range =
      interval_hull(span_range(c, first, order, times), span_range(c, end, order, times));
  for (first++; first < end && first % SPANS_PER_LEAF; first++)
    range = interval_hull(range, span_range(c, first, order, times));
  while (first < end && end % SPANS_PER_LEAF)
    range = interval_hull(range, span_range(c, --end, order, times));
  first = c->nleaves + first / SPANS_PER_LEAF;
  for (end = c->nleaves + end / SPANS_PER_LEAF; first < end; first /= 2, end /= 2) {
    if (first % 2)
      range = interval_hull(range, c->tree[first++][order]);
    if (end % 2)
      range = interval_hull(range, c->tree[--end][order]);
  }
  return range;
}

double curve_next_corner(const Curve *c, double t) {
  return c->next_corners[span_in_bucket(c, within(c, t)) - c->spans];
}

double curve_resolved_span(const Curve *c, double t) {
  const size_t span = (size_t)(span_in_bucket(c, within(c, t)) - c->spans);
  if (c->spans[span].is_straight || t >= c->times.high)
    return INFINITY;
  if (span + SPANS_PER_STEP < c->count &&
      c->spans[span + SPANS_PER_STEP].start <= c->next_corners[span])
    return c->spans[span + SPANS_PER_STEP].start - t;
  return SPANS_PER_STEP * (end_of(c, span) - c->spans[span].start);
}
