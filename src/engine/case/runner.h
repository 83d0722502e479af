// Takes one case at a time from its values to its record. It only begins and finishes the solves.
// Whoever owns it advances them, so that the cases of several runners can share lanes.
#pragma once

#include "engine/case/fields.h"
#include "engine/case/verify.h"
#include "study/cases.h"

typedef struct {
  uint32_t check; // A CheckKind.
  uint32_t lost;  // A bit for each solve, from 0, that has ended its worker. Those count as failed.
} CaseJob;

typedef struct {
  uint64_t run_id;
  bool (*interrupted)(void *context); // As in Problem.
  void *context;
  bool keeps_steps;
  bool shows_errors; // Whether all that an external model prints is passed on.
} RunnerSetup;

struct Runner {
  const Study *study;
  size_t experiment; // The one whose study this is, as in study_experiment.
  RunnerSetup setup;
  Fields fields;
  uint32_t legend;
  volatile unsigned *solve_number; // If given, it tells which solve of the case is under way.
  struct Worker *worker;           // It is NULL until a case has run in a worker process.

  // The rest is of the latest case.
  Binding binding;
  Record *crash; // The record that a crash would store. It holds the keys of the case.
  CaseJob job;
  Arena arena;
  // One holds the solve that is kept, and one the solve that it is compared with.
  Arena solve_arenas[2];
  Effort effort;
  Verification verification;
  MeshCheck mesh_check;
  // The solve that gave the result. Of a worker's, only the times of the steps are here.
  Attempt latest;
  double began;         // The clock's time when it started, in s.
  double seconds;       // Its own share of the thread's time since then.
  const Record *record; // It is set once the case has ended, unless it was interrupted.
};

Runner runner_create(const Study *study, RunnerSetup setup, Arena *arena);
void runner_free(Runner *runner);
// Empties the arenas, and so ends the life of the record.
void runner_forget(Runner *runner);

// Gives a runner that has forgotten its last case the next, whose keys must be in place. Returns
// false if the values are invalid; the case then has its record already.
bool runner_bind(Runner *runner, const double *values, CheckKind check);
// Whether the case that is bound runs a plug-in, a routine or a command.
bool runner_runs_user_code(const Runner *runner);

// The solve that the case is waiting for. After `runner_start`, NULL means that the case has ended.
static inline Integration *runner_solve_under_way(const Runner *runner) {
  return runner->effort.run;
}
// Both take the case on until it has to wait for a solve. Call the second when that solve has
// ended; to call it earlier interrupts the case.
void runner_start(Runner *runner);
void runner_resume(Runner *runner);

// Instead of those, takes the case that is bound to its end in a worker process.
void runner_solve_in_worker(Runner *runner, const double *values);
// Optional: the cases that come next, in their order, which a worker may then run in one go.
enum { MAX_ANNOUNCED = 128 };
void runner_announce(Runner *runner, uint64_t tag, const double *values, CheckKind check);

// The record that says that the case in flight crashed. Safe in a signal handler.
const Record *runner_crash_record(Runner *runner, const char *reason);
