// `indices: true`: Sobol' indices from a plain sample, added to its result file.
#pragma once

#include "engine/netcdf/result.h"
#include "study/study.h"

// Adds the indices of every scalar and series, once for each value of the lists.
int chaos_add_indices(const Study *study, const Result *result, Error *err);
