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

// These serve numbers and lanes alike, so that both have the same bits. They are in Estrin's form,
// since a model waits for the result, and Horner's takes twice as long to give it.
#define SPAN_VALUE(c, s)                                                                           \
  ((c)[0] + ((s) * (c)[1] + (s) * (s) * ((c)[2] + (s) * (c)[3]) +                                  \
             (s) * (s) * ((s) * (s)) * ((c)[4] + (s) * (c)[5])))
#define SPAN_RATE(c, s)                                                                            \
  (((c)[1] + (s) * (2 * (c)[2])) +                                                                 \
   (s) * (s) * ((3 * (c)[3] + (s) * (4 * (c)[4])) + (s) * (s) * (5 * (c)[5])))
#define SPAN_ACCELERATION(c, s)                                                                    \
  ((2 * (c)[2] + (s) * (6 * (c)[3])) + (s) * (s) * (12 * (c)[4] + (s) * (20 * (c)[5])))

static inline double span_at(const CurveSpan *span, int order, double t) {
  const double *c = span->terms, s = t - span->start;
  return order == 0 ? SPAN_VALUE(c, s) : order == 1 ? SPAN_RATE(c, s) : SPAN_ACCELERATION(c, s);
}

// The curve keeps the spans, of which the last ends at `end`.
const Curve *curve_of_spans(const CurveSpan *spans, size_t count, double end, Arena *arena);
