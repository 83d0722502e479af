// Which cases were in flight when a process stopped or was killed.
//
// Each thread notes its cases in a file that is mapped to memory. That costs no system call, and
// a note outlasts even SIGKILL. A later run puts those cases last, so that a case which outlasts
// every run, or kills it, cannot keep the others from running.
#pragma once

#include "engine/journal/parts.h"

#include <stdint.h>

#define FLIGHT_SUFFIX ".flight"

enum { FLIGHT_KEYS = 30 };

// The file is an array of these. The states spell "GBF1" and "GBS1", with the format's version.
typedef struct {
  enum { FLIGHT_IDLE, FLIGHT_RUNNING = 0x31464247, FLIGHT_STOPPED = 0x31534247 } volatile state;
  uint32_t nkeys;
  double seconds; // How long the case had run when it was stopped.
  uint64_t keys[FLIGHT_KEYS];
} Flight;

typedef struct {
  const char *path;
  Flight *flights; // One for each seat of each thread's pool.
  size_t count;
  bool is_mapped;
} FlightLog;

// The file is named after the process's journal. Where it cannot be mapped, the log is in memory
// alone, and records a stop but not a kill.
int flight_log_create(FlightLog *log, const char *journal_path, size_t count, Arena *arena,
                      Error *err);
// Writes out a log that is in memory alone. Safe in a signal handler.
void flight_log_save(const FlightLog *log);
// Removes the file, unless a case was stopped.
void flight_log_close(FlightLog *log);

// Takes the keys that a case is found by: those of its axes, and its tag.
void flight_begin(Flight *flight, const uint64_t *keys, size_t naxes, uint64_t tag);
static inline void flight_end(Flight *flight) {
  flight->state = FLIGHT_IDLE;
}
static inline void flight_stop(Flight *flight, double seconds) {
  flight->seconds = seconds;
  flight->state = FLIGHT_STOPPED;
}

// A setback counts how often one case was cut short by a stop or a kill, over all runs.
typedef struct {
  uint64_t id;
  unsigned stops, kills;
  double longest; // The longest time that it ran before a stop, in s.
} Setback;

typedef struct {
  Setback *items; // Sorted by id.
  size_t count;
} Setbacks;

// Gives the id of the case with these keys. Returns false if the case is of no interest.
typedef bool IdentifyCase(void *context, const uint64_t *keys, size_t nkeys, uint64_t *id);

Setbacks setbacks_read(const Parts *parts, IdentifyCase *identify, void *context, Arena *arena);
const Setback *setbacks_find(Setbacks setbacks, uint64_t id); // NULL if the case has had none.
// The order in which cases run, for qsort: those with the fewest setbacks come first.
int setback_compare(const void *first, const void *second);
