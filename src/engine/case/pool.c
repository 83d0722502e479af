#include "engine/case/pool.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

// A solve that holds more, for long series, frames or a mesh, takes no neighbours. So memory does
// not multiply, and such a solve has little to gain from lanes.
enum { MOST_BYTES_IN_COMPANY = 1 << 21 };

// To store a case costs as much as one that takes no steps. So those that end within this time,
// in s, let others in before they leave, and are stored together.
#define BRIEF_CASE 5e-5

// Once memory has run out, every later case of this process runs in a worker. Each has an address
// space of its own there, and what a failed case leaks dies with it.
static atomic_bool memory_is_short;

Pool *pool_create(const Study *study, RunnerSetup setup, Arena *arena) {
  Pool *pool = ARENA_NEW(arena, Pool, 1);
  *pool = (Pool){study, setup, .arena = arena};
  size_t nvalues = 0;
  for (size_t e = 0; e <= study->nexperiments; e++)
    if (study_experiment(study, e)->nvaried > nvalues)
      nvalues = study_experiment(study, e)->nvaried;
  for (Seat *seat = pool->seats; seat < pool->seats + POOL_SEATS; seat++) {
    seat->runners = ARENA_NEW(arena, Runner *, 1 + study->nexperiments);
    seat->values = ARENA_NEW(arena, double, nvalues);
  }
  return pool;
}

void pool_free(Pool *pool) {
  for (Seat *seat = pool->seats; seat < pool->seats + POOL_SEATS; seat++)
    for (size_t e = 0; e <= pool->study->nexperiments; e++)
      if (seat->runners[e])
        runner_free(seat->runners[e]);
}

static void swap_arenas(Arena *a, Arena *b) {
  const Arena first = *a;
  *a = *b;
  *b = first;
}

static Runner *runner_of(Pool *pool, Seat *seat, size_t experiment) {
  Runner *runner = seat->runners[experiment];
  if (!runner) {
    runner = seat->runners[experiment] = ARENA_NEW(pool->arena, Runner, 1);
    *runner = runner_create(study_experiment(pool->study, experiment), pool->setup, pool->arena);
    runner->experiment = experiment;
  }
  return runner;
}

// The arenas stay with the seat, so that many experiments take no more memory than one.
static Runner *choose_runner(Pool *pool, Seat *seat, size_t experiment) {
  Runner *runner = runner_of(pool, seat, experiment);
  if (seat->runner && seat->runner != runner) {
    swap_arenas(&runner->arena, &seat->runner->arena);
    for (size_t i = 0; i < 2; i++)
      swap_arenas(&runner->solve_arenas[i], &seat->runner->solve_arenas[i]);
  }
  return seat->runner = runner;
}

static Seat *find_seat(const Pool *pool, unsigned state) {
  for (size_t i = 0; i < pool->count; i++)
    if (pool->taken[i]->state == state)
      return pool->taken[i];
  return NULL;
}

bool pool_has_room(const Pool *pool) {
  for (size_t i = 0; i < pool->count; i++)
    if (!pool->taken[i]->admits_others)
      return false;
  return pool->count < POOL_SEATS;
}

Seat *pool_admit(Pool *pool, PoolCase given) {
  Seat *seat = pool->seats;
  while (seat->state != SEAT_FREE)
    seat++;
  pool->taken[pool->count++] = seat;
  Runner *runner = choose_runner(pool, seat, given.experiment);
  if (given.values)
    memcpy(seat->values, given.values, runner->study->nvaried * sizeof *seat->values);
  seat->given = given;
  seat->given.values = seat->values;
  seat->state = SEAT_WAITING;
  seat->admits_others = false;
  case_keys(runner->study, given.tag, seat->values, record_keys(runner->crash));
  return seat;
}

static bool admits_others(const Seat *seat) {
  const Runner *runner = seat->runner;
  const Model *model = runner->study->model;
  if (seat->given.company != COMPANY_ANY)
    return false;
  if (seat->state == SEAT_ENDED)
    return runner->seconds < BRIEF_CASE;
  return solve_uses_lanes(&runner->effort.current.problem) &&
         !(model->is_large && model->is_large(runner->binding.params)) &&
         arena_size(runner->effort.arena) <= MOST_BYTES_IN_COMPANY;
}

static void move_on(Pool *pool, Seat *seat, void (*move)(Runner *runner)) {
  pool->in_hand = seat->runner;
  move(seat->runner);
  pool->in_hand = NULL;
  seat->state = runner_solve_under_way(seat->runner) ? SEAT_SOLVING : SEAT_ENDED;
  seat->admits_others = admits_others(seat);
}

static void start_here(Pool *pool, Seat *seat) {
  move_on(pool, seat, runner_start);
}

static void advance(Pool *pool, UNUSED Seat *unused) {
  Integration *runs[POOL_SEATS];
  Seat *seats[POOL_SEATS];
  size_t count = 0;
  for (size_t i = 0; i < pool->count; i++)
    if (pool->taken[i]->state == SEAT_SOLVING) {
      seats[count] = pool->taken[i];
      runs[count++] = runner_solve_under_way(pool->taken[i]->runner);
    }
  pool->in_hand = count == 1 ? seats[0]->runner : NULL;
  pool->is_in_lanes = count > 1;
  const size_t ended = solve_pool(runs, count);
  pool->is_in_lanes = false;
  move_on(pool, seats[ended], runner_resume);
}

// If memory runs out, that may be the doing of any case, even of another thread's. Only a worker
// can then tell which is to blame, so all that are under way begin again there.
static void work_here(Pool *pool, Seat *seat, void (*work)(Pool *pool, Seat *seat)) {
  MemoryRescue rescue;
  if (setjmp(rescue.target)) {
    memory_is_short = true;
    pool->in_hand = NULL;
    pool->is_in_lanes = false;
    for (size_t i = 0; i < pool->count; i++)
      if (pool->taken[i]->state != SEAT_ENDED) {
        pool->taken[i]->state = SEAT_WAITING;
        pool->taken[i]->admits_others = false;
        runner_forget(pool->taken[i]->runner);
      }
  } else {
    memory_set_rescue(&rescue);
    work(pool, seat);
  }
  memory_set_rescue(NULL);
}

static bool needs_worker(const Seat *seat) {
  return seat->given.company == COMPANY_APART || memory_is_short ||
         runner_runs_user_code(seat->runner);
}

void pool_start(Pool *pool, Seat *seat) {
  pool->in_hand = seat->runner;
  if (!runner_bind(seat->runner, seat->values, seat->given.check))
    seat->state = SEAT_ENDED;
  else if (seat->given.company == COMPANY_ANY && !needs_worker(seat))
    work_here(pool, seat, start_here);
  pool->in_hand = NULL;
}

// The first seat keeps the worker process, and lends it to the others.
static void start_in_worker(Pool *pool, Seat *seat) {
  Runner *runner = seat->runner, *keeper = runner_of(pool, pool->seats, runner->experiment);
  runner->worker = keeper->worker;
  pool->in_hand = runner;
  runner_solve_in_worker(runner, seat->values);
  pool->in_hand = NULL;
  struct Worker *worker = runner->worker;
  runner->worker = NULL;
  keeper->worker = worker;
  seat->state = SEAT_ENDED;
}

// A case that needs the thread to itself waits until the others have ended.
size_t pool_await(Pool *pool, Seat *ended[POOL_SEATS]) {
  while (pool->count && !find_seat(pool, SEAT_ENDED)) {
    Seat *seat = find_seat(pool, SEAT_WAITING);
    if (!seat || find_seat(pool, SEAT_SOLVING))
      work_here(pool, NULL, advance);
    else if (needs_worker(seat))
      start_in_worker(pool, seat);
    else
      work_here(pool, seat, start_here);
  }
  size_t count = 0;
  for (size_t i = 0; i < pool->count; i++)
    if (pool->taken[i]->state == SEAT_ENDED)
      ended[count++] = pool->taken[i];
  return count;
}

void pool_release(Pool *pool, Seat *seat) {
  size_t count = 0;
  for (size_t i = 0; i < pool->count; i++)
    if (pool->taken[i] != seat)
      pool->taken[count++] = pool->taken[i];
  pool->count = count;
  seat->state = SEAT_FREE;
  runner_forget(seat->runner);
}

static void resume(Pool *pool, Seat *seat) {
  move_on(pool, seat, runner_resume);
}

void pool_interrupt(Pool *pool) {
  for (Seat *seat; (seat = find_seat(pool, SEAT_SOLVING));)
    work_here(pool, seat, resume);
  for (Seat *seat; (seat = find_seat(pool, SEAT_WAITING));)
    seat->state = SEAT_ENDED;
}

void pool_announce(Pool *pool, PoolCase given) {
  runner_announce(choose_runner(pool, pool->seats, given.experiment), given.tag, given.values,
                  given.check);
}

const Runner *pool_solve_single(Pool *pool) {
  Seat *seat = pool_admit(pool, (PoolCase){0}), *ended[POOL_SEATS];
  pool_start(pool, seat);
  pool_await(pool, ended);
  return seat->runner;
}
