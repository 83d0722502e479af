// The designs `table` and `from`: a case per row, or else a whole sample per row.
#include "base/number.h"
#include "base/text/table_stored.h"
#include "base/words.h"
#include "study/read/reader.h"
#include "study/user_model.h"

#include <ctype.h>
#include <strings.h>

// With no model, or a command, a column may be a variable that only a formula names.
typedef struct {
  const Study *study;
  NameIndex in_formulas;
  const Node *derived; // It may be NULL.
} Names;

static Names names_of(Reader *r, const Node *derived) {
  Names names = {.study = r->study, .derived = derived};
  if (study_is_solved(r->study))
    return names;
  names.in_formulas = index_formula_names(r->study, r->arena);
  Formula formula;
  size_t offset;
  for (size_t i = 0; derived && i < derived->count; i++)
    if (formula_parse(derived->items[i].text, r->arena, &formula, &offset, &(Error){""}) == 0)
      for (size_t n = 0; n < formula.nnames; n++)
        name_index_set(&names.in_formulas, formula.names[n].name, i, r->arena);
  return names;
}

static bool is_known(const void *context, const char *name) {
  const Names *names = context;
  return name_index_find(&names->in_formulas, name) != NO_SUCH_NAME ||
         study_setting_in_any_case(names->study, name);
}

typedef struct {
  Setting *setting; // NULL if the column is not read
  Conversion conversion;
} Column;

static void refuse_unless_remarks(Reader *r, const Table *table, size_t column, Place header) {
  const char *name = table->columns[column].name;
  Suggestion suggestion = {.wrong = name};
  if (r->study->is_chained) {
    diagnose_error(r->log, r->study->design_place,
                   "'%s' gives values of %s, which this study lacks; add '%s:' under 'variables', "
                   "and use it as that study did",
                   r->study->table_path, name, name);
    return;
  }
  if (is_remarks(r, table, column, header, &suggestion))
    return;
  for (size_t i = 0; i < r->study->nsettings; i++)
    suggestion_offer(&suggestion, r->study->settings[i].name);
  diagnose_error(
      r->log, header, "model '%s' has no parameter '%s'%s If it holds remarks, name it 'note'",
      r->study->model->name, name, *suggestion.best ? suggestion_hint(&suggestion) : ".");
}

void fill_from_table(Reader *r, Setting *s, Place place) {
  if (s->param->type == PARAM_FILE || setting_is_history(s)) {
    s->words = NULL;
    s->nwords = 0;
  }
  s->fill = FILL_TABLE;
  s->order = s->is_unknown ? s->order : ++r->settings_read;
  s->place = place;
}

// A range yields to a column in silence, unless there is a sample that it could be meant for.
static void warn_of_replacing(Reader *r, const Setting *s) {
  if (!s->order || r->source->points_path)
    return;
  if (s->fill == FILL_FIXED || s->fill == FILL_FORMULA)
    diagnose_warning(r->log, s->place, CODE(column_replaces_value),
                     "%s: the table's column replaces this %s", s->name,
                     s->fill == FILL_FIXED ? "value" : "formula");
  else if (r->study->draws && s->fill == FILL_SAMPLED)
    diagnose_warning(
        r->log, s->place, CODE(column_replaces_value),
        "%s: the table's column replaces this range, so the sample does not scatter it", s->name);
}

static Column claim_column(Reader *r, const TableColumn *column, Place place, size_t max_rows) {
  Setting *s = study_setting_in_any_case(r->study, column->name);
  Conversion conversion;
  Error err;
  if (setting_is_column(s)) {
    diagnose_error(r->log, place, "the column '%s' is repeated", s->name);
  } else if (s->fill == FILL_LIST && !r->source->points_path) {
    diagnose_error(r->log, s->place, "%s has both a list and a column in the table", s->name);
  } else if (units_conversion(column->unit, setting_units(s), &conversion, &err)) {
    diagnose_error(r->log, place, "column '%s': %s", s->name, err.text);
  } else {
    warn_of_replacing(r, s);
    fill_from_table(r, s, place);
    s->fill = r->study->draws ? FILL_ROW : FILL_TABLE;
    s->values = ARENA_NEW(r->arena, double, max_rows);
    return (Column){s, conversion};
  }
  return (Column){0};
}

int read_cell(Reader *r, const Table *table, size_t column, Setting *s, Conversion conversion,
              double *value, Error *err) {
  char *cell = table->cells[column], buffer[MAX_NUMBER_LENGTH + 1];
  for (char *c = cell; s->param->type == PARAM_CHOICE && *c; c++)
    *c = (char)tolower((unsigned char)*c);
  const char *text =
      setting_has_words(s) ? cell : marks_plain_number(table->marks, cell, buffer, err);
  if (!text)
    return -1;
  if ((conversion.decade || conversion.factor != 1) && number_parse(text, value))
    return read_scalar(r, number_text(units_convert(conversion, *value)).text, s, value, err);
  return read_scalar(r, text, s, value, err);
}

// Their count if there is none.
static size_t find_column(const Table *table, const char *name) {
  size_t c = 0;
  while (c < table->ncolumns && strcasecmp(table->columns[c].name, name) != 0)
    c++;
  return c;
}

static bool is_export(const Table *table) {
  const size_t number = find_column(table, "case");
  return number < table->ncolumns && table->columns[number].has_numbers &&
         find_column(table, "status") < table->ncolumns &&
         find_column(table, "reason") < table->ncolumns;
}

// An export with series has a row per case and time. `cases` gives the row of each case so far.
static bool repeats_a_case(Reader *r, const Table *table, const Column *columns, size_t row,
                           NameIndex *cases) {
  const char *number = table->cells[find_column(table, "case")];
  const size_t earlier = name_index_find(cases, number);
  bool is_same = earlier != NO_SUCH_NAME;
  for (size_t c = 0; is_same && c < table->ncolumns; c++)
    is_same = !columns[c].setting ||
              columns[c].setting->values[earlier] == columns[c].setting->values[row];
  if (!is_same)
    name_index_set(cases, arena_printf(r->arena, "%s", number), row, r->arena);
  return is_same;
}

static size_t read_rows(Reader *r, Table *table, const Column *columns, const char *path) {
  size_t row = 0;
  NameIndex cases = {0};
  Error err;
  for (int more; r->log->errors < MAX_TABLE_ERRORS && (more = table_next_row(table, &err));) {
    const Place place = {path, r->study->is_chained ? 0 : table->line, 0};
    if (more < 0) {
      diagnose_error(r->log, place, "%s", err.text);
      return row + 1;
    }
    for (size_t c = 0; c < table->ncolumns; c++) {
      Setting *s = columns[c].setting;
      if (s && read_cell(r, table, c, s, columns[c].conversion, &s->values[row], &err))
        diagnose_error(r->log, place, "column '%s': %s", s->name, err.text);
      // Only the first column may go without a name: pandas writes its index there.
      if (c > 0 && !*table->columns[c].name && *table->cells[c])
        diagnose_error(r->log, place, "column %zu has a value but no name", c + 1);
    }
    row += !r->table_is_export || !repeats_a_case(r, table, columns, row, &cases);
  }
  return row;
}

static int open_table(Reader *r, const char *path, KnownNames known, Table *table) {
  Study *study = r->study;
  const char *stored = r->source->table_text;
  Bytes content = {0};
  Error err;
  if (!stored && study->is_chained) {
    error_write(&err, "no result can be read here");
    stored =
        r->source->read_rows ? r->source->read_rows(r->source, study, path, r->arena, &err) : NULL;
    if (!stored)
      return refuse(r->log, study->design_place, "from: %s", err.text);
  }
  if (!stored && file_read(path, MAX_INPUT_BYTES, r->arena, &content, &err))
    return refuse(r->log, study->design_place, "cannot read the table '%s': %s", path, err.text);
  if (stored ? table_open_stored(table, stored, known, r->arena, &err)
             : table_open(table, content, known, r->arena, &err))
    return refuse(r->log, (Place){path, table->line, 0}, "%s", err.text);
  study->table_text = stored ? stored : stored_table_write(table->text, table->layout, r->arena);
  return 0;
}

// Whether a column that names no setting brings in a variable. Without a model of its own to hold
// it against, any column of numbers does.
static bool is_new_variable(const Reader *r, const Names *names, const Table *table, size_t c) {
  const TableColumn *column = &table->columns[c];
  if (study_is_solved(r->study))
    return false;
  if (r->study->is_chained || name_index_find(&names->in_formulas, column->name) != NO_SUCH_NAME)
    return true;
  return column->has_numbers && !(column->first_text && table_holds_remarks(column));
}

// An export also holds outputs, and how each case went. After `status` come the parameters that
// were worked out, which are worked out again where this study can.
static bool is_exported_input(const Names *names, const Table *table, size_t column) {
  const char *name = table->columns[column].name;
  const Setting *s = study_setting_in_any_case(names->study, name);
  if (s || is_reserved_name(name))
    return s && s->fill != FILL_FORMULA &&
           !(setting_is_automatic(s) && column > find_column(table, "status"));
  for (size_t i = 0; names->derived && i < names->derived->count; i++) {
    const char *derived = names->derived->items[i].key;
    if (derived && (strcmp(name, derived) == 0 || output_is_reduction(name, derived)))
      return false;
  }
  for (const Signal *signal = names->study->model->signals; signal->name; signal++)
    if (strcmp(name, signal->name) == 0)
      return false;
  return name_index_find(&names->in_formulas, name) != NO_SUCH_NAME;
}

// Marks the columns to be read, and adds the variables that they bring in. NULL after an error.
static bool *choose_columns(Reader *r, const Names *names, const Table *table, Place header) {
  bool *is_read = ARENA_NEW(r->arena, bool, table->ncolumns);
  bool *is_setting = ARENA_NEW(r->arena, bool, table->ncolumns);
  for (size_t c = 0; c < table->ncolumns; c++)
    is_setting[c] = study_setting_in_any_case(r->study, table->columns[c].name);
  Words inputs = {.arena = r->arena};
  for (size_t c = 0; c < table->ncolumns; c++) {
    const char *name = table->columns[c].name;
    if (!*name)
      continue;
    is_read[c] = r->table_is_export ? is_exported_input(names, table, c)
                                    : is_setting[c] || is_new_variable(r, names, table, c);
    if (is_read[c])
      words_add(&inputs, name);
    else if (!r->table_is_export)
      refuse_unless_remarks(r, table, c, header);
    if (is_read[c] && !is_setting[c] && !add_variable(r, name, header))
      return NULL;
  }
  if (r->table_is_export && inputs.count)
    diagnose_note(r->log, header, "this is an exported result, of which these columns are read: %s",
                  words_join(inputs, ", "));
  else if (r->table_is_export)
    diagnose_error(r->log, header,
                   "this exported result has no parameter or variable of the study");
  return is_read;
}

// The axis comes after the study's lists, and so is the last one.
static void lay_out_rows(Reader *r, Setting *row, size_t count) {
  static const Param number = {"row", 0, PARAM_INTEGER, SCALAR, "1", .doc = "Row of the table"};
  if (count > MAX_AXIS_LENGTH)
    diagnose_error(r->log, row->place, "a table that is crossed with a sample has at most %d rows",
                   MAX_AXIS_LENGTH);
  row->param = &number;
  row->fill = FILL_LIST;
  row->order = ++r->settings_read;
  row->values = ARENA_NEW(r->arena, double, row->count = count ? count : 1);
  for (size_t i = 0; i < count; i++)
    row->values[i] = (double)i;
}

void read_table(Reader *r, const Node *derived) {
  Study *study = r->study;
  const char *path = path_join(study->directory, study->table_path, r->arena);
  const Names names = names_of(r, derived);
  Table table;
  if (open_table(r, path, (KnownNames){is_known, &names}, &table))
    return;
  size_t max_rows = 1;
  for (const char *c = table.rest; *c; c++)
    max_rows += *c == '\n';
  const Place header = {path, study->is_chained ? 0 : table.layout.line, 0};
  r->table_is_export = is_export(&table);
  const bool *is_read = choose_columns(r, &names, &table, header);
  Setting *row = is_read && study->draws ? add_variable(r, "row", study->design_place) : NULL;
  if (!is_read || (study->draws && !row))
    return;
  Column *columns = ARENA_NEW(r->arena, Column, table.ncolumns);
  for (size_t c = 0; c < table.ncolumns; c++)
    if (is_read[c])
      columns[c] = claim_column(r, &table.columns[c], header, max_rows);
  const size_t nrows = read_rows(r, &table, columns, path);
  if (!nrows)
    diagnose_error(r->log, header, "the table has no rows");
  for (size_t c = 0; c < table.ncolumns; c++)
    if (columns[c].setting)
      columns[c].setting->count = nrows;
  if (row)
    lay_out_rows(r, row, nrows);
  else
    study->nsamples = nrows;
}
