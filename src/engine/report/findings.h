// What any result says, whatever its method: its failures, warnings and accuracy.
#pragma once

#include "engine/report/summary.h"

// Fills a summary with these findings, unless it is for export, and then with the part that
// `summarise` adds, unless that is NULL. The summary outlives the open file.
int summary_read(const Result *result, Summarise *summarise, SummaryUse use, Summary *summary,
                 Error *err);

// The largest error of an output in the cases that are ok, or NaN.
double summary_largest_error(const Summary *summary, const char *output);
