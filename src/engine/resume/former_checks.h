// Release 0.1.0 stored the tighter solve of a verified case as a record of its own. The gather
// turns each such pair into one record of the present kind.
#pragma once

#include "engine/resume/ledger.h"

typedef struct {
  const Study *study;
  Index index; // It has no slots if the run has no such records.
  size_t first;
  const Record **checks; // The checks of the cases that were read last.
  Arena arena;
} FormerChecks;

// `results` is the index of the run's cases. Those that have such a check are marked as verified.
int former_checks_open(FormerChecks *former, const Ledger *ledger, Index *results, Arena *arena,
                       Error *err);
// Reads the checks of a range of cases. Free `former->arena` once they have been joined.
int former_checks_read(FormerChecks *former, size_t first, size_t count, Error *err);
// Returns the result with its check, or as it is if it has none.
const Record *former_checks_join(FormerChecks *former, size_t number, const Record *result);
