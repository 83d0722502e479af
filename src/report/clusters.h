// Where in the space of the parameters the failures lie.
#pragma once

#include "report/findings.h"

// Adds the conditions on one varied parameter that all failures meet, unless chance explains them.
int clusters_find(const Result *result, ResultVariable *label, Findings *findings, Error *err);
