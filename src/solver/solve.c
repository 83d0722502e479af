#include "solver/integration.h"

#include <math.h>

static void fail(Solution *solution, gambol_status status, const char *reason) {
  solution->status = status;
  solution->reason = reason;
}

static gambol_status status_after(Objection objection) {
  return objection == objection_not_finite ? GAMBOL_STATUS_NON_FINITE : GAMBOL_STATUS_SOLVER_FAILED;
}

static void fail_if(Objection objection, Solution *solution, Arena *arena) {
  if (objection)
    fail(solution, status_after(objection), arena_printf(arena, "%s", objection));
}

// The steps that the output times force on a user's code, or that the rows of a history force, do
// not count towards the limit.
static void check_limits(Integration *run) {
  const Problem *problem = run->problem;
  Solution *solution = &run->solution;
  Arena *arena = run->stepper.arena;
  const SolverOptions *options = &problem->options;
  if (solution->steps - run->stepper.npaced >= (size_t)options->max_steps)
    fail(solution, GAMBOL_STATUS_STEP_LIMIT,
         arena_printf(arena, "it needs more than %d steps; raise solver.max_steps",
                      options->max_steps));
  else if (solution->steps % STEPS_PER_GLANCE)
    return;
  else if (solution->seconds > options->timeout)
    fail(solution, GAMBOL_STATUS_TIMED_OUT,
         arena_printf(arena, "it needs more than %g s; raise solver.timeout", options->timeout));
  else if (problem->interrupted && problem->interrupted(problem->context))
    fail(solution, GAMBOL_STATUS_PENDING, "");
}

static const double *state_at(void *stepper, double t) {
  return stepper_state_at(stepper, t);
}

static double mean_of(void *stepper, size_t unknown) {
  const Stepper *s = stepper;
  return s->integrator->mean(s, unknown);
}

static StepView view_of(Stepper *s) {
  const bool has_means =
      s->t > 0 && s->integrator->mean && !s->at_event && !s->layout->has_mixed_signals;
  const bool is_long = s->layout->form == FORM_ODE && s->method == METHOD_EXPLICIT;
  return (StepView){s->origin, s->t, s->at_event, is_long, state_at, has_means ? mean_of : NULL, s};
}

static void begin_mode(Integration *run, Jump jump, double elapsed) {
  if (jump.objection)
    fail(&run->solution, jump.is_invalid ? GAMBOL_STATUS_INVALID : status_after(jump.objection),
         jump.objection);
  else
    fail_if(observer_begin_mode(&run->observer, view_of(&run->stepper), jump, elapsed),
            &run->solution, run->stepper.arena);
}

static bool is_under_way(const Integration *run) {
  return run->solution.status == GAMBOL_STATUS_OK && !stepper_has_finished(&run->stepper);
}

Integration *solve_begin(Problem *problem, Arena *arena) {
  Integration *run = ARENA_NEW(arena, Integration, 1);
  run->problem = problem;
  run->created = problem->layout;
  run->solution.reason = "";
  Stepper *stepper = &run->stepper;
  stepper->model = problem->model;
  stepper->self = problem->self;
  stepper->layout = &problem->layout;
  stepper->options = &problem->options;
  stepper->last_time = problem->times[problem->ntimes - 1];
  stepper->pace = problem->pace;
  stepper->driving.drives = problem->drives;
  stepper->arena = arena;
  run->observer = observer_create(problem, &run->solution, arena);
  problem->layout.nstored_times = run->observer.has[OUTPUT_SERIES] ? problem->ntimes : 1;
  problem->layout.stored_times = problem->times + problem->ntimes - problem->layout.nstored_times;
  begin_mode(run, stepper_start(stepper), 0);
  return run;
}

static void observe_step(Integration *run, double from) {
  Stepper *stepper = &run->stepper;
  Solution *solution = &run->solution;
  Arena *arena = stepper->arena;
  const double to = stepper->t;
  if (run->problem->keeps_steps)
    *ARENA_PUSH(arena, solution->step_times, solution->steps) =
        fmin(stepper->origin + to, stepper->last_time);
  else
    solution->steps++;

  const Objection objection = observer_advance(&run->observer, view_of(stepper));
  fail_if(objection, solution, arena);
  solution->time_reached = stepper->origin + (objection ? from : to);
  if (!objection && stepper->at_event)
    begin_mode(run, stepper_jump(stepper), to);
  if (is_under_way(run))
    check_limits(run);
}

static void fail_to_step(Integration *run, const Error *err) {
  fail(&run->solution, status_after(run->stepper.objection),
       arena_printf(run->stepper.arena, "%s", err->text));
}

uint64_t integration_prepare(Integration *run) {
  Error err;
  if (!is_under_way(run))
    return 0;
  if (stepper_is_prepared(&run->stepper) || !stepper_prepare(&run->stepper, &err))
    return stepper_lane_kind(&run->stepper);
  fail_to_step(run, &err);
  return 0;
}

void integration_step(Integration *run) {
  const double from = run->stepper.t;
  Error err;
  if (stepper_step(&run->stepper, &err))
    fail_to_step(run, &err);
  else
    observe_step(run, from);
}

void integration_follow(Integration *run) {
  const double from = run->stepper.explicit.from;
  stepper_conclude(&run->stepper, from);
  observe_step(run, from);
}

bool solve_has_ended(const Integration *run) {
  return !is_under_way(run);
}

Solution solve_finish(Integration *run) {
  Stepper *stepper = &run->stepper;
  Solution *solution = &run->solution;
  if (is_under_way(run)) // The caller has abandoned the case.
    fail(solution, GAMBOL_STATUS_PENDING, "");
  if (solution->status == GAMBOL_STATUS_OK) {
    solution->time_reached = stepper->last_time;
    // No later step would show that the last state is unphysical.
    const Objection last = stepper->t > 0 ? stepper_check(stepper) : NULL;
    if (last)
      fail(solution, status_after(last),
           arena_printf(stepper->arena, "%s; try a smaller solver.rtol", last));
  }
  fail_if(observer_finish(&run->observer), solution, stepper->arena);
  solution->methods_used = stepper->methods_used >> METHOD_BDF;
  solution->warnings = stepper->warnings;
  stepper_close(stepper);
  run->problem->layout = run->created;
  return *solution;
}

Solution solve(Problem *problem, Arena *arena) {
  Integration *run = solve_begin(problem, arena);
  solve_pool(&run, 1);
  return solve_finish(run);
}
