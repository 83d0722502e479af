// Finds the settings that follow time or the motion, and checks that they may.
#include "base/drive/making.h"
#include "base/drive/schedule.h"
#include "base/words.h"
#include "study/read/reader.h"
#include "study/user_model.h"

// The row of the model's output that has this name for one of its components, or NULL.
static const Signal *find_signal(const Model *model, const char *name) {
  for (const Signal *s = model->signals; s->name; s++)
    for (int c = -1; starts_with(name, s->name) && c < (int)s->shape; c++)
      if (strcmp(name + strlen(s->name), c < 0 ? "" : shape_suffix(s->shape, c)) == 0)
        return s;
  return NULL;
}

const Signal *study_sensed_signal(const Study *study, const char *name) {
  return study->model->sense && drive_state_index(name) >= 0 ? find_signal(study->model, name)
                                                             : NULL;
}

void read_history(Reader *r, const Node *node, Setting *s) {
  const Node *file = yaml_find(node, "history");
  yaml_check_keys(node, (const char *const[]){"history", NULL}, "a history", r->log);
  if (!*file->text || strchr(file->text, '\n')) {
    diagnose_error(r->log, file->key_place, "%s: a history names one file, as in {history: a.csv}",
                   s->name);
    return;
  }
  s->fill = FILL_FORMULA;
  s->formula = (PlacedFormula){.formula.text = "", .owner = s->name, .place = file->place};
  s->words = ARENA_NEW(r->arena, const char *, s->nwords = 1);
  s->words[0] = file->text;
}

// In the formula of a component, the name of a vector stands for the same component of it.
static void take_components(Reader *r, Setting *s) {
  Formula *formula = &s->formula.formula;
  bool names_vector = false;
  for (size_t n = 0; s->param->driven && s->param->shape != SCALAR && n < formula->nnames; n++) {
    const char *name = formula->names[n].name;
    const char *component =
        arena_printf(r->arena, "%s%s", name, shape_suffix(s->param->shape, s->component));
    if (!study_setting_named(r->study, name) &&
        (study_setting_named(r->study, component) || study_sensed_signal(r->study, component))) {
      formula->names[n].name = component;
      names_vector = true;
    }
  }
  if (s->is_whole && formula->length && !names_vector && s->component == 0)
    diagnose_error(r->log, s->place,
                   "'%s' has several components, but its formula gives one number; set one "
                   "component, as '%s'",
                   s->param->name, strrchr(s->key, '.') + 1);
  s->is_whole = false;
}

// A cycle is reported later, when the formulas are put in order.
static unsigned find_followed(Reader *r, Setting *s, bool *is_seen) {
  const size_t slot = (size_t)(s - r->study->settings);
  if (is_seen[slot])
    return s->follows;
  is_seen[slot] = true;
  s->follows = setting_is_history(s) ? FOLLOWS_TIME : 0;
  if (s->fill != FILL_FORMULA)
    return 0;
  take_components(r, s);
  for (size_t n = 0; n < s->formula.formula.nnames; n++) {
    const char *name = s->formula.formula.names[n].name;
    Setting *named = study_setting_named(r->study, name);
    s->follows |= named                                 ? find_followed(r, named, is_seen)
                  : strcmp(name, "time") == 0           ? FOLLOWS_TIME
                  : study_sensed_signal(r->study, name) ? FOLLOWS_MOTION
                                                        : 0;
  }
  return s->follows;
}

// The study gets a copy of its model, with an output for each of them that formulas could name.
static void add_outputs(Study *study, Arena *arena) {
  Model model = *study->model;
  Signal *signals = NULL;
  size_t count = 0;
  for (const Signal *signal = model.signals; signal->name; signal++)
    *ARENA_PUSH(arena, signals, count) = *signal;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->follows && s->section != SECTION_SCENE && !find_signal(study->model, s->name))
      *ARENA_PUSH(arena, signals, count) =
          (Signal){s->name,
                   model.nsignals++,
                   SCALAR,
                   s->param->units,
                   shape_doc(s->param->doc, s->param->shape, s->component, arena),
                   NEEDS_DRIVES,
                   .is_free = true};
  if (model.nsignals == study->model->nsignals)
    return;
  *ARENA_PUSH(arena, signals, count) = (Signal){0};
  model.signals = signals;
  study->model = memcpy(ARENA_NEW(arena, Model, 1), &model, sizeof model);
}

void find_drives(Reader *r) {
  Study *study = r->study;
  bool *is_seen = ARENA_NEW(r->arena, bool, study->nsettings), has_any = false;
  for (size_t i = 0; i < study->nsettings; i++)
    has_any |= find_followed(r, &study->settings[i], is_seen);
  if (has_any && study_is_solved(study) && !study->outputs.nblocks)
    add_outputs(study, r->arena);
}

bool setting_is_output(const Study *study, const Setting *s) {
  const Signal *signal = find_signal(study->model, s->name);
  return signal && signal->needs & NEEDS_DRIVES;
}

// The keys beside this setting's that may follow time, or else the motion.
static const char *list_driven(const Study *study, const Setting *s, bool by_motion, Arena *arena) {
  const Setting *first = study->settings, *end = first + study->nsettings;
  for (const StudyItem *item = study->items; item && item < study->items + study->nitems; item++)
    if (s >= study->settings + item->first && s < study->settings + item->first + item->count) {
      first = study->settings + item->first;
      end = first + item->count;
    }
  Words names = {.arena = arena};
  for (const Setting *other = first; other < end && other->section == first->section; other++)
    if (other->component == 0 &&
        (by_motion ? other->param->driven == DRIVEN_FEEDBACK : other->param->driven))
      words_add(&names, other->param->name);
  return names.count ? words_join(names, ", ") : "none";
}

void check_drive(Reader *r, const Setting *s) {
  const bool is_variable = s->section == SECTION_VARIABLES, senses = s->follows & FOLLOWS_MOTION;
  if (s->follows && is_variable && !study_is_solved(r->study))
    diagnose_error(r->log, s->formula.place,
                   "%s: a variable can follow time only in a built-in model; a formula of time "
                   "belongs under 'derived'",
                   s->name);
  else if (s->follows && !is_variable &&
           (senses ? s->param->driven != DRIVEN_FEEDBACK : !s->param->driven))
    diagnose_error(r->log, s->formula.place, "%s cannot %s. Here the keys that can are: %s",
                   s->name, senses ? "depend on the motion" : "be driven, so it cannot follow time",
                   list_driven(r->study, s, senses, r->arena));
}
