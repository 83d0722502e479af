// Reads the rows of a file of measurements, with their units and sigmas.
#include "methods/calibrate/read/data.h"
#include "study/user_model.h"

#include <math.h>
#include <string.h>

static size_t value_cell(const Sheet *s, size_t measured) {
  return s->nconditions + 1 + 2 * measured;
}

static size_t find_column(const DataFile *file, ColumnKind kind, const char *name) {
  size_t c = 0;
  while (c < file->table.ncolumns &&
         (file->columns[c].kind != kind || strcmp(file->columns[c].name, name) != 0))
    c++;
  return c;
}

static size_t find_quantity(Calibration *cal, Quantity sought, Arena *arena) {
  size_t q = 0;
  sought.group = cal->ngroups;
  for (; q < cal->nquantities && strcmp(cal->quantities[q].name, sought.name) != 0; q++)
    if (strcmp(cal->quantities[q].sure_units, sought.sure_units) == 0)
      sought.group = cal->quantities[q].group;
  if (q < cal->nquantities)
    return q;
  cal->ngroups += sought.group == cal->ngroups;
  *ARENA_PUSH(arena, cal->quantities, cal->nquantities) = sought;
  return q;
}

// Finds a unit at the end of a renamed column's name, as in "z_mm", "t / ms" or "v_mm_per_s". Gives
// NULL unless converting from it would change the values.
static const char *find_unit_in_name(const Sheet *s, size_t column, const char *si) {
  const char *end = s->file->table.columns[column].name;
  while (s->file->columns[column].is_renamed && (end = strpbrk(end, "_/"))) {
    end += strspn(end, "_/");
    char *unit = arena_printf(s->reader->arena, "%s", end), *to = unit;
    for (const char *from = end; *from; from += strncmp(from, "_per_", 5) == 0 ? 5 : 1)
      *to++ = (char)(*from == '_' ? '/' : *from);
    *to = 0;
    Conversion conversion;
    if (!units_conversion(unit, si, &conversion, &(Error){""}))
      return units_convert(conversion, 1) != 1 ? unit : NULL;
  }
  return NULL;
}

// Only a model's own quantities have a dimension that can confirm a unit in a name. A column with
// no unit keeps the conversion that it has.
static void set_units(Sheet *s, size_t column, const char *si) {
  const char *name = s->file->table.columns[column].name, *unit = s->file->columns[column].unit;
  const char *hinted = *unit ? NULL : find_unit_in_name(s, column, si);
  if (hinted && si)
    diagnose_warning(s->reader->log, s->file->header, CODE(unit_assumed),
                     "column '%s' is taken to be in %s", name, unit = hinted);
  else if (hinted)
    diagnose_warning(s->reader->log, s->file->header, CODE(unit_not_converted),
                     "column '%s' is not converted; if it is in %s, add [%s] to its name", name,
                     hinted, hinted);
  Error err;
  if (*unit && units_conversion(unit, si, &s->conversions[column], &err))
    diagnose_error(s->reader->log, s->file->header, "column '%s': %s", name, err.text);
}

static void add_measured(Sheet *s, size_t column) {
  const Study *study = s->reader->study;
  const DataColumn *columns = s->file->columns;
  const char *name = columns[column].name;
  size_t result = 0;
  while (strcmp(study_result_name(study, result), name) != 0)
    result++;
  const bool is_derived = result >= study->outputs.count;
  const char *units =
      is_derived || study_is_external(study) ? NULL : study->outputs.items[result].units;
  const char *sure_units = units ? units : "1";
  const char *label = is_derived ? study->derived[result - study->outputs.count].units : sure_units;
  const size_t slot = is_derived ? slot_of_derived(study, result - study->outputs.count)
                                 : slot_of_output(study, result);
  const Measured m = {
      column,
      find_column(s->file, COLUMN_SIGMA, name),
      slot,
      find_quantity(s->calibration, (Quantity){name, label, sure_units, 0}, s->reader->arena),
      study_span_of(study, slot),
      .sigma = NAN};
  s->cell_of[column] = value_cell(s, s->nmeasured);
  // The units of a formula are only inferred, so its column may be in any. But the g of an
  // accelerometer must not be converted as grams.
  if (strcmp(columns[column].unit, "g") == 0 && strcmp(label, "m s-2") == 0)
    units = label;
  set_units(s, column, units);
  if (m.sigma_column < s->file->table.ncolumns) {
    const char *unit = columns[m.sigma_column].unit;
    s->cell_of[m.sigma_column] = s->cell_of[column] + 1;
    s->conversions[m.sigma_column] = s->conversions[column];
    set_units(s, m.sigma_column, units);
    // Beside a value in other units, "%" means a share of that value.
    if (strcmp(unit, "%") == 0 && strcmp(columns[column].unit, "%") != 0)
      diagnose_error(s->reader->log, s->file->header,
                     "column '%s_sigma': give it in the unit of '%s', not in %%", name, name);
  }
  *ARENA_PUSH(s->reader->arena, s->measured, s->nmeasured) = m;
}

static bool is_component_of(const char *name, const char *whole) {
  const char *rest = name + strlen(whole);
  return strncmp(name, whole, strlen(whole)) == 0 && *rest == '_' && rest[1] &&
         !rest[1 + strspn(rest + 1, "xyz")];
}

// Returns whether the sigma is relative, as "5%" is.
static bool read_sigma(const Node *entry, double *sigma, Reader *r) {
  Node number = *entry;
  size_t length = strlen(entry->text);
  const bool is_relative = length > 1 && entry->text[length - 1] == '%';
  for (length -= is_relative; length && entry->text[length - 1] == ' ';)
    length--;
  number.text = arena_text(r->arena, entry->text, length);
  if (yaml_number(&number, "sigma", sigma, r->log) == 0 && *sigma <= 0)
    diagnose_error(r->log, entry->place, "sigma must be positive");
  *sigma /= is_relative ? 100 : 1;
  return is_relative;
}

// A component's own entry goes before its vector's.
static void read_stated_sigmas(Sheet *s) {
  const Node *section = yaml_find(s->file->entry, "sigma");
  Diagnostics *log = s->reader->log;
  const size_t count = section && is_section(s->reader, section) ? section->count : 0;
  for (size_t i = 0; i < count; i++) {
    const Node *entry = &section->items[i];
    double sigma = 1;
    bool is_used = false;
    const bool is_relative = read_sigma(entry, &sigma, s->reader);
    for (Measured *m = s->measured; m < s->measured + s->nmeasured; m++) {
      const char *name = s->file->columns[m->column].name;
      const bool is_own = strcmp(name, entry->key) == 0;
      is_used |= is_own || is_component_of(name, entry->key);
      if (is_own || (is_component_of(name, entry->key) && isnan(m->sigma))) {
        m->sigma = sigma;
        m->is_relative = is_relative;
      }
    }
    if (!is_used)
      diagnose_error(log, entry->key_place, "sigma: %s has no column of the output '%s'",
                     s->file->header.file, entry->key);
  }
}

static void lay_out(Sheet *s) {
  Reader *r = s->reader;
  const DataColumn *columns = s->file->columns;
  const size_t ncolumns = s->file->table.ncolumns;
  s->conditions = ARENA_NEW(r->arena, Setting *, ncolumns);
  s->cell_of = ARENA_NEW(r->arena, size_t, ncolumns);
  s->conversions = ARENA_NEW(r->arena, Conversion, ncolumns);
  for (size_t c = 0; c < ncolumns; c++)
    s->conversions[c].factor = 1;
  for (size_t c = 0; c < ncolumns; c++)
    if (columns[c].kind == COLUMN_CONDITION) {
      Setting *setting = study_setting_named(r->study, columns[c].name);
      s->cell_of[c] = s->nconditions;
      set_units(s, c, setting_units(setting));
      s->conditions[s->nconditions++] = setting;
    }
  for (size_t c = 0; c < ncolumns; c++)
    if (columns[c].kind == COLUMN_TIME) {
      s->cell_of[c] = time_cell(s);
      set_units(s, c, "s");
    } else if (columns[c].kind == COLUMN_VALUE) {
      add_measured(s, c);
    } else if (columns[c].kind == COLUMN_SIGMA &&
               find_column(s->file, COLUMN_VALUE, columns[c].name) == ncolumns) {
      diagnose_error(r->log, s->file->header, "there is a column '%s_sigma', but none '%s'",
                     columns[c].name, columns[c].name);
    }
  read_stated_sigmas(s);
}

static int read_data_cell(Sheet *s, size_t c, DataRow *row, Error *err) {
  const Table *table = &s->file->table;
  const ColumnKind kind = s->file->columns[c].kind;
  char *cell = table->cells[c];
  double *value = &row->cells[s->cell_of[c]];
  // Only the first column may go without a name: pandas writes its index there.
  if (c > 0 && !*table->columns[c].name && *cell && !yaml_find(s->file->entry, "columns"))
    return error_set(err, "column %zu has a value but no name", c + 1);
  if (kind == COLUMN_IGNORED || table_cell_is_missing(cell))
    return 0;
  if (kind == COLUMN_CONDITION)
    return read_cell(s->reader, table, c, s->conditions[s->cell_of[c]], s->conversions[c], value,
                     err);
  if (table_number(table, c, s->conversions[c], value, err))
    return -1;
  if (kind == COLUMN_TIME && *value < 0)
    return error_set(err, "%s is negative; a case starts at 0", cell);
  return 0;
}

// Fills in what the study gives. Returns the number of values, or -1.
static int complete_row(const Sheet *s, DataRow *row, Error *err) {
  const Study *study = s->reader->study;
  int count = 0;
  for (const Measured *m = s->measured; m < s->measured + s->nmeasured; m++) {
    double *cells = &row->cells[s->cell_of[m->column]], *time = &row->cells[time_cell(s)];
    const char *name = s->file->columns[m->column].name;
    if (isnan(cells[0]))
      continue;
    count++;
    if (isnan(cells[1]) && !m->is_relative)
      cells[1] = m->sigma;
    if (isnan(cells[1]) && !m->is_relative && m->sigma_column < s->file->table.ncolumns)
      return error_set(err, "column '%s_sigma': the value is missing", name);
    if (cells[1] <= 0)
      return error_set(err, "column '%s_sigma': %g is not positive", name, cells[1]);
    if (m->span == SPAN_TIME &&
        find_column(s->file, COLUMN_TIME, "time") == s->file->table.ncolumns)
      *time = study->times[0];
    if (m->span == SPAN_TIME && isnan(*time))
      return error_set(err, "column 'time': the value is missing");
  }
  for (size_t k = 0; count && k < s->nconditions; k++)
    if (isnan(row->cells[k]))
      return error_set(err, "column '%s': the value is missing", s->conditions[k]->name);
  return count;
}

// A row with no value is kept, if it can be placed, since it counts among the impacts.
static void read_row(Sheet *s) {
  Reader *r = s->reader;
  const Table *table = &s->file->table;
  const Place place = {s->file->header.file, table->line, 0};
  const int errors = r->log->errors;
  DataRow row = {table->line, .nconditions = s->nconditions};
  row.cells = ARENA_NEW(r->arena, double, value_cell(s, s->nmeasured));
  for (size_t k = 0; k < value_cell(s, s->nmeasured); k++)
    row.cells[k] = NAN;
  Error err;
  for (size_t c = 0; c < table->ncolumns; c++)
    if (read_data_cell(s, c, &row, &err))
      diagnose_error(r->log, place, *table->columns[c].name ? "column '%s': %s" : "%s%s",
                     table->columns[c].name, err.text);
  const int count = r->log->errors > errors ? 0 : complete_row(s, &row, &err);
  if (count < 0)
    diagnose_error(r->log, place, "%s", err.text);
  row.observation = count > 0 ? s->calibration->nobservations : SIZE_MAX;
  if (count > 0)
    *ARENA_PUSH(r->arena, s->calibration->observations, s->calibration->nobservations) =
        (Observation){.line = row.line, .time = row.cells[time_cell(s)]};
  *ARENA_PUSH(r->arena, s->rows, s->nrows) = row;
}

static void check_series_have_times(const Sheet *s) {
  const Study *study = s->reader->study;
  for (const Measured *m = s->measured; m < s->measured + s->nmeasured; m++)
    if (m->span == SPAN_TIME && study->ntimes != 1 &&
        find_column(s->file, COLUMN_TIME, "time") == s->file->table.ncolumns)
      diagnose_error(s->reader->log, s->file->header,
                     "'%s' is a series, so the data need a column 'time', or the study a single "
                     "time, as in 'time: [0]'",
                     s->file->columns[m->column].name);
}

void read_measurements(Reader *r, DataFile *file, Calibration *calibration, size_t experiment) {
  const int errors = r->log->errors;
  const size_t nobservations = calibration->nobservations;
  Sheet sheet = {r, file, .calibration = calibration};
  lay_out(&sheet);
  check_series_have_times(&sheet);
  if (r->log->errors > errors)
    return;
  Error err;
  int more = 0;
  while (r->log->errors < errors + MAX_TABLE_ERRORS &&
         (more = table_next_row(&file->table, &err)) > 0)
    read_row(&sheet);
  if (more < 0)
    diagnose_error(r->log, (Place){file->header.file, file->table.line, 0}, "%s", err.text);
  if (r->log->errors == errors && calibration->nobservations == nobservations)
    diagnose_error(r->log, file->header, "the file has no measured values");
  if (r->log->errors > errors || !sheet.rows)
    return;
  add_setups(&sheet, experiment);
}
