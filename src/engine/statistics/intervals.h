// Intervals at 95% for what a sample estimates. docs/statistics.md gives the formulas.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double low, high;
} Bounds95;

// Consecutive eighths of a Sobol' sample are each spread evenly, and scrambled apart. So the
// scatter of their means shows the error, which is far below that of independent points.
enum { NBATCHES = 8 };

// Sums over a sample of some quantity.
typedef struct {
  double counts[NBATCHES], sums[NBATCHES];
  double squares, cubes;
} Tally;

double tally_count(const Tally *tally);
double tally_mean(const Tally *tally);
// The half-width of the mean's interval, which is infinite for a single value. `is_even` says that
// the points are Sobol's.
double tally_half_width(const Tally *tally, bool is_even);
// The interval of a probability, from a tally of ones and zeros. It has a width even with no hits.
Bounds95 tally_probability(const Tally *tally, bool is_even);
// The ranks, counted from 1, between which the quantile lies. The tally has a one for each value
// below its estimate. A rank beyond the sample shows that the sample is too small.
Bounds95 tally_ranks(const Tally *below, double quantile, bool is_even);
