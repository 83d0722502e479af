#include "engine/case/attempt.h"

#include "engine/case/external/external.h"
#include "engine/case/runner.h"
#include "study/user_model.h"

#include <limits.h>

enum { PATIENCE = 10, RETRY_TIGHTENING = 10 };
#define TIGHTEST_RETRY 1e-13 // Below this rtol, rounding makes failures more likely, not less.

SolverOptions attempt_patient_options(const Runner *runner) {
  SolverOptions options = runner->binding.options;
  options.max_steps = (int)fmin((double)options.max_steps * PATIENCE, INT_MAX);
  options.timeout *= PATIENCE;
  return options;
}

SolverOptions attempt_options(const Runner *runner, double rtol) {
  SolverOptions options = runner->binding.options;
  if (rtol < options.rtol)
    options = attempt_patient_options(runner);
  options.loosening = rtol == options.rtol ? 0 : log10(rtol / options.rtol);
  options.rtol = rtol;
  return options;
}

static void begin_try(Runner *runner, SolverOptions options, bool keeps_trace) {
  const Study *study = runner->study;
  const Model *model = study->model;
  // Neither a looser solve nor one on a finer mesh is stored.
  const bool is_refined = runner->verification.values && runner->verification.is_refining;
  const bool keeps_frames = study->frames && options.loosening <= 0 && !is_refined;
  Arena *arena = runner->effort.arena;
  Attempt *a = &runner->effort.current;
  a->tries++;
  a->params =
      memcpy(arena_alloc(arena, 1, model->params_size), runner->binding.params, model->params_size);
  a->problem = (Problem){.model = model,
                         .options = options,
                         .times = study->times,
                         .ntimes = study->ntimes,
                         .reduce_from = study->reduce_from,
                         .outputs = study->outputs,
                         .drives = runner->binding.drives,
                         .keeps_states = keeps_frames,
                         .keeps_steps = runner->setup.keeps_steps,
                         .keeps_frames = keeps_frames,
                         .keeps_trace = keeps_trace,
                         .interrupted = runner->setup.interrupted,
                         .context = runner->setup.context};
  if (runner_runs_user_code(runner))
    a->problem.pace = study->replayed.times ? (Pace){study->replayed.times, study->replayed.ntimes}
                                            : (Pace){study->times, study->ntimes};
  if (study_is_solved(study)) {
    a->problem.layout = (Layout){.last_time = study->times[study->ntimes - 1],
                                 .must_march = options.method == METHOD_EXPLICIT,
                                 .must_not_march = options.method == METHOD_BDF,
                                 .has_frames = study->frames,
                                 .verdict = runner->effort.verdict};
    for (size_t i = 0; i < study->outputs.count; i++) {
      a->problem.layout.needs |= study->outputs.items[i].needs;
      a->problem.layout.has_impact_outputs |= study->outputs.items[i].kind >= OUTPUT_IMPACTS;
    }
    a->problem.self = model->create(a->params, options.rtol, arena, &a->problem.layout);
    runner->effort.run = solve_begin(&a->problem, arena);
  } else if (study_is_external(study)) {
    a->solution = external_run(runner, options.timeout);
  } else {
    a->solution =
        (Solution){.reason = "",
                   .values = ARENA_NEW(arena, double *, 0),
                   .time_reached = study->time_text ? study->times[study->ntimes - 1] : NAN};
  }
}

static bool worth_retrying(gambol_status status) {
  return status == GAMBOL_STATUS_SOLVER_FAILED || status == GAMBOL_STATUS_STEP_LIMIT ||
         status == GAMBOL_STATUS_NON_FINITE;
}

// The first retry takes BDF, and each later one a tighter tolerance.
static SolverOptions safer(const Attempt *failed) {
  SolverOptions options = failed->problem.options;
  options.method = METHOD_BDF;
  if (failed->problem.options.method == METHOD_BDF && options.rtol > TIGHTEST_RETRY)
    options.rtol = fmax(options.rtol / RETRY_TIGHTENING, TIGHTEST_RETRY);
  return options;
}

void attempt_begin(Runner *runner, SolverOptions options, bool keeps_trace, Arena *arena) {
  Effort *effort = &runner->effort;
  arena_reset(effort->arena = arena);
  effort->current.tries = 0;
  effort->current.rtol = options.rtol;
  begin_try(runner, options, keeps_trace);
}

bool attempt_end(Runner *runner) {
  Effort *effort = &runner->effort;
  Attempt *a = &effort->current;
  if (effort->run) {
    a->solution = solve_finish(effort->run);
    effort->run = NULL;
    runner->seconds += a->solution.seconds;
  }
  if (a->problem.layout.is_on_trial) {
    effort->verdict = worth_retrying(a->solution.status) ? TRIAL_LOST : TRIAL_WON;
    if (effort->verdict == TRIAL_LOST) {
      attempt_begin(runner, a->problem.options, a->problem.keeps_trace, effort->arena);
      return false;
    }
  }
  if (a->tries == 1 || a->solution.status == GAMBOL_STATUS_PENDING ||
      !(a->solution.time_reached < effort->best.solution.time_reached))
    effort->best = *a; // Among failures, the one that got furthest tells most.
  effort->best.tries = a->tries;
  if (a->tries > a->problem.options.retries || !worth_retrying(a->solution.status))
    return true;
  begin_try(runner, safer(a), a->problem.keeps_trace);
  return false;
}
