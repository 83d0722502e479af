// Runs a runner's cases in a child process, so that a case can crash, exit, hang or exhaust memory
// at its own cost alone. The child has a runner of its own, and serves many cases.
#pragma once

#include "engine/case/runner.h"

// What the child does for a job, on its own runner. Gives NULL if it was interrupted.
typedef const Record *Perform(Runner *runner, CaseJob job, const double *values);

// Why a job gave no record. The status `pending` means that it was interrupted.
typedef struct {
  gambol_status status;
  const char *reason;
  unsigned solve_number; // Which solve of the case was under way, from 0.
} WorkerFailure;

// Where a fork server is running, it will load the study from this briefing once a worker is
// needed. No worker may be running.
void workers_brief(const char *briefing);

// Announces that the bound case will be asked for, after those that were announced before it.
void worker_announce(Runner *runner, CaseJob job, const double *values);
// For a case that comes out of turn: those that were announced will be asked for one by one.
void worker_cancel_announced(Runner *runner);
// The case must be bound. The record is in the runner's arena.
Record *worker_perform(Runner *runner, Perform *perform, CaseJob job, const double *values,
                       WorkerFailure *failure);
void worker_end(Runner *runner);

// Ends the process, and from an external model's worker its parent too, for a cause that is no
// fault of a case.
_Noreturn void worker_give_up(const char *cause);
