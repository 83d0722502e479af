// Finds the case that `gambol replay` runs from the result of a calibration.
#pragma once

#include "engine/netcdf/result.h"
#include "study/study.h"

// Turns the study into one case: that of the observation, at the point where this row's start
// ended.
int calibration_pin(const Result *result, size_t row, size_t observation, Study *study, Error *err);
