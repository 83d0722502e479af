// Writes a run's result file from its journals, and judges it.
#pragma once

#include "engine/resume/ledger.h"

#define OUTCOME_SUFFIX ".outcome" // Of the file that holds a finished search's result.

typedef struct {
  const char *command; // For the file's history.
  const char *again;   // What a message advises to run, as in "the same command again".
  bool quiet;
  bool ends_run; // Then no case may be pending, and a file that is up to date is left alone.
} GatherRequest;

// Reports to standard error, and returns the exit code.
gambol_exit gather_run(Ledger *ledger, const GatherRequest *asked);
