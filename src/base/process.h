// Runs other programs, and starts copies of this one.
#pragma once

#include "base/arena.h"
#include "base/socket.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  bool failed;
  char *output; // Its standard output.
} ProcessResult;

// Runs a program without a shell, to its end. Fails if it cannot be started. Its standard error is
// ours, unless `takes_errors` adds it to the output.
int process_run(const char *const *argv, bool takes_errors, Arena *arena, ProcessResult *outcome,
                Error *err);

// Finds the first program of that name on the PATH, or gives NULL.
const char *program_on_path(const char *name, Arena *arena);

// Removes the variables by which the programs that this process starts would take themselves for
// tasks of the MPI job or Slurm step that it belongs to.
void environment_forget_launcher(void);

// A copy of the calling thread, for code that may do anything. It dies with that thread, holds none
// of our files, and runs none of our handlers for crashes and exit.
typedef struct {
  pid_t id;   // It is 0 if there is no child.
  int socket; // It leads to the other side.
} Child;

typedef void ChildBody(void *context, int socket);

// The child runs `body` on its end of the socket, and then exits. No other thread may be at work,
// and MPI must not have started; base/fork_server.h serves processes of which that is not true.
int child_start(Child *child, ChildBody *body, void *context, Error *err);
// Kills it, if it still lives, and returns the status from `wait`.
int child_end(Child *child);
// "crashed with a segmentation fault", "called exit(3)"
const char *child_fate(int status, Arena *arena);
