// Reads measured histories: tables with a column `time`, and one for each value.
#pragma once

#include "base/drive/curve.h"
#include "base/file.h"

typedef struct {
  const char *name;
  const char *units; // SI; NULL if it may measure anything.

  // The reader fills these in.
  double *values;  // NULL if the file has no such column.
  double rounding; // The unit of the values' last digit, or 0 if that does not show.
} TimedColumn;

typedef struct {
  TimedColumn *columns; // At least one must be in the file.
  size_t ncolumns;
  bool allows_others; // Whether the file may hold columns of other numbers.

  // The reader fills these in. There are two rows or more, and their times rise.
  double *times;
  size_t nrows;
  int first_line, last_line;
} TimedTable;

// Overwrites the content. Messages start with the path and the line.
int timed_table_read(TimedTable *table, Bytes content, const char *path, Arena *arena, Error *err);
