#include "methods/trial.h"

#include "base/clock.h"
#include "engine/case/briefing.h"
#include "engine/case/worker.h"
#include "engine/parallel/signals.h"
#include "study/user_model.h"

// Cases are tried until one succeeds, but no more than so many, and no new one after so many s.
enum { MOST_TRIALS = 100 };
#define PATIENCE 60.0
#define LONG_SILENCE 5.0 // After so many s, the user is told what the wait is for.

static const char *stored_series(const char *result_path, Arena *arena) {
  if (!result_path)
    return NULL;
  const Parts parts = parts_of(result_path, arena);
  Manifest manifest;
  return manifest_read(&parts, arena, &manifest, &(Error){""}) == MANIFEST_FOUND
             ? own_described_series(manifest.model, arena)
             : NULL;
}

static bool is_stopped(void *time_to_tell) {
  if (clock_now() > *(double *)time_to_tell) {
    *(double *)time_to_tell = INFINITY;
    fputs("gambol: note: a trial case is running, to show which outputs are series\n", stderr);
  }
  return signals_stop_requested();
}

// Gives the status of the last case that was tried, and its reason.
static gambol_status try_cases(const Study *whole, const char **reason, Arena *arena) {
  size_t experiment = whole->has_experiments;
  while (!study_needs_trial(study_experiment(whole, experiment)))
    experiment++;
  const Study *study = study_experiment(whole, experiment);
  double time_to_tell = clock_now() + LONG_SILENCE;
  Pool *pool = pool_create(whole, (RunnerSetup){.interrupted = is_stopped, &time_to_tell}, arena);
  double *values = ARENA_NEW(arena, double, study->nvaried);
  CaseOrder order = case_order(study->ncases, 0, 1);
  gambol_status status = GAMBOL_STATUS_INVALID;
  const double until = clock_now() + PATIENCE;
  for (size_t tried = 0, number; is_failure(status) && tried < MOST_TRIALS && clock_now() < until &&
                                 case_order_next(&order, &number);
       tried++) {
    case_values(study, number, values);
    Seat *seat = pool_admit(pool, (PoolCase){experiment, .values = values}), *ended[POOL_SEATS];
    pool_start(pool, seat);
    pool_await(pool, ended);
    const Record *record = seat->runner->record;
    status = record ? record->status : GAMBOL_STATUS_PENDING;
    *reason = record ? arena_text(arena, record_reason(record), record->reason_length) : "";
    pool_release(pool, seat);
  }
  pool_free(pool);
  return status;
}

// The cases must still be run and stored with their reasons, so the names decide.
static const char *guess_series(const Study *study, Arena *arena) {
  Words names = {.arena = arena};
  for (const Signal *s = study->model->signals; s->name; s++)
    if (s->is_scalar && output_reduction(s->name) == OUTPUT_SERIES)
      words_add(&names, s->name);
  return words_join(names, " ");
}

const char *trial_find_series(const StudySource *source, const Study *study, Arena *arena,
                              Diagnostics *log) {
  const char *stored = stored_series(source->result_path, arena), *reason = "";
  if (stored)
    return stored;
  const Manifest manifest = {.study = study_resolved_text(study, arena),
                             .directory = path_absolute(study->directory, arena),
                             .data = study_data_text(study, arena),
                             .model = own_description(study, arena)};
  workers_brief(briefing_write(study, &manifest, arena));
  const gambol_status status = try_cases(study, &reason, arena);
  if (status == GAMBOL_STATUS_OK)
    return reason;
  if (status == GAMBOL_STATUS_PENDING) {
    diagnose_note(log, (Place){0}, "stopped during the trial case, before the run began");
    return NULL;
  }
  diagnose_note(log, study->own->place,
                "no trial case succeeded, so outputs without a suffix are taken for series. In the "
                "last, %s",
                reason);
  return guess_series(study, arena);
}
