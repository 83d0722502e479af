// Tells the user of cases that were cut short by a stop or a kill.
#pragma once

#include "engine/journal/flight.h"
#include "study/study.h"

enum { MOST_NAMED = 5 }; // So many cases are named at a time.
#define ADVICE_FOR_LONG_CASES                                                                      \
  "A case cannot resume midway. Give it a longer --wall, or set a shorter solver.timeout to "      \
  "store it as timed_out\n"

// Prints a line that begins with `subject`, as in "case 7", and gives the varied settings' values.
void setback_print(const Setback *setback, const char *subject, const Study *study,
                   const double *values);
