// Slurm job scripts, from the templates in slurm/.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
  const char *program, *directory; // Both paths are absolute.
  const char *study_path, *result_path;
  size_t nodes, tasks_per_node, threads, array; // Each is 0 if it is not given.
  double wall;                                  // In s; 0 if it is not given.
  char *const *options;                         // The user's options for sbatch, ending with NULL.
  const char *site;                             // The text of the site's profile.
} SlurmJob;

// Reads $GAMBOL_SITE, else gambol/site.sh in the user's configuration folder. "" if there is none.
int site_read(Arena *arena, const char **site, Error *err);

int job_check(const SlurmJob *job, Error *err);
// The options for sbatch of the run or else of the gather, gambol's own and then the user's. They
// end with NULL. A script holds them too, but there a variable such as SBATCH_ACCOUNT would win.
const char **job_sbatch_options(const SlurmJob *job, bool runs, Arena *arena);
// The script of the run, or else of the gather that follows an array.
char *job_script(const SlurmJob *job, bool runs, Arena *arena);
