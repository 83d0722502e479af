// A user's Python function, in an interpreter that serves many calls. python_host.py is the
// interpreter's side, and describes the messages.
#pragma once

#include "base/list.h"
#include "base/supervisor.h"
#include "base/text/excerpt.h"
#include "base/text/series.h"
#include "base/words.h"

// All paths are absolute.
typedef struct {
  const char *python;    // The interpreter.
  const char *directory; // Of the study, in which the file is imported.
  const char *file;      // As the study names it.
  const char *name;      // Of the function.
} PythonFunction;

// The interpreter in $GAMBOL_PYTHON, or else python3 on the PATH. NULL after an error.
const char *python_locate(Arena *arena, Error *err);

// Imports the file in a process of its own. The findings are lines of a word, a tab and a value:
// "needs" or "accepts" and a parameter's name, which is "*" for any; or "file" and a module's path.
int python_examine(PythonFunction function, Arena *arena, const char **findings, Error *err);

// What stays the same from call to call.
typedef struct {
  Words variables, sought; // The names of the values in a call, and of those in an answer.
  const double *times;
  size_t ntimes;
  const char *folder; // Calls run in it.
  bool shows_printing;
  bool (*interrupted)(void *context);
  void *context;
} PythonCalls;

// The rest is for a process that has started a supervisor. Start this as `{.arena = arena}`.
typedef struct {
  Arena *arena;
  Errand errand;
  bool is_running, shows_printing;
  Excerpt errors;    // What it has written to its standard error since the latest request.
  LIST(char) answer; // The latest.
} Interpreter;

// Returns once the file has been imported, or something else has happened.
int python_start(Interpreter *interpreter, PythonFunction function, const PythonCalls *calls,
                 Ending *ending, Error *err);
// `timeout` is in s, or NaN.
Ending python_call(Interpreter *interpreter, const double *values, size_t count, double timeout);
void python_stop(Interpreter *interpreter);

// These read the latest answer, which must be whole for the last two.
bool python_has_answer(const void *interpreter);
// It is NULL unless the import or the call has failed.
const char *python_failure(const Interpreter *interpreter);
// The items must be those that are sought, in order. Their values last until the next call.
bool python_read_values(const Interpreter *interpreter, GivenSet *given);

// What became of an interpreter that did not answer, as in "crashed with a segmentation fault".
const char *python_fate(const Interpreter *interpreter, Ending ending, Arena *arena);
