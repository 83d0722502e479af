// The part of the schema that depends on the model: its parameters, scene and outputs.
#include "base/param.h"
#include "base/words.h"
#include "solver/impacts.h"
#include "study/scene.h"
#include "study/schema/parts.h"

// Every name that asks for the signal, or for one of its components, with the suffixes of these
// kinds.
static void list_names(const Signal *s, OutputKind first, OutputKind last, Words *names) {
  for (OutputKind kind = first; kind <= last; kind++)
    for (int c = s->shape == SCALAR ? 0 : -1;
         s->is_scalar == (kind == OUTPUT_SCALAR) && c < (int)s->shape; c++)
      words_add(names, arena_printf(names->arena, "%s%s%s", s->name,
                                    c < 0 ? "" : shape_suffix(s->shape, c), output_suffix(kind)));
}

static void add_signals(SchemaBuilder *b, const Signal *table, OutputKind first, OutputKind last,
                        json_t *forms) {
  for (const Signal *s = table; s->name; s++) {
    Words names = {.arena = b->arena};
    list_names(s, first, last, &names);
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
      json_array_append_new(list, json_string(names.items[i]));
    const char *doc =
        strcmp(s->units, "1") ? arena_printf(b->arena, "%s [%s]", s->doc, s->units) : s->doc;
    json_array_append_new(forms, form_described(json_pack("{s:o}", "enum", list), doc));
  }
}

// A schema cannot know the names of the scene's items, so any name may come first.
static void add_item_signals(SchemaBuilder *b, const SceneForm *scene, json_t *forms) {
  Words names = {.arena = b->arena};
  for (ItemKind kind = ITEM_BODY; kind < NITEM_KINDS; kind++)
    for (const Signal *s = scene->item_signals[kind].table; s && s->name; s++)
      list_names(s, OUTPUT_SERIES, OUTPUT_SCALAR, &names);
  if (names.count)
    json_array_append_new(forms,
                          json_pack("{s:s, s:s}", "type", "string", "pattern",
                                    arena_printf(b->arena, "^\\w+_(%s)$", words_join(names, "|"))));
}

static json_t *form_of_output(SchemaBuilder *b, const Model *model) {
  json_t *forms = json_array();
  add_signals(b, model->signals, OUTPUT_SERIES, OUTPUT_SCALAR, forms);
  if (impacts_apply(model)) {
    add_signals(b, impact_signals, OUTPUT_IMPACTS, OUTPUT_FIRST_IMPACT, forms);
    json_array_append_new(forms,
                          form_described(json_pack("{s:s}", "const", impact_count_output.name),
                                         impact_count_output.doc));
  }
  for (const Param *p = model->params; p->name; p++) // A drive is an output too.
    if (p->driven != NOT_DRIVEN)
      add_signals(b, (const Signal[]){{p->name, 0, p->shape, p->units, .doc = p->doc}, {0}},
                  OUTPUT_SERIES, OUTPUT_FINAL, forms);
  if (model->scene)
    add_item_signals(b, model->scene, forms);
  const char *name = arena_printf(b->arena, "%s_output", model->name);
  json_put(b->definitions, name, json_pack("{s:o}", "anyOf", forms));
  return form_named(b, name);
}

static json_t *with_outputs(json_t *output) {
  return json_pack("{s:{s:o}}", "properties", "outputs",
                   form_by_type("array", json_pack("{s:O}", "items", output), output));
}

static json_t *form_of_scene(SchemaBuilder *b, const Model *model) {
  json_t *lists = json_object();
  for (ItemKind kind = ITEM_BODY; kind < NITEM_KINDS; kind++) {
    json_t *item = form_of_section(param_properties(b, scene_keys_of(model, kind), VALUE_IN_SCENE));
    json_t *list =
        json_pack("{s:[s, s], s:o}", "type", "object", "null", "additionalProperties", item);
    json_put(lists, scene_list_names[kind],
             form_described(list, arena_printf(b->arena, "Each %s, under a name of your choice",
                                               item_kind_names[kind])));
  }
  return form_of_section(lists);
}

// Where the study may have outputs of its own, the model's names are only offered.
json_t *form_of_model(SchemaBuilder *b, const Model *model) {
  json_t *output = form_of_output(b, model);
  json_t *offered = json_pack("{s:[O, o]}", "anyOf", output, form_named(b, "text"));
  json_t *parameters = form_of_section(param_properties(b, model->params, VALUE_IN_STUDY));
  return json_pack("{s:{s:o, s:o}, s:o, s:o, s:o}", "properties", "parameters", parameters, "scene",
                   model->scene ? form_of_scene(b, model) : json_false(), "if",
                   form_named(b, "has_own_outputs"), "then", with_outputs(offered), "else",
                   with_outputs(output));
}
