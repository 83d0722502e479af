// A method: what a study does with its model. docs/architecture.md shows how to add one.
//
// The table is declared here because the reader of a study looks its method up. The types of the
// higher layers are only named, and every method is defined in methods/.
#pragma once

#include "study/keys.h"
#include "study/study.h"

struct Reader;
struct Node;
struct Evaluator;
struct Outcome;
struct Result;
struct Summary;

struct Method {
  const char *name; // In the study file, and in the result's attribute `method`.
  enum {
    METHOD_BY_DEFAULT,
    METHOD_BY_DESIGN,  // As in `design: {saltelli: 64}`.
    METHOD_BY_SECTION, // As in `calibrate:`.
  } chosen;
  const char *noun;     // For messages, as in "a calibration".
  const char *rows;     // Optional: what the rows of its result are, if they are not cases.
  bool has_experiments; // Whether it compares cases with data.

  // Optional, if the study gives the size of one level of cases: how many levels `check` assumes.
  int typical_levels;

  // For the JSON Schema. `keys` are those of its section, or of its design, unless that is a word.
  // `options` are further keys of its section, as read_options takes them.
  const char *doc;
  const StudyKey *keys;
  const Param *options;

  // Reads the rest of the study, once the model and the settings are known.
  void (*read)(struct Reader *reader, const struct Node *root);
  // For a design: the value of a range in a sample. `column` counts the ranges.
  double (*draw)(const Study *study, const Setting *setting, size_t sample, size_t column);

  // For a method that chooses its cases in rounds. It must be deterministic, since a run resumes by
  // searching again. Without it, the cases are those that the study lists.
  void (*search)(const Study *study, struct Evaluator *evaluator, struct Outcome *outcome);

  // The rest are optional.
  // Adds to the result file of listed cases, once they are in it.
  int (*amend)(const void *study, const struct Result *result, Error *err);
  // Adds to the report of a result.
  int (*summarise)(const struct Result *result, struct Summary *summary, Error *err);
  // Prints what `gambol check` says of the study, with a pilot of so many cases.
  void (*check)(const Study *study, const char *path, size_t npilot, Arena *arena);
  // For `replay`, where rows are not cases: turns the study into one case of a row.
  int (*pin)(const struct Result *result, size_t row, size_t observation, Study *study, Error *err);
};

// Defines a method. The linker gathers them all, so no list needs to name it.
#define METHOD(variable)                                                                           \
  static const Method variable;                                                                    \
  __attribute__((used, section("gambol_methods"))) static const Method *const variable##_entry =   \
      &variable; /* NOLINT(bugprone-macro-parentheses) */                                          \
  static const Method variable

// All methods in turn, from 0, and then NULL.
const Method *method_at(size_t index);
// The default method if none has this name.
const Method *method_named(const char *name);

// Only listed cases can be shared out among the parts of an array job.
static inline bool method_can_split(const Method *method) {
  return !method->search;
}
