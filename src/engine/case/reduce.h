// Reductions of a series that is known at some times alone, as a derived one is at the output
// times.
#pragma once

#include "study/study.h"

// How far the peaks of a series may lie beyond its values at the output times.
typedef struct {
  double below, above;
} MissedPeaks;

typedef struct {
  double value;
  double error;     // It comes from the error of the series, and from the gaps between its times.
  bool is_resolved; // Whether the times suffice for it.
} Reduced;

// `kind` is one of OUTPUT_MAX to OUTPUT_FINAL. `error` bounds that of the series' values.
Reduced reduce_series(const Study *study, OutputKind kind, const double *series, double error,
                      MissedPeaks missed);

// The same for the rows of an external model, which are all that is known of its series.
double reduce_rows(OutputKind kind, const double *times, const double *values, size_t count);

// Measures what the output times miss against the peaks that the solver found, if those are stored.
// `sources` gives the values of each slot.
MissedPeaks missed_peaks(const Study *study, size_t output, double *const *sources);
