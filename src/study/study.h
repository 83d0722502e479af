// A study: checked once, then constant.
#pragma once

#include "base/diagnostics.h"
#include "base/name_index.h"
#include "base/param.h"
#include "base/text/formula.h"
#include "base/text/table.h"
#include "solver/integrate/options.h"
#include "solver/output.h"
#include "study/sampling/distribution.h"
#include "study/sampling/sampler.h"

#include <string.h>

enum { GRAMMAR_VERSION = 2 };
enum { MAX_CASES = 1000000000, MAX_AXIS_LENGTH = 10000000, MAX_AXES = 24 };
enum { MAX_VALUES_PER_CASE = 50000000, MAX_STUDY_BYTES = 16000000 };
#define MAX_INPUT_BYTES 2000000000U

typedef enum {
  FILL_FIXED,
  FILL_LIST,    // an axis
  FILL_GRID,    // an axis, from the distribution
  FILL_SAMPLED, // drawn from the distribution
  FILL_TABLE,   // a value per sample
  FILL_ROW,     // a value per point of the axis `row`
  FILL_FORMULA, // follows other settings, or time; a history is an empty formula
} Fill;

typedef enum {
  SECTION_PARAMETERS,
  SECTION_SOLVER,
  SECTION_VARIABLES,
  NSECTIONS,                // that are plain lists of settings
  SECTION_SCENE = NSECTIONS // never varied, and not in the result file
} Section;
extern const char *const section_names[NSECTIONS];

typedef struct {
  Formula formula;
  const char *owner; // the name of what it gives
  Place place;
} PlacedFormula;

typedef struct {
  PlacedFormula source;
  Span span;
  const char *units, *doc;
  OutputKind
      reduction;  // Of the derived output that its formula names; OUTPUT_SERIES if it is none.
  bool is_listed; // Whether `outputs` names it.
} Derived;

// A formula with one value per case that a method judges cases by: an event, a constraint or an
// objective.
typedef struct {
  PlacedFormula source;
  bool is_condition;
  const char *units; // Of its value; "1" if they are not known.
} Criterion;

// What gets an index of sensitivity: a range, or a group of them.
typedef struct {
  const char **names;
  size_t count;
  size_t *of_range;
} Factors;

// Of the normal scores of some ranges.
typedef struct {
  size_t count;
  size_t *columns;  // Which ranges they are, in rising order.
  double *factor;   // [count][count]: the lower Cholesky factor of their matrix.
  const char *text; // As YAML; NULL if the ranges are independent.
  Place place;
} Correlation;

typedef struct {
  uint64_t hash; // of the content
  const void *data;
} InputFile;

// One scalar: a parameter of the model or of the solver, a key in the scene, or a variable.
typedef struct {
  const char *name; // in the result file: "spin_y", "solver_rtol"
  const char *key;  // in the study: "parameters.spin_y", "solver.rtol"
  const Param *param;
  int component;
  Section section;
  Bounds bounds;

  int order;       // of its appearance in the study, from 1; 0 if it keeps its default
  size_t override; // which --set gave it, from 1; 0 if none did
  Place place;
  Fill fill;
  double *values; // one if fixed; one per point of an axis or row of the table; three if `local`
  size_t count;
  Distribution distribution;
  const char *group;  // NULL if none
  double start;       // NaN if none
  bool is_unknown;    // Whether the method chooses its values, within its range.
  bool has_specimens; // Whether each experiment has its own value: `per: experiment`.
  bool is_stepped;    // Whether the design steps it from values[0] to values[1].
  double reference; // In a fit or a derivative, its value in the case that lays out meshes; or NaN.
  bool is_in_formula; // Whether a formula names it.
  bool is_in_command; // Whether the command or the Python function takes it.
  bool is_unused;     // Whether neither a case nor a formula reads it.
  PlacedFormula formula;
  unsigned follows; // Whether its formula or history follows time or the motion, as tape.h has it.
  bool is_whole;    // Whether the study gave one formula for all components, until that is checked.
  const Param *selected_by; // Of a choice that was left out: the given parameter that has made it.

  // The value of a choice or file is an index into these. A history has its file as its one word.
  const char **words;
  size_t nwords;
  InputFile *files; // per word, once loaded; NULL if unused
} Setting;

// A body, obstacle or region of the scene.
typedef struct {
  const char *name, *key;
  ItemKind kind;
  Place place;
  size_t first, count; // of its settings. It has none if the study only implies it
} StudyItem;

// DESIGN_OWN is that of a method.
typedef enum {
  DESIGN_GRID,
  DESIGN_RANDOM,
  DESIGN_LHS,
  DESIGN_SOBOL,
  DESIGN_TABLE,
  DESIGN_OWN
} Design;

// Something that affects results. A run resumes only if all its facts are as they were.
typedef struct {
  const char *key, *value;
  Place place;
} Fact;

typedef struct Method Method;
typedef struct Experiment Experiment;
typedef struct OwnModel OwnModel;

typedef struct {
  const char *title;
  const char *directory; // that paths are relative to
  const Model *model;
  bool has_model; // else `model` is a stand-in
  Place model_place;
  bool lists_all_defaults; // Whether it is the text that 0.1.0 stored, with unused parameters too.

  Setting *settings; // the model's, the solver's, the scene's, then the variables
  size_t nsettings;
  Setting **varied; // in the study's order
  size_t nvaried;
  Setting **axes; // the varied ones that make a dimension
  size_t naxes;
  size_t nranges; // The varied ones that are drawn from a distribution.
  Correlation correlation;
  StudyItem *items; // by kind
  size_t nitems;
  bool has_scene;

  const Method *method;
  void *plan;              // The method's own part of the study.
  const char *method_text; // Its section, or else its design, as resolved YAML.
  Fact *method_facts;
  size_t nmethod_facts;
  const char *const *suffixes; // Optional: what it appends to outputs' names in the result file.

  // A study with experiments runs no cases of its own.
  bool has_experiments;
  Experiment *experiments;
  size_t nexperiments;
  uint64_t stamp; // Of an experiment: tells its stored cases from those of the others.

  Design design;
  const char *design_name;
  Place design_place;
  size_t seed;
  // A table that is crossed with a sample has the design of the sample, and the last axis is `row`.
  const char *table_path, *table_text;
  bool is_chained; // Whether the table is `from` a result file.
  size_t ndraws;   // That it takes from a fit; else 0.
  size_t nsamples; // 1 for a grid
  bool draws;      // Whether the design draws from the sampler, and so depends on the seed.
  Sampler sampler;
  bool has_indices; // Whether a plain sample is to give sensitivity indices.
  Factors factors;
  const double *quantiles; // Of the outputs. There are none unless the design gives statistics.
  size_t nquantiles;
  const char *quantiles_text; // As YAML; NULL unless the study gives them.
  size_t ncases;
  bool has_large_cases; // that can keep several threads busy; known once the inputs are loaded

  const double *times;
  size_t ntimes;
  double reduce_from;    // the first output time; a replay adds earlier ones
  const char *time_text; // as YAML; NULL if the study has no times
  Outputs outputs;
  size_t nwatched; // The last so many of those are peaks that only check a derived series.
  Derived *derived;
  size_t nderived;
  Criterion *criteria;
  size_t ncriteria;
  size_t *formula_order; // slots, each after those that it uses
  size_t nformulas;
  bool frames;
  size_t stored_scenery_vertices; // The size of the obstacles' meshes, if those are not loaded.
  double allow_failed;
  double verify; // The share of the cases that are checked; NaN for `auto`.
  // In a replay: the study's own output times, and the tolerance of the stored solve unless it is
  // 0.
  struct {
    const double *times;
    size_t ntimes;
    double rtol;
  } replayed;
  OwnModel *own; // NULL unless the model is a plug-in, a command or a Python function

  NameIndex setting_names; // the first setting of each name
} Study;

// The study under other conditions, and the file of what was measured under them.
struct Experiment {
  const char *file, *text;
  Place place;
  TableLayout layout;
  Study study; // Its settings are in the order of the whole study's.
};

// Experiments count from 1 here, and 0 is the study itself.
static inline const Study *study_experiment(const Study *study, size_t number) {
  return number ? &study->experiments[number - 1].study : study;
}
// Whether any experiment gives the setting with this index a value of its own.
bool study_is_overridden(const Study *study, size_t setting);

typedef struct StudySource StudySource;
struct StudySource {
  const char *name; // for messages
  const char *text, *directory;
  const char *table_text; // as a study holds it. NULL: read the file that the study names
  const char **overrides; // "parameters.c1=1e4"
  size_t noverrides;
  const char *points_path; // Optional: a table whose rows replace the design.
  const char *data_text;   // NULL: read the files that the experiments name
  const char *model_text;  // an own_description; NULL: look at the model's files
  bool is_one_case;        // Whether the overrides leave one case, which no method is to vary.
  int manifest_format;     // Of the stored run that the text is from; else 0.

  // Result files belong to a higher layer, so this gives the rows that the study takes from the one
  // at `path`, as a stored table. It returns NULL after an error.
  const char *(*read_rows)(const StudySource *source, const Study *study, const char *path,
                           Arena *arena, Error *err);
  // So do cases, so this gives the names that an external model has for series, with blanks between
  // them. It returns NULL if it was interrupted.
  const char *(*find_series)(const StudySource *source, const Study *study, Arena *arena,
                             Diagnostics *log);
  const char *result_path; // For those functions: of the study's own run.
};

// All of these report every error that they find.
int study_parse(const StudySource *source, Arena *arena, Study *study, Diagnostics *log);
// Reads the files that the cases need, and checks the parameters against each other.
int study_load_inputs(Study *study, Arena *arena, Diagnostics *log);
// Both, from the file that the source names, or from standard input if it names "-".
int study_read(StudySource source, Arena *arena, Study *study, Diagnostics *log);

// The study with every default that it uses written out. Parsing this gives the same study.
char *study_resolved_text(const Study *study, Arena *arena);
// A line per input file: the hash of its content, and its path.
char *study_inputs_text(const Study *study, Arena *arena);
// The data of all experiments in one text, for a StudySource.
char *study_data_text(const Study *study, Arena *arena);
// The table's columns as the study has read them, in the form of a stored table. A digest has only
// the rows that bring in a new file, which is enough for a rank that is sent values.
char *study_table_text(const Study *study, bool is_digest, Arena *arena);

// Sorts them and drops repeats. There must be room for one, even if `count` is 0.
void study_set_times(Study *study, double *times, size_t count);

// Appends a setting, with the bounds and the default of its parameter. That may move the others.
Setting *study_add_setting(Study *study, Setting setting, Arena *arena);
Setting *study_find_setting(const Study *study, const char *key);
Setting *study_setting_named(const Study *study, const char *name);
// Prefers the exact name, since variables may differ in their letter case alone.
Setting *study_setting_in_any_case(const Study *study, const char *name);
Derived *study_derived_named(const Study *study, const char *name);
double study_noise(const Study *study); // relative, of the outputs

// Their count if there is none.
static inline size_t find_output(Outputs outputs, const char *name) {
  size_t index = 0;
  while (index < outputs.count && strcmp(outputs.items[index].name, name) != 0)
    index++;
  return index;
}

// The number of combinations of the lists' values. Each has all the samples, or a search of its
// own.
static inline size_t study_count_lists(const Study *study) {
  return study->ncases / study->nsamples;
}

// The outputs and then the derived ones.
static inline size_t study_count_results(const Study *study) {
  return study->outputs.count + study->nderived;
}
static inline const char *study_result_name(const Study *study, size_t i) {
  return i < study->outputs.count ? study->outputs.items[i].name
                                  : study->derived[i - study->outputs.count].source.owner;
}

// What formulas read is one array: the settings, the time, the derived outputs, the outputs.
static inline size_t slot_of_time(const Study *study) {
  return study->nsettings;
}
static inline size_t slot_of_derived(const Study *study, size_t i) {
  return study->nsettings + 1 + i;
}
static inline size_t slot_of_output(const Study *study, size_t i) {
  return slot_of_derived(study, study->nderived) + i;
}

// Whether it reduces a series in a way that depends on what happens between the output times.
static inline bool derived_spans_time(const Derived *d) {
  return d->reduction >= OUTPUT_MAX && d->reduction <= OUTPUT_INTEGRAL;
}

static inline bool setting_is_axis(const Setting *s) {
  return s->fill == FILL_LIST || s->fill == FILL_GRID;
}
static inline bool setting_is_column(const Setting *s) {
  return s->fill == FILL_TABLE || s->fill == FILL_ROW;
}
// Whether it is the axis of a crossed table.
static inline bool setting_is_row(const Study *study, const Setting *s) {
  return study->table_path && study->draws && strcmp(s->name, "row") == 0;
}
static inline bool setting_is_history(const Setting *s) {
  return s->fill == FILL_FORMULA && s->nwords;
}
static inline bool setting_is_text(const Setting *s) {
  return s->param->type == PARAM_FILE || s->param->type == PARAM_NAME;
}
static inline bool setting_has_words(const Setting *s) {
  return s->param->type == PARAM_CHOICE || setting_is_text(s);
}
// NULL for a variable, which may measure anything.
static inline const char *setting_units(const Setting *s) {
  return s->section == SECTION_VARIABLES ? NULL : s->param->units;
}
// Whether results leave it out. One that is varied still labels the cases.
static inline bool setting_is_omitted(const Setting *s) {
  return s->is_unused && s->fill == FILL_FIXED;
}
// Whether the model works out its value in each case.
static inline bool setting_is_automatic(const Setting *s) {
  return s->section == SECTION_PARAMETERS && s->fill == FILL_FIXED && !s->order &&
         !s->param->fallback && !setting_has_words(s);
}
// Whether its value is known only once a case has been set up, and so is stored with the case.
static inline bool setting_is_computed(const Setting *s) {
  return (s->fill == FILL_FORMULA && !s->follows && s->section != SECTION_SCENE) ||
         (setting_is_automatic(s) && !s->is_unused);
}
PlacedFormula *study_formula_in(const Study *study, size_t slot); // NULL if it holds none
// Whether the formula is a condition, or only names one. The study's formulas must be resolved.
bool study_is_condition(const Study *study, const Formula *formula);
bool study_reduces_in(const Study *study, size_t slot); // Whether it holds a derived reduction.
Span study_span_of(const Study *study, size_t slot);
