#include "engine/resume/ledger.h"

#include "engine/case/fields.h"
#include "engine/netcdf/result.h"
#include "study/cases.h"

#include <stdlib.h>
#include <string.h>

int ledger_parse_study(const Ledger *ledger, const char *text, Arena *arena, Study *study,
                       Error *err) {
  const Manifest *m = &ledger->manifest;
  const StudySource source = {ledger->parts.directory,
                              text,
                              m->directory,
                              m->table,
                              .data_text = m->data,
                              .model_text = m->model,
                              .manifest_format = m->format};
  if (study_parse(&source, arena, study, &(Diagnostics){0}))
    return error_set(err, "the study in '%s' needs a newer gambol", ledger->parts.directory);
  study->stored_scenery_vertices = m->scenery_vertices;
  return 0;
}

int ledger_open(Ledger *ledger, const char *path, Arena *arena, Error *err) {
  Study *study = ARENA_NEW(arena, Study, 1);
  *ledger = (Ledger){path, parts_of(path, arena), .study = study};
  if (!file_exists(ledger->parts.directory))
    return error_set(err, "there is no run for '%s': the folder '%s' does not exist", path,
                     ledger->parts.directory);
  if (manifest_read(&ledger->parts, arena, &ledger->manifest, err) != MANIFEST_FOUND)
    return -1;
  ledger->parts.generation = ledger->manifest.generation;
  return ledger_parse_study(ledger, ledger->manifest.study, arena, study, err);
}

Decoder ledger_decoder(const Ledger *ledger, const Study *experiment, Arena *arena) {
  return decoder_create(ledger->manifest.run_id, result_fields(experiment, arena),
                        experiment->ntimes, ledger->manifest.legends, arena);
}

typedef struct {
  const Study *study;
  Survey *survey;
} LedgerScan;

static bool locate(void *context, const Record *record, size_t *slot) {
  const Study *study = ((const LedgerScan *)context)->study;
  return record->kind != RECORD_FORMER_CHECK &&
         case_from_keys(study, record_keys(record), record->nkeys, slot);
}

static void add_to_survey(void *context, UNUSED size_t slot, const Record *record) {
  survey_add(((const LedgerScan *)context)->survey, record);
}

int ledger_scan(const Ledger *ledger, Listing journals, Survey *survey, Arena *arena, Index *index,
                Error *err) {
  const Study *study = ledger->study;
  LedgerScan scan = {study, survey};
  if (index_build(index, journals, ledger_decoder(ledger, study, arena), study->ncases, locate,
                  survey ? add_to_survey : NULL, &scan, arena, err))
    return -1;
  if (!survey)
    return 0;
  // Only now is it known which failures were not made good later, and which successes count.
  if (index->nsuperseded)
    *survey = survey_create(survey->schema, arena);
  return index_visit(index, 0, study->ncases, !index->nsuperseded, add_to_survey, &scan, err);
}

bool ledger_supersedes_result(const Ledger *ledger) {
  return file_exists(ledger->path) && file_stamp(ledger->path) == ledger->manifest.replaces;
}

int ledger_check_is_result(const char *path, Arena *arena, Error *err) {
  CLOSING Result result = {0};
  Error cause;
  if (file_exists(path) && result_open(&result, path, arena, &cause))
    return error_set(err,
                     "%s. gambol overwrites nothing but its own results; move the file away, or "
                     "write to another",
                     cause.text);
  return 0;
}

int ledger_check_replaceable(const Ledger *ledger, size_t nfinished, Arena *arena,
                             Gathered *gathered, Error *err) {
  *gathered = (Gathered){0};
  if (!file_exists(ledger->path) || ledger_supersedes_result(ledger))
    return ledger_check_is_result(ledger->path, arena, err);
  CLOSING Result result = {0};
  size_t counts[NSTATUSES];
  if (result_open(&result, ledger->path, arena, err) == 0 &&
      strtoull(result_attribute(&result, "run_id"), NULL, 16) == ledger->manifest.run_id &&
      result_count_statuses(&result, counts, err) == 0)
    *gathered = (Gathered){result_attribute(&result, "study"),
                           result.ncases - counts[GAMBOL_STATUS_PENDING],
                           strtoull(result_attribute(&result, "journal_stamp"), NULL, 16),
                           result_find_addition(&result)};
  if (!gathered->study)
    return error_set(err,
                     "'%s' exists, and is not a readable result of this run; move it away to keep "
                     "the stored cases",
                     ledger->path);
  if (gathered->nfinished > nfinished)
    return error_set(err, "'%s' holds %zu finished cases, but the journals in '%s' only %zu",
                     ledger->path, gathered->nfinished, ledger->parts.directory, nfinished);
  return 0;
}

int ledger_check_unamended(const Ledger *ledger, const Gathered *gathered, Error *err) {
  if (!gathered->addition)
    return 0;
  return error_set(err,
                   "'%s' holds %s, which gambol did not write and would drop. Rename the file; "
                   "a new one is then written from the stored cases",
                   ledger->path, gathered->addition);
}
