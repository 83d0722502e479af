#include "study/conditions.h"

#include <string.h>

static const char *short_name(const Setting *s) {
  return strrchr(s->key, '.') + 1;
}

Setting *scope_find(Scope scope, const char *term) {
  const size_t length = strcspn(term, "=");
  Setting *s = scope.study->settings + (scope.item ? scope.item->first : 0);
  while (strncmp(short_name(s), term, length) != 0 || short_name(s)[length])
    s++;
  return s;
}

Words term_words(const char *term, Arena *arena) {
  Words words = {.arena = arena};
  const char *equals = strchr(term, '=');
  size_t count = 0;
  const char **list = equals ? param_split_words(equals + 1, arena, &count) : NULL;
  for (size_t i = 0; i < count; i++)
    words_add(&words, list[i]);
  return words;
}

// The setting whose value the scope has.
static const Setting *effective(Scope scope, const char *term) {
  const Setting *own = scope.item && scope.item->count ? scope_find(scope, term) : NULL;
  const bool inherits = !own || (scope.item->kind == ITEM_BODY && !own->order && !own->selected_by);
  return inherits ? scope_find((Scope){.study = scope.study}, term) : own;
}

static bool may_be_among(const Setting *choice, Words words) {
  for (size_t i = 0; i < choice->count; i++)
    if (choice->values[i] < (double)choice->nwords &&
        is_among(choice->words[(size_t)choice->values[i]], words.items))
      return true;
  return false;
}

// Whether any case may meet the condition. NULL is always met.
static bool may_meet(Scope scope, const char *condition) {
  if (!condition)
    return true;
  SCOPED Arena scratch = {0};
  Words terms = {.arena = &scratch};
  words_add_split(&terms, condition);
  bool holds = true, is_denied = false;
  for (size_t i = 0; i < terms.count; i++) {
    const char *term = terms.items[i];
    if (strcmp(term, "or") == 0) {
      if (holds)
        break;
      holds = true;
    } else if (holds && strcmp(term, "and") != 0 && strcmp(term, "no") != 0) {
      const Setting *s = effective(scope, term);
      const Words words = term_words(term, &scratch);
      const bool is_so = words.count ? may_be_among(s, words) : s->order > 0;
      const char *own = s->param->used_when == condition ? NULL : s->param->used_when;
      holds =
          (is_denied && scope.ignores_overrides) || is_denied != (is_so && may_meet(scope, own));
    }
    is_denied = strcmp(term, "no") == 0;
  }
  return holds;
}

bool scope_uses(Scope scope, const Setting *s) {
  const Study *study = scope.study;
  if (scope.item && scope.item->kind == ITEM_BODY && !s->order && !s->selected_by)
    return false;
  if (scope.item || !study->model->scene)
    return may_meet(scope, s->param->used_when);
  // A parameter serves the bodies that have no value of their own. Their settings are in its order.
  for (const StudyItem *body = study->items;
       body < study->items + study->nitems && body->kind == ITEM_BODY; body++) {
    const Setting *own = body->count ? s + body->first : NULL;
    if (!(own && (own->order || own->selected_by)) &&
        may_meet((Scope){study, body, scope.ignores_overrides}, s->param->used_when))
      return true;
  }
  return false;
}

static Scope scope_of(const Study *study, const Setting *s) {
  const StudyItem *item = s->section == SECTION_SCENE ? study->items : NULL;
  while (item && (size_t)(s - study->settings) - item->first >= item->count)
    item++;
  return (Scope){study, .item = item};
}

bool study_uses(const Study *study, const Setting *s) {
  return s->section == SECTION_SOLVER || s->section == SECTION_VARIABLES ||
         scope_uses(scope_of(study, s), s);
}

void study_mark_unused(Study *study) {
  for (size_t e = 0; e < study->nexperiments; e++)
    study_mark_unused(&study->experiments[e].study);
  for (size_t i = 0; i < study->nsettings; i++) {
    Setting *s = &study->settings[i];
    s->is_unused = !s->is_in_formula && (study->nexperiments || !study_uses(study, s));
    for (size_t e = 0; e < study->nexperiments; e++)
      s->is_unused &= study->experiments[e].study.settings[i].is_unused;
  }
}

// "with friction_law=smooth, and friction_law only with law=power"
static const char *describe_use(Scope scope, const Param *param, Arena *arena) {
  if (!param->used_when)
    return "by bodies without their own";
  const char *text = arena_printf(arena, "with %s", param->used_when);
  if (strchr(param->used_when, ' '))
    return text;
  const Param *named = effective(scope, param->used_when)->param;
  return may_meet(scope, named->used_when)
             ? text
             : arena_printf(arena, "%s, and %s only %s", text, named->name,
                            describe_use(scope, named, arena));
}

// The first term `no mass` that fails, if such terms alone keep the setting from being used.
static const char *find_override(Scope scope, const Setting *s, Arena *arena) {
  Words terms = {.arena = arena};
  if (s->param->used_when && scope_uses((Scope){scope.study, scope.item, true}, s))
    words_add_split(&terms, s->param->used_when);
  for (size_t i = 1; i < terms.count; i++)
    if (strcmp(terms.items[i - 1], "no") == 0 && may_meet(scope, terms.items[i]))
      return terms.items[i];
  return NULL;
}

static void warn_of_unused(Scope scope, const Setting *s, bool is_varied, Diagnostics *log) {
  SCOPED Arena scratch = {0};
  const char *override = find_override(scope, s, &scratch);
  diagnose_warning(log, s->place, CODE(unused_parameter), "%s %s no effect: it is %s %s",
                   is_varied ? s->name : s->param->name, is_varied ? "is varied, but has" : "has",
                   override ? "overridden by" : "used only",
                   override ? override : describe_use(scope, s->param, &scratch));
}

// An experiment answers only for the values that it has set itself.
static void explain(const Study *study, const Study *whole, Diagnostics *log) {
  const Setting *warned = NULL;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    if (!s->order || (study != whole && s->order == whole->settings[s - study->settings].order))
      continue;
    if (s->selected_by)
      diagnose_note(log, s->place, "%s selects %s: %s", s->selected_by->name, s->param->name,
                    s->words[(size_t)s->values[0]]);
    const bool is_varied = s->fill != FILL_FIXED && s->fill != FILL_FORMULA;
    const bool is_same_vector = warned && warned->param == s->param && s - warned <= s->component;
    if (!s->is_unused || (!is_varied && (whole->lists_all_defaults || is_same_vector)))
      continue;
    warn_of_unused(scope_of(study, s), s, is_varied, log);
    warned = s;
  }
}

void study_explain_usage(const Study *study, Diagnostics *log) {
  for (size_t e = 0; e <= study->nexperiments; e++)
    explain(study_experiment(study, e), study, log);
}

void study_narrow_outputs(Study *study, Arena *arena, Diagnostics *log) {
  const Scope scope = {.study = study};
  Signal *signals = NULL;
  size_t count = 0;
  const Setting *selector = NULL;
  for (const Signal *signal = study->model->signals; signal->name; signal++) {
    if (signal->used_when)
      selector = scope_find(scope, signal->used_when);
    if (may_meet(scope, signal->used_when))
      *ARENA_PUSH(arena, signals, count) = *signal;
  }
  if (!selector)
    return;
  if (selector->fill != FILL_FIXED)
    diagnose_error(log, selector->place, "%s takes a single value, since the outputs depend on it",
                   selector->name);
  *ARENA_PUSH(arena, signals, count) = (Signal){0};
  Model *model = ARENA_NEW(arena, Model, 1);
  *model = *study->model;
  model->signals = signals;
  study->model = model;
}
