// The evaluator gives a search the cases that it asks for. It takes them from the journals if they
// are stored, and otherwise has the batch run them. So a resumed search retraces its earlier course
// without solving anything.
#pragma once

#include "engine/journal/flight.h"
#include "engine/journal/keys.h"
#include "engine/journal/retry.h"
#include "engine/parallel/batch.h"
#include "engine/resume/ledger.h"

typedef struct Evaluator {
  const Study *study;
  Decoder *decoders; // There is one for each experiment.
  Index index;
  KeyTable stored; // Gives the slot in the index of each tag.
  size_t nslots;
  bool is_former; // Whether the run is of a release that checked no case of a search.

  // For a run. Without a batch, what is not stored stays pending.
  Batch *batch;
  Progress progress;
  RetryPass retry;
  Setbacks setbacks; // The id of each is the tag of its case.
  // While this is positive, a case stays pending if it has been cut short twice, or once after so
  // many seconds. So the searches that do not need it can finish first.
  double patience;
  size_t ndeferred;

  BatchState state; // Once it is not BATCH_DONE, every case stays pending.
  Error error;
} Evaluator;

int evaluator_open(Evaluator *evaluator, const Ledger *ledger, Arena *arena, Error *err);
// Reads the journals again, to take in the cases that have been run since.
int evaluator_read(Evaluator *evaluator, const Parts *parts, Arena *arena, Error *err);

typedef struct {
  size_t experiment;    // As in study_experiment.
  const double *values; // The values of its varied settings.
  uint64_t former_tag; // Optional: the tag of a record from an earlier release that serves as well.
  CheckKind check;

  const Record *record; // NULL while the case is pending. A former one is as it was stored.
} Evaluation;

// How the cases that a search reports are checked: in this way, unless `verify` is off.
CheckKind evaluator_check(const Evaluator *evaluator, CheckKind way);

// Evaluates one round of cases. Their records are put in `scratch`.
void evaluate(Evaluator *evaluator, Evaluation *cases, size_t count, Arena *scratch);
