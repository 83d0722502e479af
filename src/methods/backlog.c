#include "methods/backlog.h"

#include "base/hash.h"
#include "engine/journal/journal.h"
#include "engine/journal/miss.h"
#include "engine/resume/former_checks.h"
#include "engine/resume/setback.h"

#include <inttypes.h>
#include <stdlib.h>

static bool lacks_check(const Index *index, size_t number) {
  return is_success(index_status(index, number)) && !index->slots[number].is_verified;
}

size_t backlog_count_unchecked(const Ledger *ledger, const Index *index) {
  const bool checks_all = study_verifies_sample(ledger->study) && miss_is_marked(&ledger->parts);
  size_t count = 0;
  for (size_t number = 0; checks_all && number < ledger->study->ncases; number++)
    count += lacks_check(index, number);
  return count;
}

// A stored case that lacks its check runs again, and the new record takes its place.
static bool work_left(const Backlog *b, size_t number) {
  const Study *study = b->ledger->study;
  if (retry_is_due(&b->retry, &b->index, number))
    return true;
  if (!lacks_check(&b->index, number) || study_verified_share(study) == 0)
    return false;
  case_values(study, number, b->values);
  return b->checks_all || case_is_verified(study, number, b->values);
}

static void next_ticket(void *backlog, double *ticket) {
  Backlog *b = backlog;
  const Study *study = b->ledger->study;
  size_t number = 0;
  bool is_found = false;
  int work = 0;
  while (!is_found && case_order_next(&b->order, &number))
    is_found = !setbacks_find(b->setbacks, number) && work_left(b, number);
  if (!is_found) {
    const Setback *setback = &b->postponed[b->nreleased++];
    number = setback->id;
    work = work_after(setback);
  }
  case_values(study, number, ticket + TICKET_VALUES);
  if (b->checks_all)
    work |= (int)b->check;
  else if (case_is_verified(study, number, ticket + TICKET_VALUES))
    work |= (int)b->check | (study_verifies_sample(study) ? WORK_SAMPLE : 0);
  ticket[TICKET_EXPERIMENT] = 0;
  ticket[TICKET_SAMPLE] = (double)case_sample(study, number);
  ticket[TICKET_WORK] = work;
}

static bool identify(void *backlog, const uint64_t *keys, size_t nkeys, uint64_t *id) {
  const Backlog *b = backlog;
  const Study *study = b->ledger->study;
  return case_from_keys(study, keys, nkeys, id) && case_order_has(&b->order, *id) &&
         work_left(b, *id);
}

// A part's journals are marked, so that the other parts of the same split need not read them.
static int scan_own_journals(Backlog *b, const char *split, const char *own, Arena *arena,
                             Error *err) {
  Listing all, journals = {0};
  if (parts_list(&b->ledger->parts, JOURNAL_SUFFIX, arena, &all, err))
    return -1;
  for (size_t j = 0; j < all.count; j++)
    if (!strstr(path_name(all.paths[j]), split) || strstr(path_name(all.paths[j]), own))
      *ARENA_PUSH(arena, journals.paths, journals.count) = all.paths[j];
  if (ledger_scan(b->ledger, journals, NULL, arena, &b->index, err))
    return -1;
  return former_checks_open(&(FormerChecks){0}, b->ledger, &b->index, arena, err);
}

static void count_work(Backlog *b) {
  CaseOrder order = b->order;
  for (size_t number; case_order_next(&order, &number); b->progress.total++) {
    const bool has_work = work_left(b, number);
    b->feed.count += has_work;
    b->progress.done += !has_work;
    b->progress.failed += !has_work && is_failure(index_status(&b->index, number));
  }
}

static void postpone(Backlog *b, Arena *arena) {
  b->setbacks = setbacks_read(&b->ledger->parts, identify, b, arena);
  b->postponed = ARENA_NEW(arena, Setback, b->setbacks.count);
  for (size_t i = 0; i < b->setbacks.count; i++)
    b->postponed[i] = b->setbacks.items[i];
  qsort(b->postponed, b->setbacks.count, sizeof *b->postponed, setback_compare);
}

static bool takes_differences(const Study *study) {
  for (size_t v = 0; v < study->nvaried; v++)
    if (study->varied[v]->is_stepped)
      return true;
  return false;
}

int backlog_open(Backlog *b, const Ledger *ledger, size_t part, size_t nparts, bool retries_failed,
                 Arena *arena, const char **label, Error *err) {
  const Study *study = ledger->study;
  *b = (Backlog){ledger,
                 .order = case_order(study->ncases, part, nparts ? nparts : 1),
                 .check = takes_differences(study) ? CHECK_HOLDING : CHECK_TIGHTENING,
                 .checks_all = study_verifies_sample(study) && miss_is_marked(&ledger->parts),
                 .values = ARENA_NEW(arena, double, study->nvaried),
                 .feed = {.next = next_ticket, .context = b, .progress = &b->progress}};
  const char *split = arena_printf(arena, ".of%zu-%08" PRIx32, nparts,
                                   (uint32_t)hash_text(HASH_START, ledger->manifest.study));
  const char *own = arena_printf(arena, ".part%zu%s", part, split);
  *label = nparts ? own : "";
  if (scan_own_journals(b, split, *label, arena, err) ||
      (retries_failed && retry_open(&b->retry, &ledger->parts, own, &b->index, arena, err)))
    return -1;
  count_work(b);
  postpone(b, arena);
  return 0;
}

static void name_case(const Backlog *b, const Setback *setback, size_t nnamed) {
  SCOPED Arena scratch = {0};
  const Study *study = b->ledger->study;
  double *values = ARENA_NEW(&scratch, double, study->nvaried);
  case_values(study, setback->id, values);
  if (nnamed < MOST_NAMED)
    setback_print(setback, arena_printf(&scratch, "case %" PRIu64, setback->id), study, values);
  else if (nnamed == MOST_NAMED)
    fputs("and so do further cases\n", stderr);
}

void backlog_name_killed(const Backlog *b, unsigned least_kills) {
  for (size_t i = b->setbacks.count, nnamed = 0; i-- > 0;)
    if (b->postponed[i].kills >= least_kills)
      name_case(b, &b->postponed[i], nnamed++);
}

// A case is named only if it has been stopped again since this run began.
bool backlog_name_stopped(const Backlog *b, double least_seconds) {
  SCOPED Arena scratch = {0};
  const Setbacks now = setbacks_read(&b->ledger->parts, identify, (void *)b, &scratch);
  size_t nnamed = 0;
  for (size_t i = 0; i < now.count; i++) {
    const Setback *setback = &now.items[i], *before = setbacks_find(b->setbacks, setback->id);
    if (setback->stops > (before ? before->stops : 0) && setback->longest >= least_seconds)
      name_case(b, setback, nnamed++);
  }
  return nnamed;
}
