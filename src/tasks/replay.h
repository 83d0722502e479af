// One case of a result file again, with every series at every step, and frames.
#pragma once

#include "gambol.h"

#include <stddef.h>

// Reports to standard error, and returns the exit code.
gambol_exit replay(const char *path, size_t number, const char *replay_path, const char *command);
