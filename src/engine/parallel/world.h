// The processes of a run. Where there is only one, MPI is never started.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
  int rank, size;
  int launched; // How many tasks the launcher says that it has started for this command.
  bool has_mpi;
  int cores; // This rank's share of the cores that it may run on.
} World;

// Ranks work together only if they were all given the same `command`. Otherwise each works alone.
int world_start(World *world, const char *command, Error *err);
void world_finish(const World *world);

// Every rank must call these in the same order. The ranks that wait for rank 0 sleep meanwhile.
int world_share_number(const World *world, int number);
const char *world_share_text(const World *world, const char *text, Arena *arena);
int world_largest(const World *world, int number);

const char *world_mpi_version(Arena *arena);
