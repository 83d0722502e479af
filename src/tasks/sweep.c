#include "tasks/sweep.h"

#include "base/hash.h"
#include "batch/batch.h"
#include "batch/signals.h"
#include "fit/calibrate.h"
#include "ledger/admit.h"
#include "store/journal.h"
#include "study/cases.h"
#include "tasks/collect.h"

#include <ctype.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

// On rank 0: what is left to do.
typedef struct {
  const Sweep *sweep;
  Study study;
  Ledger ledger;
  Arena index_arena;
  Index index;
  CaseOrder order;
  Feed feed;
  Progress progress;
  Evaluator evaluator; // of a calibration, in place of the index and the feed
  const char *label;   // of this run's journals
} Plan;

static bool is_due(const Plan *plan, size_t slot) {
  const gambol_status status = index_status(&plan->index, slot);
  return status == GAMBOL_STATUS_PENDING ||
         (status != GAMBOL_STATUS_OK && plan->sweep->retry_failed);
}

static int work_left(const Plan *plan, size_t number) {
  const int check = case_is_verified(&plan->study, number) &&
                            is_due(plan, ledger_check_slot(&plan->study, number))
                        ? WORK_CHECK
                        : 0;
  if (is_due(plan, number))
    return WORK_RESULT | check;
  return index_status(&plan->index, number) == GAMBOL_STATUS_OK ? check : 0;
}

static void next_ticket(void *context, double *ticket) {
  Plan *plan = context;
  size_t number = 0;
  int work = 0;
  while (!work && case_order_next(&plan->order, &number))
    work = work_left(plan, number);
  ticket[TICKET_SAMPLE] = (double)case_sample(&plan->study, number);
  ticket[TICKET_WORK] = work;
  case_values(&plan->study, number, ticket + TICKET_VALUES);
}

static const char *label_with_job(const char *label, Arena *arena) {
  const char *job = getenv("SLURM_JOB_ID");
  return job && isdigit((unsigned char)*job)
             ? arena_printf(arena, "%s" JOB_MARK "%lu", label, strtoul(job, NULL, 10))
             : label;
}

// A part's journals are marked, so that the other parts of the same split need not read them.
static int scan_own_journals(Plan *plan, Arena *arena, Error *err) {
  const Sweep *sweep = plan->sweep;
  const char *split = arena_printf(arena, ".of%zu-%08" PRIx32, sweep->nparts,
                                   (uint32_t)hash_text(HASH_START, plan->ledger.manifest.study));
  const char *own = sweep->nparts ? arena_printf(arena, ".part%zu%s", sweep->part, split) : "";
  plan->label = label_with_job(own, arena);
  Listing all, journals = {0};
  if (parts_list(&plan->ledger.parts, JOURNAL_SUFFIX, &plan->index_arena, &all, err))
    return -1;
  for (size_t j = 0; j < all.count; j++)
    if (!strstr(path_name(all.paths[j]), split) || strstr(path_name(all.paths[j]), own))
      *ARENA_PUSH(&plan->index_arena, journals.paths, journals.count) = all.paths[j];
  return ledger_scan(&plan->ledger, journals, NULL, &plan->index_arena, &plan->index, err);
}

static void count_work(Plan *plan) {
  const Sweep *sweep = plan->sweep;
  plan->order = case_order(plan->study.ncases, sweep->part, sweep->nparts ? sweep->nparts : 1);
  plan->feed = (Feed){.next = next_ticket, .context = plan, .progress = &plan->progress};
  Progress *progress = &plan->progress;
  progress->quiet = sweep->quiet;
  CaseOrder order = plan->order;
  for (size_t number; case_order_next(&order, &number); progress->total++) {
    const bool has_work = work_left(plan, number);
    plan->feed.count += has_work;
    progress->done += !has_work;
    progress->failed += !has_work && index_status(&plan->index, number) != GAMBOL_STATUS_OK;
  }
}

static void mention_failures(size_t count) {
  if (count)
    fprintf(stderr, "%zu stored cases have failed; --retry-failed runs them again\n", count);
}

static int plan_sweep(Plan *plan, Arena *arena, Error *err) {
  if (scan_own_journals(plan, arena, err))
    return -1;
  count_work(plan);
  if (plan->index.damaged_bytes && plan->feed.count)
    diagnose_warning(&(Diagnostics){stderr, 0}, (Place){0},
                     "%zu bytes of the journals are damaged; their cases run again",
                     plan->index.damaged_bytes);
  if (plan->progress.done && !plan->sweep->quiet)
    fprintf(stderr, "resuming: %zu of %zu cases are stored, %zu to run\n", plan->progress.done,
            plan->progress.total, plan->feed.count);
  mention_failures(plan->progress.failed);
  return 0;
}

static int plan_calibration(Plan *plan, Arena *arena, Error *err) {
  Evaluator *e = &plan->evaluator;
  plan->label = label_with_job("", arena);
  if (evaluator_open(e, &plan->ledger, &plan->index_arena, err))
    return -1;
  e->progress.quiet = plan->sweep->quiet;
  e->retry_failed = plan->sweep->retry_failed;
  if (e->stored.count && !plan->sweep->quiet)
    fprintf(stderr, "resuming: %zu cases are stored\n", e->stored.count);
  size_t nfailed = 0;
  for (size_t slot = 0; slot < e->stored.count && !e->retry_failed; slot++)
    nfailed += index_status(&e->index, slot) != GAMBOL_STATUS_OK;
  mention_failures(nfailed);
  return 0;
}

static gambol_exit make_plan(Plan *plan, Arena *arena) {
  const Sweep *sweep = plan->sweep;
  Diagnostics log = {stderr, 0};
  Error err;
  if (study_read(sweep->study_path, sweep->overrides, sweep->noverrides, arena, &plan->study,
                 &log)) {
    if (file_check_writable(sweep->result_path, &err))
      diagnose_error(&log, (Place){0}, "%s", err.text);
    return GAMBOL_EXIT_BAD_INPUT;
  }
  const Admission admission = {sweep->study_path, sweep->result_path, sweep->fresh,
                               sweep->nparts > 0, false};
  gambol_exit code = admit(&plan->study, &admission, arena, &plan->ledger, &log);
  if (!code && (plan->study.calibration ? plan_calibration : plan_sweep)(plan, arena, &err)) {
    diagnose_error(&log, (Place){0}, "%s", err.text);
    return GAMBOL_EXIT_ERROR;
  }
  return code;
}

// The other ranks parse the resolved study, and read its input files themselves.
static int share_study(const World *world, Plan *plan, BatchSetup *batch, Arena *arena) {
  const bool leads = world->rank == 0;
  const Manifest *m = &plan->ledger.manifest;
  StudySource source = {.name = plan->sweep->study_path};
  source.text = world_share_text(world, m->study, arena);
  source.directory = world_share_text(world, m->directory, arena);
  source.table_text =
      world_share_text(world, leads ? study_table_digest(&plan->study, arena) : NULL, arena);
  source.data_text = world_share_text(world, m->data, arena);
  source.model_text = world_share_text(world, m->model, arena);
  const char *inputs =
      world_share_text(world, leads ? study_inputs_text(&plan->study, arena) : NULL, arena);
  const char *run_id = world_share_text(world, arena_printf(arena, "%" PRIx64, m->run_id), arena);
  batch->run_id = strtoull(run_id, NULL, 16);
  batch->journal_label = world_share_text(world, plan->label, arena);
  Diagnostics silent = {0};
  bool failed = !leads && (study_parse(&source, arena, &plan->study, &silent) ||
                           study_load_inputs(&plan->study, arena, &silent) ||
                           strcmp(study_inputs_text(&plan->study, arena), inputs) != 0);
  int rank = world_largest(world, failed ? world->rank : 0);
  if (rank && leads)
    diagnose_error(&(Diagnostics){stderr, 0}, (Place){0},
                   "rank %d does not see the study's input files as rank 0 does; are they on a "
                   "shared file system?",
                   rank);
  return rank ? -1 : 0;
}

static int choose_threads(const World *world, const Sweep *sweep) {
  const int threads = sweep->threads              ? sweep->threads
                      : getenv("OMP_NUM_THREADS") ? omp_get_max_threads()
                                                  : world->cores;
  const int cores = omp_get_num_procs();
  const int pinned =
      world_largest(world, threads > cores && cores < sysconf(_SC_NPROCESSORS_ONLN) ? cores : 0);
  if (pinned && world->rank == 0)
    diagnose_warning(
        &(Diagnostics){stderr, 0}, (Place){0},
        "a rank has %d threads, but is pinned to %d core%s. Give mpirun --bind-to none or "
        "--map-by slot:PE=%d, or give srun --cpus-per-task=%d",
        threads, pinned, pinned == 1 ? "" : "s", threads, threads);
  return threads;
}

static gambol_exit conclude(Plan *plan, BatchState state, const Error *err) {
  const Sweep *sweep = plan->sweep;
  const Progress *progress = &plan->progress;
  if (state == BATCH_FAILED) {
    diagnose_error(&(Diagnostics){stderr, 0}, (Place){0},
                   "%s. What is finished is kept; run the same command again to go on", err->text);
    return GAMBOL_EXIT_ERROR;
  }
  if (plan->study.calibration && state == BATCH_STOPPED) {
    fputs("stopped: the fit is not finished. Run the same command again to resume\n", stderr);
    return GAMBOL_EXIT_STOPPED;
  }
  if (progress->done < progress->total) {
    fprintf(stderr,
            "stopped: %zu of %zu cases are finished. Run the same command again to resume\n",
            progress->done, progress->total);
    return GAMBOL_EXIT_STOPPED;
  }
  if (!sweep->nparts) {
    signals_forget(); // all that is left is the file, so only a new signal gives that up
    return collect(&plan->ledger, sweep->command, sweep->quiet, true);
  }
  if (!sweep->quiet)
    fprintf(
        stderr,
        "done: part %zu/%zu, %zu cases, %zu failed. When all parts are done: gambol gather %s\n",
        sweep->part, sweep->nparts, progress->total, progress->failed, sweep->result_path);
  return GAMBOL_EXIT_OK;
}

// Gives BATCH_STOPPED only if a start is not finished.
static BatchState lead_calibration(Plan *plan, Batch *batch, Error *err) {
  Evaluator *e = &plan->evaluator;
  Outcome outcome;
  e->batch = batch;
  calibrate(e, &plan->index_arena, &outcome);
  *err = e->error;
  return e->state == BATCH_STOPPED && !outcome.counts[GAMBOL_STATUS_PENDING] ? BATCH_DONE
                                                                             : e->state;
}

static gambol_exit lead(Plan *plan, Batch *batch) {
  Progress *progress = plan->study.calibration ? &plan->evaluator.progress : &plan->progress;
  Error err, closing;
  progress_start(progress);
  BatchState state = plan->study.calibration ? lead_calibration(plan, batch, &err)
                                             : batch_evaluate(batch, &plan->feed, &err);
  progress_end(progress);
  if (batch_close(batch, &closing) == BATCH_FAILED && state != BATCH_FAILED) {
    state = BATCH_FAILED;
    err = closing;
  }
  arena_free(&plan->index_arena);
  return conclude(plan, state, &err);
}

static gambol_exit execute(const World *world, Plan *plan, Arena *arena) {
  const Sweep *sweep = plan->sweep;
  BatchSetup setup = {world, &plan->study,
                      .directory = parts_of(sweep->result_path, arena).directory,
                      .threads = choose_threads(world, sweep)};
  if (share_study(world, plan, &setup, arena))
    return GAMBOL_EXIT_ERROR;
  Batch *batch = batch_open(setup, arena);
  if (world->rank > 0)
    batch_serve(batch);
  return (gambol_exit)world_share_number(world, world->rank == 0 ? (int)lead(plan, batch) : 0);
}

gambol_exit sweep_run(const World *world, const Sweep *sweep) {
  Arena arena = {0};
  Plan plan = {.sweep = sweep};
  signals_watch(sweep->wall);
  gambol_exit code =
      (gambol_exit)world_share_number(world, world->rank == 0 ? (int)make_plan(&plan, &arena) : 0);
  if (!code)
    code = execute(world, &plan, &arena);
  arena_free(&plan.index_arena);
  arena_free(&arena);
  return code;
}
