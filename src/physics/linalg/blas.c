// Makes any BLAS safe to call from our threads, and under a limit on address space.
#include "physics/linalg/blas.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// OpenBLAS maps a buffer of this size for each core as it is loaded, and one for each thread that
// calls it. Under `ulimit -v` that may fail, and it then tries again for ever.
enum { OPENBLAS_BUFFER_BYTES = 128 << 20 };

// OpenBLAS, if it is built without threads, has no locks on its buffers either.
static bool takes_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static char *hidden_variable;

static bool has_address_limit(void) {
  struct rlimit space;
  return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
}

// We never use OpenBLAS's threads, so it is told of just one while the libraries are loaded. No
// variable can be added so early, so the first is replaced, and put back afterwards.
static void hide_threads(int argc, char **argv, char **variables) {
  (void)argc, (void)argv;
  if (has_address_limit() && (hidden_variable = *variables))
    *variables = "OMP_NUM_THREADS=1";
}
__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(int, char **, char **) = hide_threads;

__attribute__((constructor)) static void show_threads(void) {
  if (!hidden_variable)
    return;
  *environ = hidden_variable;
  const char *asked = getenv("OMP_NUM_THREADS");
  const int threads = asked ? (int)strtol(asked, NULL, 10) : 0;
  omp_set_num_threads(threads > 0 ? threads : omp_get_num_procs());
}

// A small call makes OpenBLAS take its buffer while there is known to be room for it.
static void claim_buffer(void) {
  static _Thread_local bool is_claimed;
  if (is_claimed)
    return;
  if (has_address_limit() && dlsym(RTLD_DEFAULT, "openblas_get_parallel")) {
    void *room = mmap(NULL, OPENBLAS_BUFFER_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
      memory_run_out();
    munmap(room, OPENBLAS_BUFFER_BYTES);
    pthread_mutex_lock(&turn);
    dpotrf_("L", &(int){1}, &(double){1}, &(int){1}, &(int){0}, 1);
    pthread_mutex_unlock(&turn);
  }
  is_claimed = true;
}

// Which library serves as BLAS is known only once the program runs.
static void configure(void) {
  static const char *const setters[] = {"openblas_set_num_threads", "flexiblas_set_num_threads",
                                        "MKL_Set_Num_Threads"};
  for (size_t i = 0; i < sizeof setters / sizeof *setters; i++) {
    void (*set_threads)(int);
    *(void **)&set_threads = dlsym(RTLD_DEFAULT, setters[i]);
    if (set_threads)
      set_threads(1);
  }
  int (*is_parallel)(void);
  *(void **)&is_parallel = dlsym(RTLD_DEFAULT, "openblas_get_parallel");
  takes_turns = is_parallel && !is_parallel();
}

BlasGuard blas_enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const BlasGuard guard = {omp_get_max_threads()};
  pthread_once(&once, configure);
  omp_set_num_threads(guard.threads); // The setter has changed it, and the next line may jump.
  claim_buffer();
  omp_set_num_threads(1);
  if (takes_turns)
    pthread_mutex_lock(&turn);
  return guard;
}

void blas_leave(BlasGuard guard) {
  if (takes_turns)
    pthread_mutex_unlock(&turn);
  omp_set_num_threads(guard.threads);
}
