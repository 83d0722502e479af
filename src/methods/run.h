// Runs the cases of a study that are not stored yet, then writes the result file.
#pragma once

#include "engine/parallel/world.h"
#include "gambol.h"

typedef struct {
  const char *study_path, *result_path;
  const char *points_path; // An optional table of points, as in StudySource.
  const char **overrides;
  size_t noverrides;
  int threads;         // 0 stands for as many as there are cores.
  double wall;         // The time limit in s, or 0 for none.
  size_t part, nparts; // `nparts` is 0 if the whole study is run.
  bool retry_failed, fresh, quiet, streams_progress;
  const char *command;
} RunRequest;

// Every rank calls it, and gets the same exit code.
gambol_exit run_study(const World *world, const RunRequest *request);

// What a message advises to run. To repeat `--fresh` would begin yet again.
static inline const char *how_to_resume(const RunRequest *request) {
  return request->fresh ? "the command again without --fresh" : "the same command again";
}
