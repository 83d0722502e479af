// The schedule of cases that a study lists. Rank 0 holds nine bytes for each, and never a record.
#include "base/answer.h"
#include "engine/case/derive.h"
#include "engine/journal/journal.h"
#include "engine/journal/miss.h"
#include "engine/resume/contents.h"
#include "engine/resume/former_checks.h"
#include "engine/resume/setback.h"
#include "methods/backlog.h"
#include "methods/schedule.h"

enum { CASES_PER_RECOUNT = 1 << 20 };

typedef struct {
  const RunRequest *request;
  Backlog backlog;
  Arena *arena;
} ListedPlan;

static void *plan(Ledger *ledger, const RunRequest *request, Arena *arena, const char **label,
                  Error *err) {
  ListedPlan *p = ARENA_NEW(arena, ListedPlan, 1);
  Backlog *b = &p->backlog;
  p->request = request;
  p->arena = arena;
  if (backlog_open(b, ledger, request->part, request->nparts, request->retry_failed, arena, label,
                   err))
    return NULL;
  b->progress.quiet = request->quiet;
  b->progress.is_json = request->streams_progress;
  if (b->index.damaged_bytes && b->feed.count)
    tell_warning(CODE(journal_damaged),
                 "%zu bytes of the journals are damaged; their cases run again",
                 b->index.damaged_bytes);
  if (b->progress.done && !request->quiet)
    fprintf(stderr, "resuming: %zu of %zu cases are stored, %zu to run\n", b->progress.done,
            b->progress.total, b->feed.count);
  mention_failures(request, b->progress.failed);
  backlog_name_killed(b, request->quiet ? 2 : 1);
  return p;
}

// A case that has taken half of the run is likely to outlast the next one too.
static void report_stop(const ListedPlan *p) {
  const Progress *progress = &p->backlog.progress;
  if (!answer_is_quiet())
    fprintf(stderr, "stopped: %zu of %zu cases are finished. Run %s to resume\n", progress->done,
            progress->total, how_to_resume(p->request));
  if (backlog_name_stopped(&p->backlog, (progress->ended - progress->started) / 2) &&
      p->request->wall > 0)
    fputs(ADVICE_FOR_LONG_CASES, stderr);
}

static BatchState run_pass(Backlog *b, Batch *batch, Error *err) {
  progress_start(&b->progress);
  const BatchState state = batch_evaluate(batch, &b->feed, err);
  progress_end(&b->progress);
  return state;
}

// If a sampled check has missed, a second pass checks all the other cases.
static BatchState run_passes(ListedPlan *p, Batch *batch, Error *err) {
  const RunRequest *request = p->request;
  Backlog *b = &p->backlog;
  const BatchState state = run_pass(b, batch, err);
  if (state != BATCH_DONE || b->progress.done < b->progress.total || b->checks_all ||
      !study_verifies_sample(b->ledger->study) || !miss_is_marked(&b->ledger->parts))
    return state;
  const RetryPass retry = b->retry;
  if (backlog_open(b, b->ledger, request->part, request->nparts, false, p->arena,
                   &(const char *){NULL}, err))
    return BATCH_FAILED;
  b->retry.path = retry.path;
  b->progress.quiet = request->quiet;
  b->progress.is_json = request->streams_progress;
  if (b->feed.count && !request->quiet)
    fprintf(stderr, "a sampled case missed its check, so %zu more are checked\n", b->feed.count);
  return run_pass(b, batch, err);
}

static BatchState run(void *listed_plan, Batch *batch, Error *err) {
  ListedPlan *p = listed_plan;
  const RunRequest *request = p->request;
  Progress *progress = &p->backlog.progress;
  const BatchState state = run_passes(p, batch, err);
  progress_answer(progress);
  if (batch_close(batch, state, err) == BATCH_FAILED)
    return BATCH_FAILED;
  if (progress->done < progress->total) {
    report_stop(p);
    return BATCH_STOPPED;
  }
  retry_finish(&p->backlog.retry);
  if (request->nparts && !request->quiet)
    fprintf(
        stderr,
        "done: part %zu/%zu, %zu cases, %zu failed. When all parts are done: gambol gather %s\n",
        request->part, request->nparts, progress->total, progress->failed, request->result_path);
  return BATCH_DONE;
}

// The stored cases, with their derived outputs.
typedef struct {
  const Study *study;
  Index index;
  FormerChecks former;
  Deriver deriver;
  double *values;
  Window *window; // The cases go here, unless they are only being counted.
  size_t *counts;
} StoredCases;

static StoredCases *open_stored(const Ledger *ledger, Survey *survey, size_t *counts, Arena *arena,
                                Error *err) {
  const Study *study = ledger->study;
  StoredCases *s = ARENA_NEW(arena, StoredCases, 1);
  *s = (StoredCases){study, .deriver = deriver_create(study, arena),
                     .values = ARENA_NEW(arena, double, study->nvaried), .counts = counts};
  Listing journals;
  if (parts_list(&ledger->parts, JOURNAL_SUFFIX, arena, &journals, err) ||
      ledger_scan(ledger, journals, survey, arena, &s->index, err))
    return NULL;
  for (size_t number = 0; number < study->ncases; number++)
    counts[index_status(&s->index, number)]++;
  return s;
}

static const Record *with_derived(StoredCases *s, size_t number, const Record *record) {
  if (s->study->nderived)
    case_values(s->study, number, s->values);
  return derive(&s->deriver, s->values, record);
}

static void put_record(void *stored, size_t number, const Record *record) {
  StoredCases *s = stored;
  record = with_derived(s, number, former_checks_join(&s->former, number, record));
  window_put_result(s->window, number, record, s->index.attempts[number]);
}

static int fill(void *stored, Window *window, size_t first, size_t count, Error *err) {
  StoredCases *s = stored;
  s->window = window;
  const bool failed = former_checks_read(&s->former, first, count, err) ||
                      index_visit(&s->index, first, count, false, put_record, s, err);
  arena_free(&s->former.arena);
  deriver_free(&s->deriver);
  return failed ? -1 : 0;
}

// The stored checks are kept even if `verify` has since been turned off.
static void add_stored_checks(Schema *schema, const StoredCases *s, Arena *arena) {
  schema->nverified = 0;
  for (size_t number = 0; number < s->study->ncases; number++)
    schema->nverified += s->index.slots[number].is_verified;
  if (schema->nverified)
    schema->check = check_fields(s->study, arena);
}

static int gather(Ledger *ledger, UNUSED const GatherRequest *asked, Arena *arena, Gathering *g,
                  Error *err) {
  g->schema = schema_of(ledger->study, arena);
  g->survey = survey_create(&g->schema, arena);
  StoredCases *s = open_stored(ledger, &g->survey, ARENA_NEW(arena, size_t, NSTATUSES), arena, err);
  if (!s || former_checks_open(&s->former, ledger, &s->index, arena, err))
    return -1;
  add_stored_checks(&g->schema, s, arena);
  g->nunchecked = backlog_count_unchecked(ledger, &s->index);
  g->fill = fill;
  g->context = s;
  g->journals = s->index.journals;
  g->stamp = s->index.stamp;
  g->npending = s->counts[GAMBOL_STATUS_PENDING];
  return 0;
}

static void recount(void *stored, size_t number, const Record *record) {
  StoredCases *s = stored;
  s->counts[record->status]--;
  s->counts[with_derived(s, number, record)->status]++;
}

// A derived formula may make a case `non_finite`, and to see that takes reading the cases again.
static int count(const Ledger *ledger, Arena *arena, RunStatus *status, Error *err) {
  StoredCases *s = open_stored(ledger, NULL, status->counts, arena, err);
  if (!s)
    return -1;
  status->nunchecked = backlog_count_unchecked(ledger, &s->index);
  const size_t ncases = s->study->nderived ? s->study->ncases : 0;
  int failed = 0;
  for (size_t first = 0; !failed && first < ncases; first += CASES_PER_RECOUNT)
    failed =
        index_visit(&s->index, first, (size_t)fmin((double)(ncases - first), CASES_PER_RECOUNT),
                    false, recount, s, err);
  deriver_free(&s->deriver);
  return failed;
}

const Schedule listed_schedule = {plan, run, gather, count};
