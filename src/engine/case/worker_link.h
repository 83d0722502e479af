// What passes between a runner (worker.c) and its worker process (worker_child.c).
//
// To wake another process costs more than a short case. So the cases that were announced go to the
// child in one message. It leaves their records in shared memory, where they outlast its crash, and
// sends only the last through the socket.
#pragma once

#include "engine/case/worker.h"

#include <stdatomic.h>
#include <sys/types.h>

enum { MAIL_BYTES = 1 << 18 };

// The first message, which is followed by the file that holds the Mailbox.
typedef struct {
  Perform *perform;
  uint64_t run_id;
  size_t experiment; // As in Runner.
  int threads;
  bool keeps_steps, shows_errors;
} Greeting;

typedef struct {
  atomic_uint pulse; // Advances while the child makes progress.
  atomic_bool is_out_of_memory;
  volatile pid_t program_group;   // 0 unless an external model's program is running.
  volatile unsigned solve_number; // As in Runner.
  atomic_size_t nmailed;
  _Alignas(8) char mail[MAIL_BYTES]; // Records, end to end.
} Mailbox;

// An order is followed by the job, the keys and the values of each case.
typedef struct {
  uint64_t ncases;
} Order;

// An answer is followed by the record and the times of the steps. An empty one asks for a new
// child.
typedef struct {
  uint64_t record_size, nstep_times;
} Answer;

static inline size_t key_bytes(const Runner *runner) {
  return 8 * (size_t)runner->crash->nkeys;
}

static inline size_t case_bytes(const Runner *runner) {
  return sizeof(CaseJob) + key_bytes(runner) + 8 * runner->study->nvaried;
}

Mailbox *mailbox_map(int file);
// The body of the child process, whose context is the study.
void worker_serve(void *study, int socket);
