// What the files of this folder share. Each function returns a new schema, and takes over those
// that it is given.
#pragma once

#include "base/model.h"
#include "base/text/json.h"
#include "study/keys.h"

typedef struct {
  json_t *definitions;
  json_t *value_names; // The name of the definition of each kind of value that has one so far.
  Arena *arena;
} SchemaBuilder;

// Refers to a definition.
json_t *form_named(SchemaBuilder *b, const char *name);
json_t *form_described(json_t *form, const char *description);
// A map with these properties and no others. A section may also be left empty.
json_t *form_of_map(json_t *properties);
json_t *form_of_section(json_t *properties);
// `then` holds for values of this type of JSON, and `otherwise` for the rest.
json_t *form_by_type(const char *type, json_t *then, json_t *otherwise);
// The properties of a table of keys, and the map that has them.
json_t *key_properties(SchemaBuilder *b, const StudyKey *keys);
json_t *form_of_keys(SchemaBuilder *b, const StudyKey *keys);

// Where a value stands.
typedef enum {
  VALUE_OF_OPTION, // It is plain.
  VALUE_IN_SCENE,  // It may also be a formula or a drive.
  VALUE_IN_STUDY,  // It may also be a list or a distribution.
} ValueSite;

// Defines the maps that may stand for a number, to which the next two functions refer.
void define_value_maps(SchemaBuilder *b);
json_t *form_of_value(SchemaBuilder *b, const Param *param, ValueSite site);
// A property for each row, and one for each of its components.
json_t *param_properties(SchemaBuilder *b, const Param *params, ValueSite site);

// What a built-in model asks of the keys `parameters`, `scene` and `outputs`.
json_t *form_of_model(SchemaBuilder *b, const Model *model);
