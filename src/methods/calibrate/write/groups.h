// Writes the draws of a posterior in the NetCDF groups that ArviZ reads.
#pragma once

#include "engine/netcdf/result.h"
#include "methods/calibrate/conclusion.h"

int write_posterior_groups(const FitInference *inference, const Result *result, Error *err);
