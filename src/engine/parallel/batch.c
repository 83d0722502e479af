// One rank's part: its threads fill their pools from a chunk of cases, and fetch the next when it
// is empty.
#include "base/clock.h"
#include "base/hash.h"
#include "engine/journal/flight.h"
#include "engine/journal/miss.h"
#include "engine/parallel/dispatcher.h"
#include "engine/parallel/signals.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

// The seconds of work in a chunk, and between reports during a long case.
#define CHUNK_SECONDS 0.25
// The limit for all ranks together. With many ranks, chunks grow to keep to it.
#define REQUESTS_PER_SECOND 5000.0
#define SYNC_SECONDS 30.0      // The failure of a node can lose this much work.
#define HANDFUL_SECONDS 0.01   // The seconds of cases that go to a worker process at once.
enum { CASES_PER_THREAD = 4 }; // With fewer, threads do better to share each large case.

// What a thread keeps from round to round.
typedef struct {
  Arena arena;
  Pool *pool; // It is NULL until the thread's first round.
  void *handler_stack;
  double *tickets;
  size_t count, next; // The number of tickets, and the next to be used.
  size_t handful;     // How many tickets it takes at once.
  double took;        // When it took them, if they go to a worker.
} BatchThread;

struct Batch {
  BatchSetup setup;
  BatchThread *threads;
  Dispatcher dispatcher;
  Arena *arena;
  Journal journal;
  FlightLog flights;
  double period;
  atomic_bool stopping;
  atomic_uint done, failed; // These count the cases since the last request.

  pthread_mutex_t mutex; // It guards the members below, and MPI.
  Request request;
  uint64_t *outbox; // The records that go with the request.
  Arena outbox_arena;
  double *reply;
  size_t count, taken; // The tickets in the reply, and how many threads have taken.
  double unfinished;   // The round's unfinished cases on all ranks, at the latest reply.
  bool exhausted;
  double fetched, asked, synced; // The clock's time when each was last done.
};

static void fail(Batch *b, const Error *err) {
  if (b->request.state != BATCH_FAILED)
    b->request.error = *err;
  b->request.state = BATCH_FAILED;
  b->stopping = true;
}

static void fail_to_write(Batch *b, int cause) {
  Error err;
  error_write(&err, "cannot write '%s': %s", b->journal.path, strerror(cause));
  if (cause)
    fail(b, &err);
}

static bool must_stop(const Batch *b) {
  return b->stopping || signals_stop_requested();
}

static void ask(Batch *b, size_t wanted, double *reply) {
  Request *request = &b->request;
  if (request->state == BATCH_DONE && signals_stop_requested())
    request->state = BATCH_STOPPED;
  request->wanted = (uint32_t)wanted;
  request->done = atomic_exchange(&b->done, 0);
  request->failed = atomic_exchange(&b->failed, 0);
  dispatcher_ask(&b->dispatcher, request, b->outbox, reply);
  request->nwords = 0;
  b->outbox = NULL;
  arena_reset(&b->outbox_arena);
  if (reply[REPLY_STOP] != 0)
    b->stopping = true;
  b->unfinished = reply[REPLY_UNFINISHED];
  b->asked = clock_now();
  if (b->journal.path && b->asked - b->synced > SYNC_SECONDS) {
    fail_to_write(b, journal_sync(&b->journal));
    b->synced = b->asked;
  }
}

// Asks for the next chunk. The first has one case, and each is at most twice the last, since its
// cases may cost far more.
static void fetch(Batch *b) {
  double fits = (double)b->count * b->period / fmax(clock_now() - b->fetched, 1e-9);
  ask(b, (size_t)fmax(1, fmin(fmin(fits, 2.0 * (double)b->count), MAX_CHUNK)), b->reply);
  b->count = (size_t)b->reply[REPLY_COUNT];
  b->taken = 0;
  b->exhausted = b->count == 0;
  b->fetched = b->asked;
  Error err;
  if (b->count && !b->journal.path &&
      (journal_create(&b->journal, b->setup.directory, b->setup.journal_label, b->arena, &err) ||
       flight_log_create(&b->flights, b->journal.path, (size_t)b->setup.threads * POOL_SEATS,
                         b->arena, &err)))
    fail(b, &err);
}

// A thread takes no more than its share of the unfinished cases, so that none is left idle. Cases
// beyond its lanes mostly wait, so it takes those only while three times as many are still to come.
static bool has_its_share(const Batch *b, const Pool *pool) {
  const int threads = b->setup.threads * b->setup.world->size;
  const double share = (b->unfinished - b->done) / threads;
  return threads > 1 && pool->count && (double)pool->count >= fmin(share, fmax(LANES, share / 4));
}

static void take_tickets(Batch *b, BatchThread *t) {
  const size_t length = b->dispatcher.ticket_length, threads = (size_t)b->setup.threads;
  pthread_mutex_lock(&b->mutex);
  const size_t wanted = has_its_share(b, t->pool) ? 0 : t->pool->count ? 1 : t->handful;
  if (wanted && b->taken == b->count && !b->exhausted && !must_stop(b))
    fetch(b);
  const size_t share = (b->count - b->taken + threads - 1) / threads;
  t->count = must_stop(b) ? 0 : share < wanted ? share : wanted;
  t->next = 0;
  memcpy(t->tickets, b->reply + REPLY_TICKETS + b->taken * length,
         t->count * length * sizeof *t->tickets);
  b->taken += t->count;
  pthread_mutex_unlock(&b->mutex);
}

// Called within cases, so that progress and requests to stop travel during long ones too.
static bool interrupted(void *context) {
  Batch *b = context;
  if (!must_stop(b) && pthread_mutex_trylock(&b->mutex) == 0) {
    double reply[REPLY_TICKETS];
    if (clock_now() - b->asked > 2 * b->period)
      ask(b, 0, reply);
    pthread_mutex_unlock(&b->mutex);
  }
  return must_stop(b);
}

static void save(Batch *b, const Record *const *records, size_t count) {
  _Static_assert((int)POOL_SEATS <= (int)MOST_APPENDED, "a pool's records go in one write");
  const int cause = journal_append_all(&b->journal, records, count);
  if (cause) {
    pthread_mutex_lock(&b->mutex);
    fail_to_write(b, cause);
    pthread_mutex_unlock(&b->mutex);
  }
}

static void send_back(Batch *b, const Record *record) {
  pthread_mutex_lock(&b->mutex);
  for (const uint64_t *word = (const void *)record;
       word < (const uint64_t *)record + record->size / 8; word++)
    *ARENA_PUSH(&b->outbox_arena, b->outbox, b->request.nwords) = *word;
  pthread_mutex_unlock(&b->mutex);
}

uint64_t search_tag(const Study *study, const double *values, CheckKind check) {
  return check ? hash_random(case_tag(study, values), check) : case_tag(study, values);
}

static PoolCase case_of(const Batch *b, const BatchThread *t, size_t number) {
  const double *ticket = t->tickets + number * b->dispatcher.ticket_length;
  const size_t work = (size_t)ticket[TICKET_WORK];
  PoolCase c = {(size_t)ticket[TICKET_EXPERIMENT], .values = ticket + TICKET_VALUES,
                .check = (CheckKind)(work & WORK_CHECK), .label = work};
  c.company = work & WORK_APART ? COMPANY_APART : work & WORK_ALONE ? COMPANY_NONE : COMPANY_ANY;
  c.tag = work & WORK_SEARCH
              ? search_tag(study_experiment(b->setup.study, c.experiment), c.values, c.check)
              : (uint64_t)ticket[TICKET_SAMPLE];
  return c;
}

// The mark goes before the record, so that no kill leaves a miss without it.
static bool mark_if_missed(Batch *b, const Study *study, const Record *result) {
  if (!check_has_missed(study, result))
    return true;
  Error err;
  pthread_mutex_lock(&b->mutex);
  const int status = miss_mark(b->journal.path, &err);
  if (status)
    fail(b, &err);
  pthread_mutex_unlock(&b->mutex);
  return !status;
}

static Flight *flight_of(const Batch *b, const BatchThread *t, const Seat *seat) {
  return &b->flights.flights[(t - b->threads) * POOL_SEATS + (seat - t->pool->seats)];
}

// Cases that run in a worker go by the handful, which grows while they are short.
static void take_handful(Batch *b, BatchThread *t) {
  const Runner *runner = t->pool->seats[0].runner;
  if (runner && runner->worker && runner_runs_user_code(runner)) {
    const double now = clock_now();
    const double fits = (double)t->count * HANDFUL_SECONDS / fmax(now - t->took, 1e-9);
    if (t->count)
      t->handful = (size_t)fmax(1, fmin(fmin(fits, 2.0 * (double)t->handful), MAX_ANNOUNCED));
    t->took = now;
  } else {
    t->handful = 1;
  }
  take_tickets(b, t);
  for (size_t i = 0; t->count > 1 && i < t->count; i++)
    pool_announce(t->pool, case_of(b, t, i));
}

static void fill_pool(Batch *b, BatchThread *t) {
  while (pool_has_room(t->pool) && !must_stop(b)) {
    if (t->next == t->count)
      take_handful(b, t);
    if (!t->count)
      return;
    Seat *seat = pool_admit(t->pool, case_of(b, t, t->next++));
    const Runner *runner = seat->runner;
    flight_begin(flight_of(b, t, seat), record_keys(runner->crash), runner->study->naxes,
                 seat->given.tag);
    pool_start(t->pool, seat);
  }
}

// A case has run for as long as it had a lane, but not while it waited for one.
static void note_stop(Flight *flight, const Runner *runner) {
  if (runner->seconds > 0)
    flight_stop(flight, fmin(clock_now() - runner->began, LANES * runner->seconds));
  else
    flight_end(flight);
}

static void store(Batch *b, BatchThread *t, Seat *const *ended, size_t nended) {
  const Record *records[POOL_SEATS];
  const Seat *seats[POOL_SEATS];
  unsigned count = 0;
  for (size_t i = 0; i < nended; i++) {
    const Runner *runner = ended[i]->runner;
    if (runner->record && (!(ended[i]->given.label & WORK_SAMPLE) ||
                           mark_if_missed(b, runner->study, runner->record))) {
      seats[count] = ended[i];
      records[count++] = runner->record;
    } else {
      note_stop(flight_of(b, t, ended[i]), runner);
    }
  }
  save(b, records, count);
  for (size_t i = 0; i < count; i++) {
    if (seats[i]->given.label & WORK_SEARCH)
      send_back(b, records[i]);
    flight_end(flight_of(b, t, seats[i]));
    if (is_failure(records[i]->status))
      b->failed++;
  }
  b->done += count;
}

static void work(Batch *b, BatchThread *t, bool alone) {
  if (!t->pool) {
    t->pool = pool_create(b->setup.study, (RunnerSetup){b->setup.run_id, interrupted, .context = b},
                          &t->arena);
    t->tickets = ARENA_NEW(&t->arena, double, MAX_ANNOUNCED * b->dispatcher.ticket_length);
    t->handler_stack = crash_guard_new_stack(&t->arena);
  }
  t->count = t->next = 0;
  CrashGuard guard = {t->pool, &b->journal, .flights = &b->flights};
  crash_guard_start(&guard, alone, t->handler_stack);
  for (;;) {
    fill_pool(b, t);
    if (must_stop(b))
      pool_interrupt(t->pool);
    Seat *ended[POOL_SEATS];
    const size_t count = pool_await(t->pool, ended);
    if (!count)
      break;
    store(b, t, ended, count);
    for (size_t i = 0; i < count; i++)
      pool_release(t->pool, ended[i]);
  }
  crash_guard_end(&guard);
}

// Threads take whole cases, unless there are few and the model's kernels can use the threads.
static int count_working_threads(const BatchSetup *setup, size_t ncases) {
  const size_t per_rank = 1 + (ncases - 1) / (size_t)setup->world->size;
  if (setup->study->has_large_cases && per_rank < CASES_PER_THREAD * (size_t)setup->threads)
    return 1;
  return ncases < (size_t)setup->threads ? (int)ncases : setup->threads;
}

static void work_with_all_threads(Batch *b, size_t ncases) {
  omp_set_num_threads(b->setup.threads);
  const int count = count_working_threads(&b->setup, ncases);
  // This is outside any team, since the kernels' teams are slow to start within one.
  if (count == 1) {
    work(b, b->threads, true);
  } else {
#pragma omp parallel num_threads(count)
    work(b, &b->threads[omp_get_thread_num()], false);
  }
}

static void wind_up(Batch *b) {
  for (BatchThread *t = b->threads; t < b->threads + b->setup.threads; t++) {
    if (t->pool)
      pool_free(t->pool);
    arena_free(&t->arena);
  }
  arena_free(&b->outbox_arena);
  flight_log_close(&b->flights);
  if (b->journal.path)
    fail_to_write(b, journal_close(&b->journal));
  b->journal.path = NULL;
}

// Every rank calls it, and rank 0 with a feed. A round with no cases is the last.
static BatchState run_round(Batch *b, const Feed *feed, bool *is_last, Error *err) {
  const size_t ncases = (size_t)world_share_number(b->setup.world, feed ? (int)feed->count : 0);
  *is_last = !ncases;
  b->count = b->taken = 0;
  b->exhausted = false;
  b->request.leaving = false;
  b->fetched = b->asked = clock_now();
  dispatcher_start(&b->dispatcher, b->setup.world, feed, b->dispatcher.ticket_length);
  if (ncases)
    work_with_all_threads(b, ncases);
  else
    wind_up(b);
  if (b->journal.path && study_verifies_sample(b->setup.study)) // A second pass reads it.
    fail_to_write(b, journal_sync(&b->journal));
  b->request.leaving = true;
  ask(b, 0, b->reply);
  return dispatcher_finish(&b->dispatcher, err);
}

Batch *batch_open(BatchSetup setup, Arena *arena) {
  Batch *b = ARENA_NEW(arena, Batch, 1);
  b->setup = setup;
  b->threads = ARENA_NEW(arena, BatchThread, (size_t)setup.threads);
  b->arena = arena;
  b->period = fmax(CHUNK_SECONDS, setup.world->size / REQUESTS_PER_SECOND);
  b->synced = clock_now();
  for (size_t e = 0; e <= setup.study->nexperiments; e++)
    if (TICKET_VALUES + study_experiment(setup.study, e)->nvaried > b->dispatcher.ticket_length)
      b->dispatcher.ticket_length = TICKET_VALUES + study_experiment(setup.study, e)->nvaried;
  b->reply = dispatcher_new_reply(&b->dispatcher, MAX_CHUNK, arena);
  pthread_mutex_init(&b->mutex, NULL);
  return b;
}

BatchState batch_evaluate(Batch *b, const Feed *feed, Error *err) {
  bool is_last;
  return feed->count ? run_round(b, feed, &is_last, err) : BATCH_DONE;
}

BatchState batch_close(Batch *b, BatchState state, Error *err) {
  bool is_last;
  Error closing;
  const Feed nothing = {.progress = &(Progress){.quiet = true}};
  if (run_round(b, &nothing, &is_last, &closing) != BATCH_FAILED || state == BATCH_FAILED)
    return state;
  *err = closing;
  return BATCH_FAILED;
}

void batch_serve(Batch *b) {
  Error unused; // Rank 0 reports any error.
  for (bool is_last = false; !is_last;)
    run_round(b, NULL, &is_last, &unused);
}
