#include "study/schema/parts.h"

json_t *form_named(SchemaBuilder *b, const char *name) {
  return json_pack("{s:s}", "$ref", arena_printf(b->arena, "#/definitions/%s", name));
}

// Draft 7 ignores whatever stands beside a reference.
json_t *form_described(json_t *form, const char *description) {
  if (json_object_get(form, "$ref"))
    form = json_pack("{s:[o]}", "allOf", form);
  json_put(form, "description", json_of_text(description));
  return form;
}

json_t *form_of_map(json_t *properties) {
  return json_pack("{s:s, s:o, s:b}", "type", "object", "properties", properties,
                   "additionalProperties", false);
}

json_t *form_of_section(json_t *properties) {
  json_t *form = form_of_map(properties);
  json_put(form, "type", json_pack("[s, s]", "object", "null"));
  return form;
}

// Unlike "anyOf", this makes a validator name the fault within the form that was meant.
json_t *form_by_type(const char *type, json_t *then, json_t *otherwise) {
  return json_pack("{s:{s:s}, s:o, s:o}", "if", "type", type, "then", then, "else", otherwise);
}

json_t *key_properties(SchemaBuilder *b, const StudyKey *keys) {
  json_t *properties = json_object();
  for (const StudyKey *key = keys; key && key->name; key++) {
    json_t *form = key->keys ? form_of_keys(b, key->keys) : form_named(b, key->form);
    if (key->keys && key->form)
      form = json_pack("{s:s, s:i, s:o}", "type", "array", "minItems", 1, "items", form);
    json_put(properties, key->name, form_described(form, key->doc));
  }
  return properties;
}

json_t *form_of_keys(SchemaBuilder *b, const StudyKey *keys) {
  json_t *form = form_of_map(key_properties(b, keys)), *required = json_array();
  for (const StudyKey *key = keys; key && key->name; key++)
    if (key->is_required)
      json_array_append_new(required, json_string(key->name));
  json_put(form, "required", required);
  return form;
}
