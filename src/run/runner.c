#include "run/runner.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "run/command.h"
#include "run/frames.h"
#include "run/worker.h"
#include "store/legend.h"
#include "study/own.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
  VERIFY_TIGHTENING = 100,
  VERIFY_PATIENCE = 10,
  RETRY_TIGHTENING = 10,
  MAX_CRASH_REASON = 128
};
#define TIGHTEST_RETRY 1e-13 // below this rtol, rounding makes failures more likely, not less

Runner runner_create(const Study *study, uint64_t run_id, Arena *arena) {
  Runner runner = {study, run_id, .fields = result_fields(study, arena),
                   .binding = binding_create(study, arena)};
  runner.legend = legend_number(runner.fields);
  runner.crash = arena_alloc(arena, 1, sizeof(Record) + 8 * case_nkeys(study) + MAX_CRASH_REASON);
  *runner.crash =
      (Record){.status = GAMBOL_STATUS_CRASHED, .attempts = 1, .nkeys = (uint8_t)case_nkeys(study)};
  return runner;
}

void runner_free(Runner *runner) {
  worker_end(runner);
  arena_free(&runner->arena);
}

const Record *runner_crash_record(Runner *runner, const char *reason) {
  Record *record = runner->crash;
  record->reason_length = (uint32_t)strnlen(reason, MAX_CRASH_REASON);
  memcpy(record_reason(record), reason, record->reason_length);
  record_seal(record, runner->run_id);
  return record;
}

static Attempt attempt(Runner *runner, SolverOptions options, bool keeps_states) {
  const Study *study = runner->study;
  const Model *model = study->model;
  Attempt a = {.params = arena_alloc(&runner->arena, 1, model->params_size)};
  memcpy(a.params, runner->binding.params, model->params_size);
  a.problem = (Problem){.model = model,
                        .options = options,
                        .times = study->times,
                        .ntimes = study->ntimes,
                        .reduce_from = study->reduce_from,
                        .outputs = study->outputs,
                        .keeps_states = keeps_states,
                        .keeps_steps = runner->keeps_steps,
                        .keeps_frames = study->frames,
                        .interrupted = runner->interrupted,
                        .context = runner->context};
  a.solution = (Solution){.reason = "",
                          .values = ARENA_NEW(&runner->arena, double *, 0),
                          .time_reached = study->time_text ? study->times[study->ntimes - 1] : NAN};
  if (study_has_command(study))
    a.solution = command_run(runner, options.timeout);
  if (!study_is_solved(study))
    return a;
  a.problem.self = model->create(a.params, options.rtol, &runner->arena, &a.problem.layout);
  a.solution = solve(&a.problem, &runner->arena);
  return a;
}

// A record with the case's keys and the reason, and room for the values that `header` counts.
static Record *new_record(Runner *runner, Record header, const char *reason) {
  header.nkeys = runner->crash->nkeys;
  header.legend = runner->legend;
  header.reason_length = (uint32_t)strlen(reason);
  Record *record = arena_alloc(&runner->arena, 1, record_size(&header));
  *record = header;
  memcpy(record_keys(record), record_keys(runner->crash), header.nkeys * sizeof(uint64_t));
  memcpy(record_reason(record), reason, header.reason_length);
  encoding_mend(record_reason(record), header.reason_length); // it may quote anything
  return record;
}

static Record *empty_record(Runner *runner, gambol_status status, const char *reason) {
  return new_record(runner, (Record){.status = (uint8_t)status, .attempts = 1}, reason);
}

static const Record *sealed(const Runner *runner, Record *record) {
  record_seal(record, runner->run_id);
  return record;
}

static size_t output_length(const Attempt *a, size_t output) {
  OutputKind kind = a->problem.outputs.items[output].kind;
  return kind == OUTPUT_SERIES    ? a->problem.ntimes
         : kind == OUTPUT_IMPACTS ? a->solution.nimpacts
                                  : 1;
}

// Gives where the frames go.
static double *write_values(const Runner *runner, const Attempt *a, double seconds, double *out) {
  const Study *study = runner->study;
  const Solution *solution = &a->solution;
  out[FIELD_STEPS] = (double)solution->steps;
  out[FIELD_SECONDS] = seconds;
  out[FIELD_TIME_REACHED] = solution->time_reached;
  out[FIELD_WARNING] = solution->warnings;
  out[FIELD_METHOD] = solution->methods_used;
  out += COMMON_FIELDS;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (setting_is_computed(s))
      *out++ = s->fill == FILL_FORMULA ? runner->binding.values[s - study->settings]
                                       : param_load_real(s->param, s->component, a->params);
  for (size_t i = 0; i < study->outputs.count; out += output_length(a, i++))
    memcpy(out, solution->values[i], output_length(a, i) * sizeof *out);
  return out;
}

static Record *result_record(Runner *runner, const Attempt *a, int attempts, double seconds) {
  const Study *study = runner->study;
  const Solution *solution = &a->solution;
  Frame frame = study->frames ? study->model->frame(a->problem.self, &runner->arena) : (Frame){0};
  Record header = {.status = (uint8_t)solution->status,
                   .attempts = (uint8_t)attempts,
                   .nimpacts = (uint32_t)solution->nimpacts,
                   .nnodes = (uint32_t)frame.nnodes,
                   .ntriangles = (uint32_t)frame.ntriangles};
  size_t nvalues = fields_length(runner->fields, study->ntimes, &header);
  if (nvalues > 2 * (size_t)MAX_VALUES_PER_CASE)
    return empty_record(runner, GAMBOL_STATUS_INVALID,
                        "its frames are too large to store; use fewer output times");
  header.nvalues = (uint32_t)nvalues;
  Record *record = new_record(runner, header, solution->reason);
  double *out = write_values(runner, a, seconds, record_values(record));
  if (study->frames)
    frames_write(&a->problem, solution, &frame, out);
  return record;
}

static double state_difference(const Attempt *a, const Attempt *b) {
  const Layout *layout = &a->problem.layout;
  double largest = 0;
  for (size_t i = 0;
       a->solution.states && b->solution.states && i < a->problem.ntimes * layout->nstate; i++) {
    double x = a->solution.states[i], y = b->solution.states[i];
    largest = fmax(largest, fabs(x - y) / fmax(fabs(y), layout->scale[i % layout->nstate]));
  }
  return largest;
}

// The record keeps the tighter outputs, not their changes, since derived ones may be added later.
// If either solve fails, it has no values.
static const Record *verify_here(Runner *runner) {
  const Attempt *base = &runner->latest;
  SolverOptions options = base->problem.options;
  runner->crash->kind = RECORD_CHECK;
  options.rtol /= VERIFY_TIGHTENING;
  options.max_steps = (int)fmin((double)options.max_steps * VERIFY_PATIENCE, INT_MAX);
  options.timeout *= VERIFY_PATIENCE;
  const double started = clock_now();
  const Attempt tight =
      base->solution.status == GAMBOL_STATUS_OK ? attempt(runner, options, true) : *base;
  if (tight.solution.status == GAMBOL_STATUS_PENDING)
    return NULL;
  Record header = {.kind = RECORD_CHECK, .status = (uint8_t)tight.solution.status};
  if (tight.solution.status != GAMBOL_STATUS_OK)
    return sealed(runner, new_record(runner, header, ""));
  header.nimpacts = (uint32_t)tight.solution.nimpacts;
  header.nvalues = (uint32_t)fields_length(runner->fields, runner->study->ntimes, &header) + 1;
  Record *record = new_record(runner, header, "");
  *write_values(runner, &tight, clock_now() - started, record_values(record)) =
      state_difference(base, &tight);
  return sealed(runner, record);
}

static bool worth_retrying(gambol_status status) {
  return status == GAMBOL_STATUS_SOLVER_FAILED || status == GAMBOL_STATUS_STEP_LIMIT ||
         status == GAMBOL_STATUS_NON_FINITE;
}

// BDF first, then ever tighter.
static SolverOptions safer(const Attempt *failed) {
  SolverOptions options = failed->problem.options;
  options.method = METHOD_BDF;
  if (failed->problem.options.method == METHOD_BDF && options.rtol > TIGHTEST_RETRY)
    options.rtol = fmax(options.rtol / RETRY_TIGHTENING, TIGHTEST_RETRY);
  return options;
}

static void forget_case(Runner *runner) {
  arena_reset(&runner->arena);
  runner->latest = (Attempt){0};
  runner->is_in_worker = false;
  runner->crash->kind = RECORD_RESULT;
}

void runner_begin(Runner *runner, size_t sample, const double *values) {
  forget_case(runner);
  case_keys(runner->study, sample, values, record_keys(runner->crash));
}

static const Record *solve_here(Runner *runner, bool to_be_verified, double started) {
  const bool keeps_states = to_be_verified || runner->study->frames;
  Attempt *a = &runner->latest;
  *a = attempt(runner, runner->binding.options, keeps_states);
  int attempts = 1;
  for (Attempt retry = *a;
       attempts <= a->problem.options.retries && worth_retrying(retry.solution.status);
       attempts++) {
    retry = attempt(runner, safer(&retry), keeps_states);
    if (retry.solution.status == GAMBOL_STATUS_PENDING ||
        !(retry.solution.time_reached < a->solution.time_reached))
      *a = retry; // of the failures, the one that got furthest tells most
  }
  if (a->solution.status == GAMBOL_STATUS_PENDING)
    return NULL;
  return sealed(runner, result_record(runner, a, attempts, clock_now() - started));
}

// The parent has found the values to be valid. States are always kept: that calls the user's code,
// which must not be able to tell whether its case is one that is verified.
static const Record *perform(Runner *runner, Job job, const double *values) {
  if (job == JOB_VERIFY)
    return verify_here(runner);
  forget_case(runner);
  binding_set(&runner->binding, runner->study, values, &(const char *){NULL}, &(Error){""});
  return solve_here(runner, true, clock_now());
}

// NULL unless the worker has answered. `latest` then has the status that it came to.
static const Record *delegate(Runner *runner, Job job, const double *values) {
  Mishap mishap;
  const Record *record = worker_perform(runner, perform, job, values, &mishap);
  runner->is_in_worker = record;
  if (!record)
    runner->latest.solution = (Solution){.status = mishap.status, .reason = mishap.reason};
  return record;
}

static bool needs_worker(const Runner *runner) {
  const Model *model = runner->study->model;
  return model->runs_user_code && model->runs_user_code(runner->binding.params);
}

void runner_announce(Runner *runner, size_t sample, const double *values) {
  const char *culprit;
  Error err;
  runner_begin(runner, sample, values);
  if (!binding_set(&runner->binding, runner->study, values, &culprit, &err) && needs_worker(runner))
    worker_announce(runner, values);
}

const Record *runner_solve(Runner *runner, const double *values, bool to_be_verified) {
  const double started = clock_now();
  const char *culprit;
  Error err;
  if (binding_set(&runner->binding, runner->study, values, &culprit, &err))
    return sealed(runner, empty_record(runner, GAMBOL_STATUS_INVALID, err.text));
  if (!needs_worker(runner))
    return solve_here(runner, to_be_verified, started);
  const Record *record = delegate(runner, JOB_SOLVE, values);
  const Solution *mishap = &runner->latest.solution;
  if (record || mishap->status == GAMBOL_STATUS_PENDING)
    return record;
  return sealed(runner, empty_record(runner, mishap->status, mishap->reason));
}

const Record *runner_verify(Runner *runner) {
  const Record *record = runner->is_in_worker ? delegate(runner, JOB_VERIFY, NULL) : NULL;
  return record ? record : verify_here(runner);
}
