#include "study/schema/schema.h"

#include "gambol.h"
#include "models/catalog.h"
#include "study/method.h"
#include "study/schema/parts.h"

extern const char schema_forms_json[];

// A map whose keys are those of any one of several tables.
typedef struct {
  json_t *properties, *kinds;
} KeyChoice;

static void offer_keys(SchemaBuilder *b, KeyChoice *choice, const StudyKey *keys) {
  json_object_update_new(choice->properties, key_properties(b, keys));
  json_t *names = json_array(), *required = json_array();
  for (const StudyKey *key = keys; key->name; key++) {
    json_array_append_new(names, json_string(key->name));
    if (key->is_required)
      json_array_append_new(required, json_string(key->name));
  }
  json_array_append_new(choice->kinds, json_pack("{s:{s:o}, s:o, s:i}", "propertyNames", "enum",
                                                 names, "required", required, "minProperties", 1));
}

// The value is such a map, or else one of the words.
static json_t *form_of_map_or_word(KeyChoice choice, json_t *words) {
  json_t *map = form_of_map(choice.properties);
  json_put(map, "anyOf", choice.kinds);
  return form_by_type("object", map, json_pack("{s:o}", "anyOf", words));
}

static void offer_word(json_t *words, const char *word, const char *doc) {
  json_array_append_new(words, form_described(json_pack("{s:s}", "const", word), doc ? doc : word));
}

static json_t *form_of_design(SchemaBuilder *b) {
  KeyChoice choice = {json_object(), json_array()};
  json_t *words = json_array();
  offer_word(words, "grid", "Every combination of the ranges' values");
  offer_keys(b, &choice, sample_keys);
  for (size_t i = 0; method_at(i); i++) {
    const Method *method = method_at(i);
    if (method->chosen == METHOD_BY_DESIGN && method->keys)
      offer_keys(b, &choice, method->keys);
    else if (method->chosen == METHOD_BY_DESIGN)
      offer_word(words, method->name, method->doc);
  }
  return form_of_map_or_word(choice, words);
}

static json_t *form_of_model_key(SchemaBuilder *b) {
  KeyChoice choice = {json_object(), json_array()};
  json_t *words = json_array();
  for (const StudyKey *const *keys = own_model_keys; *keys; keys++)
    offer_keys(b, &choice, *keys);
  for (const Model *const *model = catalog_models; *model; model++)
    offer_word(words, (*model)->name, (*model)->doc);
  return form_of_map_or_word(choice, words);
}

// A variable may go without a value, which a table then gives it.
static json_t *form_of_variables(SchemaBuilder *b) {
  const Param any_number = {.type = PARAM_REAL, .driven = DRIVEN_LOAD};
  json_t *value = form_by_type("null", json_true(), form_of_value(b, &any_number, VALUE_IN_STUDY));
  return json_pack("{s:[s, s], s:o}", "type", "object", "null", "additionalProperties", value);
}

static void define_forms(SchemaBuilder *b) {
  define_value_maps(b);
  json_t *time =
      form_of_value(b, &(Param){.type = PARAM_REAL, .allowed = "[0, inf)"}, VALUE_OF_OPTION);
  time = form_by_type("array", json_pack("{s:O, s:i}", "items", time, "minItems", 1), time);
  json_put(b->definitions, "time", form_by_type("object", form_of_keys(b, time_keys), time));
  json_put(b->definitions, "model", form_of_model_key(b));
  json_put(b->definitions, "design", form_of_design(b));
  json_put(b->definitions, "variables", form_of_variables(b));
  json_put(b->definitions, "solver",
           form_of_section(param_properties(b, solver_params, VALUE_IN_STUDY)));
}

static void add_method_sections(SchemaBuilder *b, json_t *properties) {
  for (size_t i = 0; method_at(i); i++) {
    const Method *method = method_at(i);
    if (method->chosen != METHOD_BY_SECTION)
      continue;
    json_t *section =
        method->keys || method->options ? form_of_keys(b, method->keys) : form_named(b, "section");
    if (method->options)
      json_object_update_new(json_object_get(section, "properties"),
                             param_properties(b, method->options, VALUE_OF_OPTION));
    json_put(properties, method->name,
             form_described(section, method->doc ? method->doc : method->noun));
  }
}

static void add_rule(json_t *rules, json_t *model, json_t *then) {
  json_array_append_new(rules, json_pack("{s:{s:{s:o}, s:[s]}, s:o}", "if", "properties", "model",
                                         model, "required", "model", "then", then));
}

// The parameters of a user's model are known only once its code has been loaded.
static json_t *list_rules_of_models(SchemaBuilder *b) {
  json_t *rules = json_array();
  for (const Model *const *model = catalog_models; *model; model++)
    add_rule(rules, json_pack("{s:s}", "const", (*model)->name), form_of_model(b, *model));
  add_rule(rules, json_pack("{s:s}", "type", "object"),
           json_pack("{s:{s:o, s:b}}", "properties", "parameters", form_named(b, "variables"),
                     "scene", false));
  json_array_append_new(rules,
                        json_pack("{s:{s:[s]}, s:{s:[s], s:{s:{s:i}, s:b}}}", "if", "required",
                                  "model", "else", "required", "derived", "properties",
                                  "parameters", "maxProperties", 0, "scene", false));
  return rules;
}

json_t *study_json_schema(void) {
  SCOPED Arena arena = {0};
  SchemaBuilder b = {json_loads(schema_forms_json, 0, NULL), json_object(), &arena};
  define_forms(&b);
  json_t *properties = key_properties(&b, study_keys);
  add_method_sections(&b, properties);
  json_t *schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#",
                             "title", "A study of gambol " GAMBOL_VERSION);
  json_object_update_new(schema, form_of_map(properties));
  json_put(schema, "allOf", list_rules_of_models(&b));
  json_put(schema, "definitions", b.definitions);
  json_decref(b.value_names);
  return schema;
}
