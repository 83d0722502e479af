// Reads the section `calibrate`, and makes a study of each of its experiments.
#include "base/rows.h"
#include "methods/calibrate/read/data.h"
#include "study/method.h"
#include "study/user_model.h"

#include "base/arrays.h"
#include "base/words.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DATA_BYTES = 100000000, MAX_SEARCHES = 1000000 };
enum { CASES_TRIED = 200 }; // So many random cases of an experiment are tested for validity.
enum { POSTERIOR_STARTS = 16 };

#define ROW_STRUCT Calibration
const Param calibration_options[] = {
    {CHOICE(method), "least_squares", "least_squares|cma_es|posterior", .doc = "Method of the fit"},
    {INTEGER(draws), "4000", "[100, 1000000]", .doc = "Draws of the unknowns that are stored"},
    {0}};

static const StudyKey experiment_keys[] = {
    {"data", "text", "A table of measurements", .is_required = true},
    {"set", "section", .doc = "Parameters and variables that differ in this experiment"},
    {"sigma", "named_texts", .doc = "The error of each measured output, in its units or as 5%"},
    {"columns", "named_texts", .doc = "The columns to read, each with the name that it stands for"},
    {"hold_out", "switch", .doc = "Whether it is only predicted, and not fitted"},
    {0}};

const StudyKey calibration_keys[] = {
    {"experiments", "list", "The measurements, with their conditions", experiment_keys, true}, {0}};

// Takes the next file's text from *stored, a study_data_text, if there is that.
static int load_data(Reader *r, const char *path, const char **stored, Bytes *text, Error *err) {
  if (!*stored)
    return file_read(path, MAX_DATA_BYTES, r->arena, text, err);
  char *end;
  const size_t length = strtoull(*stored, &end, 10);
  if (*end != '\n' || strnlen(end + 1, length) < length)
    return error_set(err, "its stored copy is damaged");
  *text = (Bytes){arena_text(r->arena, end + 1, length), length};
  *stored = end + 1 + length;
  return 0;
}

static int open_experiment(Reader *r, const Node *entry, const char **stored, Experiment *e,
                           DataFile *file) {
  const Node *data = yaml_find(entry, "data");
  check_keys(r, entry, experiment_keys, "an experiment");
  if (!data || !*data->text || strchr(data->text, '\n'))
    return refuse(r->log, entry->place, "an experiment needs a file, as in {data: lab.csv}");
  const char *path = path_join(r->study->directory, data->text, r->arena);
  Bytes text;
  Error err;
  if (load_data(r, path, stored, &text, &err))
    return refuse(r->log, data->place, "cannot read the data '%s': %s", path, err.text);
  *file = (DataFile){entry, .header = {path, 1, 0}};
  read_columns(r, text, file);
  *e = (Experiment){data->text, file->table.text, data->place, .layout = file->table.layout};
  return file->table.ncolumns ? 0 : -1;
}

static bool is_held_out(Reader *r, const Node *entry) {
  const Node *node = yaml_find(entry, "hold_out");
  const char *word = node ? param_switch_word(node->text) : "false";
  if (node && strcmp(word, "true") != 0 && strcmp(word, "false") != 0)
    diagnose_error(r->log, node->key_place, "hold_out must be true or false");
  return strcmp(word, "true") == 0;
}

// This comes before the formulas are resolved, since the data may bring in variables. Returns a
// file for each experiment, or NULL if any cannot be read.
static DataFile *open_experiments(Reader *r, const Node *node) {
  Study *study = r->study;
  const Node *list = yaml_find(node, "experiments");
  mark_unknowns(r, node->key_place);
  if (!list || list->kind != NODE_LIST || !list->count) {
    diagnose_error(r->log, list ? list->key_place : node->key_place,
                   "calibrate needs a list, as in 'experiments: [{data: lab.csv}]'");
    return NULL;
  }
  study->nexperiments = list->count;
  study->experiments = ARENA_NEW(r->arena, Experiment, list->count);
  DataFile *files = ARENA_NEW(r->arena, DataFile, list->count);
  const char *stored = r->source->data_text;
  bool has_headers = true, has_fitted = false;
  Calibration *cal = study->plan;
  cal->is_held_out = ARENA_NEW(r->arena, bool, list->count);
  for (size_t e = 0; e < list->count; e++) {
    has_headers &=
        open_experiment(r, &list->items[e], &stored, &study->experiments[e], &files[e]) == 0;
    cal->is_held_out[e] = is_held_out(r, &list->items[e]);
    has_fitted |= !cal->is_held_out[e];
  }
  if (!has_fitted)
    diagnose_error(r->log, list->key_place, "every experiment is held out, so nothing is fitted");
  return has_headers ? files : NULL;
}

static void unshare(Formula *formula, Arena *arena) {
  formula->names = ARRAY_COPY(arena, formula->names, formula->nnames);
}

// Makes an experiment's study, with the settings and formulas of the whole but nothing resolved.
static Study branch(const Study *from, Arena *arena) {
  Study study = {from->title,
                 from->directory,
                 from->model,
                 from->has_model,
                 from->model_place,
                 from->lists_all_defaults,
                 ARRAY_COPY(arena, from->settings, from->nsettings),
                 from->nsettings,
                 .items = from->items,
                 .nitems = from->nitems,
                 .has_scene = from->has_scene,
                 .method = method_named(""),
                 .design = DESIGN_RANDOM,
                 .design_name = "random",
                 .design_place = from->model_place,
                 .times = from->times,
                 .ntimes = from->time_text ? from->ntimes : 0,
                 .time_text = "",
                 .derived = ARRAY_COPY(arena, from->derived, from->nderived),
                 .nderived = from->nderived,
                 .own = from->own,
                 .setting_names = from->setting_names};
  for (Setting *s = study.settings; s < study.settings + study.nsettings; s++) {
    unshare(&s->formula.formula, arena);
    s->is_in_formula = false;
    s->values = ARRAY_COPY(arena, s->values, s->fill == FILL_LIST ? s->count : 1);
    if (s->fill == FILL_TABLE) // The table of the whole study holds only the starts.
      s->fill = FILL_SAMPLED;
  }
  for (size_t i = 0; i < study.nderived; i++)
    unshare(&study.derived[i].source.formula, arena);
  return study;
}

static void apply_set(Reader *r, const Study *parent, const Node *set) {
  Study *study = r->study;
  const size_t count = is_section(r, set) ? set->count : 0;
  for (size_t i = 0; i < study->nsettings; i++) // No setting may count as given twice.
    study->settings[i].order = 0;
  for (size_t i = 0; i < count; i++) {
    const Node *entry = &set->items[i];
    const Setting *named = study_setting_named(study, entry->key);
    if (!named && !study_is_solved(study))
      diagnose_error(r->log, entry->key_place, "set: declare '%s' under 'variables'", entry->key);
    else
      read_entry(r, entry,
                 named && named->section == SECTION_VARIABLES ? SECTION_VARIABLES
                                                              : SECTION_PARAMETERS);
  }
  for (size_t i = 0; i < study->nsettings; i++) {
    Setting *s = &study->settings[i];
    const Setting *shared = &parent->settings[i];
    if (!s->order)
      s->order = shared->order;
    else if (shared->is_unknown || shared->fill == FILL_LIST)
      diagnose_error(r->log, s->place,
                     "set: the study varies %s in all experiments; make it follow a variable in "
                     "some, with {formula: ...}",
                     s->name);
    else if (s->fill != FILL_FIXED && s->fill != FILL_FORMULA)
      diagnose_error(r->log, s->place,
                     "set: %s takes a value or a formula; an unknown goes under 'variables'",
                     s->name);
  }
}

static void check_variables_have_values(Reader *r, Place place) {
  const Study *study = r->study;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if ((s->is_in_formula || s->is_in_command) && s->section == SECTION_VARIABLES && !s->order)
      diagnose_error(r->log, place, "%s has no value here: give it a column, or 'set' it", s->name);
}

static int by_name(const void *first, const void *second) {
  return strcmp((*(Setting *const *)first)->name, (*(Setting *const *)second)->name);
}

// The experiment's own cases draw the unknowns at random, and serve only to check it and to
// estimate its cost. The tolerance counts as varied, so that the best fit can be solved again more
// tightly.
static void finish_experiment(Reader *r) {
  Study *study = r->study;
  Setting *rtol = study_find_setting(study, "solver.rtol");
  if (study->has_model && rtol->fill == FILL_FIXED)
    rtol->fill = FILL_TABLE;
  study->nsamples = study->nsamples > CASES_TRIED ? study->nsamples : CASES_TRIED;
  list_varied(r);
  // The resolved study may list them in another order, and all ranks and runs must agree.
  qsort((void *)study->varied, study->nvaried, sizeof(Setting *), by_name);
  study->ncases = study->nsamples;
  for (size_t a = 0; a < study->naxes; a++)
    study->ncases *= study->axes[a]->count;
  study->sampler = sampler_create(SAMPLER_RANDOM, 0, study->nsamples, 0, r->arena);
}

// The stored study lists the defaults of the whole as if they were given. So the choices that an
// experiment's values select are written into its `set`.
static void select_own_modes(Reader *r, const Study *whole, DataFile *file) {
  const Study *study = r->study;
  Node *entry = ARRAY_COPY(r->arena, file->entry, 1);
  select_modes(r);
  for (const Setting *s = study->settings; s->section == SECTION_PARAMETERS; s++)
    if (s->selected_by && !whole->settings[s - study->settings].selected_by)
      yaml_override(entry,
                    arena_printf(r->arena, "set.%s=%s", s->name, s->words[(size_t)s->values[0]]), 0,
                    r->arena, r->log);
  file->entry = entry;
}

// Returns false if the experiment's formulas have errors.
static bool read_experiment(const Reader *parent, DataFile *file, size_t index) {
  Calibration *cal = parent->study->plan;
  Reader r = *parent;
  const int errors = r.log->errors;
  r.study = &parent->study->experiments[index].study;
  *r.study = branch(parent->study, r.arena);
  if (yaml_find(file->entry, "set"))
    apply_set(&r, parent->study, yaml_find(file->entry, "set"));
  if (r.log->errors == errors)
    claim_columns(&r, file);
  if (!r.log->errors)
    select_own_modes(&r, parent->study, file);
  if (r.log->errors > errors)
    return true;
  resolve_formulas(&r);
  if (r.log->errors > errors)
    return false;
  check_variables_have_values(&r, parent->study->experiments[index].place);
  read_measurements(&r, file, cal, index);
  if (r.log->errors == errors)
    finish_experiment(&r);
  return true;
}

static bool is_name_of(const char *name, const char *stem, const char *suffix) {
  return starts_with(name, stem) && strcmp(name + strlen(stem), suffix) == 0;
}

static bool is_taken(const Calibration *cal, const char *name) {
  static const char *const names[] = {"estimate",     "standard_error",
                                      "lower",        "upper",
                                      "at_bound",     "identifiable",
                                      "correlation",  "chi_square",
                                      "observation",  "reduced_chi_square",
                                      "experiment",   "degrees_of_freedom",
                                      "best_sample",  "starts_agreeing",
                                      "evaluations",  "sample_chi_square",
                                      "fit_warnings", NULL};
  bool taken = is_among(name, names);
  for (size_t j = 0; j < cal->nunknowns; j++)
    taken |= is_name_of(name, cal->unknowns[j].name, "_start");
  for (size_t set = 0; set < cal->nspecimens; set++)
    taken |= is_name_of(name, cal->unknowns[cal->specimens[set].first].setting->name, "_spread");
  taken |=
      cal->method == FIT_POSTERIOR && (strcmp(name, "chain") == 0 || strcmp(name, "draw") == 0);
  for (const Quantity *q = cal->quantities; q && q < cal->quantities + cal->nquantities; q++)
    taken |= is_name_of(name, q->name, "_observed") || is_name_of(name, q->name, "_fitted") ||
             is_name_of(name, q->name, "_sigma");
  return taken;
}

// Adds the experiments to the method's text and facts. The formulas that they use are fitted, so
// unlike a sweep's they cannot change.
static void describe_experiments(Reader *r, const Node *node, const DataFile *files) {
  Study *study = r->study;
  const bool is_random = calibration_of(study)->method != FIT_LEAST_SQUARES;
  const Place file = {study->model_place.file, 0, 0};
  add_method_fact(r, "seed", arena_printf(r->arena, "%zu", is_random ? study->seed : 0), file);
  add_method_fact(r, "the length of calibrate.experiments",
                  arena_printf(r->arena, "%zu", study->nexperiments), node->key_place);
  Text text;
  fprintf(text_open(&text), "%s  experiments:\n", study->method_text);
  for (size_t e = 0; e < study->nexperiments; e++) {
    const char *entry = yaml_text(files[e].entry, r->arena);
    fprintf(text.out, "    - %s\n", entry);
    add_method_fact(r, "calibrate.experiments", entry, study->experiments[e].place);
    const Study *own = &study->experiments[e].study;
    for (const Derived *d = own->derived; d && d < own->derived + own->nderived; d++)
      add_method_fact(r, "derived",
                      arena_printf(r->arena, "'%s: %s'", d->source.owner, d->source.formula.text),
                      d->source.place);
    add_method_fact(r, "derived", "nothing", file);
  }
  study->method_text = text_close(&text, r->arena);
}

static void read_experiments(Reader *r, const Node *node, DataFile *files) {
  const Study *study = r->study;
  const Calibration *cal = study->plan;
  list_unknowns(r, node->key_place);
  if (study->ncases > MAX_SEARCHES)
    diagnose_error(r->log, node->key_place, "there are %zu starts in all; the limit is %d",
                   study->ncases, MAX_SEARCHES);
  if (study->frames)
    diagnose_warning(r->log, node->key_place, CODE(key_ignored),
                     "a fit stores no frames; `gambol replay` does");
  for (size_t e = 0; e < study->nexperiments; e++)
    if (files[e].columns && !read_experiment(r, &files[e], e))
      return; // The other experiments would repeat the same errors.
  if (!r->log->errors) {
    order_setups(r);
    settle_sigmas(r, node->key_place);
  }
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if ((s->section == SECTION_VARIABLES || study->own) && is_taken(cal, s->name))
      diagnose_error(r->log, s->place, "the name '%s' is reserved in a fit; choose another",
                     s->name);
}

// One start would lose the other modes of a posterior without a word.
static void choose_default_starts(Study *study, const Node *root) {
  bool has_grid = false;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    has_grid |= s->is_unknown && s->count;
  if (calibration_of(study)->method != FIT_POSTERIOR || yaml_find(root, "design") || has_grid)
    return;
  study->design = DESIGN_LHS;
  study->design_name = "lhs";
  study->draws = true;
  study->sampler.kind = SAMPLER_LHS;
  study->nsamples = POSTERIOR_STARTS;
}

// Each experiment narrows the outputs for itself.
void calibration_read(Reader *r, const Node *root) {
  Study *study = r->study;
  const Node *node = yaml_find(root, "calibrate");
  study->has_experiments = true;
  if (study_is_external(study))
    resolve_external(r, true);
  read_derived(r, yaml_find(root, "derived"));
  read_options(r, root, calibration_options, sizeof(Calibration), "experiments");
  ((Calibration *)study->plan)->ngroups = 1;
  // No stored case depends on the number of draws, so that may change when a run is resumed.
  if (study->nmethod_facts &&
      strcmp(study->method_facts[study->nmethod_facts - 1].key, "calibrate.draws") == 0)
    study->nmethod_facts--;
  DataFile *files = open_experiments(r, node);
  if (!files)
    return;
  choose_default_starts(study, root);
  if (study->design == DESIGN_TABLE)
    read_table(r, yaml_find(root, "derived"));
  settle_scene(r);
  select_modes(r);
  read_outputs(r, yaml_find(root, "outputs"));
  const int errors = r->log->errors;
  resolve_formulas(r);
  const bool formulas_are_sound = r->log->errors == errors;
  list_ranges(r);
  finish_design(r, 1);
  if (formulas_are_sound)
    read_experiments(r, node, files);
  describe_experiments(r, node, files);
}
