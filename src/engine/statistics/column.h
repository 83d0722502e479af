// The statistics of one column of a sample: one output, at one time and one value of the lists.
#pragma once

#include "engine/statistics/intervals.h"
#include "engine/statistics/order.h"

typedef struct {
  size_t size;       // The size of the sample, missing values included.
  bool is_even;      // Whether its points are Sobol's.
  bool is_condition; // Whether its values can only be 1 or 0.
} SampleKind;

typedef struct {
  double value, half_width;
} Statistic;

// Sums of x = (value - centre) / scale, so that neither an offset nor a size costs digits.
typedef struct {
  double centre, scale;
  Tally linear, squared;
} PowerSums;

// Adds the values from number `first` on. Those that are not finite are missing.
void power_sums_add(PowerSums *sums, SampleKind kind, const double *values, size_t first,
                    size_t count);
Statistic power_sums_expected(const PowerSums *sums, SampleKind kind);
Statistic power_sums_sd(const PowerSums *sums, SampleKind kind);

// Fills `sorted`, which must have room, with the finite ones of the values.
void column_prepare(PartlySorted *sorted, const double *values, size_t count);
Statistic column_quantile(PartlySorted *sorted, SampleKind kind, const double *values, size_t count,
                          double quantile);
