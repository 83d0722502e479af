// Adds variables that sum up the samples to a result file that is still being written.
#pragma once

#include "engine/netcdf/result.h"

// An amendment is such a variable. Its dimensions are those of the cases without the last,
// `sample`, followed by `own`.
typedef struct {
  Field field;
  const Dimension *own;
  size_t nown;
  const double *values;
} Amendment;

// An amendment whose name the file has already is left out, since a study's own names come first.
// Several at once cost less, because NetCDF flushes the whole file whenever it turns to writing
// values.
int amend_add(const Result *result, const Amendment *list, size_t count, Error *err);
// The same in two steps. The second writes the values for some combinations of the lists' values.
int amend_define(const Result *result, const Amendment *list, size_t count, Error *err);
int amend_write(const Result *result, const Amendment *list, size_t count, size_t first,
                size_t nlists, Error *err);
// Adds a variable that has just these dimensions.
int amend_add_plain(const Result *result, const Field *field, const Dimension *dimensions,
                    size_t rank, const double *values, Error *err);
// Adds a dimension whose coordinate is the field's words.
int amend_add_words(const Result *result, const Field *field, Error *err);

// Adds a NetCDF group, in which each variable has just its `own` dimensions. Those belong to the
// group, so that it can be opened alone.
int amend_add_group(const Result *result, const char *name, const Amendment *list, size_t count,
                    Error *err);
