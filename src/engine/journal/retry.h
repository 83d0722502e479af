// A pass of `--retry-failed`, which may take several runs. A file marks where in the journals it
// began, so that each run goes on with the failures that the pass has not yet tried again.
#pragma once

#include "engine/journal/index.h"

#define RETRY_SUFFIX ".retry"

typedef struct {
  const char *path; // NULL if failures are not being retried.
  size_t nearlier;  // How many journals of the index are older than the pass.
} RetryPass;

// Goes on with the pass that has this label, or begins it.
int retry_open(RetryPass *pass, const Parts *parts, const char *label, const Index *index,
               Arena *arena, Error *err);
// Call this once no failure is due, so that the next `--retry-failed` begins a new pass.
void retry_finish(const RetryPass *pass);

// Whether the slot's case has to run.
static inline bool retry_is_due(const RetryPass *pass, const Index *index, size_t slot) {
  return !is_success(index_status(index, slot)) && index->slots[slot].journal <= pass->nearlier;
}
