// Variables, settings that follow a formula, and derived outputs: their names and their order.
#include "study/read/reader.h"

#include "base/words.h"
#include "study/user_model.h"
#include <string.h>

static const Param variable = {"", 0, PARAM_REAL, SCALAR, "1", .doc = "Variable of the study"};

// The result file's own names, and those that xarray's .sel() takes as options.
static const char *const reserved[] = {"time",
                                       "case",
                                       "status",
                                       "sample",
                                       "reason",
                                       "attempts",
                                       "steps",
                                       "seconds",
                                       "warning",
                                       "time_reached",
                                       "method_used",
                                       "reason_length",
                                       "verify_difference",
                                       "impact",
                                       "parameter",
                                       "parameter_2",
                                       "node",
                                       "axis",
                                       "cell",
                                       "corner",
                                       "triangle",
                                       "node_position",
                                       "node_relaxed_position",
                                       "method",
                                       "tolerance",
                                       "drop",
                                       "pi",
                                       NULL};

enum { MAX_NAME_LENGTH = 200 };

bool is_reserved_name(const char *name) {
  return is_among(name, reserved);
}

// Whether or not the study asks for frames, since a replay does. Only for the models that have
// them, as the others' studies may have used these names before.
static bool is_in_frames(const Model *model, const char *name) {
  for (const NodeField *f = model->node_fields; f && f->name; f++)
    if (strcmp(name, f->name) == 0)
      return true;
  return model->date_triangles &&
         (strcmp(name, "cell_start") == 0 || strcmp(name, "cell_end") == 0);
}

// `self` is the setting that has the name, if any.
static int check_name(Reader *r, const char *name, const Setting *self, Place place) {
  if (!*name || name[formula_name_length(name)] || strlen(name) > MAX_NAME_LENGTH)
    return refuse(r->log, place,
                  "'%s' cannot be a name: use letters, digits and _, and start with a letter",
                  name);
  if (is_reserved_name(name) || is_in_frames(r->study->model, name))
    return refuse(r->log, place, "the name '%s' is reserved; choose another", name);
  yield_newer_name(r, name);
  const Setting *other = study_setting_named(r->study, name);
  if (other && other == self) // the index has only the first of a name
    for (other = r->study->settings + r->study->nsettings - 1; strcmp(other->name, name) != 0;)
      other--;
  return other && other != self
             ? refuse(r->log, place, "the name '%s' is taken by %s", name, other->key)
             : 0;
}

Setting *add_variable(Reader *r, const char *name, Place place) {
  if (check_name(r, name, NULL, place))
    return NULL;
  const char *key = arena_printf(r->arena, "variables.%s", name);
  const Setting s = {name, key, &variable, .section = SECTION_VARIABLES, .place = place};
  return study_add_setting(r->study, s, r->arena);
}

void check_own_names(Reader *r) {
  const Study *study = r->study;
  for (const Setting *s = study->settings; s->section == SECTION_PARAMETERS; s++)
    check_name(r, s->name, s, study->own->place);
  for (const Signal *signal = study->model->signals; signal->name; signal++)
    check_name(r, signal->name, NULL, study->own->place);
}

static Place place_within(Place place, size_t offset) {
  place.column += place.column ? (int)offset : 0;
  return place;
}

int read_formula(Reader *r, const Node *node, const char *owner, PlacedFormula *out) {
  size_t offset;
  Error err;
  *out = (PlacedFormula){.owner = owner, .place = node->place};
  if (!*node->text)
    return refuse(r->log, node->kind == NODE_TEXT ? node->key_place : node->place,
                  "%s: expected a formula", owner);
  if (formula_parse(node->text, r->arena, &out->formula, &offset, &err) == 0)
    return 0;
  out->formula = (Formula){0};
  return refuse(r->log, place_within(node->place, offset), "%s: %s", owner, err.text);
}

NameIndex index_formula_names(const Study *study, Arena *arena) {
  NameIndex names = {0};
  for (size_t slot = 0; slot < slot_of_output(study, 0); slot++) {
    const PlacedFormula *f = study_formula_in(study, slot);
    for (size_t n = 0; f && n < f->formula.nnames; n++)
      name_index_set(&names, f->formula.names[n].name, slot, arena);
  }
  for (size_t i = 0; i < study->ncriteria; i++)
    for (size_t n = 0; n < study->criteria[i].source.formula.nnames; n++)
      name_index_set(&names, study->criteria[i].source.formula.names[n].name, i, arena);
  return names;
}

size_t read_criterion(Reader *r, const Node *node, const char *owner, bool is_condition) {
  Criterion *criterion = ARENA_PUSH(r->arena, r->study->criteria, r->study->ncriteria);
  criterion->is_condition = is_condition;
  read_formula(r, node, owner, &criterion->source);
  return r->study->ncriteria - 1;
}

void read_derived(Reader *r, const Node *section) {
  Study *study = r->study;
  const size_t count = section && is_section(r, section) ? section->count : 0;
  for (size_t i = 0; i < count; i++) {
    const Node *entry = &section->items[i];
    if (check_name(r, entry->key, NULL, entry->key_place))
      continue;
    Derived *derived = ARENA_PUSH(r->arena, study->derived, study->nderived);
    read_formula(r, entry, entry->key, &derived->source);
    derived->doc = entry->text;
  }
}

// An output that a formula names is stored too.
static bool store_output(Reader *r, const char *name, size_t *index, Error *err) {
  Study *study = r->study;
  if (outputs_add(&study->outputs, study->model, name, r->arena, err))
    return false;
  if ((*index = find_output(study->outputs, name)) < study->outputs.count)
    return true;
  error_write(err, "'%s' has several components; name one", name);
  return false;
}

static int explain_unknown(const Study *study, const char *name, bool in_derived, Error *err) {
  Suggestion suggestion = {.wrong = name};
  for (size_t i = 0; i < study->nsettings; i++)
    suggestion_offer(&suggestion, study->settings[i].name);
  for (size_t i = 0; in_derived && i < study->nderived; i++)
    suggestion_offer(&suggestion, study->derived[i].source.owner);
  if (in_derived && study->has_model &&
      (strstr(err->text, "several") ||
       (!*suggestion.best &&
        (strstr(err->text, "Did you") || output_names_item(study->model, name)))))
    return -1; // the model's own message is the better one
  return error_set(
      err, "unknown name '%s'%s%s", name,
      in_derived ? ""
      : study->model->sense
          ? " (only parameters and variables may be used here, and in a drive time and the motion)"
          : " (only parameters and variables may be used here, and in a drive time)",
      suggestion_hint(&suggestion));
}

static int resolve_name(Reader *r, FormulaName *name, bool in_derived, Error *err) {
  const Study *study = r->study;
  Setting *s = study_setting_named(study, name->name);
  const Derived *derived = in_derived ? study_derived_named(study, name->name) : NULL;
  size_t output;
  if (s)
    s->is_in_formula = true;
  if (s && setting_has_words(s))
    return error_set(err, "'%s' is not a number", s->name);
  if (s && !in_derived && setting_is_automatic(s))
    return error_set(err, "'%s' is worked out by the model later; give it a value", s->name);
  if (s && s->follows && in_derived && study_is_solved(study)) // It is stored as a series.
    s = NULL;
  if (s)
    name->slot = (size_t)(s - study->settings);
  else if (derived)
    name->slot = slot_of_derived(study, (size_t)(derived - study->derived));
  else if (strcmp(name->name, "time") == 0 ||
           (!in_derived && study_sensed_signal(study, name->name)))
    name->slot = slot_of_time(study);
  else if (in_derived && store_output(r, name->name, &output, err))
    name->slot = slot_of_output(study, output);
  else
    return explain_unknown(study, name->name, in_derived, err);
  return name->slot == slot_of_time(study) && !study->time_text && !study->has_experiments
             ? error_set(err, "the study has no 'time'")
             : 0;
}

enum { UNSEEN, OPEN, ORDERED };

// Depth first, so that each formula comes after those that it uses.
static void put_in_order(Reader *r, size_t slot, char *states) {
  Study *study = r->study;
  PlacedFormula *f = study_formula_in(study, slot);
  if (!f || states[slot] != UNSEEN)
    return;
  states[slot] = OPEN;
  unsigned span = SPAN_CASE;
  for (FormulaName *name = f->formula.names; name && name < f->formula.names + f->formula.nnames;
       name++) {
    Error err;
    int status = resolve_name(r, name, slot >= study->nsettings, &err);
    if (!status && study_formula_in(study, name->slot) && states[name->slot] == OPEN)
      status = error_set(&err, "a cycle: '%s' in turn depends on '%s'", name->name, f->owner);
    if (status) {
      diagnose_error(r->log, place_within(f->place, name->offset), "%s: %s", f->owner, err.text);
      continue;
    }
    put_in_order(r, name->slot, states);
    span |= study_span_of(study, name->slot);
  }
  if (span == (SPAN_TIME | SPAN_IMPACT))
    diagnose_error(r->log, f->place, "%s: a formula cannot mix series with per-impact values",
                   f->owner);
  else if (study_reduces_in(study, slot))
    check_reduction(r, &study->derived[slot - slot_of_derived(study, 0)], (Span)span);
  else if (slot >= study->nsettings)
    study->derived[slot - slot_of_derived(study, 0)].span = (Span)span;
  else
    check_drive(r, &study->settings[slot]);
  states[slot] = ORDERED;
  *ARENA_PUSH(r->arena, study->formula_order, study->nformulas) = slot;
}

static void resolve_criterion(Reader *r, const Criterion *criterion) {
  const PlacedFormula *f = &criterion->source;
  for (size_t n = 0; n < f->formula.nnames; n++) {
    FormulaName *name = &f->formula.names[n];
    Error err;
    int status = resolve_name(r, name, true, &err);
    const Span span = status ? SPAN_CASE : study_span_of(r->study, name->slot);
    if (span != SPAN_CASE)
      status = error_set(&err, "'%s' has several values in a case; use one, such as %s_%s",
                         name->name, name->name, span == SPAN_TIME ? "max" : "first");
    if (status)
      diagnose_error(r->log, place_within(f->place, name->offset), "%s: %s", f->owner, err.text);
  }
  if (!r->log->errors && criterion->is_condition && !study_is_condition(r->study, &f->formula))
    diagnose_error(r->log, f->place, "%s: expected a condition, such as '%.100s > 0'", f->owner,
                   f->formula.text);
}

static void check_clash(Reader *r, const char *name, Place place) {
  const Study *study = r->study;
  for (size_t i = 0; i < study_count_results(study); i++) {
    const bool is_derived = i >= study->outputs.count;
    const char *output = study_result_name(study, i);
    if (name == output || strncmp(name, output, strlen(output)) != 0)
      continue;
    const char *rest = name + strlen(output);
    // A formula's own name and error give way.
    if ((!is_derived && (!*rest || strcmp(rest, "_error") == 0)) || is_among(rest, study->suffixes))
      diagnose_error(r->log, place, "the name '%s' is taken by the output '%s' in the result file",
                     name, output);
  }
}

static void check_suffixes(Reader *r, const PlacedFormula *derived) {
  const Outputs outputs = r->study->outputs;
  const char *first = arena_printf(r->arena, "%s_first", derived->owner);
  for (const Output *o = outputs.items; o && o < outputs.items + outputs.count; o++)
    if ((o->kind >= OUTPUT_MAX && o->kind <= OUTPUT_FINAL &&
         output_is_reduction(o->name, derived->owner)) ||
        (o->kind == OUTPUT_FIRST_IMPACT && strcmp(o->name, first) == 0))
      diagnose_error(r->log, derived->place,
                     "%s is of the model's own %s, not of this formula; give the formula another "
                     "name",
                     o->name, derived->owner);
}

void resolve_formulas(Reader *r) {
  const Study *study = r->study;
  const int errors = r->log->errors;
  find_drives(r);
  add_named_reductions(r);
  const size_t nslots = slot_of_output(study, 0);
  char *states = ARENA_NEW(r->arena, char, nslots);
  for (size_t slot = 0; slot < nslots; slot++)
    put_in_order(r, slot, states);
  for (size_t i = 0; i < study->ncriteria; i++)
    resolve_criterion(r, &study->criteria[i]);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if ((s->section == SECTION_VARIABLES && !setting_is_output(study, s)) ||
        (study->own && s->section == SECTION_PARAMETERS))
      check_clash(r, s->name, s->place);
  for (size_t i = 0; study->own && i < study->outputs.count; i++)
    check_clash(r, study->outputs.items[i].name, study->model_place);
  for (size_t i = 0; i < study->nderived; i++) {
    check_clash(r, study->derived[i].source.owner, study->derived[i].source.place);
    check_suffixes(r, &study->derived[i].source);
  }
  if (r->log->errors == errors)
    infer_units(r);
}
