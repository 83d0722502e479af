#include "methods/replay.h"

#include "base/number.h"
#include "base/text/quote.h"
#include "engine/case/derive.h"
#include "engine/case/pool.h"
#include "engine/netcdf/gather.h"
#include "engine/report/labels.h"
#include "engine/resume/contents.h"
#include "methods/summariser.h"
#include "study/compare.h"
#include "study/method.h"
#include "study/user_code.h"
#include "study/user_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPLAY_MARK "replay_of"

// Adds an override "key=value" for each parameter that the study varied. If the rows are not cases,
// only the lists get one.
static int pin_parameters(const Result *result, size_t row, bool lists_only, StudySource *source,
                          Error *err) {
  Arena *arena = result->arena;
  *ARENA_PUSH(arena, source->overrides, source->noverrides) = "design=grid";
  *ARENA_PUSH(arena, source->overrides, source->noverrides) = "correlation=[]";
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    const char *value;
    const bool is_list = v->role == ROLE_LABEL && v->dimension + 1 < result->ndimensions;
    if (!result_is_varied(v) || (lists_only && !is_list))
      continue;
    if (label_read(result, v, row, &value, err))
      return -1;
    Text text;
    fprintf(text_open(&text), "%s=", v->key);
    quote_json(text.out, value);
    *ARENA_PUSH(arena, source->overrides, source->noverrides) = text_close(&text, arena);
  }
  return 0;
}

// Input files are sought where the study was, then beside the result, as when both were copied.
static int load_inputs(Study *study, const Result *result, Diagnostics *log) {
  const char *places[] = {study->directory, path_directory(result->path, result->arena)};
  const char *hashes = result_attribute(result, "input_hashes");
  Place place;
  Error err;
  for (size_t i = 0; i < 2; i++) {
    study->directory = places[i];
    if (!study_load_inputs(study, result->arena, &(Diagnostics){0}) &&
        !study_check_inputs(study, hashes, &place, &err))
      return 0;
  }
  study->directory = places[0];
  if (study_load_inputs(study, result->arena, log) == 0 &&
      study_check_inputs(study, hashes, &place, &err))
    diagnose_error(log, (Place){result->path, 0, 0}, "%s since the case was run", err.text);
  return -1;
}

// Adds every series of the model, except those whose names the study uses for something else.
static void add_all_series(Study *study, Arena *arena) {
  Outputs all = {0};
  Error unused;
  for (const Signal *signal = study->model->signals; signal->name; signal++)
    outputs_add(&all, study->model, signal->name, arena, &unused);
  for (size_t i = 0; i < all.count; i++)
    if (!study_setting_named(study, all.items[i].name) &&
        !study_derived_named(study, all.items[i].name))
      outputs_add(&study->outputs, study->model, all.items[i].name, arena, &unused);
}

// The list is printed whole, since a message of limited length could hide its end.
static int refuse_user_code(const Study *study, const Result *result, Diagnostics *log) {
  const UserCode code = user_code_of(study, result->arena);
  if (!code.count)
    return 0;
  diagnose_error(log, (Place){0}, "a replay would run code that '%s' names:", result->path);
  for (size_t i = 0; i < code.count; i++)
    fprintf(log->out, "    %s\n", code.items[i]);
  fputs("  Its files are sought in '", log->out);
  quote_terminal(log->out, study->directory);
  fputs("', and then beside the result.\n  If you trust that code, add --trust\n", log->out);
  return -1;
}

// Reads what the check made of the case: the tolerance of its stored solve, and `doubt`, which is
// its reason if it is unconverged and else NULL.
static int read_check(const Result *result, size_t row, Study *study, const char **doubt,
                      Error *err) {
  ResultVariable *rtol = result_find(result, "rtol_used");
  double status;
  study->replayed.times = study->times;
  study->replayed.ntimes = study->ntimes;
  *doubt = NULL;
  if (rtol && rtol->role == ROLE_CASE && rtol->doc && strcmp(rtol->doc, RTOL_USED_DOC) == 0 &&
      result_read(result, rtol, row, 1, &study->replayed.rtol, err))
    return -1;
  if (result_read(result, result_find(result, "status"), row, 1, &status, err))
    return -1;
  return status == GAMBOL_STATUS_UNCONVERGED
             ? result_read_reason(result, row, result->arena, doubt, err)
             : 0;
}

// A value that has been pinned no longer has the range from which the run laid out its meshes.
static void restore_references(StudySource source, Study *study, Arena *arena) {
  Study whole;
  Text ignored;
  source.noverrides = 0;
  source.is_one_case = false;
  const int status =
      study_parse(&source, arena, &whole, &(Diagnostics){.out = text_open(&ignored)});
  text_close(&ignored, arena);
  for (size_t i = 0; !status && i < whole.nsettings; i++) {
    Setting *pinned = study_find_setting(study, whole.settings[i].key);
    if (pinned)
      pinned->reference = whole.settings[i].reference;
  }
}

static int read_case(const Result *result, const Replay *asked, Study *study, const char **doubt,
                     Diagnostics *log) {
  const Place file = {result->path, 0, 0};
  StudySource source = {result->path, result_attribute(result, "study"),
                        .directory = result_attribute(result, "study_directory")};
  Error err;
  size_t row;
  source.data_text = result_attribute(result, DATA_ATTRIBUTE);
  source.model_text = result_attribute(result, MODEL_ATTRIBUTE);
  const Method *method = method_of_result(result);
  source.is_one_case = !method->pin;
  if (!method->pin && asked->observation)
    return refuse(log, file, "--observation is for the result of a calibration");
  if (row_of_case(result, asked->number, &row, &err) ||
      pin_parameters(result, row, method->pin, &source, &err))
    return refuse(log, file, "%s", err.text);
  if (study_parse(&source, result->arena, study, log))
    return -1;
  if (study->model->scene && study->model->scene->has_elements && !method->pin)
    restore_references(source, study, result->arena);
  if ((method->pin && method->pin(result, row, asked->observation, study, &err)) ||
      read_check(result, row, study, doubt, &err))
    return refuse(log, file, "%s", err.text);
  if ((!asked->is_trusted && refuse_user_code(study, result, log)) ||
      load_inputs(study, result, log))
    return -1;
  study->method = method_named("");
  study->verify = 0;
  study->frames = study->model->frame;
  if (study->nvaried)
    return refuse(log, file, "the file has been altered: the values of %s are missing",
                  study->varied[0]->name);
  if (strtol(result_attribute(result, "model_revision"), NULL, 10) != study->model->revision)
    diagnose_warning(
        log, file, CODE(model_corrected),
        "the model has been corrected since this file was written, so the replay may differ");
  add_all_series(study, result->arena);
  return 0;
}

static int check_target(const char *replay_path, Arena *arena, Error *err) {
  if (file_check_writable(replay_path, err))
    return -1;
  CLOSING Result earlier = {0};
  if (file_exists(replay_path) &&
      (result_open(&earlier, replay_path, arena, err) || !*result_attribute(&earlier, REPLAY_MARK)))
    return error_set(err, "'%s' exists and is not a replay; use -o for another file", replay_path);
  return 0;
}

// Appends at most `room` of the times, evenly spread and ending with the last. Gives how many.
static size_t take_times(const double *times, size_t count, size_t room, double *out) {
  const size_t taken = count < room ? count : room;
  for (size_t i = 1; i <= taken; i++)
    *out++ = times[i * count / taken - 1];
  return taken;
}

// Output times never alter the steps, so a first solve, with a single frame, can tell where the
// second's will end and how large a frame is. The study's own times come first.
static void choose_times(Study *study, Arena *arena) {
  Study trial = *study;
  trial.times += study->ntimes - 1;
  trial.ntimes = 1;
  Pool *pool = pool_create(&trial, (RunnerSetup){.keeps_steps = true}, arena);
  const Runner *runner = pool_solve_single(pool);
  const Record *record = runner->record;
  const Solution *solution = &runner->latest.solution;
  const size_t fixed = fields_length(runner->fields, 0, record);
  // The states are not stored, but are held in memory, and a solid has more of them than of values.
  const double per_time =
      fmax((double)(fields_length(runner->fields, 1, record) - fixed + study->nderived + 1),
           (double)runner->latest.problem.layout.nstate);
  const size_t room = (size_t)fmax(3, (MAX_VALUES_PER_CASE - (double)fixed) / per_time);

  // The first time is 0.
  double *times = ARENA_NEW(arena, double, 1 + study->ntimes + solution->steps);
  const size_t ntimes = take_times(study->times, study->ntimes, room - 2, times + 1);
  const size_t nsteps =
      take_times(solution->step_times, solution->steps, room - 1 - ntimes, times + 1 + ntimes);
  if (ntimes < study->ntimes || nsteps < solution->steps)
    fprintf(stderr,
            "fewer frames are stored, since all would take %s: those at %zu of %zu output times "
            "and %zu of %zu steps\n",
            bytes_text(8.0 * per_time * (double)(study->ntimes + solution->steps)).text, ntimes,
            study->ntimes, nsteps, solution->steps);
  study_set_times(study, times, 1 + ntimes + nsteps);
  pool_free(pool);
}

static int put_the_case(void *record, Window *window, size_t first, UNUSED size_t count,
                        UNUSED Error *err) {
  window_put_result(window, first, record, ((const Record *)record)->attempts);
  return 0;
}

static const Record *with_doubt(const Record *record, const char *doubt, Arena *arena) {
  if (!doubt || record->status != GAMBOL_STATUS_OK)
    return record;
  Record header = *record;
  header.status = GAMBOL_STATUS_UNCONVERGED;
  header.reason_length = (uint32_t)strlen(doubt);
  Record *copy = memcpy(arena_alloc(arena, 1, record_size(&header)), record, record_size(record));
  *copy = header;
  memcpy(record_reason(copy), doubt, header.reason_length);
  return copy;
}

static int write_replay(Study *study, const char *doubt, const char *origin,
                        const char *replay_path, const char *command, Arena *arena, Error *err) {
  const Provenance from = {study_resolved_text(study, arena),
                           path_absolute(study->directory, arena), study_inputs_text(study, arena),
                           command, study->model->revision};
  if (study_is_solved(study))
    choose_times(study, arena);
  Pool *pool = pool_create(study, (RunnerSetup){.shows_errors = true}, arena);
  Deriver deriver = deriver_create(study, arena);
  const Record *record =
      with_doubt(derive(&deriver, NULL, pool_solve_single(pool)->record), doubt, arena);
  Schema schema = schema_of(study, arena);
  schema_add_provenance(&schema, study, from, arena);
  schema_add_attribute(&schema, REPLAY_MARK, origin, arena);
  Survey survey = survey_create(&schema, arena);
  survey_add(&survey, record);
  int status = gather_write(&survey, put_the_case, (void *)record,
                            file_temporary_name(path_through_links(replay_path, arena), "", arena),
                            replay_path, err);
  deriver_free(&deriver);
  pool_free(pool);
  return status;
}

gambol_exit replay(const Replay *asked, Arena *arena) {
  const char *path = asked->path, *replay_path = asked->replay_path;
  Diagnostics log = {.out = stderr};
  Result result;
  Study study;
  Error err;
  if (check_target(replay_path, arena, &err) || result_open(&result, path, arena, &err))
    return fail_with(GAMBOL_EXIT_BAD_INPUT, &err);
  const char *doubt;
  int status = read_case(&result, asked, &study, &doubt, &log);
  result_close(&result);
  if (status)
    return GAMBOL_EXIT_BAD_INPUT;
  const char *origin = arena_printf(arena, "case %zu of %s", asked->number, path_name(path));
  double time;
  const char *reason;
  if (write_replay(&study, doubt, origin, replay_path, asked->command, arena, &err) ||
      summarise_failure(replay_path, arena, &time, &reason, &err))
    return fail_with(GAMBOL_EXIT_ERROR, &err);
  fprintf(stderr, "replayed %s at %zu times -> %s\n", origin, study.ntimes, replay_path);
  if (reason && isnan(time))
    fprintf(stderr, "  it failed: %s\n", reason);
  else if (reason)
    fprintf(stderr, "  it failed at t = %g s: %s\n", time, reason);
  else if (doubt)
    tell_warning(CODE(unconverged_cases), "the case is unconverged: %s", doubt);
  return reason ? GAMBOL_EXIT_CASES_FAILED : GAMBOL_EXIT_OK;
}
