#include "cli/command.h"
#include "tasks/sweep.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int read_part(const Arguments *a, Sweep *sweep, Error *err) {
  const char *text = option_text(a, "--part"), *slash = text ? strchr(text, '/') : NULL;
  if (!text)
    return 0;
  if (!slash || !parse_count(arena_text(a->arena, text, (size_t)(slash - text)), &sweep->part) ||
      !parse_count(slash + 1, &sweep->nparts) || sweep->part >= sweep->nparts ||
      sweep->nparts > INT32_MAX)
    return error_set(err, "--part takes K/N with K from 0 to N - 1, not '%s'", text);
  if (sweep->fresh)
    return error_set(err, "--fresh would discard the work of the other parts; delete the result "
                          "and its .parts folder before they start");
  return 0;
}

// Each task would run the whole study on its own.
static int check_launcher(const Arguments *a, const Sweep *sweep, Error *err) {
  const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
  if (!a->world->has_mpi && !sweep->nparts && tasks && strtol(tasks, NULL, 10) > 1)
    return error_set(err, "srun started %s tasks without MPI; use srun --mpi=pmix, or mpirun",
                     tasks);
  return 0;
}

static gambol_exit run(const Arguments *a) {
  Sweep sweep = {a->operands[0],
                 option_result_path(a),
                 .command = a->line,
                 .retry_failed = option_text(a, "--retry-failed"),
                 .fresh = option_text(a, "--fresh"),
                 .quiet = option_text(a, "--quiet")};
  for (size_t i = 0; i < a->ngiven; i++)
    if (strcmp(a->given[i].option->name, "--set") == 0)
      *ARENA_PUSH(a->arena, sweep.overrides, sweep.noverrides) = a->given[i].value;
  size_t threads = 0;
  Error err;
  if (option_count(a, "--threads", MAX_THREADS, &threads, &err) ||
      option_duration(a, "--wall", &sweep.wall, &err) || read_part(a, &sweep, &err) ||
      check_launcher(a, &sweep, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  sweep.threads = (int)threads;
  return sweep_run(a->world, &sweep);
}

static const Option options[] = {
    {"--output", "FILE", .doc = "The result; by default the study's name with .nc"},
    {"--threads", "N", .doc = "Threads per rank; by default one per core"},
    {"--set", "KEY=VALUE", .doc = "Override the study, as in parameters.c1=1e4"},
    {"--wall", "2h", .doc = "Stop after this long; the same command resumes"},
    {"--part", "K/N", .doc = "Run share K (from 0) of N, and leave the file to `gather`"},
    {"--retry-failed", .doc = "Run the failed cases again"},
    {"--fresh", .doc = "Discard what is stored for this result"},
    {"--quiet", .doc = "Print only what needs attention"},
    {0}};

const Command run_command = {"run",   {"STUDY"},           "Run a study, or go on with it",
                             options, .is_parallel = true, .run = run};
