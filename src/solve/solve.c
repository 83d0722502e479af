#include "solve/solve.h"

#include "base/clock.h"
#include "solve/observer.h"

#include <math.h>

enum { STEPS_PER_GLANCE = 16 }; // at the clock, and for interruptions

static void fail(Solution *solution, gambol_status status, const char *reason) {
  solution->status = status;
  solution->reason = reason;
}

static gambol_status status_after(Objection objection) {
  return objection == stepper_not_finite ? GAMBOL_STATUS_NON_FINITE : GAMBOL_STATUS_SOLVER_FAILED;
}

static void fail_if(Objection objection, Solution *solution, Arena *arena) {
  if (objection)
    fail(solution, status_after(objection), arena_printf(arena, "%s", objection));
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

static void begin_mode(Observer *observer, Jump jump, double elapsed, Arena *arena) {
  if (jump.objection)
    fail(observer->solution, jump.is_invalid ? GAMBOL_STATUS_INVALID : status_after(jump.objection),
         jump.objection);
  else
    fail_if(observer_begin_mode(observer, jump, elapsed), observer->solution, arena);
}

static void take_step(const Problem *problem, Stepper *stepper, Observer *observer) {
  Solution *solution = observer->solution;
  Arena *arena = stepper->arena;
  const double from = stepper->t;
  Error err;
  if (stepper_step(stepper, &err)) {
    fail(solution, status_after(stepper->objection), arena_printf(arena, "%s", err.text));
    return;
  }
  const double to = stepper->t;
  if (problem->keeps_steps) {
    solution->step_times = arena_grow(arena, solution->step_times, solution->steps, sizeof from);
    solution->step_times[solution->steps] = fmin(stepper->origin + to, stepper->last_time);
  }
  solution->steps++;
  fail_if(observer_advance(observer, from), solution, arena);
  solution->time_reached = stepper->origin + (observer->probe.objection ? from : to);
  if (solution->status == GAMBOL_STATUS_OK && stepper->at_event)
    begin_mode(observer, stepper_jump(stepper), to, arena);
}

static void integrate(const Problem *problem, Stepper *stepper, Observer *observer) {
  Solution *solution = observer->solution;
  const double started = clock_now();
  while (solution->status == GAMBOL_STATUS_OK && !stepper_has_finished(stepper)) {
    take_step(problem, stepper, observer);
    if (solution->status == GAMBOL_STATUS_OK && !stepper_has_finished(stepper))
      check_limits(problem, started, solution, stepper->arena);
  }
  if (solution->status != GAMBOL_STATUS_OK)
    return;
  solution->time_reached = stepper->last_time;
  const Objection last = stepper->t > 0 ? stepper_check(stepper) : NULL; // no later step sees it
  if (last)
    fail(solution, status_after(last),
         arena_printf(stepper->arena, "%s; try a smaller solver.rtol", last));
}

Solution solve(Problem *problem, Arena *arena) {
  const Layout created = problem->layout;
  Solution solution = {.reason = ""};
  Stepper stepper = {.model = problem->model,
                     .self = problem->self,
                     .layout = &problem->layout,
                     .options = &problem->options,
                     .last_time = problem->times[problem->ntimes - 1],
                     .arena = arena};
  Observer observer = observer_create(problem, &stepper, &solution);
  begin_mode(&observer, stepper_start(&stepper), 0, arena);
  integrate(problem, &stepper, &observer);
  fail_if(observer_finish(&observer), &solution, arena);
  solution.methods_used = stepper.methods_used >> METHOD_BDF;
  solution.warnings = stepper.warnings;
  stepper_close(&stepper);
  problem->layout = created;
  return solution;
}
