// The top level of a study file.
#include "base/encoding.h"
#include "models/catalog.h"
#include "study/conditions.h"
#include "study/method.h"
#include "study/read/reader.h"
#include "study/user_model.h"

#include "base/words.h"
#include <string.h>

#define MAX_SEED 9007199254740991.0 // the largest that a double holds exactly

static void check_sections(const Node *root, Arena *arena, Diagnostics *log) {
  Words keys = {.arena = arena};
  list_keys(study_keys, &keys);
  for (size_t i = 0; method_at(i); i++)
    if (method_at(i)->chosen == METHOD_BY_SECTION)
      words_add(&keys, method_at(i)->name);
  yaml_check_keys(root, keys.items, "a study", log);
}

void read_outputs(Reader *r, const Node *node) {
  Study *study = r->study;
  Error err;
  if (!node) {
    for (const char *const *name = study->model->default_outputs; *name && !study->has_experiments;
         name++)
      outputs_add(&study->outputs, study->model, *name, r->arena, &err);
    return;
  }
  const bool is_list = node->kind == NODE_LIST && node->count;
  for (size_t i = 0; i < (is_list ? node->count : 1); i++) {
    const Node *item = is_list ? &node->items[i] : node;
    Derived *derived = find_or_add_derived(r, item->text, item->place);
    if (!*item->text)
      diagnose_error(r->log, item->place, "outputs: expected a list of names");
    else if (derived)
      derived->is_listed = true;
    else if (outputs_add(&study->outputs, study->model, item->text, r->arena, &err))
      diagnose_error(r->log, item->place, "%s", err.text);
  }
}

static void read_plain_entry(Reader *r, const Node *entry) {
  Study *study = r->study;
  size_t version;
  if (strcmp(entry->key, "title") == 0) {
    study->title = entry->text;
    if (entry->kind != NODE_TEXT)
      diagnose_error(r->log, entry->place, "title: expected text; put it in quotes");
  } else if (strcmp(entry->key, "version") == 0) {
    if (yaml_whole_number(entry, "version", 1, MAX_CASES, &version, r->log) == 0 &&
        version > GRAMMAR_VERSION)
      diagnose_error(r->log, entry->place,
                     "version %zu needs a newer gambol; this one reads version %d", version,
                     GRAMMAR_VERSION);
  } else if (strcmp(entry->key, "design") == 0) {
    read_design(r, entry);
  } else if (strcmp(entry->key, "seed") == 0) {
    yaml_whole_number(entry, "seed", 0, MAX_SEED, &study->seed, r->log);
  } else if (strcmp(entry->key, "time") == 0) {
    read_time(r, entry);
  } else if (strcmp(entry->key, "frames") == 0) {
    study->frames = yaml_switch(entry, r->log);
    if (study->frames && study->model && !study->model->frame)
      diagnose_error(r->log, entry->place, "frames need a model with a geometry");
  } else if (strcmp(entry->key, "allow_failed") == 0) {
    study->allow_failed = yaml_share(entry, r->log);
  }
}

static int read_model(Reader *r, const Node *root) {
  Study *study = r->study;
  const Node *node = yaml_find(root, "model"), *derived = yaml_find(root, "derived");
  Error err;
  const bool is_own = node && node->kind == NODE_MAP;
  if (node ? !is_own && !*node->text : !derived || !derived->count)
    return refuse(
        r->log, node ? node->key_place : root->place,
        "the study needs a model's name, as in 'model: %s', or else formulas under 'derived'",
        catalog_models[0]->name);
  study->has_model = node;
  study->model_place = node ? node->key_place : root->place;
  study->model = is_own ? read_own_model(r, root)
                 : node ? catalog_find(node->text, &err)
                        : &no_model;
  if (node && !study->model)
    return is_own ? -1 : refuse(r->log, node->place, "%s", err.text);
  read_defaults(r);
  if (is_own)
    check_own_names(r);
  read_scene(r, yaml_find(root, "scene"));
  return 0;
}

static void check_whole(Reader *r, const Node *root) {
  Study *study = r->study;
  const Setting *verify = study_find_setting(study, "solver.verify");
  study->verify = verify->values[0];
  if (verify->fill != FILL_FIXED)
    diagnose_error(r->log, verify->place, "solver.verify takes a single value");
  const Node *time = yaml_find(root, "time"), *quantiles = yaml_find(root, "quantiles");
  if (quantiles && !study->nquantiles)
    diagnose_warning(r->log, quantiles->key_place, CODE(key_ignored),
                     "quantiles has no effect: only a sample, such as {sobol: N}, has statistics");
  size_t nvalues = 0;
  for (size_t i = 0; i < study->outputs.count; i++)
    nvalues += study->outputs.items[i].kind == OUTPUT_SERIES ? study->ntimes : 1;
  for (size_t i = 0; i < study->nderived; i++)
    nvalues += study->derived[i].span == SPAN_TIME ? study->ntimes : 1;
  if (!time && study_is_solved(study) && !study->has_experiments)
    diagnose_error(r->log, study->model_place, "the study needs output times, as in 'time: 1.5'");
  else if (time && nvalues > MAX_VALUES_PER_CASE)
    diagnose_error(r->log, time->place, "a case would store %zu values; the limit is %d", nvalues,
                   MAX_VALUES_PER_CASE);
}

void read_cases(Reader *r, const Node *root) {
  if (study_is_external(r->study))
    resolve_external(r, r->study->table_path);
  if (r->study->table_path)
    read_table(r, yaml_find(root, "derived"));
  settle_scene(r);
  select_modes(r);
  study_narrow_outputs(r->study, r->arena, r->log);
  find_drives(r);
  read_derived(r, yaml_find(root, "derived"));
  read_outputs(r, yaml_find(root, "outputs"));
  if (r->source->points_path)
    points_keep_outputs(r, &r->replaced);
  resolve_formulas(r);
  list_ranges(r);
}

// 0.1.0 stored a study with these keys, and with every parameter of its model. So an unused value
// in such a text is no wish of its author's.
static bool lists_all_defaults(const Node *root) {
  const Node *version = yaml_find(root, "version");
  return version && strcmp(version->text, "1") == 0 && yaml_find(root, "seed") &&
         yaml_find(root, "frames") && yaml_find(root, "allow_failed");
}

// A search or a derivative compares cases that lie close together, so their meshes must not jump.
static void choose_references(const Study *study, const Method *method) {
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->param->type == PARAM_REAL &&
        (s->is_stepped || s->is_unknown || (method->search && s->fill == FILL_SAMPLED)))
      s->reference = given_or(s->start, distribution_quantile(&s->distribution, 0.5));
}

int study_parse(const StudySource *source, Arena *arena, Study *study, Diagnostics *log) {
  static const double only_the_start[] = {0};
  *study = (Study){.title = "",
                   .directory = source->directory,
                   .design_name = "grid",
                   .nsamples = 1,
                   .times = only_the_start,
                   .ntimes = 1};
  Reader reader = {source, study, arena, .log = log};
  const int errors = log->errors;
  Node root;
  if (yaml_parse(source->text, (Place){source->name, 0, 0}, arena, &root, log))
    return -1;
  if (root.kind != NODE_MAP)
    return refuse(log, root.place,
                  "expected lines of the form 'key: value'; `gambol init %s` prints a study",
                  catalog_models[0]->name);
  for (size_t i = 0; i < source->noverrides; i++)
    yaml_override(&root, source->overrides[i], i + 1, arena, log);
  check_sections(&root, arena, log);
  if (source->points_path)
    reader.replaced = points_replace_design(&reader, &root);
  study->method = source->is_one_case ? method_named("") : find_method(&root);
  study->lists_all_defaults = lists_all_defaults(&root);
  const bool knows_model = read_model(&reader, &root) == 0;
  for (const Node *entry = root.items; entry && entry < root.items + root.count; entry++) {
    Section section = SECTION_PARAMETERS;
    while (section < NSECTIONS && strcmp(entry->key, section_names[section]) != 0)
      section++;
    if (section == NSECTIONS)
      read_plain_entry(&reader, entry);
    else if (knows_model)
      read_settings(&reader, entry, section);
  }
  if (!knows_model)
    return -1;
  study->method->read(&reader, &root);
  read_correlation(&reader, yaml_find(&root, "correlation"));
  check_whole(&reader, &root);
  if (log->errors > errors)
    return -1;
  study_mark_unused(study);
  const bool has_elements = study->model->scene && study->model->scene->has_elements;
  for (size_t e = 0; has_elements && e <= study->nexperiments; e++)
    choose_references(study_experiment(study, e), study->method);
  if (reader.table_is_export) // Its inputs alone are stored.
    study->table_text = study_table_text(study, false, arena);
  return 0;
}

static int parse_and_load(const StudySource *source, Arena *arena, Study *study, Diagnostics *log) {
  int status = study_parse(source, arena, study, log);
  if (!status) {
    watch_peaks(study, arena); // Not in a stored study, which lists those that its run has.
    study_explain_usage(study, log);
    status = check_variables_are_used(study, log);
  }
  // Even after errors, so that a bad mesh is reported along with them.
  if (study->model && study_load_inputs(study, arena, log))
    return -1;
  if (!*study->title)
    study->title = path_stem(source->name, arena);
  return status;
}

// The study's warnings have been given, so it speaks again only if it now has errors.
static int read_after_trial(StudySource source, Arena *arena, Study *study, Diagnostics *log) {
  const char *series = source.find_series(&source, study, arena, log);
  if (!series)
    return -1;
  study->own->series = series;
  source.model_text = own_description(study, arena);
  return parse_and_load(&source, arena, study, &(Diagnostics){0})
             ? parse_and_load(&source, arena, study, log)
             : 0;
}

int study_read(StudySource source, Arena *arena, Study *study, Diagnostics *log) {
  const bool is_piped = strcmp(source.name, "-") == 0;
  const char *path = source.name = is_piped ? "study" : source.name;
  Bytes content;
  Error err;
  int line = 0;
  if (file_read(is_piped ? "/dev/stdin" : path, MAX_STUDY_BYTES, arena, &content, &err) ||
      text_check(content, &line, &err))
    return refuse(log, (Place){path, line, 0}, "cannot read the study: %s", err.text);
  text_tidy(content.data);
  source.text = content.data;
  source.directory = path_directory(path, arena);
  if (parse_and_load(&source, arena, study, log))
    return -1;
  for (size_t e = study->has_experiments; e <= study->nexperiments; e++)
    if (study_needs_trial(study_experiment(study, e)))
      return read_after_trial(source, arena, study, log);
  return 0;
}
