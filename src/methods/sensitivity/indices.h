// The analysis of a sensitivity study: from the samples in its result file to indices beside them.
#pragma once

#include "engine/netcdf/result.h"
#include "study/study.h"

// Adds the indices of every scalar and series, once for each value of the lists. `study` is a
// Study.
int indices_add(const void *study, const Result *result, Error *err);
