// The section `scene`.
#include "study/scene.h"

#include "study/read/reader.h"

#include <math.h>

enum { MAX_ITEMS = 1000 };

static const char *const kind_names[] = {"a body", "an obstacle", "a region"};

static StudyItem *add_item(Reader *r, ItemKind kind, const char *name, Place place) {
  Study *study = r->study;
  StudyItem *item = ARENA_PUSH(r->arena, study->items, study->nitems);
  *item = (StudyItem){name, arena_printf(r->arena, "scene.%s.%s", scene_list_names[kind], name),
                      kind, place, .first = study->nsettings};
  return item;
}

static void read_item(Reader *r, const Node *node, ItemKind kind) {
  Study *study = r->study;
  if (!*node->key || node->key[formula_name_length(node->key)]) {
    diagnose_error(r->log, node->key_place,
                   "'%s' cannot be a name: use letters, digits and _, and start with a letter",
                   node->key);
    return;
  }
  StudyItem *item = add_item(r, kind, node->key, node->key_place);
  add_defaults(r, scene_keys_of(study->model, kind), SECTION_SCENE, item->key);
  item->count = study->nsettings - item->first;
  Setting *first = study->settings + item->first;
  for (Setting *s = first; s < first + item->count; s++) {
    s->place = item->place;
    if (kind == ITEM_BODY) // it follows the parameter
      s->values[0] = NAN;
  }
  const size_t count = is_section(r, node) ? node->count : 0;
  for (size_t i = 0; i < count; i++) {
    Suggestion suggestion = {.wrong = node->items[i].key};
    if (!read_among(r, &node->items[i], first, item->count, &suggestion))
      diagnose_error(r->log, node->items[i].key_place, "%s of model '%s' has no key '%s'%s",
                     kind_names[kind], study->model->name, suggestion.wrong,
                     suggestion_hint(&suggestion));
  }
}

// Outputs are looked up in the model, so the study gets a copy that knows its items.
static void name_items(Study *study, Arena *arena) {
  NamedItem *items = ARENA_NEW(arena, NamedItem, study->nitems);
  size_t counts[NITEM_KINDS] = {0};
  for (size_t i = 0; i < study->nitems; i++)
    items[i] =
        (NamedItem){study->items[i].name, study->items[i].kind, counts[study->items[i].kind]++};
  Model *model = ARENA_NEW(arena, Model, 1);
  *model = *study->model;
  model->items = items;
  model->nitems = study->nitems;
  study->model = model;
}

void read_scene(Reader *r, const Node *node) {
  Study *study = r->study;
  if (!study->model->scene) {
    if (node)
      diagnose_error(r->log, node->key_place,
                     "model '%s' takes no scene; affine, rigid and the models of meshes do",
                     study->model->name);
    return;
  }
  study->has_scene = node;
  if (node && is_section(r, node))
    yaml_check_keys(node, scene_list_names, "a scene", r->log);
  for (ItemKind kind = ITEM_BODY; kind < NITEM_KINDS; kind++) {
    const Node *list = node ? yaml_find(node, scene_list_names[kind]) : NULL;
    const size_t count = list && is_section(r, list) ? list->count : 0;
    if (count > MAX_ITEMS)
      diagnose_error(r->log, list->key_place, "a scene may have %d %s at most", MAX_ITEMS,
                     list->key);
    for (size_t i = 0; i < count && count <= MAX_ITEMS; i++)
      read_item(r, &list->items[i], kind);
    if (!study->nitems)
      add_item(r, ITEM_BODY, "body", study->model_place);
  }
  if (!node)
    add_item(r, ITEM_OBSTACLE, "plane", study->model_place);
  name_items(study, r->arena);
}

void settle_scene(Reader *r) {
  Study *study = r->study;
  for (size_t i = 0; i < study->nitems; i++) {
    Setting *first = study->settings + study->items[i].first;
    for (Setting *s = first; s < first + study->items[i].count; s++) {
      if (s->order && s->param->is_shared)
        diagnose_error(r->log, s->place, "%s holds for the whole scene; set it under 'parameters'",
                       s->param->name);
      else if (s->fill != FILL_FIXED && s->fill != FILL_FORMULA)
        diagnose_error(r->log, s->place, "%s: a scene is never varied; %s", s->name,
                       setting_has_words(s) ? "give one value"
                                            : "vary a variable, and write {formula: NAME} here");
      if (s->fill != FILL_FORMULA)
        s->fill = FILL_FIXED;
    }
  }
}
