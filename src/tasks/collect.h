// Writes a run's result file from its journals, and judges it.
#pragma once

#include "tasks/ledger.h"

// Reports to standard error, and returns the exit code. `command` goes into the file's history.
gambol_exit collect(Ledger *ledger, const char *command, bool quiet, bool must_be_whole);
