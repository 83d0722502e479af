// What a result file holds. docs/results.md describes the layout.
#pragma once

#include "base/error.h"
#include "engine/journal/field.h"

typedef struct Result Result;

enum { LAYOUT_VERSION = 2, FIXED = -1 };
#define METHOD_ATTRIBUTE "method"
#define DATA_ATTRIBUTE "calibration_data" // The data of the experiments.
#define LONG_REASONS "long_reasons"       // The group of the reasons that `reason` has no room for.
#define CUT_MARK " [...]"
#define MODEL_ATTRIBUTE "model_description" // It describes a user's own model.
#define AUTOMATIC_COMMENT "worked out in each case"
extern const char *const status_names[NSTATUSES];

typedef struct {
  const char *name;
  size_t length;
} Dimension;

// A variable known before any case runs: a parameter or a coordinate.
typedef struct {
  Field field;
  int dimension;        // The index of its dimension, or FIXED.
  const double *values; // If it is NULL, the schema's `draw` gives the values.
  const void *source;
} Label;

typedef struct {
  const char *name, *text;
} Attribute;

typedef struct {
  Dimension *dimensions; // The dimensions of the cases.
  size_t ndimensions, ncases;
  const double *times;
  size_t ntimes;
  bool has_time;
  size_t least_reason_length; // The room for reasons that the gather adds to the records.

  Label *labels;
  size_t nlabels;
  double (*draw)(const void *context, const void *source, size_t index);
  // Optional: adds to the file once its cases are in it.
  int (*amend)(const void *context, const Result *result, Error *err);
  const void *context;

  Fields result;
  Fields check;     // What `verify` adds; none if it is off.
  size_t nverified; // Roughly how many cases are checked.
  Attribute *attributes;
  size_t nattributes;
} Schema;

// Whether so few cases are checked that the errors are mostly NaN.
static inline bool schema_verifies_few(const Schema *schema) {
  return 4 * schema->nverified < schema->ncases;
}
