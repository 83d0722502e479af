// The frames of a result as VTK files, for ParaView.
#pragma once

#include "engine/export/folder.h"
#include "engine/netcdf/result.h"

int vtk_check_frames(const Result *result, Error *err);

// Writes caseN.pvd, which lists the frames with their times, and a folder caseN of them. A scene's
// obstacles go likewise to caseN-obstacles.pvd.
int vtk_write_case(const Result *result, size_t row, ExportFolder *folder, Error *err);
