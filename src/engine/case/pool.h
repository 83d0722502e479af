// The cases that one thread has under way. Their solves share the solver's lanes, and each case
// leaves as soon as it has ended. A case that gains nothing from lanes makes a pool of one.
#pragma once

#include "engine/case/runner.h"

enum { POOL_SEATS = SOLVE_POOL_SIZE };

// Whether a case may share its thread with others.
typedef enum {
  COMPANY_ANY,
  COMPANY_NONE, // It has the thread to itself.
  COMPANY_APART // It also runs in a worker process.
} Company;

typedef struct {
  size_t experiment; // As in study_experiment.
  uint64_t tag;
  const double *values; // The values of the varied settings.
  CheckKind check;
  Company company;
  size_t label; // The pool's owner may use this as it likes.
} PoolCase;

typedef struct {
  enum { SEAT_FREE, SEAT_WAITING, SEAT_SOLVING, SEAT_ENDED } state;
  PoolCase given;
  Runner *runner; // The runner that has the case.
  bool admits_others;

  Runner **runners; // For the study and each experiment, made when first needed.
  double *values;
} Seat;

typedef struct {
  const Study *study;
  RunnerSetup setup;
  Arena *arena;
  Seat seats[POOL_SEATS];
  Seat *taken[POOL_SEATS]; // The oldest comes first.
  size_t count;

  // What to blame for a crash: one case, or else any of those that are sharing lanes.
  Runner *volatile in_hand;
  volatile bool is_in_lanes;
} Pool;

Pool *pool_create(const Study *study, RunnerSetup setup, Arena *arena);
void pool_free(Pool *pool);

bool pool_has_room(const Pool *pool);
// Seats a case, whose runner then has its keys. `pool_start` must follow.
Seat *pool_admit(Pool *pool, PoolCase given);
void pool_start(Pool *pool, Seat *seat);
// Works until a case has ended, and gives the seats of all that have. There are none only if the
// pool is empty.
size_t pool_await(Pool *pool, Seat *ended[POOL_SEATS]);
// Frees the seat, and the record with it.
void pool_release(Pool *pool, Seat *seat);
// Ends the cases that are under way, without records.
void pool_interrupt(Pool *pool);

// Tells an empty pool which cases come next, as `runner_announce` does.
void pool_announce(Pool *pool, PoolCase given);
// Takes the only case of a study through an empty pool.
const Runner *pool_solve_single(Pool *pool);
