// Writes a run's result file from its journals, and judges it.
#pragma once

#include "ledger/ledger.h"

// Reports to standard error, and returns the exit code. `command` goes into the file's history.
// At the end of a run no case may be pending, and a file that is up to date is left alone.
gambol_exit collect(Ledger *ledger, const char *command, bool quiet, bool ends_run);
