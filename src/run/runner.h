// Runs cases on one thread: values in, records out.
#pragma once

#include "run/fields.h"
#include "solve/solve.h"
#include "study/cases.h"

typedef struct {
  void *params; // with the automatic ones filled in
  Problem problem;
  Solution solution;
} Attempt;

typedef struct {
  const Study *study;
  uint64_t run_id;
  bool (*interrupted)(void *context); // as in Problem
  void *context;
  bool keeps_steps;
  bool shows_errors; // passes on all that a command writes to its standard error

  Fields fields;
  uint32_t legend;
  Binding binding;
  Arena arena;           // of the latest case
  Attempt latest;        // what its result came from; of a worker's, only the times of the steps
  struct Worker *worker; // once a case has run a user's code
  bool is_in_worker;     // the latest case is
  Record *crash;         // has the keys of the latest case
} Runner;

Runner runner_create(const Study *study, uint64_t run_id, Arena *arena);

// Optional: the cases that come next, in their order, which a worker may then run in one go. Only
// the last may be verified.
enum { MAX_ANNOUNCED = 128 };
void runner_announce(Runner *runner, size_t sample, const double *values);

// These three take a case through, in this order. Their records are valid until the next case, and
// NULL if it was interrupted.
void runner_begin(Runner *runner, size_t sample, const double *values);
const Record *runner_solve(Runner *runner, const double *values, bool to_be_verified);
const Record *runner_verify(Runner *runner);

void runner_free(Runner *runner);

// The record that says that the case in flight crashed. Safe in a signal handler.
const Record *runner_crash_record(Runner *runner, const char *reason);
