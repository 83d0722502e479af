// Conditions such as "shape=box|mesh", on which a parameter is used or an output exists.
#pragma once

#include "study/study.h"

// The parameter whose choice it names.
const Setting *study_selector(const Study *study, const char *condition, Arena *scratch);
// Whether any case meets the condition. NULL is always met.
bool study_may_meet(const Study *study, const char *condition, Arena *scratch);

// Whether a choice may be one of the words of the condition.
bool setting_may_meet(const Setting *selector, const char *condition, Arena *scratch);

// Leaves the study's model with the outputs that exist under its choices.
void study_narrow_outputs(Study *study, Arena *arena, Diagnostics *log);
