// Which parameters a study uses. A row's `used_when` is its condition, such as
//
//   law=impulse or law=power|hunt_crossley and no damping
//
// The term `law=a|b` holds if that choice has one of the words, `mass` if the study gives that
// number, and `no mass` if it does not. A setting that is itself unused counts as absent. A row may
// name itself, and is then used whenever it is given.
#pragma once

#include "base/words.h"
#include "study/study.h"

// Where the names of a condition are sought: in an item of the scene, or, if that is NULL, among
// the parameters. A body takes from the parameters what it does not give itself.
typedef struct {
  const Study *study;
  const StudyItem *item;
  bool ignores_overrides; // Whether every term `no mass` holds.
} Scope;

// The setting that a term names, which in a body is the body's own.
Setting *scope_find(Scope scope, const char *term);
// The choice's words that a term asks for. There are none if it names a number.
Words term_words(const char *term, Arena *arena);

// Whether any case reads this setting of the scope.
bool scope_uses(Scope scope, const Setting *setting);
// Whether any case reads the setting, and so whether a file that it names is loaded.
bool study_uses(const Study *study, const Setting *setting);

// Sets `is_unused` in all settings, those of the experiments too. The formulas must be resolved.
void study_mark_unused(Study *study);
// Says which choices the given values have selected, and warns of values that nothing uses.
void study_explain_usage(const Study *study, Diagnostics *log);

// Leaves the study's model with the outputs that exist under its choices.
void study_narrow_outputs(Study *study, Arena *arena, Diagnostics *log);
