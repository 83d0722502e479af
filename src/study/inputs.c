// The files that a study names, and the checks that span several parameters.
#include "base/hash.h"
#include "study/calibration.h"
#include "study/cases.h"
#include "study/conditions.h"
#include "study/own.h"
#include "study/scene.h"

#include <inttypes.h>
#include <math.h>

enum { INSPECTED_CASES = 100, FEW_CASES = 1000, MANY_CASES = 100000 };

bool study_names_in_formula(const Study *study, const Setting *setting) {
  for (size_t i = 0; i < study->nformulas; i++) {
    const Formula *formula = &study_formula_in(study, study->formula_order[i])->formula;
    for (size_t n = 0; n < formula->nnames; n++)
      if (strcmp(formula->names[n].name, setting->name) == 0)
        return true;
  }
  return false;
}

// If a companion cannot be read, `load` says so.
uint64_t input_hash(Companion *companion_of, const char *path, Bytes content) {
  Arena scratch = {0};
  uint64_t hash = hash_bytes(HASH_START, content.data, content.size);
  const char *companion;
  for (size_t i = 0; companion_of && (companion = companion_of(path, i, &scratch)); i++)
    if (!file_read(companion, MAX_INPUT_BYTES, &scratch, &content, &(Error){""}))
      hash = hash_bytes(hash, content.data, content.size);
  arena_free(&scratch);
  return hash;
}

static void load_files(const Study *study, Setting *setting, Arena *arena, Diagnostics *log) {
  setting->files = ARENA_NEW(arena, InputFile, setting->nwords);
  for (size_t i = 0; i < setting->nwords; i++) {
    Arena scratch = {0};
    const char *path = path_join(study->directory, setting->words[i], &scratch);
    Bytes content;
    Error err;
    if (file_read(path, MAX_INPUT_BYTES, &scratch, &content, &err)) {
      diagnose_error(log, setting->place, "%s: cannot read '%s': %s", setting->name, path,
                     err.text);
    } else {
      setting->files[i].hash = input_hash(setting->param->companion, path, content);
      if (setting->param->load(content, path, arena, &setting->files[i].data, &err))
        diagnose_error(log, setting->place, "%s: %s", setting->name, err.text);
    }
    arena_free(&scratch);
  }
}

// Single cases may be invalid, but a study in which all are is a mistake.
static void try_cases(Study *study, Arena *scratch, Diagnostics *log) {
  Binding binding = binding_create(study, scratch);
  double *values = ARENA_NEW(scratch, double, study->nvaried);
  CaseOrder order = case_order(study->ncases, 0, 1);
  const char *culprit = "";
  Error err = {""};
  size_t valid = 0;
  const size_t patience = study->model->inspect ? INSPECTED_CASES : MANY_CASES;
  for (size_t tried = 0, number;
       tried < (valid ? FEW_CASES : patience) && case_order_next(&order, &number); tried++) {
    case_values(study, number, values);
    if (binding_set(&binding, study, values, &culprit, &err))
      continue;
    valid++;
    binding.is_cursory = true;
    study->has_large_cases |= study->model->is_large && study->model->is_large(binding.params);
  }
  if (valid)
    return;
  const Setting *setting = study_setting_named(study, culprit);
  diagnose_error(log, setting ? setting->place : scene_place(study, culprit), "%s", err.text);
}

// In a scene, a file that is named makes the choice that it needs.
static void warn_of_unused(const Study *study, const Setting *s, Arena *scratch, Diagnostics *log) {
  const char *condition = s->param->used_when;
  if (s->fill != FILL_FIXED && s->fill != FILL_FORMULA && !study_names_in_formula(study, s))
    diagnose_warning(log, s->place, "%s is varied, but has no effect: it is used only %s%s",
                     s->name, condition ? "with " : "by bodies without their own",
                     condition ? condition : "");
  else if (s->param->type == PARAM_FILE && s->order && !study->model->scene &&
           !study_selector(study, condition, scratch)->order)
    diagnose_warning(log, s->place, "%s has no effect: it is used only with %s", s->name,
                     condition);
}

static int load_settings(Study *study, Arena *arena, Diagnostics *log) {
  Arena scratch = {0};
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    const bool used = study->model->scene ? scene_uses(study, s, &scratch)
                                          : study_may_meet(study, s->param->used_when, &scratch);
    if (!used && !log->errors)
      warn_of_unused(study, s, &scratch, log);
    if (used && s->param->type == PARAM_FILE && !s->order && !s->param->is_optional)
      diagnose_error(log, s->place, "the parameter '%s' must name a file%s%s", s->name,
                     s->param->used_when ? " when " : "",
                     s->param->used_when ? s->param->used_when : "");
    if (used && s->param->type == PARAM_FILE)
      load_files(study, s, arena, log);
  }
  if (!log->errors)
    try_cases(study, &scratch, log);
  arena_free(&scratch);
  return log->errors ? -1 : 0;
}

// They are whole only if the study has no errors.
static int load_experiments(Study *study, Arena *arena, Diagnostics *log) {
  for (size_t e = 0; !log->errors && e < study->calibration->nexperiments; e++) {
    Study *own = &study->calibration->experiments[e].study;
    own->directory = study->directory;
    load_settings(own, arena, log);
    study->has_large_cases |= own->has_large_cases;
  }
  return log->errors ? -1 : 0;
}

int study_load_inputs(Study *study, Arena *arena, Diagnostics *log) {
  own_load(study, arena, log);
  return (study->calibration ? load_experiments : load_settings)(study, arena, log);
}

char *study_inputs_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t i = 0; study->own && i < study->own->nfiles; i++)
    fprintf(out, "%016" PRIx64 " %s\n", study->own->files[i].hash, study->own->files[i].word);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    for (size_t i = 0; s->files && i < s->nwords; i++)
      fprintf(out, "%016" PRIx64 " %s\n", s->files[i].hash, s->words[i]);
  for (size_t i = 0; study->calibration && i < study->calibration->nexperiments; i++) {
    const Experiment *e = &study->calibration->experiments[i];
    fprintf(out, "%016" PRIx64 " %s\n%s", hash_text(HASH_START, e->text), e->file,
            study_inputs_text(&e->study, arena));
  }
  return text_close(&text, arena);
}
