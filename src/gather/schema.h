// What a result file holds. docs/results.md describes the layout.
#pragma once

#include "store/field.h"

enum { LAYOUT_VERSION = 1, NSTATUSES = 8, FIXED = -1 };
#define AUTOMATIC_COMMENT "worked out by the model"
extern const char *const status_names[NSTATUSES];

typedef struct {
  const char *name;
  size_t length;
} Dimension;

// A variable known before any case runs: a parameter or a coordinate.
typedef struct {
  Field field;
  int dimension;        // its index, or FIXED
  const double *values; // NULL: ask the schema's `draw`
  const void *source;
} Label;

typedef struct {
  const char *name, *text;
} Attribute;

typedef struct {
  Dimension *dimensions; // of the cases
  size_t ndimensions, ncases;
  const double *times;
  size_t ntimes;

  Label *labels;
  size_t nlabels;
  double (*draw)(const void *context, const void *source, size_t index);
  const void *context;

  Fields result, check; // of the two kinds of record; no check fields if nothing is verified
  Attribute *attributes;
  size_t nattributes;
} Schema;
