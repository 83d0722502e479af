// The forms of a parameter's value, from its row.
#include "base/param.h"
#include "study/sampling/distribution.h"
#include "study/schema/parts.h"

#include <string.h>

static const char *const family_docs[NFAMILIES] = {
    [UNIFORM] = "Uniform between [low, high]",
    [LOG_UNIFORM] = "Uniform in the logarithm, between [low, high]",
    [NORMAL] = "A normal distribution",
    [LOG_NORMAL] = "A log-normal distribution; sigma is that of the natural logarithm",
    [TRIANGULAR] = "A triangular distribution, as [low, peak, high]",
    [WEIBULL] = "A Weibull distribution"};

static const StudyKey formula_key[] = {
    {"formula", "text", .doc = "A formula of other parameters and variables"}, {0}};
static const StudyKey drive_keys[] = {
    {"formula", "text", .doc = "A formula of time, and of other parameters and variables"},
    {"history", "text", .doc = "A table with the column time, and one with this value's name"},
    {0}};

static json_t *form_of_family(SchemaBuilder *b, Family family) {
  const char *const *names = family_shape_names[family];
  if (!names[0])
    return form_named(b, family == TRIANGULAR ? "triple" : "pair");
  return form_of_keys(b, (const StudyKey[]){{names[0], "number", names[0], .is_required = true},
                                            {names[1], "number", names[1], .is_required = true},
                                            {0}});
}

static const char *name_of_map(bool is_varied, bool is_driven) {
  return is_varied   ? is_driven ? "distribution_or_drive" : "distribution_or_formula"
         : is_driven ? "drive"
                     : "formula";
}

// It has exactly one of the keys that say what it is.
static json_t *form_of_value_map(SchemaBuilder *b, bool is_varied, bool is_driven) {
  json_t *properties = key_properties(b, is_driven ? drive_keys : formula_key);
  json_t *kinds = json_array();
  for (const StudyKey *key = is_driven ? drive_keys : formula_key; key->name; key++)
    json_array_append_new(kinds,
                          json_pack("{s:[s], s:i}", "required", key->name, "maxProperties", 1));
  for (Family family = UNIFORM; is_varied && family < NFAMILIES; family++) {
    json_put(properties, family_names[family],
             form_described(form_of_family(b, family), family_docs[family]));
    json_array_append_new(kinds, json_pack("{s:[s]}", "required", family_names[family]));
  }
  if (is_varied)
    json_object_update_new(properties, key_properties(b, distribution_keys));
  json_t *form = form_of_map(properties);
  json_put(form, "oneOf", kinds);
  return form;
}

void define_value_maps(SchemaBuilder *b) {
  for (int is_varied = 0; is_varied < 2; is_varied++)
    for (int is_driven = 0; is_driven < 2; is_driven++)
      json_put(b->definitions, name_of_map(is_varied, is_driven),
               form_of_value_map(b, is_varied, is_driven));
}

// YAML may take a word such as 3 or true for a number or a switch.
static json_t *form_of_choice(SchemaBuilder *b, const char *allowed) {
  size_t count;
  const char **words = param_split_words(allowed, b->arena, &count);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    json_t *typed = json_loads(words[i], JSON_DECODE_ANY, NULL);
    if (typed)
      json_array_append_new(list, typed);
    json_array_append_new(list, json_string(words[i]));
  }
  json_t *form = json_pack("{s:o}", "enum", list);
  return strstr(allowed, "false|true")
             ? json_pack("{s:[o, o]}", "anyOf", form, form_named(b, "switch"))
             : form;
}

static json_t *form_of_number(SchemaBuilder *b, const Param *param) {
  json_t *number = form_named(b, "number"), *form;
  if (param->type == PARAM_DURATION)
    form =
        json_pack("{s:[o, {s:s, s:s}]}", "anyOf", number, "type", "string", "pattern", "^[0-9.]");
  else if (param->fallback && strcmp(param->fallback, "auto") == 0)
    form = json_pack("{s:[o, {s:s}]}", "anyOf", number, "const", "auto");
  else
    form = json_pack("{s:[o]}", "allOf", number);
  const Bounds bounds = param_bounds(param);
  if (isfinite(bounds.low))
    json_put(form, bounds.open_low ? "exclusiveMinimum" : "minimum", json_of_number(bounds.low));
  if (isfinite(bounds.high))
    json_put(form, bounds.open_high ? "exclusiveMaximum" : "maximum", json_of_number(bounds.high));
  if (param->type == PARAM_INTEGER)
    json_put(form, "multipleOf", json_integer(1));
  return form;
}

static json_t *build_value(SchemaBuilder *b, const Param *param, ValueSite site) {
  const bool is_text = param->type == PARAM_FILE || param->type == PARAM_NAME;
  const bool is_number = !is_text && param->type != PARAM_CHOICE;
  if (site == VALUE_OF_OPTION && is_number)
    return form_of_number(b, param);
  if (site == VALUE_OF_OPTION)
    return is_text || !param->allowed ? form_named(b, "text") : form_of_choice(b, param->allowed);
  json_t *form = form_of_value(b, param, VALUE_OF_OPTION);
  if (site == VALUE_IN_STUDY)
    form = form_by_type("array", json_pack("{s:O, s:i}", "items", form, "minItems", 1), form);
  const char *map = name_of_map(site == VALUE_IN_STUDY, param->driven != NOT_DRIVEN);
  return is_number ? form_by_type("object", form_named(b, map), form) : form;
}

// Most rows are of a few kinds, so each kind is defined once.
json_t *form_of_value(SchemaBuilder *b, const Param *param, ValueSite site) {
  const char *kind =
      arena_printf(b->arena, "%d %d %d %d %s", param->type, site, param->driven != NOT_DRIVEN,
                   param->fallback && strcmp(param->fallback, "auto") == 0,
                   param->allowed ? param->allowed : "");
  const char *name = json_string_value(json_object_get(b->value_names, kind));
  if (!name) {
    name = arena_printf(b->arena, "value_%zu", json_object_size(b->value_names));
    json_put(b->value_names, kind, json_string(name));
    json_put(b->definitions, name, build_value(b, param, site));
  }
  return form_named(b, name);
}

static json_t *form_of_list(json_t *item, int count) {
  return json_pack("{s:s, s:o, s:i, s:i}", "type", "array", "items", item, "minItems", count,
                   "maxItems", count);
}

// One history may drive all the components.
static json_t *form_of_components(SchemaBuilder *b, const Param *param, ValueSite site) {
  json_t *form = form_of_list(form_of_value(b, param, site), VECTOR);
  if (param->shape != VECTOR)
    form = form_of_list(form, (int)param->shape / VECTOR);
  return param->driven == NOT_DRIVEN ? form : form_by_type("object", form_named(b, "drive"), form);
}

// `component` is negative for the whole of a vector or matrix.
static const char *describe(const Param *p, int component, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  fputs(component < 0 ? p->doc : shape_doc(p->doc, p->shape, component, arena), out);
  if (strcmp(p->units, "1") != 0)
    fprintf(out, " [%s]", p->units);
  if (p->fallback && component >= 0 && strchr(p->fallback, ' '))
    fprintf(out, ". Default: %g", param_default(p, component));
  else if (p->fallback)
    fprintf(out, ". Default: %s", p->fallback);
  if (p->allowed && p->type != PARAM_CHOICE)
    fprintf(out, ". Range: %s", p->allowed);
  if (p->used_when)
    fprintf(out, ". Used with %s", p->used_when);
  fputs(p->driven == NOT_DRIVEN ? "." : ". It may follow time.", out);
  return text_close(&text, arena);
}

json_t *param_properties(SchemaBuilder *b, const Param *params, ValueSite site) {
  json_t *properties = json_object();
  for (const Param *p = params; p && p->name; p++) {
    if (site == VALUE_IN_SCENE && p->is_shared)
      continue;
    if (p->shape != SCALAR)
      json_put(properties, p->name,
               form_described(form_of_components(b, p, site), describe(p, -1, b->arena)));
    for (int c = 0; c < (int)p->shape; c++)
      json_put(properties, arena_printf(b->arena, "%s%s", p->name, shape_suffix(p->shape, c)),
               form_described(form_of_value(b, p, site), describe(p, c, b->arena)));
  }
  return properties;
}
