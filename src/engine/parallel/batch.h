// Evaluates cases on all ranks and threads. Rank 0 hands them out; every rank computes, and writes
// its results to its own journal. Listed cases are one round, and no trajectory of theirs passes
// through MPI. A search takes many rounds, whose records also go back to rank 0.
#pragma once

#include "engine/case/pool.h"
#include "engine/journal/flight.h"
#include "engine/parallel/progress.h"
#include "engine/parallel/world.h"
#include "study/study.h"

// A ticket is an array of doubles: these, then the value of each varied setting of the experiment.
enum { TICKET_EXPERIMENT, TICKET_SAMPLE, TICKET_WORK, TICKET_VALUES };
// The bits of the work. The lowest two are a CheckKind.
enum {
  WORK_CHECK = 3,
  // A case that was running when a process was killed is kept apart, in a worker, where it can be
  // told whether the case was the cause.
  WORK_APART = 4,
  WORK_SEARCH = 8,  // It is tagged by its values, and its record goes back to rank 0.
  WORK_SAMPLE = 16, // Its check stands for the unchecked cases. If it misses, they are due too.
  // A case that keeps being stopped has its thread to itself, in case a neighbour held it up.
  WORK_ALONE = 32
};

// The bits that a case's setbacks call for.
static inline int work_after(const Setback *setback) {
  return setback->kills ? WORK_APART : setback->stops > 1 ? WORK_ALONE : 0;
}

// The tag of a search's case. Its check is a case of its own, which leaves the search as it was.
uint64_t search_tag(const Study *study, const double *values, CheckKind check);

// On rank 0: the cases of a round. Any thread may call these, but never two at once.
typedef struct {
  size_t count;
  void (*next)(void *context, double *ticket);          // It is called `count` times at most.
  void (*receive)(void *context, const Record *record); // The records of a search.
  void *context;
  Progress *progress;
} Feed;

typedef struct {
  const World *world;
  const Study *study;
  uint64_t run_id;
  const char *directory, *journal_label;
  int threads;
} BatchSetup;

typedef struct Batch Batch;

// Each state is worse than the one before.
typedef enum { BATCH_DONE, BATCH_STOPPED, BATCH_FAILED } BatchState;

Batch *batch_open(BatchSetup setup, Arena *arena);

// For rank 0. Both give the worst state of all ranks, and the first error. The second returns once
// all ranks have flushed their journals, and keeps the `state` so far unless that fails.
BatchState batch_evaluate(Batch *batch, const Feed *feed, Error *err);
BatchState batch_close(Batch *batch, BatchState state, Error *err);

// For the other ranks: takes part in every round, until rank 0 closes the batch.
void batch_serve(Batch *batch);
