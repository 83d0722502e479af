#include "engine/case/runner.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "engine/case/frames.h"
#include "engine/case/worker.h"
#include "engine/journal/legend.h"

#include <math.h>
#include <string.h>

enum { MAX_CRASH_REASON = 128 };

Runner runner_create(const Study *study, RunnerSetup setup, Arena *arena) {
  Runner runner = {study, .setup = setup, .fields = result_fields(study, arena),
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
  arena_free(&runner->solve_arenas[0]);
  arena_free(&runner->solve_arenas[1]);
}

const Record *runner_crash_record(Runner *runner, const char *reason) {
  Record *record = runner->crash;
  record->reason_length = (uint32_t)strnlen(reason, MAX_CRASH_REASON);
  memcpy(record_reason(record), reason, record->reason_length);
  record_seal(record, runner->setup.run_id);
  return record;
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
  encoding_mend(record_reason(record), header.reason_length); // It may quote any bytes.
  return record;
}

static Record *empty_record(Runner *runner, gambol_status status, const char *reason) {
  return new_record(runner, (Record){.status = (uint8_t)status, .attempts = 1}, reason);
}

static const Record *sealed(const Runner *runner, Record *record) {
  record_seal(record, runner->setup.run_id);
  return record;
}

// Returns the place of the frames, which have no slots and so are not written here.
static double *write_values(const Runner *runner, const Attempt *a, double seconds,
                            Record *record) {
  double *out = record_values(record);
  const Study *study = runner->study;
  const Solution *solution = &a->solution;
  out[FIELD_STEPS] = (double)solution->steps;
  out[FIELD_SECONDS] = seconds;
  out[FIELD_TIME_REACHED] = solution->time_reached;
  out[FIELD_WARNING] = solution->warnings;
  out[FIELD_METHOD] = solution->methods_used;
  out += COMMON_FIELDS;
  const Field *end = runner->fields.items + runner->fields.count;
  for (const Field *field = runner->fields.items + COMMON_FIELDS; field < end && field->slot;
       field++) {
    const size_t slot = field->slot - 1, length = field_length(field, study->ntimes, record);
    const Setting *s = slot < study->nsettings ? &study->settings[slot] : NULL;
    if (s)
      *out = s->fill == FILL_FORMULA ? runner->binding.values[slot]
                                     : param_load_real(s->param, s->component, a->params);
    else
      memcpy(out, solution->values[slot - slot_of_output(study, 0)], length * sizeof *out);
    out += length;
  }
  return out;
}

// `check` is NULL unless the case is verified.
static Record *result_record(Runner *runner, const Attempt *a, const double *check,
                             double seconds) {
  const Study *study = runner->study;
  const Solution *solution = &a->solution;
  Frame frame = study->frames ? study->model->frame(a->problem.self, &runner->arena) : (Frame){0};
  Record header = {.kind = check ? RECORD_VERIFIED : RECORD_RESULT,
                   .status = (uint8_t)solution->status,
                   .attempts = (uint8_t)a->tries,
                   .nimpacts = (uint32_t)solution->nimpacts,
                   .nnodes = (uint32_t)frame.nnodes,
                   .ntriangles = (uint32_t)frame.ntriangles};
  size_t nvalues = fields_length(runner->fields, study->ntimes, &header);
  if (nvalues > 2 * (size_t)MAX_VALUES_PER_CASE)
    return empty_record(runner, GAMBOL_STATUS_INVALID,
                        "its frames are too large to store; use fewer output times");
  const size_t nchecks = check ? CHECK_ERRORS + study->outputs.count : 0;
  header.nvalues = (uint32_t)(nvalues + nchecks);
  Record *record = new_record(runner, header, solution->reason);
  double *out = write_values(runner, a, seconds, record);
  if (study->frames)
    frames_write(study, a, &frame, out);
  if (check)
    memcpy(record_values(record) + nvalues, check, nchecks * sizeof *check);
  return record;
}

void runner_forget(Runner *runner) {
  arena_reset(&runner->arena);
  arena_reset(&runner->solve_arenas[0]);
  arena_reset(&runner->solve_arenas[1]);
  runner->effort.run = NULL;
  runner->verification.values = NULL;
  runner->latest.solution = (Solution){0};
  runner->seconds = 0;
  runner->record = NULL;
}

static void record_as_invalid(Runner *runner, const Error *err) {
  runner->record = sealed(runner, empty_record(runner, GAMBOL_STATUS_INVALID, err->text));
}

// The model's costly checks may themselves exhaust memory, so they wait until the case starts.
bool runner_bind(Runner *runner, const double *values, CheckKind check) {
  runner->job = (CaseJob){check, 0};
  runner->binding.is_cursory = true;
  Error err;
  if (binding_set(&runner->binding, runner->study, values, &(const char *){NULL}, &err))
    record_as_invalid(runner, &err);
  return !runner->record;
}

bool runner_runs_user_code(const Runner *runner) {
  const Model *model = runner->study->model;
  return model->runs_user_code && model->runs_user_code(runner->binding.params);
}

// Takes in the try that has ended. Returns whether another has begun.
static bool take_try(Runner *runner) {
  if (!attempt_end(runner))
    return true;
  const Attempt *outcome = &runner->effort.best;
  if (runner->verification.values && outcome->solution.status != GAMBOL_STATUS_PENDING)
    return verify_continue(runner, outcome);
  runner->latest = *outcome;
  return runner->job.check && outcome->solution.status == GAMBOL_STATUS_OK && verify_begin(runner);
}

static bool must_wait(const Runner *runner) {
  return runner->effort.run && !solve_has_ended(runner->effort.run);
}

// The case has had the thread since the clock's time `since`.
static void proceed(Runner *runner, bool has_try, double since) {
  while (has_try && !must_wait(runner))
    has_try = take_try(runner);
  const double now = clock_now();
  runner->seconds += now - since;
  if (has_try || runner->latest.solution.status == GAMBOL_STATUS_PENDING)
    return;
  runner->record = sealed(
      runner, result_record(runner, &runner->latest, runner->verification.values, runner->seconds));
  runner->seconds += clock_now() - now; // A pilot counts this too, since frames are costly.
}

// To keep a trace calls a user's code, which must not be able to tell whether its case is one that
// is verified; so with such code it is always kept.
void runner_start(Runner *runner) {
  runner->began = clock_now();
  const Model *model = runner->study->model;
  Error err;
  if (model->inspect && model->inspect(runner->binding.params, &(const char *){NULL}, &err)) {
    record_as_invalid(runner, &err);
    return;
  }
  mesh_check_reset(&runner->mesh_check, runner);
  runner->effort.verdict = TRIAL_OPEN;
  const double replayed = runner->study->replayed.rtol;
  attempt_begin(runner,
                attempt_options(runner, replayed > 0 ? replayed : runner->binding.options.rtol),
                runner->job.check || runner_runs_user_code(runner), runner->solve_arenas);
  proceed(runner, true, runner->began);
}

void runner_resume(Runner *runner) {
  const double since = clock_now();
  proceed(runner, take_try(runner), since);
}

// This runs in the worker.
static const Record *perform(Runner *runner, CaseJob job, const double *values) {
  runner_forget(runner);
  if (!runner_bind(runner, values, (CheckKind)job.check))
    return runner->record;
  runner->job = job;
  for (runner_start(runner); runner->effort.run; runner_resume(runner))
    solve_pool(&runner->effort.run, 1);
  return runner->record;
}

void runner_announce(Runner *runner, uint64_t tag, const double *values, CheckKind check) {
  case_keys(runner->study, tag, values, record_keys(runner->crash));
  if (runner_bind(runner, values, check) && runner_runs_user_code(runner))
    worker_announce(runner, runner->job, values);
  runner_forget(runner);
}

// A crash in one of the solves of the check is no verdict on the case, which then runs without it.
static const Record *ask_worker(Runner *runner, const double *values) {
  CaseJob job = runner->job;
  for (WorkerFailure failure;; job.lost |= 1U << failure.solve_number) {
    const Record *record = worker_perform(runner, perform, job, values, &failure);
    if (record || failure.status == GAMBOL_STATUS_PENDING)
      return record;
    if (!failure.solve_number || job.lost >> failure.solve_number & 1)
      return sealed(runner, empty_record(runner, failure.status, failure.reason));
  }
}

void runner_solve_in_worker(Runner *runner, const double *values) {
  runner->began = clock_now();
  if (!runner_runs_user_code(runner))
    worker_cancel_announced(runner);
  runner->record = ask_worker(runner, values);
  runner->seconds = clock_now() - runner->began;
}
