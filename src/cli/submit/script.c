#include "cli/submit/script.h"

#include "base/encoding.h"
#include "base/text/quote.h"

#include "base/words.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char slurm_run_sh[], slurm_gather_sh[]; // the build embeds them

enum { MAX_SITE_BYTES = 1000000 };
// A run stops so many seconds before its limit, since Slurm looks at limits only every 30 s.
#define STOP_MARGIN 90.0

int site_read(Arena *arena, const char **site, Error *err) {
  const char *named = getenv("GAMBOL_SITE"), *config = getenv("XDG_CONFIG_HOME"),
             *home = getenv("HOME");
  const bool is_named = named && *named;
  const char *path = is_named ? named
                     : config && *config
                         ? arena_printf(arena, "%s/gambol/site.sh", config)
                         : arena_printf(arena, "%s/.config/gambol/site.sh", home ? home : "");
  Bytes bytes = {arena_text(arena, "", 0), 0};
  if ((is_named || file_exists(path)) && file_read(path, MAX_SITE_BYTES, arena, &bytes, err))
    return error_prefix(err, "cannot read the site profile '%s'", path);
  int line;
  if (text_check(bytes, &line, err))
    return error_prefix(err, "the site profile '%s', line %d", path, line);
  text_tidy(bytes.data);
  *site = bytes.data;
  return 0;
}

static bool names_array(const char *option) {
  return strncmp(option, "-a", 2) == 0 || strncmp(option, "--array", 7) == 0;
}

int job_check(const SlurmJob *job, Error *err) {
  for (char *const *option = job->options; *option; option++)
    if (names_array(*option) && !job->array)
      return error_set(err, "sbatch's %s needs --array N before the --, to split the study",
                       *option);
  for (char *const *option = job->options; *option; option++)
    if (strpbrk(*option, "\n\r"))
      return error_set(err, "an option for sbatch cannot have several lines");
  if (job->options[0] && job->options[0][0] != '-')
    return error_set(err, "'%s' is not an option for sbatch", job->options[0]);
  return 0;
}

// sbatch reads its lines itself: it expands nothing, and a backslash escapes even within quotes.
static void put_sbatch_word(FILE *out, const char *word) {
  const bool quoted = !*word || strpbrk(word, " \t\"'\\#");
  fputs(quoted ? " \"" : " ", out);
  for (; *word; word++) {
    if (*word == '"' || *word == '\\')
      fputc('\\', out);
    fputc(*word, out);
  }
  fputs(quoted ? "\"" : "", out);
}

// Writes the profile's #SBATCH lines, or else its commands.
static void put_site(FILE *out, const char *site, bool directives) {
  for (size_t length; *site; site += length + (site[length] != 0)) {
    length = strcspn(site, "\n");
    if (directives ? strncmp(site, "#SBATCH", 7) == 0 : length && *site != '#')
      fprintf(out, "%.*s\n", (int)length, site);
  }
}

static const char *job_name(const SlurmJob *job, Arena *arena) {
  char *name = path_stem(job->result_path, arena);
  for (char *c = name; *c; c++)
    if (!isalnum((unsigned char)*c) && *c != '-')
      *c = '_';
  return name;
}

static double stop_margin(const SlurmJob *job) {
  return job->wall > 0 ? fmin(STOP_MARGIN, job->wall / 4) : STOP_MARGIN;
}

static bool takes_whole_nodes(const SlurmJob *job) {
  return job->nodes && !job->tasks_per_node && !job->threads;
}

static void add_run_options(Words *o, const SlurmJob *job) {
  Arena *arena = o->arena;
  words_add(o, "--requeue");
  words_add(o, "--open-mode=append");
  words_add(o, arena_printf(arena, "--nodes=%zu", job->nodes ? job->nodes : 1));
  words_add(o, arena_printf(arena, "--ntasks-per-node=%zu",
                            job->tasks_per_node ? job->tasks_per_node : 1));
  words_add(o, takes_whole_nodes(job)
                   ? "--exclusive"
                   : arena_printf(arena, "--cpus-per-task=%zu", job->threads ? job->threads : 1));
  if (job->array)
    words_add(o, arena_printf(arena, "--array=0-%zu", job->array - 1));
  words_add(o, arena_printf(arena, "--signal=B:USR1@%.0f", ceil(stop_margin(job))));
}

// Later options win.
const char **job_sbatch_options(const SlurmJob *job, bool runs, Arena *arena) {
  Words o = {.arena = arena};
  words_add(&o,
            arena_printf(arena, "--job-name=%s%s", job_name(job, arena), runs ? "" : "-gather"));
  const long minutes = lround(ceil(job->wall / 60));
  if (minutes)
    words_add(&o, arena_printf(arena, "--time=%ld:%02ld:00", minutes / 60, minutes % 60));
  if (runs)
    add_run_options(&o, job);
  else
    words_add(&o, "--kill-on-invalid-dep=yes");
  bool skips = false; // A throttle such as --array=0-99%10 is not for the gather.
  for (char *const *option = job->options; *option; option++) {
    skips = **option == '-' ? !runs && names_array(*option) : skips;
    if (!skips)
      words_add(&o, *option);
  }
  if (!runs) {
    words_add(&o, "--nodes=1");
    words_add(&o, "--ntasks=1");
  }
  return o.items;
}

static void put_directives(FILE *out, const SlurmJob *job, bool runs, Arena *arena) {
  put_site(out, job->site, true);
  for (const char **option = job_sbatch_options(job, runs, arena); *option; option++) {
    if (**option == '-')
      fputs("#SBATCH", out);
    put_sbatch_word(out, *option);
    if (!option[1] || *option[1] == '-')
      fputc('\n', out);
  }
}

static void put_assignment(FILE *out, const char *name, const char *value) {
  fprintf(out, "%s=", name);
  quote_shell(out, value);
  fputc('\n', out);
}

// Puts "./" before a path that a program could take for an option.
static const char *as_operand(const char *path, Arena *arena) {
  return *path == '-' ? arena_printf(arena, "./%s", path) : path;
}

static void put_variables(FILE *out, const SlurmJob *job, bool runs, Arena *arena) {
  put_assignment(out, "gambol", job->program);
  put_assignment(out, "folder", job->directory);
  put_assignment(out, "result", as_operand(job->result_path, arena));
  if (!runs)
    return;
  put_assignment(out, "study", as_operand(job->study_path, arena));
  // The last task of an array has the array's own id, by which it would requeue all the others.
  fprintf(out, "job=%s\n",
          job->array ? "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" : "$SLURM_JOB_ID");
  // Slurm sets this only for --cpus-per-task. Otherwise it may be left over from the caller's job.
  if (takes_whole_nodes(job))
    fputs("export SLURM_CPUS_PER_TASK=$((SLURM_CPUS_ON_NODE / ${SLURM_NTASKS_PER_NODE:-1}))\n",
          out);
  if (job->threads)
    fprintf(out, "options=( --threads %zu", job->threads);
  else
    fputs("options=( --threads \"$SLURM_CPUS_PER_TASK\"", out);
  if (job->wall > 0)
    fprintf(out, " --wall %.10gs", job->wall - stop_margin(job));
  if (job->array)
    fprintf(out, " --part \"$SLURM_ARRAY_TASK_ID/%zu\"", job->array);
  fputs(" )\n", out);
}

// A template's lines "# @NAME@" are replaced.
char *job_script(const SlurmJob *job, bool runs, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  char *rest = arena_printf(arena, "%s", runs ? slurm_run_sh : slurm_gather_sh);
  for (const char *line; (line = text_next_line(&rest));) {
    if (strcmp(line, "# @DIRECTIVES@") == 0)
      put_directives(out, job, runs, arena);
    else if (strcmp(line, "# @VARIABLES@") == 0)
      put_variables(out, job, runs, arena);
    else if (strcmp(line, "# @SITE@") == 0)
      put_site(out, job->site, false);
    else
      fprintf(out, "%s\n", line);
  }
  return text_close(&text, arena);
}
