// Evaluates cases on all ranks and threads. Rank 0 hands them out; every rank computes, and writes
// its results to its own journal, so that no trajectory passes through MPI.
#pragma once

#include "batch/progress.h"
#include "batch/world.h"
#include "study/study.h"

// A ticket is an array of doubles: these, then the value of each varied setting.
enum { TICKET_SAMPLE, TICKET_WORK, TICKET_VALUES };
enum { WORK_RESULT = 1, WORK_CHECK = 2 }; // the records that are wanted

// On rank 0: the cases to run.
typedef struct {
  size_t count;
  void (*next)(void *context, double *ticket); // called `count` times at most, by any thread
  void *context;
  Progress progress;
} Feed;

typedef struct {
  const World *world;
  const Study *study;
  uint64_t run_id;
  const char *directory, *journal_label;
  int threads;
  size_t ncases; // that all ranks have to run
} Batch;

// In rising order of gravity.
typedef enum { BATCH_DONE, BATCH_STOPPED, BATCH_FAILED } BatchState;

// Every rank calls it. On rank 0, which alone gives a feed, it returns once all ranks have flushed
// their journals, with the worst of their states and the first error.
BatchState batch_evaluate(const Batch *batch, Feed *feed, Error *err);
