// Lays out the result file of a calibration. Its cases are the starts, and the estimates and the
// observations are added to those.
#pragma once

#include "engine/netcdf/gather.h"
#include "methods/calibrate/conclusion.h"

// The schema has no attributes yet.
Schema fit_schema(const FitInference *inference, Arena *arena);
// Makes a record for every start.
const Record **fit_records(const Multistart *starts, Arena *arena);
