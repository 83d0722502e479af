// Estimates what a study will cost, from a few of its cases. Nothing is stored.
#pragma once

#include "study/study.h"

typedef struct {
  size_t ncases, nfailed; // These count the cases of the pilot alone.
  const char *first_reason;
  double mean_seconds, longest_seconds;
  // The cost of the whole study with its checks, and the standard error of that.
  double core_hours, core_hours_error;
  double file_bytes, journal_bytes;
  bool has_impacts; // Whether the sizes depend on the number of impacts.
} Estimate;

// With no cases it gives the sizes alone, and those leave out frames and impacts.
Estimate pilot_estimate(const Study *study, size_t ncases, Arena *arena);
