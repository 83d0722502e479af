// Descriptions of stored values, shared by the code that writes records and that which gathers
// them.
#pragma once

#include "engine/journal/record.h"

#include <math.h>

typedef enum {
  VALUE_REAL,
  VALUE_INTEGER,
  VALUE_WORD, // An index into `words`. The file holds the word.
  VALUE_FLAG, // An index into `words`. The file holds the number, with CF's flag_values.
  VALUE_MASK, // A bit for each word, with CF's flag_masks.
} ValueType;

typedef enum {
  PER_CASE,
  PER_TIME,
  PER_IMPACT,
  PER_NODE,        // a vector per time and node
  PER_NODE_SCALAR, // a number per time and node
  PER_TRIANGLE,    // three numbers
  PER_CELL,        // one number per triangle
  // The study fixes the number of items of these, which is `nitems` of the field.
  PER_OBSTACLE,
  PER_OBSTACLE_VECTOR,
  PER_OBSTACLE_TRACK,  // a vector per time and obstacle
  PER_OBSTACLE_VERTEX, // a vector per corner of a triangle of an obstacle
  NEXTENTS
} Extent;

// The names of the dimensions of times, items and components; NULL for those that it lacks.
static const char *const extent_dimensions[NEXTENTS][3] = {
    [PER_TIME] = {"time"},
    [PER_IMPACT] = {NULL, "impact"},
    [PER_NODE] = {"time", "node", "axis"},
    [PER_NODE_SCALAR] = {"time", "node"},
    [PER_TRIANGLE] = {NULL, "cell", "corner"},
    [PER_CELL] = {NULL, "cell"},
    [PER_OBSTACLE] = {NULL, "scene_obstacle"},
    [PER_OBSTACLE_VECTOR] = {NULL, "scene_obstacle", "axis"},
    [PER_OBSTACLE_TRACK] = {"time", "scene_obstacle", "axis"},
    [PER_OBSTACLE_VERTEX] = {NULL, "scene_obstacle_vertex", "axis"}};

static inline bool is_per_node(Extent extent) {
  return extent == PER_NODE || extent == PER_NODE_SCALAR;
}

// A variable of the result file.
typedef struct {
  const char *name, *units, *doc;
  ValueType type;
  Extent extent;
  const char *const *words;
  size_t nwords;
  const char *key;      // For a parameter, the key by which a study sets it.
  bool automatic;       // Whether it is a parameter that is worked out in each case.
  bool logarithmic;     // Whether its values are evenly spaced in their logarithm.
  size_t slot;          // Where formulas read it, counted from 1; 0 if they cannot.
  const char *error_of; // The output whose error it bounds, or NULL.
  size_t check_index;   // For a field of the check, its place among the check's values.
  size_t nitems;        // The number of its items, if that is the same in all cases; else 0.
} Field;

typedef struct {
  Field *items;
  size_t count;
} Fields;

// What it holds where there is no value.
static inline double field_blank(const Field *field) {
  return field->type == VALUE_REAL ? NAN : field->extent == PER_TRIANGLE ? -1.0 : 0.0;
}

// The values of a field in one case, as [time][item][component]. The items are its impacts, nodes,
// triangles or obstacles, and only their number differs between cases. What a field lacks has the
// length 1.
typedef struct {
  size_t ntimes, nitems, ncomponents;
} Grid;

static inline size_t grid_size(Grid grid) {
  return grid.ntimes * grid.nitems * grid.ncomponents;
}

// The grid that a field has in a record with this header.
static inline Grid field_grid(const Field *field, size_t ntimes, const Record *record) {
  const Extent extent = field->extent;
  const char *const *dimensions = extent_dimensions[extent];
  return (Grid){dimensions[0] ? ntimes : 1,
                !dimensions[1]         ? 1
                : field->nitems        ? field->nitems
                : extent == PER_IMPACT ? record->nimpacts
                : is_per_node(extent)  ? record->nnodes
                                       : record->ntriangles,
                dimensions[2] ? 3 : 1};
}

static inline size_t field_length(const Field *field, size_t ntimes, const Record *record) {
  return field->extent == PER_CASE ? 1 : grid_size(field_grid(field, ntimes, record));
}

static inline size_t fields_length(Fields fields, size_t ntimes, const Record *record) {
  size_t length = 0;
  for (size_t f = 0; f < fields.count; f++)
    length += field_length(&fields.items[f], ntimes, record);
  return length;
}
