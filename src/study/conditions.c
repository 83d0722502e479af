#include "study/conditions.h"

#include <string.h>

const Setting *study_selector(const Study *study, const char *condition, Arena *scratch) {
  return study_find_setting(
      study, arena_printf(scratch, "parameters.%.*s", (int)strcspn(condition, "="), condition));
}

bool study_may_meet(const Study *study, const char *condition, Arena *scratch) {
  return !condition ||
         setting_may_meet(study_selector(study, condition, scratch), condition, scratch);
}

bool setting_may_meet(const Setting *selector, const char *condition, Arena *scratch) {
  size_t nwords;
  const char **words = param_split_words(condition + strcspn(condition, "=") + 1, scratch, &nwords);
  for (size_t i = 0; i < selector->count; i++)
    for (size_t w = 0; w < nwords && selector->values[i] < (double)selector->nwords; w++)
      if (strcmp(selector->words[(size_t)selector->values[i]], words[w]) == 0)
        return true;
  return false;
}

void study_narrow_outputs(Study *study, Arena *arena, Diagnostics *log) {
  Signal *signals = NULL;
  size_t count = 0;
  const Setting *selector = NULL;
  for (const Signal *signal = study->model->signals; signal->name; signal++) {
    if (signal->used_when)
      selector = study_selector(study, signal->used_when, arena);
    if (study_may_meet(study, signal->used_when, arena))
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
