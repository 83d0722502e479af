// Opens NetCDF files without HDF5's file locks, and with a small cache of chunks.
#include "engine/netcdf/define.h"

#include "base/file.h"

#include <errno.h>
#include <netcdf.h>
#include <stdlib.h>

#define LOCKING "HDF5_USE_FILE_LOCKING"

// Each variable has this cache. Our readers go through the cases in order, so a row of chunks will
// do.
enum { CACHE_BYTES = 2 << 20, CACHE_SLOTS = 521 };

// Many clusters' file systems have no locks, and we need none: a result is written under a private
// name and then renamed. NetCDF offers only this variable to turn them off. HDF5 reads it by the
// time that it opens its first file. It is then put back, so that users' commands do not get it.
int open_unlocked(int (*call)(const char *, int, int *), const char *path, int mode, int *id) {
  Arena arena = {0};
  const char *users = getenv(LOCKING);
  users = users ? arena_printf(&arena, "%s", users) : NULL;
  setenv(LOCKING, "FALSE", true);
  nc_set_chunk_cache(CACHE_BYTES, CACHE_SLOTS, 1);
  // Absolute, so that NetCDF cannot take the name for an address.
  const int status = call(path_absolute(path, &arena), mode, id), cause = errno;
  if (users)
    setenv(LOCKING, users, true);
  else
    unsetenv(LOCKING);
  arena_free(&arena);
  errno = cause;
  return status;
}
