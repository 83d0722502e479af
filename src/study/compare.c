#include "study/compare.h"

#include "base/hash.h"
#include "base/number.h"
#include "study/method.h"
#include "study/scene.h"
#include "study/user_model.h"
#include "study/write.h"

#include "base/words.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  Fact *items;
  size_t count;
  Arena *arena;
} Facts;

static void add_fact(Facts *facts, const char *key, const char *value, Place place) {
  *ARENA_PUSH(facts->arena, facts->items, facts->count) = (Fact){key, value, place};
}

// The limits of a case decide only whether it finishes, and `verify` adds to its results.
static bool may_change(const Setting *s) {
  static const char *const keys[] = {"solver.max_steps", "solver.timeout", "solver.retries",
                                     "solver.verify", NULL};
  return is_among(s->key, keys);
}

// The fact of a parameter that tells the model that it was not given. Fingerprints leave it out, so
// a release may add such parameters without changing the ids of earlier runs.
static const char not_given[] = "not set";

// Of a table's column, no more than `nrows` values count.
static const char *setting_fact(const Setting *s, size_t nrows, Arena *arena) {
  if (s->param->tells_if_given && (!s->order || setting_is_omitted(s)))
    return not_given;
  if (setting_is_omitted(s)) { // The stored study lacks it, and so has the default.
    double value = s->section == SECTION_SCENE ? NAN : param_default(s->param, s->component);
    return setting_fact(&(Setting){.key = s->key, s->param, .values = &value, .words = s->words},
                        nrows, arena);
  }
  if (s->fill == FILL_FIXED && may_change(s))
    return "one value";
  if (s->fill == FILL_LIST)
    return "a list";
  if (s->is_stepped) // the step follows solver.rtol
    return arena_printf(arena, "%s, with a step to %.12g", setting_text(s, arena), s->values[1]);
  if (!setting_is_column(s)) {
    const char *text = setting_text(s, arena);
    return text ? text : "not set";
  }
  uint64_t hash = HASH_START;
  for (size_t row = 0; row < s->count && row < nrows; row++)
    hash = setting_has_words(s) ? hash_text(hash, s->words[(size_t)s->values[row]])
                                : hash_bytes(hash, &s->values[row], sizeof(double));
  return arena_printf(arena, "%sa column of the table with the checksum %016" PRIx64,
                      s->is_unknown ? arena_printf(arena, "%s from ", setting_text(s, arena)) : "",
                      hash);
}

static const char *list_files(const OwnModel *own, Arena *arena) {
  Words files = {.arena = arena};
  for (size_t i = 0; i < own->nfiles; i++)
    words_add(&files, own->files[i].word);
  return arena_printf(arena, "[%s]", words_join(files, ", "));
}

// Writes the formula, and then the derived outputs that it rests on and that are not yet `seen`.
static void write_with_sources(FILE *out, const Study *study, const PlacedFormula *f, bool *seen) {
  fprintf(out, "%s%s: %s", ftell(out) ? "; " : "", f->owner, f->formula.text);
  for (size_t n = 0; n < f->formula.nnames; n++) {
    const Derived *d = study_derived_named(study, f->formula.names[n].name);
    if (d && !seen[d - study->derived]) {
      seen[d - study->derived] = true;
      write_with_sources(out, study, &d->source, seen);
    }
  }
}

// Criteria steer a search, so unlike other formulas they cannot change.
static const char *criteria_fact(const Study *study, Arena *arena) {
  bool *seen = ARENA_NEW(arena, bool, study->nderived);
  Text text;
  FILE *out = text_open(&text);
  for (size_t i = 0; i < study->ncriteria; i++)
    write_with_sources(out, study, &study->criteria[i].source, seen);
  return arena_printf(arena, "'%s'", text_close(&text, arena));
}

// Two studies of one model and with the same variables give the same keys in the same order.
// More draws from a fit begin with the same ones, so only the first `ndraws` count, unless it is 0.
static Facts list_facts(const Study *study, size_t ndraws, Arena *arena) {
  Facts facts = {.arena = arena};
  const Place file = {study->model_place.file, 0, 0};
  const char *design = study->design_name;
  if (study->design == DESIGN_LHS ||
      (study->design == DESIGN_TABLE && !study->ndraws)) // these cannot grow
    design = arena_printf(arena, "%s of %zu", design, study->nsamples);
  if (study->table_path && study->draws)
    design = arena_printf(arena, "%s for each row", design);
  add_fact(&facts, "model", study->own ? study->own->text : study->model->name, study->model_place);
  if (study_is_external(study))
    add_fact(&facts,
             study->own->function ? "the list of modules that model.python imports"
                                  : "the list of files that model.command names",
             list_files(study->own, arena), study->model_place);
  for (size_t i = 0; i < study->nmethod_facts; i++)
    *ARENA_PUSH(arena, facts.items, facts.count) = study->method_facts[i];
  if (study->design != DESIGN_OWN || !study->nmethod_facts)
    add_fact(&facts, "design", design, study->design_place.file ? study->design_place : file);
  if (study->ncriteria)
    add_fact(&facts, "what the search looks for", criteria_fact(study, arena),
             study->criteria[0].source.place);
  add_fact(&facts, "seed", arena_printf(arena, "%zu", study->draws ? study->seed : 0), file);
  add_fact(&facts, "outputs", outputs_text(study, arena), file);
  add_fact(&facts, "frames", study->frames ? "true" : "false", file);
  Words variables = {.arena = arena}, varied = {.arena = arena};
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->section == SECTION_VARIABLES)
      words_add(&variables, s->name);
  add_fact(&facts, "variables", variables.count ? words_join(variables, ", ") : "none", file);
  if (study->model->scene)
    add_fact(&facts, "scene", scene_outline(study, arena), file);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    add_fact(&facts, s->key, setting_fact(s, ndraws ? ndraws : SIZE_MAX, arena),
             s->order ? s->place : file);
  for (size_t v = 0; v < study->nvaried; v++)
    words_add(&varied, study->varied[v]->name);
  add_fact(&facts, "the order of the varied parameters", words_join(varied, ", "), file);
  if (study->correlation.text) // Last, so that runs without it keep their fingerprints.
    add_fact(&facts, "correlation", study->correlation.text, study->correlation.place);
  return facts;
}

uint64_t study_fingerprint(const Study *study) {
  SCOPED Arena scratch = {0};
  Facts facts = list_facts(study, study->ndraws, &scratch);
  uint64_t hash = hash_bytes(HASH_START, study->times, study->ntimes * sizeof *study->times);
  hash = hash_bytes(hash, &study->model->revision, sizeof study->model->revision);
  for (size_t i = 0; i < facts.count; i++)
    if (facts.items[i].value != not_given)
      hash = hash_text(hash_text(hash, facts.items[i].key), facts.items[i].value);
  return hash;
}

static int check_facts(const Study *earlier, const Study *later, Place *place, Error *err) {
  SCOPED Arena scratch = {0};
  *place = later->design_place;
  if (later->ndraws && later->ndraws < earlier->ndraws)
    return error_set(err, "design has shrunk from %zu to %zu draws", earlier->ndraws,
                     later->ndraws);
  Facts before = list_facts(earlier, earlier->ndraws, &scratch);
  Facts after = list_facts(later, earlier->ndraws, &scratch);
  for (size_t i = 0; i < before.count && i < after.count; i++)
    if (strcmp(before.items[i].value, after.items[i].value) != 0) {
      *place = after.items[i].place;
      return error_set(err, "%s has changed from %.200s to %.200s", after.items[i].key,
                       before.items[i].value, after.items[i].value);
    }
  if (!earlier->correlation.text == !later->correlation.text)
    return 0;
  *place =
      later->correlation.text ? later->correlation.place : (Place){later->model_place.file, 0, 0};
  return error_set(err, "correlation has been %s", later->correlation.text ? "added" : "removed");
}

static bool has_value(const Setting *axis, const Setting *other, double value) {
  if (!setting_has_words(axis))
    return bsearch(&value, axis->values, axis->count, sizeof value, number_compare);
  for (size_t i = 0; i < axis->count; i++)
    if (strcmp(axis->words[(size_t)axis->values[i]], other->words[(size_t)value]) == 0)
      return true;
  return false;
}

// The same text gives other measurements if an earlier release took another line for its header.
static int check_data_read_alike(const Study *earlier, const Study *later, Place *place,
                                 Error *err) {
  for (size_t i = 0; i < later->nexperiments; i++) {
    const Experiment *before = &earlier->experiments[i], *after = &later->experiments[i];
    *place = after->place;
    if (before->layout.line != after->layout.line && strcmp(before->text, after->text) == 0)
      return error_set(err, "the header of '%s' is line %d, but an earlier release took line %d",
                       after->file, after->layout.line, before->layout.line);
  }
  return 0;
}

int study_check_agrees(const Study *earlier, const Study *later, Place *place, Error *err) {
  *place = (Place){later->model_place.file, 0, 0};
  const Method *before = earlier->method, *after = later->method;
  if (before != after &&
      (before->chosen == METHOD_BY_SECTION || after->chosen == METHOD_BY_SECTION))
    return after->chosen == METHOD_BY_SECTION ? error_set(err, "%s has been added", after->name)
                                              : error_set(err, "%s has been removed", before->name);
  if (check_facts(earlier, later, place, err) || check_data_read_alike(earlier, later, place, err))
    return -1;
  *place = (Place){later->model_place.file, 0, 0};
  if (earlier->ntimes != later->ntimes ||
      memcmp((const void *)earlier->times, (const void *)later->times,
             later->ntimes * sizeof(double)) != 0)
    return error_set(err, "time has changed from %.200s to %.200s",
                     earlier->time_text ? earlier->time_text : "none",
                     later->time_text ? later->time_text : "none");
  return 0;
}

int study_check_extends(const Study *earlier, const Study *later, Place *place, Error *err) {
  if (study_check_agrees(earlier, later, place, err))
    return -1;
  for (size_t a = 0; a < later->naxes; a++) {
    const Setting *before = earlier->axes[a], *after = later->axes[a];
    *place = after->place;
    for (size_t i = 0; i < before->count; i++)
      if (!has_value(after, before, before->values[i]))
        return error_set(err, "%s has lost the value %s", after->key,
                         setting_has_words(before) ? before->words[(size_t)before->values[i]]
                                                   : number_text(before->values[i]).text);
  }
  *place = later->design_place;
  if (later->nsamples < earlier->nsamples)
    return error_set(err, "design has shrunk from %zu to %zu samples", earlier->nsamples,
                     later->nsamples);
  return 0;
}

static bool has_changed(const char *stored, const char *file, uint64_t hash) {
  for (const char *line = stored; *line;) {
    char *path;
    const uint64_t earlier = strtoull(line, &path, 16);
    const size_t length = strcspn(path, "\n");
    line = path + length + (path[length] != 0);
    if (length == 1 + strlen(file) && strncmp(path + 1, file, length - 1) == 0 && earlier != hash)
      return true;
  }
  return false;
}

int study_check_inputs(const Study *study, const char *stored, Place *place, Error *err) {
  const OwnModel *own = study->own;
  for (size_t i = 0; own && i < own->nfiles; i++)
    if (has_changed(stored, own->files[i].word, own->files[i].hash)) {
      *place = own->place;
      return error_set(err, "%s: the content of '%s' has changed", own->key, own->files[i].word);
    }
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    for (size_t i = 0; s->files && i < s->nwords; i++)
      if (has_changed(stored, s->words[i], s->files[i].hash)) {
        *place = s->place;
        return error_set(err, "%s: the content of '%s' has changed", s->key, s->words[i]);
      }
  for (size_t i = 0; i < study->nexperiments; i++) {
    const Experiment *e = &study->experiments[i];
    *place = e->place;
    if (has_changed(stored, e->file, hash_text(HASH_START, e->text)))
      return error_set(err, "calibrate.experiments: the content of '%s' has changed", e->file);
    if (study_check_inputs(&e->study, stored, place, err))
      return -1;
  }
  return 0;
}

void study_keep_outputs(Study *study, const Study *earlier, Arena *arena) {
  if ((!earlier->nderived && !study->nwatched) ||
      strcmp(earlier->model->name, study->model->name) != 0)
    return;
  for (size_t i = 0; i < study->outputs.count - study->nwatched; i++)
    if (find_output(earlier->outputs, study->outputs.items[i].name) == earlier->outputs.count)
      return;
  for (size_t i = 0; i < study->nderived; i++) // a new formula may have taken an output's name
    if (find_output(earlier->outputs, study->derived[i].source.owner) < earlier->outputs.count)
      return;
  study->outputs = (Outputs){0};
  study->nwatched = 0;
  for (size_t i = 0; i < earlier->outputs.count; i++)
    outputs_add(&study->outputs, study->model, earlier->outputs.items[i].name, arena, &(Error){""});
  for (size_t i = 0; i < study->nderived + study->ncriteria; i++) {
    const Formula *formula = i < study->nderived
                                 ? &study->derived[i].source.formula
                                 : &study->criteria[i - study->nderived].source.formula;
    for (size_t n = 0; n < formula->nnames; n++)
      if (formula->names[n].slot >= slot_of_output(study, 0))
        formula->names[n].slot =
            slot_of_output(study, find_output(study->outputs, formula->names[n].name));
  }
}
