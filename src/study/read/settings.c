// The sections `parameters`, `solver` and `variables`: from names to settings.
#include "study/read/reader.h"
#include "study/user_model.h"

#include <math.h>
#include <string.h>

void add_defaults(Reader *r, const Param *table, Section section, const char *prefix) {
  Study *study = r->study;
  for (const Param *param = table; param->name; param++)
    for (int c = 0; c < (int)param->shape; c++) {
      const char *name = arena_printf(r->arena, "%s%s", param->name, shape_suffix(param->shape, c));
      const char *key = arena_printf(r->arena, "%s.%s", prefix, name);
      const Setting initial = {.name = section == SECTION_SOLVER
                                           ? arena_printf(r->arena, "solver_%s", name)
                                       : section == SECTION_SCENE ? key
                                                                  : name,
                               .key = key,
                               .param = param,
                               .component = c,
                               .section = section,
                               .place = study->model_place};
      Setting *setting = study_add_setting(study, initial, r->arena);
      if (param->type == PARAM_CHOICE)
        setting->words = param_split_words(param->allowed, r->arena, &setting->nwords);
    }
}

void read_defaults(Reader *r) {
  add_defaults(r, r->study->model->params, SECTION_PARAMETERS, "parameters");
  add_defaults(r, solver_params, SECTION_SOLVER, "solver");
  study_find_setting(r->study, "solver.rtol")->values[0] = r->study->model->default_rtol;
}

static void assign(Reader *r, const Node *entry, const Node *value, Setting *setting) {
  const char *former = setting->param->former_fallback;
  if (r->study->lists_all_defaults && former && strcmp(value->text, former) == 0)
    return;
  if (entry->override && entry->override < setting->override)
    return; // of a vector and its component, the later --set wins
  if (setting->order && !entry->override) {
    diagnose_error(r->log, entry->key_place, "'%s' is repeated; it is set on line %d too",
                   setting->name, setting->place.line);
    return;
  }
  if (!setting->order)
    setting->order = ++r->settings_read;
  setting->override = entry->override;
  setting->place = value == entry ? entry->key_place : value->place;
  read_value(r, value, setting);
}

static bool is_triple(const Node *node) {
  return node->kind == NODE_LIST && node->count == 3;
}

// `first` is followed by the other components.
static void assign_components(Reader *r, const Node *entry, Setting *first) {
  const Shape shape = first->param->shape;
  if (yaml_find(entry, "history") || (yaml_find(entry, "formula") && first->param->driven)) {
    for (int c = 0, errors = r->log->errors; c < (int)shape && r->log->errors == errors; c++) {
      assign(r, entry, entry, first + c);
      first[c].is_whole = true;
    }
    return;
  }
  bool fits = entry->kind == NODE_LIST && entry->count == (shape == CORNERS ? 2 : 3);
  for (size_t row = 0; fits && shape != VECTOR && row < entry->count; row++)
    fits = is_triple(&entry->items[row]);
  if (!fits) {
    diagnose_error(r->log, entry->place, "'%s' is a %s; or set one component, as '%s'", entry->key,
                   shape == VECTOR    ? "vector, so it needs three components: [x, y, z]"
                   : shape == CORNERS ? "box, so it needs two corners: [[x, y, z], [x, y, z]]"
                                      : "matrix, so it needs three rows of three components",
                   strrchr(first->key, '.') + 1);
    return;
  }
  for (int c = 0; c < (int)shape; c++)
    assign(r, entry, shape == VECTOR ? &entry->items[c] : &entry->items[c / 3].items[c % 3],
           first + c);
}

bool read_among(Reader *r, const Node *entry, Setting *first, size_t count,
                Suggestion *suggestion) {
  for (Setting *s = first; s < first + count; s++) {
    const char *name = strrchr(s->key, '.') + 1;
    if (strcmp(entry->key, name) == 0) {
      assign(r, entry, entry, s);
      return true;
    }
    if (strcmp(entry->key, s->param->name) == 0) {
      assign_components(r, entry, s);
      return true;
    }
    suggestion_offer(suggestion, s->param->name);
    suggestion_offer(suggestion, name);
  }
  return false;
}

void read_entry(Reader *r, const Node *entry, Section section) {
  Study *study = r->study;
  Suggestion suggestion = {.wrong = entry->key};
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->section == section && read_among(r, entry, s, 1, &suggestion))
      return;
  if (section == SECTION_SOLVER)
    diagnose_error(r->log, entry->key_place, "solver has no key '%s'%s", entry->key,
                   suggestion_hint(&suggestion));
  else
    diagnose_error(r->log, entry->key_place, "model '%s' has no parameter '%s'%s",
                   study->model->name, entry->key, suggestion_hint(&suggestion));
}

bool is_section(Reader *r, const Node *node) {
  if (node->kind == NODE_LIST || *node->text)
    diagnose_error(r->log, node->place, "%s: expected indented lines of the form 'name: value'",
                   node->key);
  return node->kind == NODE_MAP && node->count;
}

// A variable may go without a value if the table gives it one.
static void read_variable(Reader *r, const Node *entry) {
  Setting *variable = add_variable(r, entry->key, entry->key_place);
  if (variable && (entry->kind != NODE_TEXT || *entry->text))
    assign(r, entry, entry, variable);
}

void read_settings(Reader *r, const Node *node, Section section) {
  if (!is_section(r, node))
    return;
  if (section == SECTION_PARAMETERS && study_is_external(r->study)) // it has no others
    section = SECTION_VARIABLES;
  if (section != SECTION_VARIABLES && !r->study->has_model) {
    diagnose_error(r->log, node->key_place, "'%s' needs a model; without one, use 'variables'",
                   node->key);
    return;
  }
  for (const Node *entry = node->items; entry < node->items + node->count; entry++)
    if (section == SECTION_VARIABLES)
      read_variable(r, entry);
    else
      read_entry(r, entry, section);
}
