// Counts the cases of a run by their status, from its journals or else from its result file.
#pragma once

#include "engine/resume/ledger.h"

typedef struct {
  size_t counts[NSTATUSES]; // These count the rows of the result that a gather would now write.
  size_t nstored;           // For a search: how many cases its journals hold.
  size_t nunchecked;        // The stored cases that a second pass has yet to check.
  const char *rows;         // What the rows are if they are not cases, as in Method; else NULL.
} RunStatus;

int count_statuses(const char *path, Arena *arena, RunStatus *status, Error *err);
