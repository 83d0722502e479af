#include "tasks/collect.h"

#include "batch/signals.h"
#include "contents/schema.h"
#include "fit/fit_file.h"
#include "gather/gather.h"
#include "report/report.h"
#include "run/derive.h"
#include "store/journal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
  const Study *study;
  Schema schema;
  Survey survey;
  Index index;
  size_t npending;
  Window *window;
  bool stopped;

  Deriver deriver;        // of a sweep
  Outcome outcome;        // of a calibration,
  const Record **records; // and its searches
} Source;

static void put_record(void *context, size_t slot, const Record *record) {
  Source *source = context;
  size_t number;
  if (record->kind == RECORD_RESULT)
    window_put_result(source->window, slot, derive(&source->deriver, slot, record),
                      source->index.attempts[slot]);
  else if (case_from_keys(source->study, record_keys(record), &number) &&
           index_status(&source->index, number) == GAMBOL_STATUS_OK)
    window_put_check(source->window, number, derive(&source->deriver, number, record),
                     check_state_change(record));
}

static int fill(void *context, Window *window, size_t first, size_t count, Error *err) {
  Source *source = context;
  source->window = window;
  source->stopped = signals_stop_requested();
  if (source->stopped)
    return error_set(err, "stopped while the file was being written; run the same command again");
  if (source->records) {
    for (size_t number = first; number < first + count; number++)
      window_put_result(window, number, source->records[number], 1);
    return 0;
  }
  const size_t first_check = ledger_check_slot(source->study, first);
  const size_t nchecks = ledger_check_slot(source->study, first + count) - first_check;
  if (index_visit(&source->index, first, count, false, put_record, source, err))
    return -1;
  return index_visit(&source->index, first_check, nchecks, false, put_record, source, err);
}

static const char *list_jobs(Listing journals, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  const char *previous = "";
  for (size_t j = 0; j < journals.count; j++) {
    const char *mark = strstr(path_name(journals.paths[j]), JOB_MARK);
    if (!mark || strcmp(mark, previous) == 0)
      continue;
    const char *id = mark + strlen(JOB_MARK),
               *entry = arena_printf(arena, " %.*s ", (int)strcspn(id, "."), id);
    fflush(out);
    if (!strstr(text.data, entry))
      fputs(entry + (text.size > 0), out);
    previous = mark;
  }
  const char *list = text_close(&text, arena);
  return *list ? arena_text(arena, list + 1, strlen(list) - 2) : "";
}

static int read_sweep(const Ledger *ledger, Source *source, Arena *arena, Error *err) {
  Listing journals;
  size_t counts[NSTATUSES];
  source->schema = schema_of(ledger->study, arena);
  source->survey = survey_create(&source->schema, arena);
  source->deriver = deriver_create(ledger->study, arena);
  if (parts_list(&ledger->parts, JOURNAL_SUFFIX, arena, &journals, err) ||
      ledger_scan(ledger, journals, &source->survey, arena, &source->index, err))
    return -1;
  ledger_count_statuses(ledger, &source->index, counts);
  source->npending = counts[GAMBOL_STATUS_PENDING];
  return 0;
}

static int read_calibration(const Ledger *ledger, Source *source, Arena *arena, Error *err) {
  if (calibrate_from_store(ledger, arena, &source->outcome, &source->index, err))
    return -1;
  source->schema = fit_schema(&source->outcome, arena);
  source->survey = survey_create(&source->schema, arena);
  source->records = fit_records(&source->outcome, arena);
  for (size_t number = 0; number < ledger->study->ncases; number++)
    survey_add(&source->survey, source->records[number]);
  source->npending = source->outcome.counts[GAMBOL_STATUS_PENDING];
  return 0;
}

static gambol_exit write_result(Ledger *ledger, const char *command, bool ends_run, Arena *arena,
                                Error *err) {
  const Manifest *m = &ledger->manifest;
  Source source = {.study = ledger->study};
  Schema *schema = &source.schema;
  Gathered gathered;
  if ((ledger->study->calibration ? read_calibration : read_sweep)(ledger, &source, arena, err))
    return GAMBOL_EXIT_ERROR;
  if (ends_run && source.npending) {
    error_write(err,
                "%zu finished cases are missing from the journals in '%s'. Is that folder on a "
                "file system that all nodes share? Run the same command again",
                source.npending, ledger->parts.directory);
    return GAMBOL_EXIT_ERROR;
  }
  if (file_check_writable(ledger->path, err) ||
      ledger_check_replaceable(ledger, schema->ncases - source.npending, arena, &gathered, err))
    return ends_run ? GAMBOL_EXIT_ERROR : GAMBOL_EXIT_BAD_INPUT;
  if (ends_run && gathered.study && strcmp(gathered.study, m->study) == 0 &&
      gathered.journal_stamp == source.index.stamp)
    return GAMBOL_EXIT_OK;

  schema_add_provenance(
      schema, ledger->study,
      (Provenance){m->study, m->directory, m->inputs, command, (int)m->model_revision}, arena);
  schema_add_attribute(schema, "run_id", arena_printf(arena, "%016" PRIx64, m->run_id), arena);
  schema_add_attribute(schema, "journal_stamp",
                       arena_printf(arena, "%016" PRIx64, source.index.stamp), arena);
  schema_add_attribute(schema, "slurm_job_ids", list_jobs(source.index.journals, arena), arena);
  schema_add_attribute(schema, DATA_ATTRIBUTE, m->data, arena);
  // Out of sight, unless the folder is a link to another file system.
  const char *stem = file_can_move(ledger->parts.directory, path_directory(ledger->path, arena))
                         ? path_join(ledger->parts.directory, "result", arena)
                         : ledger->path;
  const bool failed =
      parts_remove(&ledger->parts, ".nc" TEMPORARY_SUFFIX, err) || // of killed gathers
      gather_write(&source.survey, fill, &source, file_temporary_name(stem, ".nc", arena),
                   ledger->path, err);
  deriver_free(&source.deriver);
  return !failed ? GAMBOL_EXIT_OK : source.stopped ? GAMBOL_EXIT_STOPPED : GAMBOL_EXIT_ERROR;
}

gambol_exit collect(Ledger *ledger, const char *command, bool quiet, bool ends_run) {
  Arena arena = {0};
  Error err;
  Findings findings;
  // A slow gather of an earlier state must not land on top of a later one.
  parts_lock(&ledger->parts, LOCK_GATHER, true, INFINITY);
  gambol_exit code = write_result(ledger, command, ends_run, &arena, &err);
  arena_reset(&arena);
  if (!code && findings_read(ledger->path, &arena, &findings, &err))
    code = GAMBOL_EXIT_ERROR;
  parts_unlock(&ledger->parts, LOCK_GATHER);
  if (code) {
    diagnose_error(&(Diagnostics){stderr, 0}, (Place){0}, "%s", err.text);
  } else {
    if (!quiet || findings_need_attention(&findings))
      report_print(stderr, &findings);
    code = findings_verdict(&findings, ledger->study->allow_failed);
  }
  arena_free(&arena);
  return code;
}
