#include "study/binding.h"

#include "physics/scene/meshing.h"
#include "study/drives.h"
#include "study/scene.h"
#include "study/user_model.h"

#include <math.h>

static void bind(Binding *binding, const Study *study, const Setting *setting, double value) {
  binding->values[setting - study->settings] = value;
  if (setting->section == SECTION_VARIABLES || setting->section == SECTION_SCENE)
    return;
  void *target = setting->section == SECTION_SOLVER ? &binding->options : binding->params;
  if (setting_is_omitted(setting)) // So the stored study, which lacks it, gives the same bits.
    value = param_default(setting->param, setting->component);
  if (setting->param->tells_if_given && (!setting->order || setting_is_omitted(setting)))
    value = NAN;
  if (setting->param->type != PARAM_FILE)
    param_store(setting->param, setting->component, value, target);
  else if (setting->files)
    param_store_file(setting->param, setting->files[(size_t)value].data, target);
}

static Binding bind_fixed(const Study *study, Arena *arena) {
  Binding binding = {.params = arena_alloc(arena, 1, study->model->params_size),
                     .values = ARENA_NEW(arena, double, study->nsettings)};
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->fill == FILL_FIXED)
      bind(&binding, study, s, s->values[0]);
  if (study->own && !study_is_external(study))
    *(PluginParams *)binding.params =
        (PluginParams){&study->own->library, study->ntimes ? study->times[study->ntimes - 1] : 0};
  scene_create(&binding, study, arena);
  drives_create(&binding, study, arena);
  return binding;
}

Binding binding_create(const Study *study, Arena *arena) {
  Binding binding = bind_fixed(study, arena);
  for (size_t i = 0; binding.scene && !binding.reference && i < study->nsettings; i++)
    if (!isnan(study->settings[i].reference))
      *(binding.reference = ARENA_NEW(arena, Binding, 1)) = bind_fixed(study, arena);
  return binding;
}

// Values that the study lists have been checked already.
static int check_and_bind(Binding *binding, const Study *study, const Setting *s, double value,
                          const char **culprit, Error *err) {
  if ((s->fill == FILL_SAMPLED || s->fill == FILL_FORMULA) &&
      param_check(s->param, s->bounds, value, err)) {
    *culprit = s->name;
    return error_prefix(err, "%s", s->name);
  }
  bind(binding, study, s, value);
  return 0;
}

static int bind_formulas(Binding *binding, const Study *study, const char **culprit, Error *err) {
  for (size_t i = 0; i < study->nformulas && study->formula_order[i] < study->nsettings; i++) {
    const Setting *s = &study->settings[study->formula_order[i]];
    if (!s->follows &&
        check_and_bind(binding, study, s, formula_evaluate(&s->formula.formula, binding->values),
                       culprit, err))
      return -1;
  }
  scene_bind(binding, study);
  const Model *model = study->model;
  if (drives_bind(binding, study, culprit, err) ||
      solver_check(&binding->options, model, culprit, err))
    return -1;
  return model->check ? model->check(binding->params, culprit, err) : 0;
}

// If the reference is no valid case, each case lays out its own meshes.
static void bind_reference(Binding *binding, const Study *study, const double *values) {
  Binding *reference = binding->reference;
  for (size_t v = 0; v < study->nvaried; v++)
    bind(reference, study, study->varied[v], values[v]);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (!isnan(s->reference))
      bind(reference, study, s, s->reference);
  if (!bind_formulas(reference, study, &(const char *){NULL}, &(Error){""}))
    binding->scene->meshing->reference = reference->scene;
}

int binding_set(Binding *binding, const Study *study, const double *values, const char **culprit,
                Error *err) {
  for (size_t v = 0; v < study->nvaried; v++)
    if (check_and_bind(binding, study, study->varied[v], values[v], culprit, err))
      return -1;
  if (bind_formulas(binding, study, culprit, err))
    return -1;
  if (binding->reference)
    bind_reference(binding, study, values);
  const Model *model = study->model;
  return model->inspect && !binding->is_cursory ? model->inspect(binding->params, culprit, err) : 0;
}
