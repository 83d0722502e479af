#include "methods/run.h"

#include "base/words.h"
#include "engine/case/briefing.h"
#include "engine/case/worker.h"
#include "engine/parallel/signals.h"
#include "engine/resume/admit.h"
#include "methods/chain.h"
#include "methods/schedule.h"

#include <ctype.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

// The state of a run. Only rank 0 has a ledger and a plan.
typedef struct {
  const RunRequest *request;
  Study study;
  Ledger ledger;
  Arena plan_arena;  // It is freed before the gather, which needs as much memory again.
  void *plan;        // What the schedule has found still to do.
  const char *label; // It goes into the names of this run's journals.
} Run;

static const char *label_journals(const Run *run, const char *part, Arena *arena) {
  const char *job = getenv("SLURM_JOB_ID"), *generation = parts_mark(&run->ledger.parts, arena);
  return job && isdigit((unsigned char)*job)
             ? arena_printf(arena, "%s%s" JOB_MARK "%lu", generation, part, strtoul(job, NULL, 10))
             : arena_printf(arena, "%s%s", generation, part);
}

void mention_failures(const RunRequest *request, size_t count) {
  if (count && !request->retry_failed)
    fprintf(stderr, "%zu stored cases have failed; --retry-failed runs them again\n", count);
}

static gambol_exit make_plan(Run *run, Arena *arena) {
  const RunRequest *request = run->request;
  Diagnostics log = {stderr, .omits_loading_notes = true};
  Error err;
  StudySource source =
      chain_source(request->study_path, request->fresh ? NULL : request->result_path);
  source.overrides = request->overrides;
  source.points_path = request->points_path;
  source.noverrides = request->noverrides;
  if (study_read(source, arena, &run->study, &log)) {
    if (file_check_writable(request->result_path, &err))
      diagnose_error(&log, (Place){0}, "%s", err.text);
    return signals_stop_requested() ? GAMBOL_EXIT_STOPPED : GAMBOL_EXIT_BAD_INPUT;
  }
  const Admission admission = {request->study_path, request->result_path, request->fresh,
                               request->nparts > 0, false};
  gambol_exit code = admit(&run->study, &admission, arena, &run->ledger, &log);
  if (code)
    return code;
  const char *part;
  run->plan = schedule_of(&run->study)->plan(&run->ledger, request, &run->plan_arena, &part, &err);
  if (!run->plan)
    return fail_with(GAMBOL_EXIT_ERROR, &err);
  run->label = label_journals(run, part, arena);
  return GAMBOL_EXIT_OK;
}

// The other ranks parse the resolved study, and read its input files themselves.
static int share_study(const World *world, Run *run, BatchSetup *batch, Arena *arena) {
  const bool leads = world->rank == 0;
  const Manifest *m = &run->ledger.manifest;
  const char *briefing =
      world_share_text(world, leads ? briefing_write(&run->study, m, arena) : NULL, arena);
  workers_brief(briefing);
  const char *run_id = world_share_text(world, arena_printf(arena, "%" PRIx64, m->run_id), arena);
  batch->run_id = strtoull(run_id, NULL, 16);
  batch->journal_label = world_share_text(world, run->label, arena);
  const bool failed = !leads && briefing_read(briefing, arena, &run->study);
  int rank = world_largest(world, failed ? world->rank : 0);
  if (rank && leads)
    tell_error("rank %d does not see the study's input files as rank 0 does; are they on a "
               "shared file system?",
               rank);
  return rank ? -1 : 0;
}

static int choose_threads(const World *world, const RunRequest *request) {
  const int threads = request->threads            ? request->threads
                      : getenv("OMP_NUM_THREADS") ? omp_get_max_threads()
                                                  : world->cores;
  const int cores = omp_get_num_procs();
  const int pinned =
      world_largest(world, threads > cores && cores < sysconf(_SC_NPROCESSORS_ONLN) ? cores : 0);
  if (pinned && world->rank == 0)
    tell_warning(CODE(threads_pinned),
                 "a rank has %d threads, but is pinned to %d core%s. Give mpirun --bind-to none or "
                 "--map-by slot:PE=%d, or give srun --cpus-per-task=%d",
                 threads, pinned, plural((size_t)pinned), threads, threads);
  if (getenv("SLURM_JOB_ID") && world->rank == 0 && !request->quiet)
    fprintf(stderr, "running on %d rank%s x %d thread%s\n", world->size,
            plural((size_t)world->size), threads, plural((size_t)threads));
  return threads;
}

static gambol_exit lead(Run *run, Batch *batch) {
  const RunRequest *request = run->request;
  Error err;
  const BatchState state = schedule_of(&run->study)->run(run->plan, batch, &err);
  arena_free(&run->plan_arena);
  if (state == BATCH_FAILED) {
    tell_error("%s. What is finished is kept; run %s to go on", err.text, how_to_resume(request));
    return GAMBOL_EXIT_ERROR;
  }
  if (state == BATCH_STOPPED || request->nparts)
    return state == BATCH_STOPPED ? GAMBOL_EXIT_STOPPED : GAMBOL_EXIT_OK;
  signals_forget(); // Only the file is left to write, so only a new signal gives that up.
  return gather_run(&run->ledger, &(GatherRequest){request->command, how_to_resume(request),
                                                   request->quiet, true});
}

static gambol_exit execute(const World *world, Run *run, Arena *arena) {
  const RunRequest *request = run->request;
  BatchSetup setup = {world, &run->study,
                      .directory = parts_of(request->result_path, arena).directory,
                      .threads = choose_threads(world, request)};
  if (share_study(world, run, &setup, arena))
    return GAMBOL_EXIT_ERROR;
  Batch *batch = batch_open(setup, arena);
  if (world->rank > 0)
    batch_serve(batch);
  return (gambol_exit)world_share_number(world, world->rank == 0 ? (int)lead(run, batch) : 0);
}

gambol_exit run_study(const World *world, const RunRequest *request) {
  SCOPED Arena arena = {0};
  Run run = {.request = request};
  signals_watch(request->wall);
  gambol_exit code =
      (gambol_exit)world_share_number(world, world->rank == 0 ? (int)make_plan(&run, &arena) : 0);
  if (!code)
    code = execute(world, &run, &arena);
  arena_free(&run.plan_arena);
  return code;
}
