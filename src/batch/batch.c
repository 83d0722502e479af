// One rank's part: its threads draw single cases from a chunk, and fetch the next when it is empty.
#include "base/clock.h"
#include "batch/dispatcher.h"
#include "batch/signals.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#define CHUNK_SECONDS 0.25         // of work in a chunk, and between reports during a long case
#define REQUESTS_PER_SECOND 5000.0 // from all ranks; with many, chunks grow to keep to this
#define SYNC_SECONDS 30.0          // what a node's failure can lose
enum { CASES_PER_THREAD = 4 };     // with fewer, threads do better to share each large case

typedef struct {
  const Batch *batch;
  Dispatcher dispatcher;
  Arena *arena;
  Journal journal;
  double period;
  atomic_bool stopping;
  atomic_uint done, failed; // since the last request

  pthread_mutex_t mutex; // guards the rest, and MPI
  Request request;
  double *reply;
  size_t count, taken; // of the tickets in the reply
  bool exhausted;
  double fetched, asked, synced; // when
} Rank;

static void fail(Rank *rank, const Error *err) {
  if (rank->request.state != BATCH_FAILED)
    rank->request.error = *err;
  rank->request.state = BATCH_FAILED;
  rank->stopping = true;
}

static void fail_to_write(Rank *rank, int cause) {
  Error err;
  error_write(&err, "cannot write '%s': %s", rank->journal.path, strerror(cause));
  if (cause)
    fail(rank, &err);
}

static bool must_stop(const Rank *rank) {
  return rank->stopping || signals_stop_requested();
}

static void ask(Rank *rank, size_t wanted, double *reply) {
  Request *request = &rank->request;
  if (request->state == BATCH_DONE && signals_stop_requested())
    request->state = BATCH_STOPPED;
  request->wanted = (uint32_t)wanted;
  request->done = atomic_exchange(&rank->done, 0);
  request->failed = atomic_exchange(&rank->failed, 0);
  dispatcher_ask(&rank->dispatcher, request, reply);
  if (reply[REPLY_STOP] != 0)
    rank->stopping = true;
  rank->asked = clock_now();
  if (rank->journal.path && rank->asked - rank->synced > SYNC_SECONDS) {
    fail_to_write(rank, journal_sync(&rank->journal));
    rank->synced = rank->asked;
  }
}

// Starts with one case, and at most doubles, since the next may cost far more than the last.
static void fetch(Rank *rank) {
  double fits = (double)rank->count * rank->period / fmax(clock_now() - rank->fetched, 1e-9);
  ask(rank, (size_t)fmax(1, fmin(fmin(fits, 2.0 * (double)rank->count), MAX_CHUNK)), rank->reply);
  rank->count = (size_t)rank->reply[REPLY_COUNT];
  rank->taken = 0;
  rank->exhausted = rank->count == 0;
  rank->fetched = rank->asked;
  const Batch *batch = rank->batch;
  Error err;
  if (rank->count && !rank->journal.path &&
      journal_create(&rank->journal, batch->directory, batch->journal_label, rank->arena, &err))
    fail(rank, &err);
}

static bool take_ticket(Rank *rank, double *ticket) {
  const size_t length = rank->dispatcher.ticket_length;
  pthread_mutex_lock(&rank->mutex);
  if (rank->taken == rank->count && !rank->exhausted && !must_stop(rank))
    fetch(rank);
  bool got = rank->taken < rank->count && !must_stop(rank);
  if (got)
    memcpy(ticket, rank->reply + REPLY_TICKETS + rank->taken++ * length, length * sizeof *ticket);
  pthread_mutex_unlock(&rank->mutex);
  return got;
}

// Called within cases, so that progress and requests to stop travel during long ones too.
static bool interrupted(void *context) {
  Rank *rank = context;
  if (!must_stop(rank) && pthread_mutex_trylock(&rank->mutex) == 0) {
    double reply[REPLY_TICKETS];
    if (clock_now() - rank->asked > 2 * rank->period)
      ask(rank, 0, reply);
    pthread_mutex_unlock(&rank->mutex);
  }
  return must_stop(rank);
}

static void save(Rank *rank, const Record *record) {
  int cause = record ? journal_append(&rank->journal, record) : 0;
  if (cause) {
    pthread_mutex_lock(&rank->mutex);
    fail_to_write(rank, cause);
    pthread_mutex_unlock(&rank->mutex);
  }
}

static void work(Rank *rank, bool alone) {
  Arena arena = {0};
  Runner runner = runner_create(rank->batch->study, rank->batch->run_id, &arena);
  runner.interrupted = interrupted;
  runner.context = rank;
  CrashGuard guard = {.runner = &runner, .journal = &rank->journal};
  crash_guard_start(&guard, alone, &arena);
  double *ticket = ARENA_NEW(&arena, double, rank->dispatcher.ticket_length);
  while (take_ticket(rank, ticket)) {
    const int wanted = (int)ticket[TICKET_WORK];
    runner_begin(&runner, (size_t)ticket[TICKET_SAMPLE], ticket + TICKET_VALUES);
    guard.in_case = true;
    const Record *result = runner_solve(&runner, ticket + TICKET_VALUES, wanted & WORK_CHECK);
    if (wanted & WORK_RESULT)
      save(rank, result);
    const bool checks = result && wanted & WORK_CHECK &&
                        (result->status == GAMBOL_STATUS_OK || wanted == WORK_CHECK);
    const Record *check = checks ? runner_verify(&runner) : NULL;
    guard.in_case = false;
    save(rank, check);
    rank->done += result && (check || !checks);
    rank->failed += result && wanted & WORK_RESULT && result->status != GAMBOL_STATUS_OK;
  }
  crash_guard_end(&guard);
  runner_free(&runner);
  arena_free(&arena);
}

// Threads take whole cases, unless there are few and the model's kernels can use the threads.
static int count_takers(const Batch *batch) {
  const size_t per_rank = 1 + (batch->ncases - 1) / (size_t)batch->world->size;
  if (batch->study->has_large_cases && per_rank < CASES_PER_THREAD * (size_t)batch->threads)
    return 1;
  return batch->ncases < (size_t)batch->threads ? (int)batch->ncases : batch->threads;
}

BatchState batch_evaluate(const Batch *batch, Feed *feed, Error *err) {
  if (!batch->ncases)
    return BATCH_DONE;
  Arena arena = {0};
  Rank rank = {.batch = batch, .arena = &arena, .mutex = PTHREAD_MUTEX_INITIALIZER};
  rank.period = fmax(CHUNK_SECONDS, batch->world->size / REQUESTS_PER_SECOND);
  rank.fetched = rank.asked = rank.synced = clock_now();
  dispatcher_start(&rank.dispatcher, batch->world, feed, TICKET_VALUES + batch->study->nvaried);
  rank.reply = dispatcher_new_reply(&rank.dispatcher, &arena);

  omp_set_num_threads(batch->threads);
  const int takers = count_takers(batch);
  if (takers == 1) { // outside any team, since the kernels' teams are slow to start within one
    work(&rank, true);
  } else {
#pragma omp parallel num_threads(takers)
    work(&rank, false);
  }

  if (rank.journal.path)
    fail_to_write(&rank, journal_close(&rank.journal));
  rank.journal.path = NULL;
  rank.request.leaving = true;
  ask(&rank, 0, rank.reply);
  BatchState state = dispatcher_finish(&rank.dispatcher, err);
  arena_free(&arena);
  return state;
}
