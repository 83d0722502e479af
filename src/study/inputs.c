// The files that a study names, and the checks that span several parameters.
#include "base/hash.h"
#include "study/cases.h"
#include "study/conditions.h"
#include "study/drives.h"
#include "study/scene.h"
#include "study/user_code.h"
#include "study/user_model.h"

#include <inttypes.h>
#include <math.h>

enum { DRIVEN_CASES = 16, INSPECTED_CASES = 100, FEW_CASES = 1000, MANY_CASES = 100000 };

// If a companion cannot be read, `load` says so.
uint64_t input_hash(Companion *companion_of, const char *path, Bytes content) {
  SCOPED Arena scratch = {0};
  uint64_t hash = hash_bytes(HASH_START, content.data, content.size);
  const char *companion;
  for (size_t i = 0; companion_of && (companion = companion_of(path, i, &scratch)); i++)
    if (!file_read(companion, MAX_INPUT_BYTES, &scratch, &content, &(Error){""}))
      hash = hash_bytes(hash, content.data, content.size);
  return hash;
}

static void load_files(const Study *study, Setting *setting, Arena *arena, Diagnostics *log) {
  setting->files = ARENA_NEW(arena, InputFile, setting->nwords);
  for (size_t i = 0; i < setting->nwords; i++) {
    SCOPED Arena scratch = {0};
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
  const bool is_driven = binding.drives.count; // Each case then surveys its whole run.
  const size_t patience = study->model->inspect || is_driven ? INSPECTED_CASES : MANY_CASES;
  const size_t enough = is_driven ? DRIVEN_CASES : FEW_CASES;
  for (size_t tried = 0, number;
       tried < (valid ? enough : patience) && case_order_next(&order, &number); tried++) {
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

static int load_settings(Study *study, Arena *arena, Diagnostics *log) {
  SCOPED Arena scratch = {0};
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    const bool used = s->param->type == PARAM_FILE && study_uses(study, s);
    if (used && !s->order && !s->param->is_optional)
      diagnose_error(log, s->place, "the parameter '%s' must name a file%s%s", s->name,
                     s->param->used_when ? " when " : "",
                     s->param->used_when ? s->param->used_when : "");
    if (used && s->nwords)
      load_files(study, s, arena, log);
    if (setting_is_history(s))
      drives_load_history(study, s, arena, log);
  }
  if (!log->errors)
    try_cases(study, &scratch, log);
  return log->errors ? -1 : 0;
}

// They are whole only if the study has no errors.
static int load_experiments(Study *study, Arena *arena, Diagnostics *log) {
  for (size_t e = 0; !log->errors && e < study->nexperiments; e++) {
    Study *own = &study->experiments[e].study;
    own->directory = study->directory;
    load_settings(own, arena, log);
    study->has_large_cases |= own->has_large_cases;
  }
  return log->errors ? -1 : 0;
}

int study_load_inputs(Study *study, Arena *arena, Diagnostics *log) {
  own_load(study, arena, log);
  if (!study->has_experiments || !log->errors)
    user_code_announce_routines(study, arena, log);
  return (study->has_experiments ? load_experiments : load_settings)(study, arena, log);
}

char *study_inputs_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t i = 0; study->own && i < study->own->nfiles; i++)
    fprintf(out, "%016" PRIx64 " %s\n", study->own->files[i].hash, study->own->files[i].word);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    for (size_t i = 0; s->files && i < s->nwords; i++)
      fprintf(out, "%016" PRIx64 " %s\n", s->files[i].hash, s->words[i]);
  for (size_t i = 0; i < study->nexperiments; i++) {
    const Experiment *e = &study->experiments[i];
    fprintf(out, "%016" PRIx64 " %s\n%s", hash_text(HASH_START, e->text), e->file,
            study_inputs_text(&e->study, arena));
  }
  return text_close(&text, arena);
}
