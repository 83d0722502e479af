#include "engine/case/verify.h"

#include "engine/case/runner.h"
#include "study/user_model.h"

#define LOOSEST 1e-3   // Beyond this rtol, errors no longer follow the tolerance.
#define TIGHTEST 1e-14 // Below this one, rounding outweighs them.
#define LEAST_RATIO 10.0
#define HOPELESS 0.2 // One more rung cannot settle such a difference, so a mesh is spared it.
// A solve that needs so many times the steps of the one before, and some more, has stalled.
enum { LOOSER_STEPS = 2, TIGHTER_STEPS = 50, SPARE_STEPS = 10000 };

static Ladder ladder_of(const Runner *runner) {
  const Layout *layout = &runner->latest.problem.layout;
  const double rtol = runner->latest.rtol;
  if (!study_is_solved(runner->study))
    return (Ladder){0, 1, 1}; // No tolerance applies, so the case is merely repeated.
  if (layout->form == FORM_STATIC)
    return (Ladder){0};
  // Each rung doubles the cost of a mesh. Its explicit steps are as long as stability allows
  // already, so a looser solve would only repeat them.
  if (layout->loosest_rtol > 0 && rtol > layout->loosest_rtol)
    return (Ladder){0, 4 * rtol / layout->loosest_rtol, 1};
  if (layout->form == FORM_MESH)
    return layout->is_marched ? (Ladder){0, 4, 2} : (Ladder){8 * rtol > LOOSEST ? 0 : 8, 8, 2};
  // The cost of extrapolated steps falls only slowly with the tolerance.
  const double looser = fmin(layout->form == FORM_STEPPED ? 1000 : 100, LOOSEST / rtol),
               tighter = fmin(100, rtol / TIGHTEST);
  return (Ladder){looser < LEAST_RATIO ? 0 : looser, tighter,
                  tighter < 0.99 * LEAST_RATIO ? 0
                                               : (int)(log(rtol / TIGHTEST) / log(tighter) + 0.01)};
}

static void begin_other(Runner *runner, double rtol) {
  SolverOptions options = attempt_options(runner, rtol);
  const double steps = (double)runner->latest.solution.steps;
  if (!options.retries) // Else a replay, which lacks this limit, might not make the same retries.
    options.max_steps =
        (int)fmin(options.max_steps,
                  (options.loosening > 0 ? LOOSER_STEPS : TIGHTER_STEPS) * steps + SPARE_STEPS);
  attempt_begin(runner, options, runner->latest.problem.keeps_trace,
                &runner->solve_arenas[runner->verification.spare]);
}

static void compare(Verification *v, const Attempt *looser, const Attempt *tighter) {
  solutions_compare(&tighter->problem, &looser->solution, &tighter->solution, &v->comparison);
  v->compared[0] = looser->rtol;
  v->compared[1] = tighter->rtol;
}

static bool agrees(const Verification *v) {
  return v->comparison.difference <= VERIFY_AGREEMENT;
}

// After a failure, which rounding may have caused, one milder tightening is tried.
static void pass_over_failure(Ladder *ladder) {
  if (ladder->looser > 0)
    ladder->looser = 0;
  else
    *ladder = (Ladder){0, LEAST_RATIO, ladder->tighter > LEAST_RATIO};
}

static void take_tighter(Runner *runner, const Attempt *tighter) {
  Verification *v = &runner->verification;
  Ladder *ladder = &v->ladder;
  compare(v, &runner->latest, tighter);
  if (runner->job.check == CHECK_HOLDING || ladder->tighter == 1) {
    ladder->most_tighter = 0;
    return;
  }
  runner->latest = *tighter;
  v->spare = !v->spare;
  ladder->most_tighter--;
  if (tighter->problem.layout.form == FORM_MESH && v->comparison.difference > HOPELESS)
    ladder->most_tighter = 0;
}

static const char *explain(const Verification *v, Arena *arena) {
  const Comparison *c = &v->comparison;
  if (!c->culprit)
    return "no solve at another tolerance succeeded, so nothing vouches for its values";
  const char *change = isinf(c->difference)
                           ? "is defined in only one of two solves"
                           : arena_printf(arena, "differs by %.2g of its scale", c->difference);
  if (v->compared[0] == v->compared[1])
    return arena_printf(arena, "%s %s when the case is run again", c->culprit, change);
  return arena_printf(arena, "%s %s, at rtol %.3g and %.3g", c->culprit, change, v->compared[0],
                      v->compared[1]);
}

static void conclude(Runner *runner) {
  const Verification *v = &runner->verification;
  if (!agrees(v)) {
    runner->latest.solution.status = GAMBOL_STATUS_UNCONVERGED;
    runner->latest.solution.reason = explain(v, &runner->arena);
  }
  v->values[CHECK_DIFFERENCE] = v->comparison.difference;
  v->values[CHECK_RTOL] = runner->latest.rtol;
  v->values[CHECK_SOLVES] = v->nsolves;
}

static bool wants_another(const Verification *v) {
  return v->ladder.looser > 0 ||
         (v->ladder.most_tighter > 0 && (!agrees(v) || v->comparison.is_doubtful));
}

// Gives the next solve its number. Returns false if that solve has already ended a worker.
static bool may_solve(Runner *runner) {
  const unsigned number = runner->verification.nsolves++;
  if (runner->solve_number)
    *runner->solve_number = number;
  return !(runner->job.lost >> number & 1);
}

static bool begin_finer(Runner *runner) {
  MeshCheck *check = &runner->mesh_check;
  for (; mesh_check_refine(check, runner); mesh_check_add(check, runner, NULL))
    if (may_solve(runner)) {
      attempt_begin(runner, mesh_check_options(check, runner), true,
                    &runner->solve_arenas[runner->verification.spare]);
      return true;
    }
  if (!mesh_check_finish(check, runner, runner->verification.comparison.errors))
    runner->verification.values[CHECK_DIFFERENCE] = NAN;
  return false;
}

static bool begin_next(Runner *runner) {
  Verification *v = &runner->verification;
  for (; wants_another(v); pass_over_failure(&v->ladder)) {
    if (!may_solve(runner))
      continue;
    const double rtol = runner->latest.rtol;
    begin_other(runner, v->ladder.looser > 0 ? rtol * v->ladder.looser : rtol / v->ladder.tighter);
    return true;
  }
  conclude(runner);
  v->is_refining = true;
  return begin_finer(runner);
}

bool verify_begin(Runner *runner) {
  const size_t count = runner->study->outputs.count;
  double *values = ARENA_NEW(&runner->arena, double, CHECK_ERRORS + count);
  const double unchecked = runner->latest.problem.layout.form == FORM_STATIC ? 0 : INFINITY;
  for (size_t i = 0; i < count; i++)
    values[CHECK_ERRORS + i] = unchecked;
  mesh_check_pause(&runner->mesh_check, &runner->latest);
  runner->verification = (Verification){values, ladder_of(runner), .nsolves = 1, .spare = 1,
                                        .comparison = {unchecked, .errors = values + CHECK_ERRORS}};
  return begin_next(runner);
}

bool verify_continue(Runner *runner, const Attempt *other) {
  Verification *v = &runner->verification;
  if (v->is_refining) {
    mesh_check_add(&runner->mesh_check, runner, other);
    return begin_finer(runner);
  }
  if (other->solution.status != GAMBOL_STATUS_OK) {
    pass_over_failure(&v->ladder);
  } else if (v->ladder.looser > 0) {
    compare(v, other, &runner->latest);
    v->ladder.looser = 0;
  } else {
    take_tighter(runner, other);
  }
  return begin_next(runner);
}
