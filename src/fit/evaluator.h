// The responses at the trial points of a calibration: from the journals where they are stored, and
// else from the batch. So a rerun retraces its earlier course without solving anything.
#pragma once

#include "batch/batch.h"
#include "ledger/ledger.h"
#include "store/keys.h"

typedef struct {
  const Study *study;
  Index index;
  KeyTable stored; // gives the slots of the index
  size_t nslots;

  Batch *batch; // NULL: what is not stored stays pending
  Progress progress;
  bool retry_failed;
  BatchState state; // once it is not BATCH_DONE, every point stays pending
  Error error;
} Evaluator;

int evaluator_open(Evaluator *evaluator, const Ledger *ledger, Arena *arena, Error *err);

typedef struct {
  const double *varied; // the calibration's varied settings
  bool is_tight;

  gambol_status status;
  double *response;   // a value per measurement, then the COMMON_FIELDS of all its cases together
  const char *reason; // of a failure
} Point;

// All that the points get is from `scratch`.
void evaluate(Evaluator *evaluator, Point *points, size_t count, Arena *scratch);
