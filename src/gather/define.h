// Dimensions, variables and attributes of a NetCDF file being written. Private to this folder.
#pragma once

#include "gather/slab.h"
#include "gather/survey.h"

// Once a call has failed the later ones do nothing, so that the status need be checked only once.
typedef struct {
  int id, status;
  int cause; // errno at the failure
  Arena *arena;
} NcFile;

void nc_note(NcFile *file, int status);
#define NC_TRY(file, call) ((file)->status ? (void)0 : nc_note(file, call))

typedef struct {
  int id;
  size_t rank, lengths[MAX_RANK];
} NcVariable;

typedef struct {
  NcVariable status, number, attempts, reason;
  NcVariable *result, *check; // per field; the rank of a fixed one is 0
} CaseVariables;

// Defines everything, and writes all that does not come from records.
CaseVariables define_file(NcFile *file, const Survey *survey);
