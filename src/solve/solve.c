#include "solve/solve.h"

#include "base/clock.h"
#include "solve/observer.h"

#include <sundials/sundials_version.h>

enum { STEPS_PER_GLANCE = 16 }; // at the clock, and for interruptions

static void fail(Solution *solution, gambol_status status, const char *reason) {
  solution->status = status;
  solution->reason = reason;
}

static gambol_status status_after(Objection objection) {
  return objection == stepper_not_finite ? GAMBOL_STATUS_NON_FINITE : GAMBOL_STATUS_SOLVER_FAILED;
}

static void fail_if(Objection objection, Solution *solution, Arena *arena) {
  if (objection == stepper_not_finite)
    fail(solution, GAMBOL_STATUS_NON_FINITE, objection);
  else if (objection)
    fail(solution, GAMBOL_STATUS_SOLVER_FAILED,
         arena_printf(arena, "%s; try a smaller solver.rtol", objection));
}

static void check_limits(const Problem *problem, double started, Solution *solution, Arena *arena) {
  const SolverOptions *options = &problem->options;
  if (solution->steps >= (size_t)options->max_steps)
    fail(solution, GAMBOL_STATUS_STEP_LIMIT,
         arena_printf(arena, "it needs more than %d steps; raise solver.max_steps",
                      options->max_steps));
  else if (solution->steps % STEPS_PER_GLANCE)
    return;
  else if (clock_now() - started > options->timeout)
    fail(solution, GAMBOL_STATUS_TIMED_OUT,
         arena_printf(arena, "it needs more than %g s; raise solver.timeout", options->timeout));
  else if (problem->interrupted && problem->interrupted(problem->context))
    fail(solution, GAMBOL_STATUS_PENDING, "");
}

static void integrate(const Problem *problem, Stepper *stepper, const double *start,
                      Observer *observer, Solution *solution) {
  Arena *arena = stepper->arena;
  const double started = clock_now();
  Error err;
  int failed = stepper_open(stepper, start, &err);
  while (!failed && solution->status == GAMBOL_STATUS_OK && stepper->t < stepper->end) {
    double from = stepper->t;
    failed = stepper_step(stepper, &err);
    if (failed)
      break;
    if (problem->keeps_steps) {
      solution->step_times = arena_grow(arena, solution->step_times, solution->steps, sizeof from);
      solution->step_times[solution->steps] = stepper->t;
    }
    solution->steps++;
    fail_if(observer_advance(observer, from), solution, arena);
    solution->time_reached = observer->probe.objection ? from : stepper->t;
    if (solution->status == GAMBOL_STATUS_OK && stepper->t < stepper->end)
      check_limits(problem, started, solution, arena);
  }
  // No later step vouches for the last state.
  if (!failed && solution->status == GAMBOL_STATUS_OK &&
      stepper_rate(stepper->t, stepper->y, stepper->ydot, stepper))
    fail_if(stepper->objection, solution, arena);
  if (failed)
    fail(solution, status_after(stepper->objection), arena_printf(arena, "%s", err.text));
}

Solution solve(const Problem *problem, Arena *arena) {
  Solution solution = {.reason = ""};
  Stepper stepper = {.model = problem->model,
                     .self = problem->self,
                     .layout = &problem->layout,
                     .options = &problem->options,
                     .end = problem->times[problem->ntimes - 1],
                     .arena = arena};
  double *start = ARENA_NEW(arena, double, problem->layout.nstate);
  problem->model->start(problem->self, start);

  Observer observer;
  fail_if(observer_start(&observer, problem, &stepper, start, &solution), &solution, arena);
  bool moves = stepper.end > 0 && solution.status == GAMBOL_STATUS_OK;
  if (moves)
    integrate(problem, &stepper, start, &observer, &solution);
  fail_if(observer_finish(&observer), &solution, arena);
  solution.methods_used = stepper.methods_used >> METHOD_BDF;
  solution.warnings = stepper.warnings;
  if (moves)
    stepper_close(&stepper);
  return solution;
}

const char *solve_sundials_version(Arena *arena) {
  enum { SIZE = 64 };
  char *version = ARENA_NEW(arena, char, SIZE);
  SUNDIALSGetVersion(version, SIZE);
  return version;
}
