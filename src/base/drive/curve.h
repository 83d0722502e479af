// The curve through the rows of a history.
//
// It is straight between rows, with a corner at each, except where many rows in turn trace a smooth
// motion. There it is a quintic spline with two continuous derivatives, on as few of the rows as
// bring it within a tolerance of all. So a measured support has a true velocity and acceleration,
// and the cost of a solve does not grow with the rate of sampling.
#pragma once

#include "base/arena.h"
#include "base/drive/interval.h"
#include "base/simd.h"

enum { CURVE_ORDERS = 3 }; // The value and its first two derivatives.

typedef struct Curve Curve;

typedef struct {
  const double *times, *values; // The times rise.
  size_t count;                 // At least two.
} CurveRows;

// `rounding` is the unit of the values' last digit, or 0 if they are exact.
const Curve *curve_fit(CurveRows rows, double rounding, Arena *arena);
// Straight between all rows.
const Curve *curve_join(CurveRows rows, Arena *arena);

// Gives the value and its derivatives up to the order `most`, at four times. At a corner they are
// the later ones, and beyond an end those of the end.
void curve_at(const Curve *curve, int most, const Lanes *times, Lanes *values);
double curve_value(const Curve *curve, int order, double t); // One of those, at one time.
// It holds all values of the derivative of that order between the two times.
Interval curve_range(const Curve *curve, int order, Interval times);

// The first corner after t, or infinity. The ends are no corners.
double curve_next_corner(const Curve *curve, double t);
// The longest time from t that holds no more than a part of a swing or pulse of the spline. It is
// infinite where the curve is straight.
double curve_resolved_span(const Curve *curve, double t);
