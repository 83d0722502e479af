// Opens NetCDF files, and defines their dimensions, variables and attributes. Private to this
// folder.
#pragma once

#include "engine/netcdf/chunks.h"

// Once a call has failed the later ones do nothing, so that the status need be checked only once.
typedef struct {
  int id, status;
  int cause; // The errno at the failure.
  Arena *arena;
} NcFile;

// Opens a file without HDF5's locks. `call` is nc_open or nc_create, and this gives its status.
int open_unlocked(int (*call)(const char *, int, int *), const char *path, int mode, int *id);

void nc_note(NcFile *file, int status);
const char *nc_explain(const NcFile *file);
#define NC_TRY(file, call) ((file)->status ? (void)0 : nc_note(file, call))

typedef struct {
  int id;
  size_t rank, lengths[MAX_RANK];
  Chunk chunk; // Only a variable per case has one.
} NcVariable;

typedef struct {
  NcVariable status, number, attempts, reason;
  NcVariable *result, *check; // One for each field. That of a fixed field has the rank 0.
  struct {
    int group, number, text;
  } long_reasons; // All are 0 if every reason fits in `reason`.
} CaseVariables;

// `type` is an nc_type. Dimensions are defined as they are first named.
NcVariable define_variable(NcFile *file, const Field *field, int type, const Dimension *dimensions,
                           size_t rank);
// A variable whose values are known, so that put_values can write them. Words are given as indices.
NcVariable define_known(NcFile *file, const Field *field, const Dimension *dimensions, size_t rank,
                        const double *values);
// Writes the box of a variable that starts at `start` and has these lengths.
void put_values(NcFile *file, const NcVariable *variable, const Field *field, const size_t *start,
                const size_t *lengths, const double *values);

// Spreads a grid over the dimensions that a field has after those of the cases.
void grid_spread(const Field *field, Grid grid, size_t *lengths);

// Defines everything, and writes all that does not come from records.
CaseVariables define_file(NcFile *file, const Tiling *tiling);

// Lists the variables and the global attributes that the file has so far.
void inventory_write(NcFile *file);
