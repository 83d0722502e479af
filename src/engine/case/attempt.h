// One solve of the case that a runner has bound. If it fails, it is tried again with safer
// settings.
#pragma once

#include "solver/solve.h"

typedef struct Runner Runner;

typedef struct {
  void *params; // The model's parameters, with the automatic ones filled in.
  Problem problem;
  Solution solution;
  double rtol; // The tolerance that was asked for. A retry may have tightened it.
  int tries;
} Attempt;

// An effort is all the tries at one tolerance: the first, and its retries.
typedef struct {
  Attempt current;
  Integration *run; // The integration of the current try, or NULL if there is nothing to integrate.
  Attempt best;     // The outcome, once the tries are over.
  Arena *arena;
  TrialVerdict verdict; // It holds for all efforts of one case.
} Effort;

// The options of the case at another tolerance. A tighter solve gets more steps and time.
SolverOptions attempt_options(const Runner *runner, double rtol);
// The case's own options with more steps and time, for a finer mesh.
SolverOptions attempt_patient_options(const Runner *runner);

// Begins the runner's effort. The arena is emptied first.
void attempt_begin(Runner *runner, SolverOptions options, bool keeps_trace, Arena *arena);
// Finishes the current try, which is abandoned unless it has ended. Returns false if another has
// begun, with safer settings or after a lost trial.
bool attempt_end(Runner *runner);
