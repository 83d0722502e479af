// The command `run`: reads its options for methods/run.h, and checks how it was launched.
#include "methods/run.h"
#include "cli/command.h"

#include <stdint.h>
#include <string.h>

static int read_part(const Arguments *a, RunRequest *request, Error *err) {
  const char *text = option_text(a, "--part"), *slash = text ? strchr(text, '/') : NULL;
  if (!text)
    return 0;
  if (!slash || !parse_count(arena_text(a->arena, text, (size_t)(slash - text)), &request->part) ||
      !parse_count(slash + 1, &request->nparts) || request->part >= request->nparts ||
      request->nparts > INT32_MAX)
    return error_set(err, "--part takes K/N with K from 0 to N - 1, not '%s'", text);
  if (request->fresh)
    return error_set(err, "--fresh would discard the work of the other parts; delete the result "
                          "and its .parts folder before they start");
  return 0;
}

// Each task would take itself for the only one, and all but one would wait in vain.
static int check_launcher(const Arguments *a, Error *err) {
  const World *world = a->world;
  if (world->launched <= world->size)
    return 0;
  if (!world->has_mpi)
    return error_set(err, "srun started %d tasks without MPI; use srun --mpi=pmix, or mpirun",
                     world->launched);
  return error_set(
      err,
      "the launcher started %d tasks, but MPI has joined %d. gambol was built with %s; "
      "use the mpirun of that library, or srun --mpi=pmix",
      world->launched, world->size, world_mpi_version(a->arena));
}

static gambol_exit run(const Arguments *a) {
  RunRequest request = {a->operands[0],
                        option_result_path(a),
                        option_text(a, "--points"),
                        .command = a->line,
                        .retry_failed = option_text(a, "--retry-failed"),
                        .fresh = option_text(a, "--fresh"),
                        .quiet = option_text(a, "--quiet"),
                        .streams_progress = option_text(a, "--progress")};
  for (size_t i = 0; i < a->ngiven; i++)
    if (strcmp(a->given[i].option->name, "--set") == 0)
      *ARENA_PUSH(a->arena, request.overrides, request.noverrides) = a->given[i].value;
  size_t threads = 0;
  Error err;
  if (option_count(a, "--threads", MAX_THREADS, &threads, &err) ||
      option_duration(a, "--wall", &request.wall, &err) || read_part(a, &request, &err) ||
      (!request.nparts && check_launcher(a, &err)))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  request.threads = (int)threads;
  return run_study(a->world, &request);
}

static const Option options[] = {
    {"--output", "FILE", .doc = "The result; by default the study's name with .nc"},
    {"--threads", "N", .doc = "Threads per rank; by default one per core"},
    {"--set", "KEY=VALUE", .doc = "Override the study, as in parameters.c1=1e4"},
    {"--points", "CSV", .doc = "Run the rows of this table, in place of the study's design"},
    {"--wall", "2h", .doc = "Stop after this long; the same command resumes"},
    {"--part", "K/N", .doc = "Run share K (from 0) of N, and leave the file to `gather`"},
    {"--retry-failed", .doc = "Run the failed cases again"},
    {"--fresh", .doc = "Begin again, and replace what is stored once that is done"},
    {"--quiet", .doc = "Print only what needs attention"},
    {"--json", .doc = "Print the summary or the errors as one object, for scripts"},
    {"--progress", .doc = "Print progress to standard error as lines of JSON"},
    {0}};

const Command run_command = {"run",     {"STUDY"},           "Run a study, or go on with it",
                             options,   .is_parallel = true, .has_answer = true,
                             .run = run};
