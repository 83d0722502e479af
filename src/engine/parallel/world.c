#include "engine/parallel/world.h"

#include "base/clock.h"
#include "base/hash.h"

#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

// Gives the number of tasks that the launcher has started, or 0 if none says. An mpirun within a
// Slurm job runs inside a step of its own, so its variable comes first.
static int count_launched(void) {
  for (const char *const *name =
           (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL};
       *name; name++) {
    const char *count = getenv(*name);
    if (count)
      return (int)strtol(count, NULL, 10);
  }
  return 0;
}

static bool all_ranks_have(const char *command) {
  const uint64_t hash = hash_text(HASH_START, command);
  uint64_t common[] = {hash, ~hash};
  MPI_Allreduce(MPI_IN_PLACE, common, 2, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD);
  return common[0] == ~common[1];
}

// Ranks that the launcher left unbound see the same cores, and must divide them.
static int count_sharers(void) {
  cpu_set_t allowed;
  int first = 0, count;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    while (first < CPU_SETSIZE - 1 && !CPU_ISSET((size_t)first, &allowed))
      first++;
  MPI_Comm node, sharers;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_split(node, first, 0, &sharers);
  MPI_Comm_size(sharers, &count);
  MPI_Comm_free(&sharers);
  MPI_Comm_free(&node);
  return count;
}

int world_start(World *world, const char *command, Error *err) {
  *world = (World){.size = 1, .launched = count_launched(), .cores = omp_get_num_procs()};
  world->has_mpi = world->launched != 1 &&
                   (getenv("PMIX_RANK") || getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_RANK"));
  if (world->has_mpi) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->size);
    if (provided < MPI_THREAD_SERIALIZED)
      return error_set(err, "this MPI library does not support MPI_THREAD_SERIALIZED");
    world->cores /= count_sharers();
    if (!all_ranks_have(command)) {
      world->rank = 0;
      world->size = world->launched = 1;
    }
  }
  const char *granted = getenv("SLURM_CPUS_PER_TASK");
  long limit = granted ? strtol(granted, NULL, 10) : 0;
  if (limit > 0 && limit < world->cores)
    world->cores = (int)limit;
  if (world->cores < 1)
    world->cores = 1;
  return 0;
}

void world_finish(const World *world) {
  if (world->has_mpi)
    MPI_Finalize();
}

// A blocking call would spin, on a core that rank 0 may need. This adds 2% to the wait.
static void await(MPI_Request *request) {
  const double started = clock_now();
  for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
    clock_pause(fmin(2e-5 + 0.02 * (clock_now() - started), 5e-3));
}

int world_share_number(const World *world, int number) {
  if (world->size > 1) {
    MPI_Request request;
    MPI_Ibcast(&number, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    await(&request);
  }
  return number;
}

const char *world_share_text(const World *world, const char *text, Arena *arena) {
  if (world->size == 1)
    return text;
  int length = world_share_number(world, world->rank == 0 ? (int)strlen(text) : 0);
  char *copy = world->rank == 0 ? arena_text(arena, text, (size_t)length)
                                : ARENA_NEW(arena, char, (size_t)length + 1);
  MPI_Bcast(copy, length, MPI_CHAR, 0, MPI_COMM_WORLD);
  return copy;
}

int world_largest(const World *world, int number) {
  if (world->size > 1)
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return number;
}

const char *world_mpi_version(Arena *arena) {
  char *version = ARENA_NEW(arena, char, MPI_MAX_LIBRARY_VERSION_STRING + 1);
  int length;
  MPI_Get_library_version(version, &length);
  version[strcspn(version, ",\n")] = 0;
  return version;
}
