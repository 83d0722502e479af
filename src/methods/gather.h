// Writes a run's result file from its journals, prints its summary, and gives its exit code.
#pragma once

#include "engine/resume/ledger.h"

// The suffix of the file that holds the result of a finished search.
#define OUTCOME_SUFFIX ".outcome"

typedef struct {
  const char *command; // The command line, for the file's attribute `history`.
  const char *again;   // What a message advises to run, as in "the same command again".
  bool quiet;
  // At the end of a run no case may be pending, and a file that is up to date is left alone.
  bool ends_run;
} GatherRequest;

// Reports to standard error, and returns the exit code.
gambol_exit gather_run(Ledger *ledger, const GatherRequest *asked);
