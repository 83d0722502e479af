// What `gambol check` says of a calibration: its size, and roughly what it will cost.
#pragma once

#include "study/study.h"

void calibration_check(const Study *study, const char *path, size_t npilot, Arena *arena);
