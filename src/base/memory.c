#include "base/memory.h"

#include "base/answer.h"
#include "base/error.h"
#include "gambol.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

static double bytes;
static _Thread_local MemoryRescue *own_rescue;
static void (*own_last_resort)(void);

// Infinite unless the text starts with a positive number.
static double limit_in(const char *text) {
  const double limit = text ? strtod(text, NULL) : 0;
  return limit > 0 ? limit : INFINITY;
}

// The least limit of a control group and of those above it. This shortens `group`.
static double group_limit(const char *root, char *group, const char *name) {
  double least = INFINITY;
  for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
    char path[2 * PATH_MAX], text[64];
    *end = 0;
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "r");
    if (!file)
      continue;
    least = fmin(least, limit_in(fgets(text, sizeof text, file)));
    fclose(file);
  }
  return least;
}

static double limit_of_groups(void) {
  FILE *file = fopen("/proc/self/cgroup", "r");
  if (!file)
    return INFINITY;
  double least = INFINITY;
  for (char line[PATH_MAX], *group; fgets(line, sizeof line, file);)
    if (strncmp(line, "0::", 3) == 0)
      least = fmin(least, group_limit("/sys/fs/cgroup", line + 3, "memory.max"));
    else if ((group = strstr(line, ":memory:")))
      least = fmin(least, group_limit("/sys/fs/cgroup/memory", group + strlen(":memory:"),
                                      "memory.limit_in_bytes"));
  fclose(file);
  return least;
}

static void measure(void) {
  const char *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const double ranks = limit_in(local ? local : getenv("SLURM_STEP_TASKS_PER_NODE"));
  bytes = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), limit_of_groups());
  bytes /= isinf(ranks) ? 1 : ranks;
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) == 0)
    bytes = fmin(bytes, (double)space.rlim_cur);
}

double memory_per_rank(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, measure);
  return bytes;
}

// glibc reserves 64 MB or more of address space for each thread's heap, and never returns it. It
// also comes to take large blocks from the heap, whose space one small block above them then keeps.
// A threshold that is set stays where it is, so such blocks are mapped and returned one by one.
void memory_spare_address_space(void) {
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY)
    return;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

MemoryRescue *memory_set_rescue(MemoryRescue *rescue) {
  MemoryRescue *before = own_rescue;
  own_rescue = rescue;
  if (rescue)
    rescue->level = omp_get_level();
  return before;
}

void memory_set_last_resort(void (*last_resort)(void)) {
  own_last_resort = last_resort;
}

bool memory_has_rescue(void) {
  return own_rescue && own_rescue->level == omp_get_level();
}

bool memory_await(int tries) {
  enum { MOST_TRIES = 3000, PAUSE_MICROSECONDS = 10000 };
  if (memory_has_rescue() || own_last_resort || !omp_in_parallel() || tries == MOST_TRIES)
    return false;
  usleep(PAUSE_MICROSECONDS);
  return true;
}

// The unwinder asks this before it leaves each frame. The stack grows downwards.
static _Unwind_Reason_Code jump_if_past(UNUSED int version, _Unwind_Action actions,
                                        UNUSED _Unwind_Exception_Class kind,
                                        UNUSED struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *context, void *rescue) {
  if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(context) > (uintptr_t)rescue)
    longjmp(((MemoryRescue *)rescue)->target, 1);
  return _URC_NO_REASON;
}

// A bare jump would leak the SCOPED arenas on its way, which may hold most of the memory.
void memory_run_out(void) {
  static _Thread_local struct _Unwind_Exception exception;
  if (memory_has_rescue())
    _Unwind_ForcedUnwind(&exception, jump_if_past, own_rescue);
  if (own_last_resort)
    own_last_resort();
  fputs("gambol: error: out of memory\n", stderr);
  answer_abandon(GAMBOL_EXIT_ERROR, "out of memory");
  _Exit(GAMBOL_EXIT_ERROR);
}
