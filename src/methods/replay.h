// Runs one case of a result file again, and stores frames and every series at every step.
#pragma once

#include "base/arena.h"
#include "gambol.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *path, *replay_path;
  size_t number;      // The number of the case, or in a calibration that of the start.
  size_t observation; // In a calibration, the observation whose conditions apply.
  const char *command;
  bool is_trusted; // Whether the code that the result names may be run.
} Replay;

// Reports to standard error, and returns the exit code.
gambol_exit replay(const Replay *asked, Arena *arena);
