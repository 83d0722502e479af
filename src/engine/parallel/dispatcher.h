// Hands out cases. It lives on rank 0, whose threads call it directly; the other ranks reach it
// through a thread that sleeps between messages, so no core is given up to it.
#pragma once

#include "engine/parallel/batch.h"

#include <pthread.h>

enum { MAX_CHUNK = 16384 };

// What a rank tells the dispatcher.
typedef struct {
  uint32_t wanted;       // How many tickets it wants. With 0 it only reports.
  uint32_t done, failed; // These count its cases since its last request.
  uint32_t state;        // A BatchState.
  uint32_t leaving;      // Whether this is its last request in the round.
  uint32_t nwords;       // The length of the records that follow in a message of their own.
  Error error;           // It is sent only if the rank has failed.
} Request;

// The reply is an array of doubles: these, then the tickets.
enum { REPLY_STOP, REPLY_UNFINISHED, REPLY_COUNT, REPLY_TICKETS };

typedef struct {
  const World *world;
  size_t ticket_length;

  // On rank 0.
  const Feed *feed;
  size_t remaining;  // The cases that have not been handed out.
  size_t unfinished; // Those that no rank has reported as done.
  int ranks_at_work;
  BatchState state;
  Error error;
  pthread_mutex_t mutex;
  pthread_t thread;
} Dispatcher;

// Every rank calls these three in each round. Calls on one rank must not overlap.
void dispatcher_start(Dispatcher *dispatcher, const World *world, const Feed *feed,
                      size_t ticket_length);
void dispatcher_ask(Dispatcher *dispatcher, const Request *request, const uint64_t *records,
                    double *reply);
BatchState dispatcher_finish(Dispatcher *dispatcher, Error *err);

double *dispatcher_new_reply(const Dispatcher *dispatcher, size_t ncases, Arena *arena);
