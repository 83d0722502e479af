// The keys of a study's maps, other than the names of parameters. The reader refuses any key that
// its table lacks, and the JSON Schema is made from the same tables.
#pragma once

#include <stdbool.h>

// A table ends with a row of zeros.
typedef struct StudyKey {
  const char *name;
  // The form of its value: a definition of study/schema/forms.json, or one that schema.c adds. With
  // `keys`, it is NULL for one map of those, and "list" for several.
  const char *form;
  const char *doc;
  const struct StudyKey *keys;
  bool is_required;
} StudyKey;

extern const StudyKey study_keys[]; // The methods add their sections to these.
extern const StudyKey time_keys[];
extern const StudyKey distribution_keys[]; // Those beside the name of its family.
extern const StudyKey sample_keys[];       // Of a design that is no method's.
// A table for each kind of a user's model, and then NULL. Each begins with the key of its kind.
extern const StudyKey *const own_model_keys[];

// The key of a design that looks for an event.
#define EVENT_KEY                                                                                  \
  { "event", "text", "A condition on the outputs, such as force_z_max > 350", .is_required = true }
