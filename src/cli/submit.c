// The command `submit`: admits a study, and queues it as a Slurm job or an array of them.
#include "base/number.h"
#include "base/text/quote.h"
#include "cli/command.h"
#include "cli/submit/sbatch.h"
#include "cli/submit/script.h"
#include "engine/resume/admit.h"
#include "methods/chain.h"
#include "study/method.h"

enum { MOST = 1000000 };

// sbatch takes a bare number for minutes, and gambol elsewhere takes it for seconds.
static int read_wall(const Arguments *a, double *seconds, Error *err) {
  const char *text = option_text(a, "--wall");
  if (text && number_parse(text, &(double){0}))
    return error_set(err,
                     "--wall %s could mean minutes, as for sbatch, or seconds; write %sm or %ss",
                     text, text, text);
  return option_duration(a, "--wall", seconds, err);
}

static int describe_job(const Arguments *a, SlurmJob *job, Error *err) {
  const char *program = command_program_path(a->arena, err);
  *job = (SlurmJob){program, path_absolute(".", a->arena), a->operands[0], option_result_path(a),
                    .options = a->rest};
  return !program || option_count(a, "--nodes", MOST, &job->nodes, err) ||
                 option_count(a, "--tasks-per-node", MOST, &job->tasks_per_node, err) ||
                 option_count(a, "--threads", MAX_THREADS, &job->threads, err) ||
                 option_count(a, "--array", MOST, &job->array, err) ||
                 read_wall(a, &job->wall, err) || site_read(a->arena, &job->site, err) ||
                 job_check(job, err)
             ? -1
             : 0;
}

static int submit(const SlurmJob *job, const Ledger *ledger, Arena *arena, Error *err) {
  const char *path = path_join(ledger->parts.directory, "run.sh", arena), *id, *gather_id;
  if (sbatch(job, path, NULL, arena, &id, err)) {
    admit_undo(ledger, arena);
    return -1;
  }
  printf("submitted job %s: %s\n", id, path);
  if (job->array) {
    path = path_join(ledger->parts.directory, "gather.sh", arena);
    if (sbatch(job, path, id, arena, &gather_id, err))
      return error_prefix(err, "the array is queued, but you must run `gambol gather` after it");
    printf("submitted job %s: %s\n", gather_id, path);
  }
  fputs("follow it with: gambol status ", stdout);
  quote_shell(stdout, job->result_path);
  putchar('\n');
  return 0;
}

// The gather's script goes in comments, so that what is printed can be given to sbatch as it is.
static void print_scripts(const SlurmJob *job, Arena *arena) {
  fputs(job_script(job, true, arena), stdout);
  if (!job->array)
    return;
  fputs("\n# Then, with sbatch --dependency=afterok:JOB_ID:\n# ", stdout);
  for (const char *c = job_script(job, false, arena); *c; c++)
    printf(*c == '\n' && c[1] ? "%c# " : "%c", *c);
}

static gambol_exit run(const Arguments *a) {
  SlurmJob job;
  Study study;
  Ledger ledger;
  Error err;
  Diagnostics log = {.out = stderr};
  if ((strcmp(a->operands[0], "-") == 0 && error_set(&err, "a job needs its study in a file")) ||
      describe_job(a, &job, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  const bool prints = option_text(a, "--print");
  const Admission admission = {job.study_path, job.result_path, option_text(a, "--fresh"),
                               .dry = prints};
  if (study_read(chain_source(job.study_path, admission.fresh ? NULL : job.result_path), a->arena,
                 &study, &log))
    return GAMBOL_EXIT_BAD_INPUT;
  if (job.array && !method_can_split(study.method)) {
    error_write(&err, "%s cannot be split into the parts of an array; use --nodes",
                study.method->noun);
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  }
  gambol_exit code = admit(&study, &admission, a->arena, &ledger, &log);
  if (code)
    return code;
  if (prints) {
    print_scripts(&job, a->arena);
    return GAMBOL_EXIT_OK;
  }
  parts_unlock(&ledger.parts, LOCK_RUN);
  return submit(&job, &ledger, a->arena, &err) ? command_fail(a, GAMBOL_EXIT_ERROR, &err)
                                               : GAMBOL_EXIT_OK;
}

static const Option options[] = {
    {"--output", "FILE", .doc = "The result; by default the study's name with .nc"},
    {"--nodes", "N", .doc = "Nodes; whole ones, unless one of the next two is given"},
    {"--tasks-per-node", "N", .doc = "MPI ranks on each"},
    {"--threads", "N", .doc = "Cores per rank"},
    {"--array", "N", .doc = "Split into N jobs of that size, and a gather"},
    {"--wall", "2h", .doc = "Time limit of a job; it requeues itself until it is done"},
    {"--fresh", .doc = "Begin again, and replace what is stored once that is done"},
    {"--print", .doc = "Only print the script"},
    {0}};

const Command submit_command = {"submit", {"STUDY"},        "Run a study as a Slurm job",
                                options,  "SBATCH OPTIONS", .run = run};
