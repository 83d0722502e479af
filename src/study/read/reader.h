// What the readers of a study's sections share. Private to this folder.
#pragma once

#include "study/read/yaml.h"
#include "study/study.h"
#include "text/csv.h"
#include "text/units.h"

enum { MAX_TABLE_ERRORS = 50 };

typedef struct DataFile DataFile;

typedef struct {
  const StudySource *source;
  Study *study;
  Arena *arena;
  Diagnostics *log;
  int settings_read;
  DataFile *data_files; // per experiment
} Reader;

// For `model: {...}`. NULL after errors.
const Model *read_own_model(Reader *reader, const Node *root);
const Model *read_command(Reader *reader, const Node *node, const Node *root);
// Once the variables are read. With `has_columns`, a table or data may bring in more.
void resolve_command(Reader *reader, bool has_columns);
bool command_names(const Study *study, const Setting *variable);

// Gives every parameter of the model and the solver its default.
void read_defaults(Reader *reader);
// Appends a setting for each component of each row, with a key that starts with `prefix`.
void add_defaults(Reader *reader, const Param *table, Section section, const char *prefix);
// Gives the entry to the one among `count` settings that it names. Otherwise it offers their names.
bool read_among(Reader *reader, const Node *entry, Setting *first, size_t count,
                Suggestion *suggestion);
bool is_section(Reader *reader,
                const Node *node); // a map with entries; reports what else is not empty
void read_settings(Reader *reader, const Node *node, Section section);
void read_entry(Reader *reader, const Node *entry, Section section);
// A value, a list or a distribution.
void read_value(Reader *reader, const Node *node, Setting *setting);
// A number or word. A new file name joins the setting's words.
int read_scalar(Reader *reader, const char *text, Setting *setting, double *value, Error *err);
// Sorts them, and refuses repeats.
int sort_distinct(Reader *reader, double *values, size_t count, Place place, const char *what);

void read_design(Reader *reader, const Node *node);
void read_table(Reader *reader, const Node *derived); // that may be NULL
int read_cell(Reader *reader, const Csv *csv, char *cell, Setting *setting, Conversion conversion,
              double *value, Error *err);
void list_varied(Reader *reader);
// Lists the varied settings, counts the cases and lays out the grids.
void apply_design(Reader *reader);

void arrange_blocks(Reader *reader);

Setting *add_variable(Reader *reader, const char *name, Place place); // NULL if the name is bad
// Of a plug-in or command, before the variables are read.
void check_own_names(Reader *reader);
int read_formula(Reader *reader, const Node *node, const char *owner, PlacedFormula *formula);
void read_derived(Reader *reader, const Node *section);
// Once all names are known.
void resolve_formulas(Reader *reader);

// `node` may be NULL. It comes before the variables are read, and is settled once all else is.
void read_scene(Reader *reader, const Node *node);
void settle_scene(Reader *reader);

void read_time(Reader *reader, const Node *node);
char *times_text(const double *times, size_t count, Arena *arena); // as YAML

// Before the formulas are resolved, since the data may bring in variables. False if those are not
// known, for lack of a file.
bool read_calibration(Reader *reader, const Node *node);
// After the design.
void read_experiments(Reader *reader, const Node *node);
