// Handles the signals that ask a run to stop, and records a crash against its case.
#pragma once

#include "engine/case/pool.h"
#include "engine/journal/flight.h"
#include "engine/journal/journal.h"

#include <signal.h>

// From now on INT, TERM, USR1 and XCPU ask for a stop, however often they come; so does the end of
// `wall` seconds, unless that is 0.
void signals_watch(double wall);
bool signals_stop_requested(void);
// Ends the wall time, and forgets the requests so far.
void signals_forget(void);

// Lets a crash on this thread be recorded against the case that it is running.
typedef struct {
  const Pool *pool;
  const Journal *journal;
  const FlightLog *flights;
  stack_t earlier_stack;
} CrashGuard;

void *crash_guard_new_stack(Arena *arena);
// `alone`: this is the only thread that takes cases, so a crash on any thread is its case's.
void crash_guard_start(CrashGuard *guard, bool alone, void *handler_stack);
void crash_guard_end(const CrashGuard *guard);

// For a thread that runs no cases: lets signals go to those that do.
void signals_block(void);
