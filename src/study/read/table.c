// The design `table`: a case per row of a CSV file.
#include "base/encoding.h"
#include "base/number.h"
#include "study/own.h"
#include "study/read/reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// The exact name if there is one, since variables may differ in their letter case alone.
static Setting *setting_named(const Study *study, const char *name) {
  Setting *exact = study_setting_named(study, name);
  for (size_t i = 0; !exact && i < study->nsettings; i++)
    if (strcasecmp(study->settings[i].name, name) == 0)
      return &study->settings[i];
  return exact;
}

typedef struct {
  const Study *study;
  Formula *formulas; // whose names may be columns that the study does not declare
  size_t nformulas;
} Names;

static Names names_of(Reader *r, const Node *derived) {
  Names names = {.study = r->study};
  Formula formula;
  size_t offset;
  for (size_t i = 0; derived && !study_is_solved(r->study) && i < derived->count; i++)
    if (formula_parse(derived->items[i].text, r->arena, &formula, &offset, &(Error){""}) == 0)
      *ARENA_PUSH(r->arena, names.formulas, names.nformulas) = formula;
  return names;
}

static bool is_known(const void *context, const char *name) {
  const Names *names = context;
  for (size_t i = 0; i < names->nformulas; i++)
    for (size_t n = 0; n < names->formulas[i].nnames; n++)
      if (strcmp(names->formulas[i].names[n].name, name) == 0)
        return true;
  return setting_named(names->study, name);
}

typedef struct {
  Setting *setting; // NULL if the column is not read
  Conversion conversion;
} Column;

static Column claim_column(Reader *r, const CsvColumn *column, Place place, size_t max_rows) {
  Setting *s = setting_named(r->study, column->name);
  Conversion conversion;
  Error err;
  if (!s) {
    Suggestion suggestion = {.wrong = column->name};
    for (size_t i = 0; i < r->study->nsettings; i++)
      suggestion_offer(&suggestion, r->study->settings[i].name);
    diagnose_error(r->log, place, "model '%s' has no parameter '%s'%s", r->study->model->name,
                   column->name, suggestion_hint(&suggestion));
  } else if (s->fill == FILL_TABLE) {
    diagnose_error(r->log, place, "the column '%s' is repeated", s->name);
  } else if (s->fill == FILL_LIST) {
    diagnose_error(r->log, s->place, "%s has both a list and a column in the table", s->name);
  } else if (units_conversion(column->unit, setting_units(s), &conversion, &err)) {
    diagnose_error(r->log, place, "column '%s': %s", s->name, err.text);
  } else {
    if (s->order && s->fill == FILL_FIXED)
      diagnose_warning(r->log, s->place, "%s: the table's column replaces this value", s->name);
    if (s->param->type == PARAM_FILE) {
      s->words = NULL;
      s->nwords = 0;
    }
    s->fill = FILL_TABLE;
    s->order = s->is_unknown ? s->order : ++r->settings_read;
    s->place = place;
    s->values = ARENA_NEW(r->arena, double, max_rows);
    return (Column){s, conversion};
  }
  return (Column){0};
}

int read_cell(Reader *r, const Csv *csv, char *cell, Setting *s, Conversion conversion,
              double *value, Error *err) {
  if (!setting_has_words(s) && csv_normalise_number(csv, cell, err))
    return -1;
  if ((conversion.decade || conversion.factor != 1) && number_parse(cell, value))
    return read_scalar(r, number_text(units_convert(conversion, *value)).text, s, value, err);
  for (char *c = cell; s->param->type == PARAM_CHOICE && *c; c++)
    *c = (char)tolower((unsigned char)*c);
  return read_scalar(r, cell, s, value, err);
}

static size_t read_rows(Reader *r, Csv *csv, const Column *columns, const char *path) {
  size_t row = 0;
  Error err;
  for (int more; r->log->errors < MAX_TABLE_ERRORS && (more = csv_next_row(csv, &err)); row++) {
    const Place place = {path, csv->line, 0};
    if (more < 0) {
      diagnose_error(r->log, place, "%s", err.text);
      return row + 1;
    }
    for (size_t c = 0; c < csv->ncolumns; c++) {
      Setting *s = columns[c].setting;
      if (s && read_cell(r, csv, csv->cells[c], s, columns[c].conversion, &s->values[row], &err))
        diagnose_error(r->log, place, "column '%s': %s", s->name, err.text);
      // Only the first column may go without a name: pandas writes its index there.
      if (c > 0 && !*csv->columns[c].name && *csv->cells[c])
        diagnose_error(r->log, place, "column %zu has a value but no name", c + 1);
    }
  }
  return row;
}

static int load_text(Reader *r, const char *path) {
  Study *study = r->study;
  char *text;
  Error err;
  study->table_text = r->source->table_text;
  if (study->table_text)
    return 0;
  if (text_file_read(path, MAX_INPUT_BYTES, r->arena, &text, &err))
    return refuse(r->log, study->design_place, "cannot read the table '%s': %s", path, err.text);
  study->table_text = text;
  return 0;
}

void read_table(Reader *r, const Node *derived) {
  Study *study = r->study;
  const char *path = path_join(study->directory, study->table_path, r->arena);
  Csv csv;
  Error err;
  if (load_text(r, path))
    return;
  const Names names = names_of(r, derived);
  if (csv_open(&csv, study->table_text, is_known, &names, r->arena, &err)) {
    diagnose_error(r->log, (Place){path, 1, 0}, "%s", err.text);
    return;
  }
  size_t max_rows = 1;
  for (const char *c = csv.rest; *c; c++)
    max_rows += *c == '\n';
  const Place header = {path, csv.header_line, 0};
  // With no model, or a command, a column can only be a variable, so it need not be declared.
  Study declared = *study;
  declared.settings = memcpy(ARENA_NEW(r->arena, Setting, study->nsettings), study->settings,
                             study->nsettings * sizeof(Setting));
  for (size_t c = 0; !study_is_solved(study) && c < csv.ncolumns; c++)
    if (*csv.columns[c].name && !setting_named(&declared, csv.columns[c].name) &&
        !add_variable(r, csv.columns[c].name, header))
      return;
  Column *columns = ARENA_NEW(r->arena, Column, csv.ncolumns);
  for (size_t c = 0; c < csv.ncolumns; c++)
    if (*csv.columns[c].name)
      columns[c] = claim_column(r, &csv.columns[c], header, max_rows);
  study->nsamples = read_rows(r, &csv, columns, path);
  if (!study->nsamples)
    diagnose_error(r->log, header, "the table has no rows");
  for (size_t c = 0; c < csv.ncolumns; c++)
    if (columns[c].setting)
      columns[c].setting->count = study->nsamples;
}
