// The expected value, standard deviation and quantiles of each output of a sample, with their
// intervals. They are found from the result file that is being written, and added to it.
#pragma once

#include "engine/netcdf/result.h"
#include "study/study.h"

#define QUANTILE_DOC "Share of the sample that lies below"
// The quantiles of a larger sample, and their intervals, are those of so many of its first values.
enum { MOST_FOR_QUANTILES = 1 << 22 };

// Adds the statistics of every scalar and series, once for each value of the lists. The samples
// come in blocks of `rows`, of which only the first and the last are independent draws. A study
// without quantiles gets no statistics.
int statistics_add(const Study *study, const Result *result, size_t rows, Error *err);
