// The listed cases that are still to run, in the order in which they go out.
#pragma once

#include "engine/journal/flight.h"
#include "engine/journal/retry.h"
#include "engine/parallel/batch.h"
#include "engine/resume/ledger.h"
#include "study/cases.h"

typedef struct {
  const Ledger *ledger;
  Index index;
  RetryPass retry;
  CaseOrder order;
  CheckKind check;    // How a case is checked.
  bool checks_all;    // Whether a sampled check has missed, so that every case needs one.
  double *values;     // Room for the varied values of one case.
  Setbacks setbacks;  // The due cases that were once cut short, sorted by number.
  Setback *postponed; // The same cases in the order in which they run, after all the others.
  size_t nreleased;   // How many of the postponed cases have been handed out.
  Feed feed;
  Progress progress;
} Backlog;

// `nparts` is 0 for the whole study. Also gives the label that marks the journals of this part.
int backlog_open(Backlog *backlog, const Ledger *ledger, size_t part, size_t nparts,
                 bool retries_failed, Arena *arena, const char **label, Error *err);

// How many stored cases have yet to be checked because one of the sample has missed.
size_t backlog_count_unchecked(const Ledger *ledger, const Index *index);

// Names the due cases that were running when a process was killed, on so many occasions or more.
void backlog_name_killed(const Backlog *backlog, unsigned least_kills);
// After a stop: names the cases that were cut short once they had run for so many seconds or more.
// Returns whether there are any.
bool backlog_name_stopped(const Backlog *backlog, double least_seconds);
