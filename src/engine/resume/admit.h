// Decides whether a study may run into a result file, and if so makes the file's folder its own.
#pragma once

#include "engine/resume/ledger.h"

typedef struct {
  const char *study_path, *result_path;
  bool fresh;   // Whether to discard what is stored, once the new run is complete.
  bool is_part; // Whether other parts may run at the same time.
  bool dry;     // Whether to decide only, and change nothing.
} Admission;

// The study may gain outputs that are stored already. Returns GAMBOL_EXIT_OK, holding the run's
// lock, or the exit code after a report to `log`.
gambol_exit admit(Study *study, const Admission *admission, Arena *arena, Ledger *ledger,
                  Diagnostics *log);
// For a study that was admitted but never started: makes the stored run the present one again.
void admit_undo(const Ledger *ledger, Arena *arena);
