#include "base/drive/history_file.h"

#include "base/diagnostics.h"
#include "base/number.h"
#include "base/text/table.h"
#include "base/words.h"

#include <strings.h>

// So many large values must differ from the one before, or their being round shows nothing.
enum { FEWEST_CHANGES = 32, MOST_DIGITS = 11 };

// Where a column is in the file, and where its numbers go.
typedef struct {
  size_t index;
  Conversion conversion;
  double **values;
} ColumnSource;

static TimedColumn *column_named(const TimedTable *wanted, const char *name) {
  for (size_t c = 0; c < wanted->ncolumns; c++)
    if (strcasecmp(name, wanted->columns[c].name) == 0)
      return &wanted->columns[c];
  return NULL;
}

static bool is_known(const void *wanted, const char *name) {
  return strcasecmp(name, "time") == 0 || column_named(wanted, name);
}

static const char *list_names(const TimedTable *wanted, const char *separator, Arena *arena) {
  Words names = {.arena = arena};
  for (size_t c = 0; c < wanted->ncolumns; c++)
    words_add(&names, arena_printf(arena, "'%s'", wanted->columns[c].name));
  return words_join(names, separator);
}

static bool has_column(const Table *table, const char *name) {
  for (size_t c = 0; c < table->ncolumns; c++)
    if (strcasecmp(table->columns[c].name, name) == 0)
      return true;
  return false;
}

// A value without a column stays constant, so a column that may be meant for it is not passed over.
static int check_other_column(const TimedTable *wanted, const Table *table,
                              const TableColumn *other, Arena *arena, Error *err) {
  if (!*other->name || table_holds_remarks(other))
    return 0;
  if (!wanted->allows_others)
    return error_set(err, "the column '%s' is not one of 'time', %s", other->name,
                     list_names(wanted, ", ", arena));
  Suggestion suggestion = {.wrong = other->name};
  for (size_t c = 0; wanted->ncolumns > 1 && c < wanted->ncolumns; c++)
    if (!has_column(table, wanted->columns[c].name))
      suggestion_offer(&suggestion, wanted->columns[c].name);
  return *suggestion.best ? error_set(err, "the column '%s' is not used%s", other->name,
                                      suggestion_hint(&suggestion))
                          : 0;
}

// The time comes first among the sources.
static int choose_columns(TimedTable *wanted, const Table *table, ColumnSource *sources,
                          size_t *count, Arena *arena, Error *err) {
  *count = 1;
  for (size_t c = 0; c < table->ncolumns; c++) {
    const TableColumn *column = &table->columns[c];
    if (!is_known(wanted, column->name)) {
      if (check_other_column(wanted, table, column, arena, err))
        return -1;
      continue;
    }
    for (size_t earlier = 0; earlier < c; earlier++)
      if (strcasecmp(table->columns[earlier].name, column->name) == 0)
        return error_set(err, "the column '%s' is repeated", column->name);
    TimedColumn *own = strcasecmp(column->name, "time") ? column_named(wanted, column->name) : NULL;
    ColumnSource *source = own ? &sources[(*count)++] : sources;
    *source = (ColumnSource){c, .values = own ? &own->values : &wanted->times};
    if (units_conversion(column->unit, own ? own->units : "s", &source->conversion, err))
      return error_prefix(err, "column '%s'", column->name);
  }
  if (!sources->values || *count == 1)
    return error_set(err, "the header needs the columns 'time' and %s",
                     list_names(wanted, " or ", arena));
  return 0;
}

static int read_row(TimedTable *wanted, const Table *table, const ColumnSource *sources,
                    size_t count, Arena *arena, Error *err) {
  const size_t row = wanted->nrows++;
  for (const ColumnSource *source = sources; source < sources + count; source++) {
    const char *name = table->columns[source->index].name;
    double *values = *source->values = arena_grow(arena, *source->values, row, sizeof(double));
    if (table_cell_is_missing(table->cells[source->index]))
      return error_set(err, "the history has a gap: column '%s' has no value", name);
    if (table_number(table, source->index, source->conversion, &values[row], err))
      return error_prefix(err, "column '%s'", name);
  }
  const double *times = *sources->values;
  if (row && !(times[row] > times[row - 1]))
    return error_set(err, "the time must rise from row to row, but %s s follows %s s%s",
                     number_text(times[row]).text, number_text(times[row - 1]).text,
                     times[row] == times[row - 1] ? "; for a jump, give two rows close together"
                                                  : "");
  wanted->first_line = row ? wanted->first_line : table->line;
  wanted->last_line = table->line;
  return 0;
}

// The greatest power of ten of which the large values are multiples, in the unit of the file. Small
// values may have more decimals, as they do under "%g".
static double find_rounding(const double *values, size_t count, double factor) {
  double largest = 0;
  for (size_t row = 0; row < count; row++)
    largest = fmax(largest, fabs(values[row]));
  double unit = factor * pow(10, floor(log10(largest / factor)));
  size_t changes = 0;
  int digits = 1;
  for (size_t row = 1; row < count && digits < MOST_DIGITS; row++) {
    if (fabs(values[row]) < largest / 2 || values[row] == values[row - 1])
      continue;
    changes++;
    for (; digits < MOST_DIGITS && fabs(values[row] / unit - rint(values[row] / unit)) > 1e-4;
         digits++)
      unit /= 10;
  }
  return changes >= FEWEST_CHANGES && digits < MOST_DIGITS ? unit : 0;
}

static int read_table(TimedTable *wanted, Table *table, Arena *arena, Error *err) {
  ColumnSource *sources = ARENA_NEW(arena, ColumnSource, 1 + wanted->ncolumns);
  size_t count;
  if (choose_columns(wanted, table, sources, &count, arena, err))
    return -1;
  for (int more; (more = table_next_row(table, err));)
    if (more < 0 || read_row(wanted, table, sources, count, arena, err))
      return -1;
  if (wanted->nrows < 2)
    return error_set(err, "a history needs two rows or more");
  for (size_t s = 1; s < count; s++) {
    TimedColumn *column = column_named(wanted, table->columns[sources[s].index].name);
    column->rounding = find_rounding(column->values, wanted->nrows, sources[s].conversion.factor);
  }
  return 0;
}

int timed_table_read(TimedTable *wanted, Bytes content, const char *path, Arena *arena,
                     Error *err) {
  Table table;
  if (table_open(&table, content, (KnownNames){is_known, wanted}, arena, err) ||
      read_table(wanted, &table, arena, err))
    return error_locate(err, path, table.line);
  return 0;
}
