#include "methods/gather.h"

#include "engine/journal/flight.h"
#include "engine/journal/journal.h"
#include "engine/journal/miss.h"
#include "engine/journal/retry.h"
#include "engine/netcdf/result.h"
#include "engine/parallel/signals.h"
#include "engine/resume/contents.h"
#include "methods/schedule.h"
#include "methods/summariser.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
  const Gathering *gathering;
  const char *again;
} Filling;

static int fill_unless_stopped(void *filling, Window *window, size_t first, size_t count,
                               Error *err) {
  const Filling *f = filling;
  if (signals_stop_requested())
    return error_set(err, "stopped while the file was being written; run %s", f->again);
  return f->gathering->fill(f->gathering->context, window, first, count, err);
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

int write_gathering(const Ledger *ledger, Gathering *g, const GatherRequest *asked,
                    const char *path, Arena *arena, Error *err) {
  const Manifest *m = &ledger->manifest;
  Schema *schema = &g->schema;
  // The temporary file lies in the run's folder, unless it could not be renamed from there because
  // a link leads to another file system.
  const char *target = path_through_links(path, arena);
  const char *stem = file_can_move(ledger->parts.directory, path_directory(target, arena))
                         ? path_join(ledger->parts.directory, "result", arena)
                         : target;
  const char *temporary = file_temporary_name(stem, ".nc", arena);
  // Killed gathers leave these.
  if (parts_remove(&ledger->parts, ".nc" TEMPORARY_SUFFIX, SIZE_MAX, err))
    return -1;
  if (g->copy)
    return file_copy(g->copy, temporary, err) ? -1 : file_commit(temporary, path, err);
  schema_add_provenance(
      schema, ledger->study,
      (Provenance){m->study, m->directory, m->inputs, asked->command, (int)m->model_revision},
      arena);
  schema_add_attribute(schema, "run_id", arena_printf(arena, "%016" PRIx64, m->run_id), arena);
  schema_add_attribute(schema, "journal_stamp", arena_printf(arena, "%016" PRIx64, g->stamp),
                       arena);
  schema_add_attribute(schema, "slurm_job_ids", list_jobs(g->journals, arena), arena);
  schema_add_attribute(schema, DATA_ATTRIBUTE, m->data, arena);
  return gather_write(&g->survey, fill_unless_stopped, &(Filling){g, asked->again}, temporary, path,
                      err);
}

static int check_may_replace(const Ledger *ledger, const Gathering *g, Arena *arena,
                             Gathered *gathered, Error *err) {
  const size_t ncases = g->schema.ncases;
  if (g->npending && ledger_supersedes_result(ledger))
    return error_set(err,
                     "'%s' stays until the run that --fresh began is complete, and that has %zu of "
                     "its %zu cases. Finish the run, or rename the file to gather those",
                     ledger->path, ncases - g->npending, ncases);
  return file_check_writable(ledger->path, err) ||
                 ledger_check_replaceable(ledger, ncases - g->npending, arena, gathered, err)
             ? -1
             : 0;
}

// Only now that the result is whole do the generations go that `--fresh` has superseded. Their
// manifests go first, so that none is ever found without its journals.
// The end of a run also ends its pass of retries, and the order that its setbacks gave.
static int remove_superseded(const Parts *parts, bool ends_run, Error *err) {
  const size_t present = parts->generation;
  return parts_remove(parts, SET_ASIDE_SUFFIX, present, err) ||
         parts_remove(parts, JOURNAL_SUFFIX, present, err) ||
         parts_remove(parts, OUTCOME_SUFFIX, present, err) ||
         parts_remove(parts, MISS_SUFFIX, present, err) ||
         parts_remove(parts, RETRY_SUFFIX, present + ends_run, err) ||
         parts_remove(parts, FLIGHT_SUFFIX, present + ends_run, err);
}

static gambol_exit write_result(Ledger *ledger, const GatherRequest *asked, size_t *nunchecked,
                                Arena *arena, Error *err) {
  const Manifest *m = &ledger->manifest;
  const bool ends_run = asked->ends_run;
  Gathering g = {0};
  Gathered gathered;
  if (schedule_of(ledger->study)->gather(ledger, asked, arena, &g, err))
    return GAMBOL_EXIT_ERROR;
  *nunchecked = g.nunchecked;
  if (ends_run && g.npending) {
    error_write(err,
                "%zu finished cases are missing from the journals in '%s'. Is that folder on a "
                "file system that all nodes share? Run %s",
                g.npending, ledger->parts.directory, asked->again);
    return GAMBOL_EXIT_ERROR;
  }
  const gambol_exit refusal = ends_run ? GAMBOL_EXIT_ERROR : GAMBOL_EXIT_BAD_INPUT;
  if (check_may_replace(ledger, &g, arena, &gathered, err))
    return refusal;
  if (ends_run && gathered.study && strcmp(gathered.study, m->study) == 0 &&
      gathered.journal_stamp == g.stamp)
    return remove_superseded(&ledger->parts, ends_run, err) ? GAMBOL_EXIT_ERROR : GAMBOL_EXIT_OK;
  if (ledger_check_unamended(ledger, &gathered, err))
    return refusal;
  if (write_gathering(ledger, &g, asked, ledger->path, arena, err))
    return signals_stop_requested() ? GAMBOL_EXIT_STOPPED : GAMBOL_EXIT_ERROR;
  return !g.npending && remove_superseded(&ledger->parts, ends_run, err) ? GAMBOL_EXIT_ERROR
                                                                         : GAMBOL_EXIT_OK;
}

gambol_exit gather_run(Ledger *ledger, const GatherRequest *asked) {
  Arena arena = {0};
  Error err;
  // A slow gather of an earlier state must not land on top of a later one.
  parts_lock(&ledger->parts, LOCK_GATHER, true, INFINITY);
  size_t nunchecked = 0;
  gambol_exit code = write_result(ledger, asked, &nunchecked, &arena, &err);
  arena_free(&arena);
  if (!code)
    code = summarise_file(ledger->path, ledger->study->allow_failed, asked->quiet, &err);
  parts_unlock(&ledger->parts, LOCK_GATHER);
  if (code && code != GAMBOL_EXIT_CASES_FAILED)
    tell_error("%s", err.text);
  else if (nunchecked)
    tell_warning(CODE(second_pass_due),
                 "a second pass is due: a sampled case missed its check, and %zu cases have had "
                 "none. Give the command that ran or submitted the study again; it runs only those",
                 nunchecked);
  return code;
}
