// The folder FILE.parts, which holds a run's manifest, journals and locks.
//
// `--fresh` deletes nothing: it begins a new generation of the run, whose files bear its number in
// their names. Earlier generations are removed once it is complete.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
  const char *directory;
  int lock_fd;       // It is -1 until a lock is taken.
  size_t generation; // The generation whose files are listed.
} Parts;

// Locks end with their process, however it dies. They spare wasted work and order the writers; on a
// file system without them every lock succeeds, and atomic renames still keep the files whole.
typedef enum { LOCK_RUN, LOCK_MANIFEST, LOCK_GATHER } Lock;

Parts parts_of(const char *result_path, Arena *arena);

// Returns false if another process still holds the lock after `patience` seconds.
bool parts_lock(Parts *parts, Lock lock, bool exclusive, double patience);
void parts_unlock(const Parts *parts, Lock lock);
bool parts_has_live_run(const Parts *parts); // The caller must hold no lock.

typedef struct {
  const char **paths; // They are sorted.
  size_t count;
} Listing;

// The part of a file's name that tells its generation. It is empty for the first.
const char *parts_mark(const Parts *parts, Arena *arena);
size_t parts_generation_of(const char *path);

// These take the files whose names end in `suffix`: of every generation, or of the present one.
int parts_list_all(const Parts *parts, const char *suffix, Arena *arena, Listing *listing,
                   Error *err);
int parts_list(const Parts *parts, const char *suffix, Arena *arena, Listing *listing, Error *err);
// Removes such files of the generations before `end`.
int parts_remove(const Parts *parts, const char *suffix, size_t end, Error *err);
