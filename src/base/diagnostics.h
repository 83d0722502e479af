// Complaints about a user's input, in the compiler style that editors can jump to.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
  const char *file;
  int line, column; // from 1; 0 if unknown
} Place;

typedef struct {
  FILE *out; // NULL: only count
  int errors;
} Diagnostics;

PRINTF_LIKE(3) void diagnose_error(Diagnostics *log, Place place, const char *format, ...);
PRINTF_LIKE(3) void diagnose_warning(Diagnostics *log, Place place, const char *format, ...);

// Gives -1, as in `return refuse(log, place, ...)`.
#define refuse(...) (diagnose_error(__VA_ARGS__), -1)

// Finds the known name nearest to a misspelt one: offer each, then ask for the hint.
typedef struct {
  const char *wrong;
  char best[64];
  int distance;
  char hint[96];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
// ". Did you mean 'x'?", or "" if no name came close.
const char *suggestion_hint(Suggestion *suggestion);
