// Finds the header of a table, and the separator between its cells.
#pragma once

#include "base/text/cells.h"

// Tells the names that the reader of a table can use.
typedef struct {
  bool (*has)(const void *context, const char *name);
  const void *context;
} KnownNames;

typedef struct {
  int line; // The line of the header, from 1.
  char separator;
} TableLayout;

typedef struct {
  const char *name; // with underscores for spaces; "" if the column has none
  const char *unit; // from "name [unit]" or "name (unit)"; else ""
} Heading;

Heading heading_parse(char *cell); // It overwrites the cell.

// A header may be a comment, as numpy.savetxt writes it.
int header_split(RowCells *row, const char *line, char separator, Error *err);

// The header is the line above the first row of data that names the most known columns. It fails,
// with the line at fault in layout->line, if a row of data would be left above that.
int header_find(const char *text, KnownNames known, TableLayout *layout, Error *err);
