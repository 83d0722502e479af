// Interval arithmetic. The ends are rounded to nearest, which serves for bounds on steps and
// scales.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
  double low, high;
} Interval;

#define INTERVAL_EMPTY ((Interval){INFINITY, -INFINITY})
#define INTERVAL_ALL ((Interval){-INFINITY, INFINITY})

static inline Interval interval_between(double a, double b) {
  return a < b ? (Interval){a, b} : (Interval){b, a};
}

static inline Interval interval_hull(Interval a, Interval b) {
  return (Interval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static inline Interval interval_with(Interval a, double x) {
  return interval_hull(a, (Interval){x, x});
}

static inline double interval_width(Interval a) {
  return a.high - a.low;
}

// The interval of the absolute values.
static inline Interval interval_abs(Interval a) {
  return (Interval){a.low > 0    ? a.low
                    : a.high < 0 ? -a.high
                                 : 0,
                    -a.low > a.high ? -a.low : a.high};
}
