#include "engine/parallel/signals.h"

#include "base/answer.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 1 << 17 }; // A stack of its own lets it record a stack overflow too.

static atomic_bool stop_requested;
static _Thread_local CrashGuard *own_guard;
static CrashGuard *_Atomic only_guard;

static const struct {
  int number;
  const char *reason;
} crashes[] = {
    {SIGSEGV, "it crashed with a segmentation fault"},
    {SIGBUS, "it crashed with a bus error"},
    {SIGFPE, "it crashed with an arithmetic exception"},
    {SIGILL, "it crashed on an illegal instruction"},
    {SIGABRT, "it aborted"},
    {0, NULL},
};

static void request_stop(UNUSED int number) {
  stop_requested = true;
}

static void say(const char *text) {
  (void)!write(STDERR_FILENO, text, strlen(text));
}

// Without the record, a rerun would meet the same case and die again. Of the cases that share
// lanes none can be blamed, but the flight log has the next run keep each of them apart.
static void record_crash(int number) {
  const CrashGuard *guard = own_guard ? own_guard : only_guard;
  Runner *culprit = guard ? guard->pool->in_hand : NULL;
  for (int i = 0; culprit && crashes[i].number; i++)
    if (crashes[i].number == number &&
        journal_append(guard->journal, runner_crash_record(culprit, crashes[i].reason)) == 0)
      say("gambol: a case crashed, and is recorded as such. For the rest, run the same command "
          "again, without --fresh\n");
  if (guard && guard->pool->is_in_lanes) {
    flight_log_save(guard->flights);
    say("gambol: a case crashed, one of several that were being solved together. Run the same "
        "command again, without --fresh; it solves those apart, and does the rest\n");
  }
  answer_abandon_for_signal(number);
  signal(number, SIG_DFL);
  raise(number);
}

static void set_timer(double seconds) {
  double microseconds = ceil(fmin(seconds, 1e8) * 1e6);
  struct itimerval timer = {
      .it_value = {(time_t)(microseconds / 1e6), (suseconds_t)fmod(microseconds, 1e6)}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

void signals_watch(double wall) {
  struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
  for (const int *number = (const int[]){SIGINT, SIGTERM, SIGUSR1, SIGXCPU, SIGALRM, 0}; *number;
       number++)
    sigaction(*number, &action, NULL);
  action = (struct sigaction){.sa_handler = record_crash, .sa_flags = SA_ONSTACK};
  for (int i = 0; crashes[i].number; i++)
    sigaction(crashes[i].number, &action, NULL);
  set_timer(wall);
}

bool signals_stop_requested(void) {
  return stop_requested;
}

void signals_forget(void) {
  set_timer(0);
  stop_requested = false;
}

void *crash_guard_new_stack(Arena *arena) {
  return arena_alloc(arena, HANDLER_STACK_BYTES, 1);
}

void crash_guard_start(CrashGuard *guard, bool alone, void *handler_stack) {
  const stack_t stack = {.ss_sp = handler_stack, .ss_size = HANDLER_STACK_BYTES};
  sigaltstack(&stack, &guard->earlier_stack);
  own_guard = guard;
  if (alone)
    only_guard = guard;
}

void crash_guard_end(const CrashGuard *guard) {
  only_guard = own_guard = NULL;
  sigaltstack(&guard->earlier_stack, NULL);
}

void signals_block(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}
