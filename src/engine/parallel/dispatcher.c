#include "engine/parallel/dispatcher.h"

#include "base/answer.h"
#include "base/clock.h"
#include "engine/parallel/signals.h"
#include "gambol.h"

#include <math.h>
#include <mpi.h>

// Each wake-up costs rank 0 some microseconds, and each request waits half a pause. Pauses grow
// while nothing comes, though less in a search, whose rounds are short.
#define FIRST_PAUSE 2e-5 // s
#define LONGEST_PAUSE 1e-3
#define LONGEST_PAUSE_IN_A_SEARCH 2e-4
enum { TAG_REQUEST, TAG_RECORDS };

static int reply_length(const Dispatcher *d, size_t ntickets) {
  return (int)(REPLY_TICKETS + ntickets * d->ticket_length);
}

double *dispatcher_new_reply(const Dispatcher *d, size_t ncases, Arena *arena) {
  return ARENA_NEW(arena, double, (size_t)reply_length(d, ncases < MAX_CHUNK ? ncases : MAX_CHUNK));
}

static void answer(Dispatcher *d, const Request *request, const uint64_t *records, double *reply) {
  pthread_mutex_lock(&d->mutex);
  for (size_t at = 0; at < request->nwords; at += ((const Record *)&records[at])->size / 8)
    d->feed->receive(d->feed->context, (const Record *)&records[at]);
  if (request->state == BATCH_FAILED && d->state != BATCH_FAILED)
    d->error = request->error;
  if (request->state > d->state)
    d->state = request->state;
  if (d->state == BATCH_DONE && signals_stop_requested())
    d->state = BATCH_STOPPED;
  d->feed->progress->done += request->done;
  d->feed->progress->failed += request->failed;
  progress_show(d->feed->progress);

  // Chunks shrink towards the end, so that all ranks finish together.
  size_t count =
      d->state != BATCH_DONE || !d->remaining ? 0 : 1 + d->remaining / (4 * (size_t)d->world->size);
  if (count > request->wanted)
    count = request->wanted;
  for (size_t i = 0; i < count; i++)
    d->feed->next(d->feed->context, reply + reply_length(d, i));
  d->remaining -= count;
  d->unfinished -= request->done;
  reply[REPLY_UNFINISHED] = (double)d->unfinished;
  reply[REPLY_STOP] = d->state != BATCH_DONE;
  reply[REPLY_COUNT] = (double)count;
  pthread_mutex_unlock(&d->mutex);
}

static void serve_rank(Dispatcher *d, int rank, double *reply) {
  SCOPED Arena scratch = {0};
  Request request;
  MPI_Recv(&request, sizeof request, MPI_BYTE, rank, TAG_REQUEST, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  uint64_t *records = request.nwords ? ARENA_NEW(&scratch, uint64_t, request.nwords) : NULL;
  if (records)
    MPI_Recv(records, (int)request.nwords, MPI_UINT64_T, rank, TAG_RECORDS, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  answer(d, &request, records, reply);
  MPI_Send(reply, reply_length(d, (size_t)reply[REPLY_COUNT]), MPI_DOUBLE, rank, 0, MPI_COMM_WORLD);
  d->ranks_at_work -= (int)request.leaving;
}

static void *serve(void *dispatcher) {
  Dispatcher *d = dispatcher;
  SCOPED Arena arena = {0};
  double *reply = dispatcher_new_reply(d, d->feed->count, &arena);
  signals_block();
  const double longest_pause = d->feed->receive ? LONGEST_PAUSE_IN_A_SEARCH : LONGEST_PAUSE;
  for (double pause = FIRST_PAUSE; d->ranks_at_work;) {
    MPI_Status status;
    int waiting = 0;
    // Open MPI takes a message in during one probe, and shows it to the next.
    for (int probe = 0; probe < 2 && !waiting; probe++)
      MPI_Iprobe(MPI_ANY_SOURCE, TAG_REQUEST, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting) {
      clock_pause(pause);
      pause = fmin(2 * pause, longest_pause);
      continue;
    }
    serve_rank(d, status.MPI_SOURCE, reply);
    pause = FIRST_PAUSE;
  }
  return NULL;
}

void dispatcher_start(Dispatcher *d, const World *world, const Feed *feed, size_t ticket_length) {
  *d = (Dispatcher){.world = world, .ticket_length = ticket_length, .feed = feed};
  if (world->rank > 0)
    return;
  d->remaining = d->unfinished = feed->count;
  d->ranks_at_work = world->size - 1;
  pthread_mutex_init(&d->mutex, NULL);
  if (world->size > 1 && pthread_create(&d->thread, NULL, serve, d)) {
    fputs("gambol: error: cannot start the dispatcher's thread\n", stderr);
    answer_abandon(GAMBOL_EXIT_ERROR, "cannot start the dispatcher's thread");
    MPI_Abort(MPI_COMM_WORLD, GAMBOL_EXIT_ERROR);
  }
}

void dispatcher_ask(Dispatcher *d, const Request *request, const uint64_t *records, double *reply) {
  if (d->world->rank == 0) {
    answer(d, request, records, reply);
    return;
  }
  int size = request->state == BATCH_FAILED ? (int)sizeof *request : (int)offsetof(Request, error);
  MPI_Send(request, size, MPI_BYTE, 0, TAG_REQUEST, MPI_COMM_WORLD);
  if (request->nwords)
    MPI_Send(records, (int)request->nwords, MPI_UINT64_T, 0, TAG_RECORDS, MPI_COMM_WORLD);
  MPI_Recv(reply, reply_length(d, request->wanted), MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

BatchState dispatcher_finish(Dispatcher *d, Error *err) {
  if (d->world->rank > 0)
    return BATCH_DONE;
  if (d->world->size > 1)
    pthread_join(d->thread, NULL);
  pthread_mutex_destroy(&d->mutex);
  *err = d->error;
  return d->state;
}
