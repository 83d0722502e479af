// The trial of a command or a Python function, which shows which of its outputs are series.
#pragma once

#include "study/study.h"

// The `find_series` of a StudySource. A run that is resumed keeps what its own trial found.
const char *trial_find_series(const StudySource *source, const Study *study, Arena *arena,
                              Diagnostics *log);
