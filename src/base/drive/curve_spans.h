// The polynomial pieces of a curve, which curve_fit.c makes and curve.c reads.
#pragma once

#include "base/drive/curve.h"

enum { SPAN_TERMS = 6 };

typedef struct {
  double start;
  double terms[SPAN_TERMS]; // The coefficients of the powers of the time since the start.
  bool is_straight;
  bool starts_at_corner;
} CurveSpan;

static inline double span_at(const CurveSpan *span, int order, double t) {
  const double *c = span->terms, s = t - span->start;
  if (order == 0)
    return c[0] + s * (c[1] + s * (c[2] + s * (c[3] + s * (c[4] + s * c[5]))));
  if (order == 1)
    return c[1] + s * (2 * c[2] + s * (3 * c[3] + s * (4 * c[4] + s * 5 * c[5])));
  return 2 * c[2] + s * (6 * c[3] + s * (12 * c[4] + s * 20 * c[5]));
}

// The curve keeps the spans, of which the last ends at `end`.
const Curve *curve_of_spans(const CurveSpan *spans, size_t count, double end, Arena *arena);
