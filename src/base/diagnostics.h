// Complaints about a user's input, in the compiler style that editors can jump to.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
  const char *file;
  int line, column; // from 1; 0 if unknown
} Place;

typedef struct {
  FILE *out; // NULL: only count
  int errors;
  bool omits_loading_notes;
} Diagnostics;

// The name by which scripts know a kind of warning. It never changes, whatever becomes of the text.
// docs/running.md lists them all.
typedef struct {
  const char *name;
} WarningCode;
#define CODE(name) ((WarningCode){#name})

// What these print to standard error is also added to the answer of `--json`.
PRINTF_LIKE(3) void diagnose_error(Diagnostics *log, Place place, const char *format, ...);
PRINTF_LIKE(4)
void diagnose_warning(Diagnostics *log, Place place, WarningCode code, const char *format, ...);
PRINTF_LIKE(3) void diagnose_note(Diagnostics *log, Place place, const char *format, ...);

// Gives -1, as in `return refuse(log, place, ...)`.
#define refuse(...) (diagnose_error(__VA_ARGS__), -1)

// These go to standard error, and are about no file in particular.
#define tell_error(...) diagnose_error(&(Diagnostics){.out = stderr}, (Place){0}, __VA_ARGS__)
#define tell_warning(...) diagnose_warning(&(Diagnostics){.out = stderr}, (Place){0}, __VA_ARGS__)
// Prints an Error, and gives the exit code.
#define fail_with(code, err) (tell_error("%s", (err)->text), (code))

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
