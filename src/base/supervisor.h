// Runs programs one after another, and leaves none of their processes behind. For a Child alone.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// From now on the child outlives its parent, and signals to the parent's group, so that it can
// clean up. It must itself notice when its socket is closed. While a program runs, `*group` holds
// its process group, so that another process can end that if the supervisor is killed.
int supervisor_start(volatile pid_t *group, Error *err);
// Sets the variables that a user's program is promised, given the study's absolute folder.
void supervisor_set_environment(const char *directory);

// A program that answers requests finds a socket to the supervisor under this number.
enum { CHANNEL_FILENO = 3 };

typedef struct {
  const char *program; // Its path.
  char *const *argv;
  const char *folder; // It runs in this one.
  double timeout;     // Of each wait, in s; NaN if there is none.
  // Gets what the program writes to STDOUT_FILENO, STDERR_FILENO and CHANNEL_FILENO.
  void (*take)(void *taker, int stream, const char *data, size_t size);
  void *taker;
  bool (*interrupted)(void *context); // It is asked every 50 ms.
  void *context;
  bool (*has_answer)(const void *taker); // Optional. With it, the program gets the channel.
} Errand;

typedef struct {
  enum { ERRAND_ENDED, ERRAND_ANSWERED, ERRAND_REFUSED, ERRAND_TIMED_OUT, ERRAND_INTERRUPTED } kind;
  int status; // From `wait`, or the errno of `exec` if the program was refused.
} Ending;

// Starts the program. It fails only for want of resources.
int supervisor_launch(const Errand *errand, Error *err);
// Waits until the program has answered. After any other ending, none of its processes are left.
Ending supervisor_await(const Errand *errand);
// If the program has gone, the next wait tells.
void supervisor_send(const void *data, size_t size);
// Closes the channel of a program that has answered, gives it a moment to end, and then ends it.
void supervisor_dismiss(const Errand *errand);
