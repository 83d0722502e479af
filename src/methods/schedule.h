// The two ways in which a method's cases come about. Listed cases are all known beforehand, and
// stream through one round (listed.c). Those of a search are chosen round by round (search.c).
#pragma once

#include "engine/netcdf/gather.h"
#include "engine/parallel/batch.h"
#include "methods/gather.h"
#include "methods/run.h"
#include "methods/status.h"
#include "study/method.h"

// What goes into a result file.
typedef struct {
  Schema schema;
  Survey survey;
  FillWindow *fill;
  void *context;
  // If the file has been written already, this is its path. Of the members above, only
  // schema.ncases is then set.
  const char *copy;

  Listing journals;
  uint64_t stamp; // It changes whenever the content of the file may have changed.
  size_t npending;
  size_t nunchecked; // The stored cases that a second pass has yet to check.
} Gathering;

typedef struct {
  // Reads what is stored, and tells the user. Gives a plan, or NULL, and a label for the journals.
  void *(*plan)(Ledger *ledger, const RunRequest *request, Arena *arena, const char **label,
                Error *err);
  // Runs what is left, and closes the batch. It reports a stop itself.
  BatchState (*run)(void *plan, Batch *batch, Error *err);
  int (*gather)(Ledger *ledger, const GatherRequest *asked, Arena *arena, Gathering *gathering,
                Error *err);
  int (*count)(const Ledger *ledger, Arena *arena, RunStatus *status, Error *err);
} Schedule;

extern const Schedule listed_schedule, search_schedule;

static inline const Schedule *schedule_of(const Study *study) {
  return study->method->search ? &search_schedule : &listed_schedule;
}

// These helpers serve both schedules.
void mention_failures(const RunRequest *request, size_t count);
int write_gathering(const Ledger *ledger, Gathering *gathering, const GatherRequest *asked,
                    const char *path, Arena *arena, Error *err);
int count_in_file(const char *path, Arena *arena, RunStatus *status, Error *err);
