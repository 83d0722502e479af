#include "engine/export/csv.h"

#include "base/diagnostics.h"
#include "base/number.h"
#include "base/param.h"
#include "base/text/quote.h"
#include "engine/report/findings.h"

#include <math.h>
#include <string.h>

enum { VALUES_PER_BLOCK = 1 << 18 };

typedef enum { CSV_VARIABLE, CSV_TIME, CSV_REASON } CsvColumnKind;

typedef struct {
  CsvColumnKind kind;
  ResultVariable *variable; // NULL for the time. For the reason, it is the status.
  double *values;           // The values of a block of cases.
} CaseColumn;

typedef struct {
  CaseColumn *columns;
  size_t ncolumns, values_per_case;
  bool has_row_per_time;
  const double *times;
  size_t nrows; // The rows of each case.
} CaseTable;

static void add_column(CaseTable *table, CsvColumnKind kind, ResultVariable *v, Arena *arena) {
  *ARENA_PUSH(arena, table->columns, table->ncolumns) = (CaseColumn){kind, v, NULL};
  table->values_per_case += v ? v->width : 0;
  table->has_row_per_time |= !v || v->role == ROLE_SERIES;
}

// Parameters that were worked out count too, so that a design's table can tell them from inputs.
static bool is_bookkeeping(const ResultVariable *v) {
  static const char *const names[] = {"status",       "attempts", "steps",      "seconds",
                                      "time_reached", "warning",  "method_used"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(v->name, names[i]) == 0)
      return true;
  return v->is_automatic;
}

// The columns are the case, its parameters, the time, the outputs, and last how the case went.
static void list_all_columns(const Result *result, CaseTable *table) {
  ResultVariable *first = result->variables, *end = first + result->nvariables,
                 *number = result_find(result, "case");
  bool has_series = false;
  add_column(table, CSV_VARIABLE, number, result->arena);
  for (ResultVariable *v = first; v < end; v++) {
    has_series |= v->role == ROLE_SERIES;
    if (v->role == ROLE_LABEL)
      add_column(table, CSV_VARIABLE, v, result->arena);
  }
  if (has_series)
    add_column(table, CSV_TIME, NULL, result->arena);
  for (int bookkeeping = 0; bookkeeping < 2; bookkeeping++)
    for (ResultVariable *v = first; v < end; v++)
      if (v != number && is_bookkeeping(v) == bookkeeping &&
          (v->role == ROLE_CASE || v->role == ROLE_SERIES || v->role == ROLE_IMPACT))
        add_column(table, CSV_VARIABLE, v, result->arena);
  add_column(table, CSV_REASON, result_find(result, "status"), result->arena);
}

static const char *column_name(const CaseColumn *column) {
  return !column->variable            ? "time"
         : column->kind == CSV_REASON ? "reason"
                                      : column->variable->name;
}

// The name of a vector or a matrix stands for its components.
static bool selects(const char *wanted, const char *name) {
  if (!starts_with(name, wanted))
    return false;
  const char *rest = name + strlen(wanted);
  bool is_selected = !*rest;
  for (int c = 0; c < MATRIX; c++)
    is_selected |= strcmp(rest, shape_suffix(MATRIX, c)) == 0 ||
                   (c < VECTOR && strcmp(rest, shape_suffix(VECTOR, c)) == 0);
  return is_selected;
}

// Gives the indices among `names` of those that the request selects, each once.
static int select_names(Words names, CsvRequest *request, size_t **chosen, size_t *count,
                        Error *err) {
  bool *is_taken = ARENA_NEW(names.arena, bool, names.count);
  *chosen = ARENA_NEW(names.arena, size_t, names.count);
  *count = 0;
  for (size_t w = 0; w < request->columns.count; w++) {
    Suggestion suggestion = {.wrong = request->columns.items[w]};
    const bool is_exact = is_among(suggestion.wrong, names.items);
    bool is_found = false;
    for (size_t i = 0; i < names.count; i++) {
      suggestion_offer(&suggestion, names.items[i]);
      if (is_exact ? strcmp(suggestion.wrong, names.items[i]) != 0
                   : !selects(suggestion.wrong, names.items[i]))
        continue;
      if (!is_taken[i])
        (*chosen)[(*count)++] = i;
      is_found = is_taken[i] = true;
    }
    request->is_at_fault = !is_found;
    if (!is_found)
      return error_set(err, "the export has no column '%s'%s", suggestion.wrong,
                       suggestion_hint(&suggestion));
  }
  return 0;
}

// A fixed parameter may be asked for too, which tells the rows of several exports apart.
static int select_columns(const Result *result, CsvRequest *request, CaseTable *table, Error *err) {
  CaseTable all = *table;
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if (v->role == ROLE_FIXED)
      add_column(&all, CSV_VARIABLE, v, result->arena);
  Words names = {.arena = result->arena};
  for (size_t c = 0; c < all.ncolumns; c++)
    words_add(&names, column_name(&all.columns[c]));
  size_t *chosen, count;
  if (select_names(names, request, &chosen, &count, err))
    return -1;
  *table = (CaseTable){0};
  for (size_t i = 0; i < count; i++)
    add_column(table, all.columns[chosen[i]].kind, all.columns[chosen[i]].variable, result->arena);
  return 0;
}

// The same for a method's own table, all of whose rows have the same cells.
static int select_cells(SummaryCell *table, CsvRequest *request, Error *err) {
  Words names = {.arena = table->arena};
  for (const SummaryCell *cell = table->first->first; cell; cell = cell->next)
    words_add(&names, cell->name);
  size_t *chosen, count;
  if (select_names(names, request, &chosen, &count, err))
    return -1;
  for (SummaryCell *row = table->first; row; row = row->next) {
    const SummaryCell whole = *row;
    row->first = row->last = NULL;
    for (size_t i = 0; i < count; i++) {
      const SummaryCell *cell = summary_find(&whole, names.items[chosen[i]]);
      summary_add(row, cell->name, cell->kind, cell->number)->text = cell->text;
    }
  }
  return 0;
}

static bool is_per_impact(const CaseColumn *column) {
  return column->variable && column->variable->role == ROLE_IMPACT;
}

static size_t count_cells(const CaseColumn *column) {
  return is_per_impact(column) ? column->variable->width : 1;
}

static void write_header(const CaseTable *table, Arena *arena, FILE *out) {
  const char *separator = "";
  for (const CaseColumn *c = table->columns; c < table->columns + table->ncolumns; c++)
    for (size_t k = 0; k < count_cells(c); k++, separator = ",") {
      fputs(separator, out);
      quote_spreadsheet(out, is_per_impact(c) ? arena_printf(arena, "%s_%zu", column_name(c), k)
                                              : column_name(c));
    }
  fputc('\n', out);
}

// Readers skip an empty line, so a missing value that is alone in its row is spelt out.
static void write_cell(const ResultVariable *v, double value, bool is_alone, FILE *out) {
  if (v && !v->is_mask && value >= 0 && value < (double)v->nwords)
    quote_spreadsheet(out, v->words[(size_t)value]);
  else if (!isnan(value))
    fputs(number_text(value).text, out);
  else if (is_alone)
    fputs("\"\"", out);
}

static void write_row(const CaseTable *table, size_t index, size_t row, const char *reason,
                      FILE *out) {
  const bool is_alone = table->ncolumns == 1;
  bool is_first = true;
  for (const CaseColumn *c = table->columns; c < table->columns + table->ncolumns; c++)
    for (size_t k = 0; k < count_cells(c); k++, is_first = false) {
      const ResultVariable *v = c->variable;
      if (!is_first)
        fputc(',', out);
      if (!v)
        write_cell(NULL, table->times ? table->times[row] : NAN, is_alone, out);
      else if (c->kind == CSV_VARIABLE)
        write_cell(v, c->values[index * v->width + (v->role == ROLE_SERIES ? row : k)], is_alone,
                   out);
      else if (*reason)
        quote_spreadsheet(out, reason);
      else
        write_cell(NULL, NAN, is_alone, out);
    }
  fputc('\n', out);
}

static int write_block(const Result *result, const CaseTable *table, size_t first, size_t count,
                       FILE *out, Error *err) {
  const double *statuses = NULL;
  for (const CaseColumn *c = table->columns; c < table->columns + table->ncolumns; c++) {
    if (c->variable && result_read(result, c->variable, first, count, c->values, err))
      return -1;
    statuses = c->kind == CSV_REASON ? c->values : statuses;
  }
  SCOPED Arena scratch = {0};
  for (size_t i = 0; i < count; i++) {
    const char *reason = "";
    if (statuses && statuses[i] > GAMBOL_STATUS_PENDING &&
        result_read_reason(result, first + i, &scratch, &reason, err))
      return -1;
    for (size_t row = 0; row < table->nrows; row++)
      write_row(table, i, row, reason, out);
  }
  return 0;
}

int export_csv(const Result *result, CsvRequest *request, FILE *out, Error *err) {
  Summary summary;
  if (summary_read(result, request->summarise, FOR_EXPORT, &summary, err))
    return -1;
  if (summary.exported.first) {
    if (request->columns.count && select_cells(&summary.exported, request, err))
      return -1;
    summary_print_csv(out, &summary);
    return 0;
  }
  CaseTable table = {0};
  list_all_columns(result, &table);
  if (request->columns.count && select_columns(result, request, &table, err))
    return -1;
  table.nrows = 1;
  if (table.has_row_per_time &&
      result_read_times(result, result->arena, &table.times, &table.nrows, err))
    return -1;
  const size_t block = 1 + VALUES_PER_BLOCK / (1 + table.values_per_case);
  for (CaseColumn *column = table.columns; column < table.columns + table.ncolumns; column++)
    column->values =
        ARENA_NEW(result->arena, double, column->variable ? block * column->variable->width : 0);
  write_header(&table, result->arena, out);
  for (size_t first = 0; first < result->ncases && !ferror(out); first += block)
    if (write_block(result, &table, first,
                    result->ncases - first < block ? result->ncases - first : block, out, err))
      return -1;
  return 0;
}
