// Reads the header of a file of measurements, and works out what each column holds.
#include "methods/calibrate/read/data.h"
#include "study/conditions.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SIGMA "_sigma"
enum { LONGEST_NAME = 256 };

typedef int Compare(const char *, const char *);

typedef struct {
  const Study *study;
  const Node *renames;    // The experiment's `columns`, or NULL.
  const char **old_names; // The name in the file of each renamed column, without its unit.
  NameIndex formula_names;
  Arena *arena;
} Header;

static const char *spell_output(const Header *h, const char *name, Compare *compare) {
  char spelling[LONGEST_NAME];
  for (size_t i = 0; i <= strlen(name); i++)
    spelling[i] = (char)(compare == strcmp ? name[i] : tolower((unsigned char)name[i]));
  for (size_t i = 0; i < h->study->nderived; i++)
    if (compare(h->study->derived[i].source.owner, name) == 0)
      return h->study->derived[i].source.owner;
  Outputs found = {0};
  Error unused;
  outputs_add(&found, h->study->model, spelling, h->arena, &unused);
  for (const Signal *s = h->study->model->signals; h->study->own && s->name; s++)
    if (strncasecmp(s->name, name, strlen(s->name)) == 0) // A user's names may have capitals.
      outputs_add(&found, h->study->model,
                  arena_printf(h->arena, "%s%s", s->name, spelling + strlen(s->name)), h->arena,
                  &unused);
  for (size_t i = 0; i < found.count; i++)
    if (compare(found.items[i].name, name) == 0)
      return found.items[i].name;
  return NULL;
}

static const char *find_in_formulas(const Header *h, const char *name, Compare *compare) {
  const size_t slot = name_index_find_any_case(&h->formula_names, name);
  const PlacedFormula *f = slot == NO_SUCH_NAME ? NULL : study_formula_in(h->study, slot);
  for (size_t n = 0; f && n < f->formula.nnames; n++)
    if (compare(f->formula.names[n].name, name) == 0)
      return f->formula.names[n].name;
  return NULL;
}

static DataColumn interpret_with(const Header *h, const char *name, Compare *compare) {
  const char *found;
  if (compare(name, "time") == 0)
    return (DataColumn){COLUMN_TIME, .name = "time"};
  const Setting *s = study_setting_in_any_case(h->study, name);
  if (s && s->section != SECTION_SOLVER && compare(s->name, name) == 0)
    return (DataColumn){COLUMN_CONDITION, .name = s->name};
  if ((found = spell_output(h, name, compare)))
    return (DataColumn){COLUMN_VALUE, .name = found};
  if ((found = find_in_formulas(h, name, compare)))
    return (DataColumn){COLUMN_CONDITION, .name = found};
  const size_t stem = strlen(name) - strlen(SIGMA);
  if (strlen(name) > strlen(SIGMA) && compare(name + stem, SIGMA) == 0 &&
      (found = spell_output(h, arena_text(h->arena, name, stem), compare)))
    return (DataColumn){COLUMN_SIGMA, .name = found};
  return (DataColumn){0};
}

// An exact name is preferred, since variables may differ in their letter case alone.
static DataColumn interpret(const Header *h, const char *name) {
  if (!*name || name[formula_name_length(name)] || strlen(name) >= LONGEST_NAME)
    return (DataColumn){0};
  const DataColumn exact = interpret_with(h, name, strcmp);
  return exact.kind ? exact : interpret_with(h, name, strcasecmp);
}

static bool is_known(const void *header, const char *name) {
  const Header *h = header;
  for (size_t i = 0; h->renames && i < h->renames->count; i++)
    if (strcasecmp(h->old_names[i], name) == 0)
      return true;
  return interpret(h, name).kind;
}

static const char *explain_unknown(const Header *h, const char *name) {
  const Study *study = h->study;
  Suggestion suggestion = {.wrong = name};
  suggestion_offer(&suggestion, "time");
  for (size_t i = 0; i < study->nsettings; i++)
    suggestion_offer(&suggestion, study->settings[i].name);
  for (size_t i = 0; i < study->nderived; i++)
    suggestion_offer(&suggestion, study->derived[i].source.owner);
  Outputs found = {0};
  Error err;
  const char *hint = !outputs_add(&found, study->model, name, h->arena, &err)
                         ? ". It has several components; name one"
                         : strstr(err.text, ". Did you mean");
  return arena_printf(h->arena,
                      "'%s' is not time, an output, its sigma, a parameter or a variable%s", name,
                      hint ? hint : suggestion_hint(&suggestion));
}

// Gives the count of the columns if there is no such column.
static size_t find_column(const Table *table, const char *name, Compare *compare, size_t from) {
  while (from < table->ncolumns && compare(table->columns[from].name, name) != 0)
    from++;
  return from;
}

static void rename_column(Reader *r, const Header *h, size_t index, DataFile *file, bool *renamed) {
  const Node *rename = &h->renames->items[index];
  const Table *table = &file->table;
  const char *old = h->old_names[index];
  Compare *compare = find_column(table, old, strcmp, 0) < table->ncolumns ? strcmp : strcasecmp;
  const size_t c = find_column(table, old, compare, 0);
  if (c == table->ncolumns) {
    Suggestion suggestion = {.wrong = old};
    for (size_t other = 0; other < table->ncolumns; other++)
      suggestion_offer(&suggestion, table->columns[other].name);
    diagnose_error(r->log, rename->key_place, "%s has no column '%s'%s", file->header.file,
                   rename->key, suggestion_hint(&suggestion));
    return;
  }
  if (find_column(table, old, compare, c + 1) < table->ncolumns || renamed[c])
    diagnose_error(r->log, file->header, "the column '%s' is repeated", old);
  renamed[c] = true;
  const char *unit = heading_parse(arena_printf(r->arena, "%s", rename->key)).unit;
  if (!*table->columns[c].unit)
    table->columns[c].unit = unit;
  else if (*unit && strcmp(unit, table->columns[c].unit) != 0)
    diagnose_error(r->log, rename->key_place, "%s has '%s' in %s, not in %s", file->header.file,
                   old, table->columns[c].unit, unit);
  file->columns[c] = interpret(h, rename->text);
  if (!file->columns[c].kind && (*rename->text || rename->kind != NODE_TEXT))
    diagnose_error(r->log, rename->place, "%s", explain_unknown(h, rename->text));
}

static bool same_column(const DataColumn *a, const DataColumn *b) {
  return a->name && b->name && a->kind == b->kind && strcmp(a->name, b->name) == 0;
}

static void interpret_columns(Reader *r, const Header *h, DataFile *file) {
  const Table *table = &file->table;
  DataColumn *columns = file->columns = ARENA_NEW(r->arena, DataColumn, table->ncolumns);
  bool *renamed = ARENA_NEW(r->arena, bool, table->ncolumns);
  for (size_t i = 0; h->renames && i < h->renames->count; i++)
    rename_column(r, h, i, file, renamed);
  for (size_t c = 0; c < table->ncolumns; c++) {
    const char *name = table->columns[c].name;
    if (!renamed[c])
      columns[c] = interpret(h, name);
    columns[c].unit = table->columns[c].unit;
    columns[c].is_renamed = renamed[c];
    Suggestion by_cells = {.wrong = name};
    if (!columns[c].kind && *name && !h->renames &&
        !is_remarks(r, table, c, file->header, &by_cells)) {
      const char *cause = explain_unknown(h, name);
      if (!strchr(cause, '?'))
        cause = arena_printf(r->arena, "%s%s", cause,
                             *by_cells.best ? suggestion_hint(&by_cells) : ".");
      diagnose_error(r->log, file->header,
                     "column %s With 'columns', a study renames some and ignores the rest", cause);
    }
    for (size_t other = 0; columns[c].kind && other < c; other++) {
      if (!same_column(&columns[c], &columns[other]))
        continue;
      if (renamed[c] == renamed[other])
        diagnose_error(r->log, file->header, "the column '%s%s' is repeated", columns[c].name,
                       columns[c].kind == COLUMN_SIGMA ? SIGMA : "");
      columns[renamed[other] ? c : other] = (DataColumn){0};
    }
  }
}

void read_columns(Reader *r, Bytes content, DataFile *file) {
  const int errors = r->log->errors;
  Header h = {r->study, yaml_find(file->entry, "columns"), .arena = r->arena};
  h.formula_names = index_formula_names(r->study, r->arena);
  if (h.renames && !is_section(r, h.renames) && h.renames->kind != NODE_MAP)
    h.renames = NULL;
  h.old_names = ARENA_NEW(r->arena, const char *, h.renames ? h.renames->count : 0);
  for (size_t i = 0; h.renames && i < h.renames->count; i++)
    h.old_names[i] = heading_parse(arena_printf(r->arena, "%s", h.renames->items[i].key)).name;
  Error err;
  const KnownNames known = {is_known, &h};
  if (r->source->data_text ? table_open_stored(&file->table, content.data, known, r->arena, &err)
                           : table_open(&file->table, content, known, r->arena, &err)) {
    diagnose_error(r->log, (Place){file->header.file, file->table.line, 0}, "%s", err.text);
    return;
  }
  file->header.line = file->table.layout.line;
  interpret_columns(r, &h, file);
  bool has_values = false;
  for (const DataColumn *c = file->columns; c < file->columns + file->table.ncolumns; c++) {
    has_values |= c->kind == COLUMN_VALUE;
    if (c->kind == COLUMN_CONDITION && !study_setting_named(r->study, c->name))
      add_variable(r, c->name, file->header);
  }
  if (!has_values && r->log->errors == errors)
    diagnose_error(r->log, file->header, "no column holds an output, so there is nothing to fit");
  if (r->log->errors > errors)
    file->columns = NULL;
}

static void claim_condition(Reader *r, Setting *s, Place place) {
  if (s->is_unknown || s->fill == FILL_LIST)
    diagnose_error(r->log, place, "column '%s': the study varies it, so the data cannot give it",
                   s->name);
  else
    fill_from_table(r, s, place);
}

static void mark_needed(const Study *study, const Derived *derived, bool *needed) {
  if (!derived || needed[derived - study->derived])
    return;
  needed[derived - study->derived] = true;
  for (size_t n = 0; n < derived->source.formula.nnames; n++)
    mark_needed(study, study_derived_named(study, derived->source.formula.names[n].name), needed);
}

void claim_columns(Reader *r, const DataFile *file) {
  Study *study = r->study;
  const DataColumn *end = file->columns + file->table.ncolumns;
  for (const DataColumn *c = file->columns; c < end; c++)
    if (c->kind == COLUMN_CONDITION)
      claim_condition(r, study_setting_named(study, c->name), file->header);
  study_narrow_outputs(study, r->arena, r->log);
  bool *needed = ARENA_NEW(r->arena, bool, study->nderived);
  for (const DataColumn *c = file->columns; c < end; c++) {
    Error err;
    if (c->kind == COLUMN_VALUE && study_derived_named(study, c->name))
      mark_needed(study, study_derived_named(study, c->name), needed);
    else if (c->kind == COLUMN_VALUE &&
             outputs_add(&study->outputs, study->model, c->name, r->arena, &err))
      diagnose_error(r->log, file->header, "%s", err.text);
  }
  size_t kept = 0;
  for (size_t i = 0; i < study->nderived; i++)
    if (needed[i])
      study->derived[kept++] = study->derived[i];
  study->nderived = kept;
}
