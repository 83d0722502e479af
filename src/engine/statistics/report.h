// The statistics of a sample, in the report of its result.
#pragma once

#include "engine/report/summary.h"

// Adds the table `statistics`, if the result has any. A series is taken at its last time.
// `rows` is as for statistics_add.
int statistics_summarise(const Result *result, size_t rows, Summary *summary, Error *err);
