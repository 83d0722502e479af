// How the cases are cut into windows, which are gathered at once, and the variables into chunks,
// which are stored and read at once.
#pragma once

#include "engine/netcdf/slab.h"
#include "engine/netcdf/survey.h"

// A box in the dimensions of a variable. In those of the cases it covers consecutive cases.
typedef struct {
  size_t lengths[MAX_RANK];
} Box;

// Places a box at the case `first`, and cuts it off at the ends of the dimensions. Returns its
// number of cases.
size_t box_place(const Schema *schema, const Box *box, size_t first, size_t *start, size_t *count);

typedef struct {
  const Survey *survey;
  size_t window_cases; // roughly
  Box window;          // It holds whole chunks, so that none is written twice.
} Tiling;

Tiling tiling_create(const Survey *survey);
double tiling_file_bytes(const Tiling *tiling); // roughly

typedef struct {
  Box cases;
  Grid grid;       // The part of each case's values that it holds.
  bool is_chunked; // If not, the variable is stored in one piece.
  bool is_deflated;
} Chunk;

// `is_repetitive` says of a value per case that most cases have the same.
Chunk chunk_of_field(const Tiling *tiling, const Field *field, bool is_repetitive);
Chunk chunk_of_reason(const Tiling *tiling);
