#include "base/text/series.h"

#include "base/text/table.h"
#include "base/words.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

// A column that is being read.
typedef struct {
  GivenValues *item;
  size_t index; // In the table.
  Conversion conversion;
  double *values;
} SoughtColumn;

GivenValues *given_find(const GivenSet *given, const char *name) {
  for (size_t i = 0; i < given->count; i++)
    if (strcmp(given->items[i].name, name) == 0)
      return &given->items[i];
  return NULL;
}

static bool is_sought(const void *context, const char *name) {
  const GivenSet *given = context;
  for (size_t i = 0; i < given->count; i++)
    if (strcasecmp(given->items[i].name, name) == 0)
      return true;
  return strcmp(name, "t") == 0;
}

typedef enum { MATCH_NONE, MATCH_SYMBOL, MATCH_ANY_CASE, MATCH_EXACT } NameMatch;

// A column that has one item's exact name serves no other, since "e" and "E" may both be sought.
static NameMatch match(const GivenSet *given, const GivenValues *item, const char *column) {
  if (strcmp(column, item->name) == 0)
    return MATCH_EXACT;
  if (given_find(given, column))
    return MATCH_NONE;
  if (strcasecmp(column, item->name) == 0)
    return MATCH_ANY_CASE;
  return item == given->items && strcmp(column, "t") == 0 ? MATCH_SYMBOL : MATCH_NONE;
}

// The index is the count of the columns if the table has none for the item.
static int find_column(const Table *table, const GivenSet *given, SoughtColumn *sought,
                       Error *err) {
  NameMatch best = MATCH_NONE;
  bool is_repeated = false;
  sought->index = table->ncolumns;
  for (size_t c = 0; c < table->ncolumns; c++) {
    const NameMatch kind = match(given, sought->item, table->columns[c].name);
    is_repeated = kind == best ? best != MATCH_NONE : is_repeated && kind < best;
    if (kind > best) {
      best = kind;
      sought->index = c;
    }
  }
  if (is_repeated)
    return error_set(err, "the column '%s' is repeated", sought->item->name);
  const char *unit = best ? table->columns[sought->index].unit : "";
  const bool is_time = sought->item == given->items;
  if (units_conversion(unit, is_time ? "s" : NULL, &sought->conversion, err) == 0)
    return 0;
  // A solver may have units that we do not know, and its numbers are then kept as they are.
  return is_time ? error_prefix(err, "column 'time'")
                 : units_conversion("", NULL, &sought->conversion, err);
}

// A solver that has diverged writes "NaN" or "-Infinity", which is no fault of the table.
static int read_cell(const Table *table, const SoughtColumn *column, double *value, Error *err) {
  if (table_number(table, column->index, column->conversion, value, err) == 0)
    return 0;
  const char *cell = table->cells[column->index];
  char *end;
  *value = strtod(cell, &end);
  return !*end && !isfinite(*value) ? 0 : error_prefix(err, "column '%s'", column->item->name);
}

static int read_rows(Table *table, SoughtColumn *columns, size_t count, Arena *arena, Error *err) {
  int status;
  while ((status = table_next_row(table, err)) > 0)
    for (SoughtColumn *c = columns; c < columns + count; c++) {
      if (read_cell(table, c, ARENA_PUSH(arena, c->values, c->item->count), err))
        return -1;
      c->item->values = c->values;
      c->item->is_series = true;
    }
  return status;
}

static int read_table(Table *table, GivenSet *given, Arena *arena, Error *err) {
  Words names = {.arena = arena};
  for (size_t c = 0; c < table->ncolumns; c++)
    words_add(&names, table->columns[c].name);
  given->names = words_join(names, ", ");
  SoughtColumn *columns = ARENA_NEW(arena, SoughtColumn, given->count);
  size_t count = 0;
  for (size_t i = 0; i < given->count; i++) {
    columns[count].item = &given->items[i];
    if (find_column(table, given, &columns[count], err))
      return -1;
    count += columns[count].index < table->ncolumns;
    if (!count)
      return error_set(err, "the table has no column 'time', but only: %.200s", given->names);
  }
  if (read_rows(table, columns, count, arena, err))
    return -1;
  return given->items->count ? 0 : error_set(err, "the table has no rows");
}

int series_read(Bytes content, const char *path, GivenSet *given, Arena *arena, Error *err) {
  Table table;
  if (table_open(&table, content, (KnownNames){is_sought, given}, arena, err) ||
      read_table(&table, given, arena, err))
    return error_locate(err, path, table.line);
  return 0;
}
