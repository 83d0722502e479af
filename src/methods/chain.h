// `design: {from: FILE}`: the rows that one study takes from the result of another.
#pragma once

#include "study/study.h"

// A source for study_read that can try a case, and follow `from`. If that file is gone, the rows
// that are stored for `result_path` serve, unless it is NULL.
StudySource chain_source(const char *study_path, const char *result_path);
