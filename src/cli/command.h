// What the commands share. Each has a file of its own, and a line in main.c.
#pragma once

#include "base/arena.h"
#include "base/diagnostics.h"
#include "engine/parallel/world.h"
#include "gambol.h"

enum { MAX_OPERANDS = 2, MAX_THREADS = 4096 };

typedef struct {
  const char *name;  // The name includes its dashes.
  const char *value; // What the help calls its value; NULL for a switch.
  const char *doc;
  const char *implied; // Its value if no number follows, or NULL if a value is required.
} Option;

typedef struct {
  const Option *option;
  const char *value; // It is "" for a switch.
} GivenOption;

typedef struct {
  const char *operands[MAX_OPERANDS]; // One that is left out is NULL.
  GivenOption *given;
  size_t ngiven;
  char *const *rest; // The words that follow "--", if the command takes any.
  const char *line;  // The whole command line.
  const World *world;
  Arena *arena;
} Arguments;

typedef struct {
  const char *name;
  const char *operands[MAX_OPERANDS]; // Their names, with an optional one in brackets.
  const char *doc;
  const Option *options; // The list ends with a NULL name.
  const char *rest;      // What the help calls the words that may follow "--".
  bool is_parallel;      // Whether every rank runs it. Other commands never start MPI.
  bool has_answer; // With --json it prints one object however it ends, as base/answer.h explains.
  bool reads_own_arguments; // Whether it gets all the words from its name on, as `rest`.
  gambol_exit (*run)(const Arguments *arguments);
} Command;

extern const Command run_command, check_command, models_command, init_command, schema_command,
    submit_command, status_command, gather_command, report_command, export_command, replay_command,
    plot_command, animate_command, mesh_command;

// `argv` starts with the command's name.
int arguments_parse(const Command *command, char **argv, Arguments *arguments, Error *err);

// The last value given, or NULL.
const char *option_text(const Arguments *arguments, const char *name);
// These leave the value alone if the option is not given.
int option_count(const Arguments *arguments, const char *name, size_t most, size_t *value,
                 Error *err);
int option_duration(const Arguments *arguments, const char *name, double *seconds, Error *err);
// Gives the value of -o, or else the study's name with .nc, in the current folder.
const char *option_result_path(const Arguments *arguments);

// Returns false unless the text is digits and nothing else.
bool parse_count(const char *text, size_t *value);
// `what` is for the message, as in "a case". If the text is NULL, the number is left alone.
int parse_number_of(const char *what, const char *text, size_t *number, Error *err);

// The absolute path, or NULL after an error.
const char *command_program_path(Arena *arena, Error *err);

// A result stays while the study that extends or replaces it is not finished.
void command_warn_if_superseded(const Arguments *arguments, const char *path);

// Prints the error, on rank 0 only, and returns the code.
gambol_exit command_fail(const Arguments *arguments, gambol_exit code, const Error *err);
