// The schedule of a method that chooses its cases in rounds.
//
// Once a search has finished, its outcome is stored in the run's folder as a whole result file, and
// a gather copies that. An unfinished search is retraced as far as the journals go.
#include "base/answer.h"
#include "base/hash.h"
#include "engine/netcdf/result.h"
#include "engine/parallel/signals.h"
#include "engine/resume/setback.h"
#include "methods/outcome.h"
#include "methods/schedule.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *outcome_path(const Ledger *ledger, Arena *arena) {
  return arena_printf(arena, "%s/result%s" OUTCOME_SUFFIX, ledger->parts.directory,
                      parts_mark(&ledger->parts, arena));
}

// Whether a stored outcome belongs to the study and the journals as they now are.
static bool find_outcome(const Ledger *ledger, const Index *index, Arena *arena, Gathering *g) {
  const Manifest *m = &ledger->manifest;
  CLOSING Result result = {0};
  if (result_open(&result, outcome_path(ledger, arena), arena, &(Error){""}))
    return false;
  *g = (Gathering){.schema.ncases = result.ncases, .copy = result.path, .stamp = index->stamp};
  return strtoull(result_attribute(&result, "journal_stamp"), NULL, 16) == g->stamp &&
         strcmp(result_attribute(&result, "study"), m->study) == 0 &&
         strcmp(result_attribute(&result, "study_directory"), m->directory) == 0 &&
         strcmp(result_attribute(&result, DATA_ATTRIBUTE), m->data) == 0;
}

static int search(Evaluator *e, Arena *arena, Gathering *g, Error *err) {
  Outcome *outcome = NULL;
  while (!outcome || outcome->has_missed) {
    if (outcome && e->batch && !e->progress.quiet)
      fputs("a sampled case missed its check, so the search begins again and checks all\n", stderr);
    outcome = outcome_create(e, outcome != NULL, arena);
    e->study->method->search(e->study, e, outcome);
  }
  outcome_finish(outcome);
  index_close(&e->index);
  *g = (Gathering){outcome->schema,
                   outcome->survey,
                   outcome_fill,
                   outcome,
                   .journals = e->index.journals,
                   .stamp = e->index.stamp,
                   .npending = outcome->counts[GAMBOL_STATUS_PENDING]};
  g->survey.schema = &g->schema;
  *err = e->error;
  return e->state == BATCH_FAILED ? -1 : 0;
}

static int store_outcome(Ledger *ledger, Gathering *g, const GatherRequest *asked, Arena *arena,
                         Error *err) {
  const char *path = outcome_path(ledger, arena);
  parts_lock(&ledger->parts, LOCK_GATHER, true, INFINITY);
  if (write_gathering(ledger, g, asked, path, arena, err))
    return -1;
  g->copy = path;
  return 0;
}

typedef struct {
  Ledger *ledger;
  const RunRequest *request;
  Arena *arena;
  Evaluator evaluator;
} SearchPlan;

static bool identify(UNUSED void *unused, const uint64_t *keys, size_t nkeys, uint64_t *tag) {
  *tag = keys[nkeys - 1];
  return true;
}

static void *plan(Ledger *ledger, const RunRequest *request, Arena *arena, const char **label,
                  Error *err) {
  SearchPlan *p = ARENA_NEW(arena, SearchPlan, 1);
  *p = (SearchPlan){ledger, request, .arena = arena};
  Evaluator *e = &p->evaluator;
  const char *pass =
      arena_printf(arena, "-%08" PRIx32, (uint32_t)hash_text(HASH_START, ledger->manifest.study));
  *label = "";
  if (evaluator_open(e, ledger, arena, err) ||
      (request->retry_failed && retry_open(&e->retry, &ledger->parts, pass, &e->index, arena, err)))
    return NULL;
  e->setbacks = setbacks_read(&ledger->parts, identify, NULL, arena);
  e->progress.quiet = request->quiet;
  e->progress.is_json = request->streams_progress;
  if (e->stored.count && !request->quiet)
    fprintf(stderr, "resuming: %zu cases are stored\n", e->stored.count);
  size_t nfailed = 0;
  for (size_t slot = 0; slot < e->stored.count; slot++)
    nfailed += is_failure(index_status(&e->index, slot));
  mention_failures(request, nfailed);
  return p;
}

static BatchState run(void *search_plan, Batch *batch, Error *err) {
  SearchPlan *p = search_plan;
  Evaluator *e = &p->evaluator;
  Gathering g;
  if (!p->request->retry_failed && find_outcome(p->ledger, &e->index, p->arena, &g))
    return batch_close(batch, BATCH_DONE, err);
  e->batch = batch;
  progress_start(&e->progress);
  e->patience = p->request->wall > 0 ? p->request->wall / 2 : INFINITY;
  search(e, p->arena, &g, err);
  if (e->ndeferred && e->state == BATCH_DONE) {
    e->patience = 0;
    if (evaluator_read(e, &p->ledger->parts, p->arena, err))
      e->state = BATCH_FAILED;
    else
      search(e, p->arena, &g, err);
  }
  progress_end(&e->progress);
  progress_answer(&e->progress);
  if (batch_close(batch, e->state, err) == BATCH_FAILED)
    return BATCH_FAILED;
  const char *again = how_to_resume(p->request);
  if (g.npending) {
    if (!answer_is_quiet())
      fprintf(stderr, "stopped: the %s is not finished. Run %s to resume\n",
              e->study->has_experiments ? "fit" : "search", again);
    fputs(e->ndeferred ? ADVICE_FOR_LONG_CASES : "", stderr);
    return BATCH_STOPPED;
  }
  retry_finish(&e->retry);
  signals_forget();
  e->batch = NULL; // From here on, it only reads the journals.
  e->retry = (RetryPass){0};
  if (evaluator_read(e, &p->ledger->parts, p->arena, err))
    return BATCH_FAILED;
  g.journals = e->index.journals;
  g.stamp = e->index.stamp;
  const GatherRequest asked = {p->request->command, .again = again};
  return store_outcome(p->ledger, &g, &asked, p->arena, err) ? BATCH_FAILED : BATCH_DONE;
}

static int gather(Ledger *ledger, const GatherRequest *asked, Arena *arena, Gathering *g,
                  Error *err) {
  Evaluator *e = ARENA_NEW(arena, Evaluator, 1); // It must live until the file is filled.
  if (evaluator_open(e, ledger, arena, err))
    return -1;
  if (find_outcome(ledger, &e->index, arena, g))
    return 0;
  if (search(e, arena, g, err))
    return -1;
  return g->npending ? 0 : store_outcome(ledger, g, asked, arena, err);
}

static int count(const Ledger *ledger, Arena *arena, RunStatus *status, Error *err) {
  Evaluator e;
  Gathering g;
  if (evaluator_open(&e, ledger, arena, err))
    return -1;
  status->nstored = e.index.nrecords;
  status->rows = ledger->study->method->rows;
  if (find_outcome(ledger, &e.index, arena, &g))
    return count_in_file(g.copy, arena, status, err);
  if (search(&e, arena, &g, err))
    return -1;
  memcpy(status->counts, ((const Outcome *)g.context)->counts, sizeof status->counts);
  return 0;
}

const Schedule search_schedule = {plan, run, gather, count};
