#include "fit/evaluator.h"

#include "run/respond.h"
#include "store/journal.h"

#include <math.h>
#include <string.h>

static uint64_t key_of(const Record *record) {
  return record->nkeys ? record_keys(record)[record->nkeys - 1] : 0;
}

// A live run may have added records since they were counted.
static bool locate(void *evaluator, const Record *record, size_t *slot) {
  Evaluator *e = evaluator;
  if (e->stored.count == e->nslots)
    return key_table_find(&e->stored, key_of(record), slot);
  *slot = key_table_add(&e->stored, key_of(record));
  return true;
}

int evaluator_open(Evaluator *e, const Ledger *ledger, Arena *arena, Error *err) {
  *e = (Evaluator){ledger->study, .stored = key_table_create(0, arena)};
  const Decoder decoder = ledger_decoder(ledger, arena);
  Listing journals;
  if (parts_list(&ledger->parts, JOURNAL_SUFFIX, arena, &journals, err) ||
      index_build(&e->index, journals, decoder, 0, locate, NULL, e, arena, err))
    return -1;
  e->nslots = e->index.nrecords;
  e->stored = key_table_create(e->nslots, arena);
  return index_build(&e->index, journals, decoder, e->nslots, locate, NULL, e, arena, err);
}

typedef struct {
  const Point *point;
  size_t portion;
} Task;

// The distinct portions of some points.
typedef struct {
  const Study *study;
  KeyTable keys;
  const Record **records; // per key
  Task *due;
  size_t ndue, next;
  Arena *arena;
} Round;

static void receive(void *round, const Record *record) {
  Round *r = round;
  size_t number;
  if (key_table_find(&r->keys, key_of(record), &number))
    r->records[number] = memcpy(arena_alloc(r->arena, 1, record->size), record, record->size);
}

static void receive_stored(void *round, size_t slot, const Record *record) {
  (void)slot;
  receive(round, record);
}

static void next_ticket(void *round, double *ticket) {
  Round *r = round;
  const Task *task = &r->due[r->next++];
  ticket[TICKET_SAMPLE] = (double)task->portion;
  ticket[TICKET_WORK] = task->point->is_tight ? WORK_CHECK : WORK_RESULT;
  memcpy(ticket + TICKET_VALUES, task->point->varied, r->study->nvaried * sizeof *ticket);
}

static void combine(double *common, const double *own) {
  common[FIELD_STEPS] = fmin(common[FIELD_STEPS] + own[FIELD_STEPS], INT32_MAX);
  common[FIELD_SECONDS] += own[FIELD_SECONDS];
  common[FIELD_TIME_REACHED] = fmax(common[FIELD_TIME_REACHED], own[FIELD_TIME_REACHED]);
  for (int f = FIELD_WARNING; f <= FIELD_METHOD; f++)
    common[f] = (unsigned)common[f] | (unsigned)own[f];
}

static const char *explain(const Study *study, const Portion *portion, const Record *record,
                           Arena *arena) {
  const char *reason = arena_text(arena, record_reason(record), record->reason_length);
  if (count_portions(study) == 1)
    return reason;
  return arena_printf(arena, "with --observation %zu: %s",
                      study->calibration->measurements[portion->first].observation, reason);
}

static void assemble(const Round *r, Point *point, const size_t *numbers) {
  const size_t n = r->study->calibration->nmeasurements;
  double *common = (point->response = ARENA_NEW(r->arena, double, n + COMMON_FIELDS)) + n;
  common[FIELD_TIME_REACHED] = NAN;
  point->status = GAMBOL_STATUS_OK;
  for (size_t j = 0; j < count_portions(r->study); j++)
    if (!r->records[numbers[j]])
      point->status = GAMBOL_STATUS_PENDING;
  for (size_t j = 0; j < count_portions(r->study) && !point->status; j++) {
    const Record *record = r->records[numbers[j]];
    const Portion portion = portion_of(r->study, j);
    point->status = record->status;
    if (record->status) {
      point->reason = explain(r->study, &portion, record, r->arena);
      common[FIELD_TIME_REACHED] = NAN;
    } else {
      memcpy(point->response + portion.first, record_values(record) + COMMON_FIELDS,
             portion.count * sizeof(double));
    }
    if (record->nvalues) // that of a crash has none
      combine(common, record_values(record));
  }
}

static bool find_stored(const Evaluator *e, uint64_t key, size_t *slot) {
  return key_table_find(&e->stored, key, slot) &&
         (!e->retry_failed || index_status(&e->index, *slot) == GAMBOL_STATUS_OK);
}

void evaluate(Evaluator *e, Point *points, size_t count, Arena *scratch) {
  const size_t nportions = count_portions(e->study), most = count * nportions;
  Round round = {e->study, key_table_create(most, scratch),
                 ARENA_NEW(scratch, const Record *, most), ARENA_NEW(scratch, Task, most),
                 .arena = scratch};
  size_t *numbers = ARENA_NEW(scratch, size_t, most), *slots = ARENA_NEW(scratch, size_t, most);
  size_t nstored = 0;
  for (size_t i = 0; i < most; i++) {
    const Task task = {&points[i / nportions], i % nportions};
    const uint64_t key =
        response_key(e->study, task.portion, task.point->varied, task.point->is_tight);
    const size_t known = round.keys.count;
    if ((numbers[i] = key_table_add(&round.keys, key)) < known)
      continue;
    if (find_stored(e, key, &slots[nstored]))
      nstored++;
    else
      round.due[round.ndue++] = task;
  }
  if (e->state == BATCH_DONE &&
      index_visit_some(&e->index, slots, nstored, receive_stored, &round, &e->error))
    e->state = BATCH_FAILED;
  const Feed feed = {round.ndue, next_ticket, receive, &round, &e->progress};
  if (e->state == BATCH_DONE && e->batch)
    e->state = batch_evaluate(e->batch, &feed, &e->error);
  for (size_t i = 0; i < count; i++)
    assemble(&round, &points[i], numbers + i * nportions);
}
