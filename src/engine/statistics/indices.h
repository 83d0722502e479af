// What the methods that write sensitivity indices to a result file have in common.
#pragma once

#include "engine/netcdf/result.h"
#include "study/study.h"

// Indices are withheld if more than this share of the sample is lost, or if a fit predicts less
// than this share of the variance.
#define DEFAULT_MAX_LOST 0.05
#define LEAST_Q2 0.9

// Adds a dimension with this name, whose coordinate names the study's factors.
int indices_add_factors(const Study *study, const Result *result, const char *name, Error *err);
const char *variance_units(const ResultVariable *output, Arena *arena);
