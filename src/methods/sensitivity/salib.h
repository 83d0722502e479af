// Exports a sampled study as the files that SALib's analyses read.
#pragma once

#include "engine/export/folder.h"
#include "engine/netcdf/result.h"
#include "study/study.h"

// Fails if the result's design does not draw its samples.
int salib_read_study(const Result *result, Study *study, Error *err);

// Writes problem.txt, X.txt and Y_OUTPUT.txt; where there are lists, Y_OUTPUT_K.txt for
// combination K of their values, counted row-major from 0.
int salib_write(const Result *result, const Study *study, ExportFolder *folder, Error *err);
