// Integrates one case and observes it.
#pragma once

#include "base/drive/schedule.h"
#include "gambol.h"
#include "solver/integrate/options.h"
#include "solver/output.h"
#include "solver/snapshot.h"
#include "solver/trace.h"

typedef struct {
  const Model *model;
  void *self;
  Layout layout;
  SolverOptions options; // with an rtol

  const double *times; // ascending, from 0 or later
  size_t ntimes;
  double reduce_from; // one of the times: where _max, _mean and the like begin
  Outputs outputs;
  Pace pace;
  Drives drives;
  bool keeps_states, keeps_steps, keeps_frames, keeps_trace;

  // Asked now and then, if given. True abandons the case, with the status `pending`.
  bool (*interrupted)(void *context);
  void *context;
} Problem;

static inline size_t problem_count_signals(const Problem *problem) {
  return outputs_count_signals(&problem->outputs, problem->model);
}

// All from the arena. After a failure, series hold NaN from there on, and scalars are NaN.
typedef struct {
  gambol_status status;
  const char *reason;    // "" if ok
  unsigned methods_used; // a bit each for bdf, ida, adams and explicit
  size_t steps;
  double time_reached;
  double seconds; // Its share of the time that `solve_pool` took.
  unsigned warnings;

  double **values; // per output: [ntimes], [nimpacts] or [1]
  size_t nimpacts;
  size_t ntimes_reached;
  double *states;      // [ntimes_reached][nstate], if kept
  double *step_times;  // [steps], if kept
  Snapshot *snapshots; // [ntimes_reached], if frames are kept and the model counts its nodes
  Trace *trace;        // if kept, and if there is a state
} Solution;

// Begins the solve, advances it as a pool of one, and finishes it.
Solution solve(Problem *problem, Arena *arena);

// A case under way. It lives in the arena, and the problem must outlive it.
typedef struct Integration Integration;

// Sets the initial state and observes it. Whatever happens, `solve_finish` must follow.
Integration *solve_begin(Problem *problem, Arena *arena);
bool solve_has_ended(const Integration *run);
// Advances a pool of solves, of any cases and tolerances, until one or more have ended. Returns the
// index of the first that has. Those of one kind share lanes; no solve's bits depend on the others,
// and each is charged only its share of the time. The pool may change freely between calls.
size_t solve_pool(Integration *const *runs, size_t count);
// A pool of this size keeps the lanes busy. It gains nothing if the solves do not use lanes.
enum { SOLVE_POOL_SIZE = 2 * LANES };
bool solve_uses_lanes(const Problem *problem);
// Completes the outputs and frees the integrator. The model may have changed the problem's layout
// on the way, so this puts it back.
Solution solve_finish(Integration *run);
