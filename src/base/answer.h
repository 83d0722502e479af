// The answer to `--json`: the one object that a command prints, however it ends.
//
// Any layer may add to it. Unless this process is recording an answer, additions are dropped.
#pragma once

#include "base/diagnostics.h"
#include "gambol.h"

#include <jansson.h>

// Reserves standard output for the answer. All else that is printed there, also by users' code in
// child processes, goes to standard error instead. Every rank calls it before it starts a process.
void answer_reserve_output(void);
// Begins to record, on one rank alone. If `is_quiet`, what the answer holds is not printed as well.
void answer_begin(bool is_quiet);
bool answer_is_wanted(void);
bool answer_is_quiet(void);

// Takes over the value.
void answer_put(const char *key, json_t *value);
// Appends to the list "errors", "warnings" or "notes". Only a warning has a code; else it is NULL.
void answer_add_message(const char *list, Place place, const char *code, const char *message);

void answer_finish(gambol_exit code);
// Prints a short answer with this one error, from any rank that is about to die. The message must
// need no escapes in JSON. It is safe in a signal handler.
void answer_abandon(int exit_code, const char *message);
// The same, for a signal that is about to end the process.
void answer_abandon_for_signal(int number);
