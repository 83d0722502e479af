// Finds where in the space of the parameters the failed cases lie.
#pragma once

#include "engine/report/summary.h"

// Lists the conditions on one varied parameter that all failures meet, such as "c1 >= 8e8", unless
// chance explains them.
int failures_find_conditions(const Result *result, ResultVariable *label, const Summary *summary,
                             SummaryCell *conditions, Error *err);
