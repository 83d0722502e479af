// Tables as people, scripts and spreadsheets save them: any common separator, quotes, decimal
// commas, titles and comments above the header, empty rows, units beside or under the names.
#pragma once

#include "base/file.h"
#include "base/text/header.h"
#include "base/text/marks.h"
#include "base/text/units.h"

typedef struct {
  const char *name, *unit; // as in a Heading

  // These are looked for only if the name is not known. A missing value is neither.
  bool has_numbers;
  const char *first_text; // NULL if there is none
} TableColumn;

// A copy reads the remaining rows again, but shares the cells.
typedef struct {
  const char *text;
  TableLayout layout;
  TableColumn *columns;
  size_t ncolumns;
  int line;     // The line on which the latest row starts, or that of the latest error.
  char **cells; // The cells of the latest row, one for each column.

  const char *rest;
  int next_line;
  bool is_stored;     // Whether it was stored with a run, which has accepted it.
  bool has_row_names; // Whether each row starts with a name that has no heading, as in R.
  Marks marks;
  RowCells *row;
} Table;

// Checks that a file's content is UTF-8, and overwrites it. That must outlive the table.
int table_open(Table *table, Bytes content, KnownNames known, Arena *arena, Error *err);

// Opens what stored_table_write gave, or what release 0.1.0 stored.
int table_open_stored(Table *table, const char *stored, KnownNames known, Arena *arena, Error *err);

// 1 for a row, 0 at the end, -1 for an error.
int table_next_row(Table *table, Error *err);

// Reads a cell of the latest row as a finite number.
int table_number(const Table *table, size_t column, Conversion conversion, double *value,
                 Error *err);

bool table_cell_is_missing(const char *cell); // as spreadsheets, numpy and R mark that

bool table_names_remarks(const char *name); // such as "note"
// Whether a column whose name is not known is one of remarks: it has such a name, or no number.
bool table_holds_remarks(const TableColumn *column);
