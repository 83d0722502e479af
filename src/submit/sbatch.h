// Hands scripts to Slurm.
#pragma once

#include "base/arena.h"

// Saves the script at `path` and submits it. `options` ends with NULL. Gives the job's id.
int sbatch(const char *script, const char *path, const char *const *options, Arena *arena,
           const char **job_id, Error *err);
