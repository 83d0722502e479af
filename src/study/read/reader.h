// What the readers of a study's sections share, and offer to the methods.
#pragma once

#include "base/text/table.h"
#include "base/words.h"
#include "study/keys.h"
#include "study/read/yaml.h"
#include "study/study.h"

enum { MAX_TABLE_ERRORS = 50 };

typedef struct Reader {
  const StudySource *source;
  Study *study;
  Arena *arena;
  Diagnostics *log;
  int settings_read;
  bool table_is_export;   // Whether the table is a result that `export` wrote.
  Node replaced;          // A list of the entries that `--points` has replaced.
  bool takes_correlation; // A method sets this if its ranges may be correlated.
} Reader;

// Appends the names of a table of keys.
void list_keys(const StudyKey *keys, Words *names);
// Reports the keys of a map that the table lacks. `what` names the map.
void check_keys(Reader *reader, const Node *map, const StudyKey *keys, const char *what);

// For `model: {...}`. NULL after errors.
const Model *read_own_model(Reader *reader, const Node *root);
int read_command(Reader *reader, const Node *model, const Node *list);
const Model *read_external(Reader *reader, const Node *root); // Once its own keys are read.
// Once the variables are read. With `has_columns`, a table or data may bring in more.
void resolve_external(Reader *reader, bool has_columns);
// Once the study is parsed: tells of the variables that have no effect.
int check_variables_are_used(const Study *study, Diagnostics *log);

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
void refuse_design(Reader *reader, const Node *node, const char *hint); // Lists the right forms.
void read_table(Reader *reader, const Node *derived);                   // that may be NULL
// Puts the source's table of points in the place of all that chooses cases, and lists what it took.
Node points_replace_design(Reader *reader, Node *root);
// Stores the outputs that such an entry names, as in an objective or an event.
void points_keep_outputs(Reader *reader, const Node *node);
// Makes a column at this place the source of the values of the setting.
void fill_from_table(Reader *reader, Setting *setting, Place place);
// Of the latest row of the design's table, or of a file of measurements.
int read_cell(Reader *reader, const Table *table, size_t column, Setting *setting,
              Conversion conversion, double *value, Error *err);
// For a column whose name is not known. It warns of one that it takes for remarks. Otherwise it
// offers the name that may be meant, if the cells show that.
bool is_remarks(Reader *reader, const Table *table, size_t column, Place header,
                Suggestion *suggestion);
// The names that the study's formulas use.
NameIndex index_formula_names(const Study *study, Arena *arena);
void list_varied(Reader *reader);
// These two come in turn. The first fits the ranges to the design, and lists the varied settings.
// The second counts the cases, lays out the grids, and makes a sampler if the design draws.
void list_ranges(Reader *reader);
void finish_design(Reader *reader, size_t columns_per_range);
void read_correlation(Reader *reader, const Node *node); // After list_ranges; `node` may be NULL.

// Frees the name for a variable or derived output, if a parameter has had it only since 0.1.0.
void yield_newer_name(Reader *reader, const char *name);
bool variable_hides_parameter(const Study *study, const Setting *variable);
bool is_reserved_name(const char *name);
Setting *add_variable(Reader *reader, const char *name, Place place); // NULL if the name is bad
// Of a plug-in or command, before the variables are read.
void check_own_names(Reader *reader);
int read_formula(Reader *reader, const Node *node, const char *owner, PlacedFormula *formula);
void read_derived(Reader *reader, const Node *section);
// Once all names are known.
void resolve_formulas(Reader *reader);
// For `{history: FILE}`.
void read_history(Reader *reader, const Node *node, Setting *setting);
// Marks the settings that follow time or the motion, and makes them outputs that a study can name.
// It comes before outputs are read, and again before formulas are resolved.
void find_drives(Reader *reader);
void check_drive(Reader *reader, const Setting *setting); // Refuses what may not follow them.
bool setting_is_output(const Study *study, const Setting *setting);
// The output that this name is a component of, if a drive's formula may read it; else NULL.
const Signal *study_sensed_signal(const Study *study, const char *name);
void infer_units(Reader *reader); // Once the formulas are resolved.
// A name that is a derived output's with a suffix adds that reduction. NULL if it is neither.
Derived *find_or_add_derived(Reader *reader, const char *name, Place place);
void add_named_reductions(Reader *reader); // Those that formulas use, before any has its slots.
// Once the study is parsed: stores the peaks of the outputs that such reductions rest on, which
// show whether the output times have missed one.
void watch_peaks(Study *study, Arena *arena);
void check_reduction(Reader *reader, const Derived *derived, Span span); // That of what it reduces.

// `node` may be NULL. It comes before the variables are read, and is settled once all else is.
void read_scene(Reader *reader, const Node *node);
void settle_scene(Reader *reader);
// Makes the choices that were left out, once the scene is settled and all values are given.
void select_modes(Reader *reader);

void read_time(Reader *reader, const Node *node);
char *times_text(const double *times, size_t count, Arena *arena); // as YAML

// For the methods.
// The table, the scene, the outputs and the formulas; then list_ranges.
void read_cases(Reader *reader, const Node *root);
// Before read_cases. Appends to the study's criteria, and returns the index. The outputs that the
// formula names are stored. `owner` names it in messages.
size_t read_criterion(Reader *reader, const Node *node, const char *owner, bool is_condition);
void read_outputs(Reader *reader, const Node *node);
// Reads the method's section into a new plan, by a table of its options, and makes those the
// method's text and facts. The section may also hold `other_key`, unless that is NULL.
void read_options(Reader *reader, const Node *root, const Param *options, size_t plan_size,
                  const char *other_key);
void add_method_fact(Reader *reader, const char *key, const char *value, Place place);
// These two come after read_cases, and refuse a study that has no range.
void require_ranges(Reader *reader);
void list_factors(Reader *reader, bool heeds_groups);
// For a design that gives statistics.
void read_quantiles(Reader *reader, const Node *root);
// For `design: {METHOD: N, event: CONDITION}`. The first comes before read_cases, and makes the
// event the first criterion. The second makes the method's text, once N has been read.
void read_event(Reader *reader, const Node *design);
void write_event(Reader *reader);
// The method that the study chooses.
const Method *find_method(const Node *root);
