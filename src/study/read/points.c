// `run --points FILE`: the rows of a table take the place of the cases that the study would choose.
#include "study/method.h"
#include "study/read/reader.h"

static bool chooses_cases(const char *key) {
  for (size_t i = 0; method_at(i); i++)
    if (method_at(i)->chosen == METHOD_BY_SECTION && strcmp(key, method_at(i)->name) == 0)
      return true;
  return strcmp(key, "design") == 0 || strcmp(key, "correlation") == 0 ||
         strcmp(key, "quantiles") == 0;
}

Node points_replace_design(Reader *r, Node *root) {
  const Node whole = *root;
  Node removed = {NODE_LIST, root->place, .text = ""};
  root->items = NULL;
  root->count = 0;
  for (const Node *entry = whole.items; entry < whole.items + whole.count; entry++) {
    Node *list = chooses_cases(entry->key) ? &removed : root;
    *ARENA_PUSH(r->arena, list->items, list->count) = *entry;
  }
  const Place place = {"--points", 0, 0};
  Node *table = ARENA_NEW(r->arena, Node, 1);
  *table = (Node){NODE_TEXT, place, path_absolute(r->source->points_path, r->arena), .key = "table",
                  .key_place = place};
  *ARENA_PUSH(r->arena, root->items, root->count) =
      (Node){NODE_MAP, place, "", table, 1, .key = "design", .key_place = place};
  return removed;
}

// Which keys hold formulas is the method's own affair, so every text is tried as one.
void points_keep_outputs(Reader *r, const Node *node) {
  Study *study = r->study;
  Error unused;
  for (size_t i = 0; i < node->count; i++)
    points_keep_outputs(r, &node->items[i]);
  Formula formula;
  if (formula_parse(node->text, r->arena, &formula, &(size_t){0}, &unused))
    return;
  for (size_t n = 0; n < formula.nnames; n++) {
    const char *name = formula.names[n].name;
    if (!study_setting_named(study, name) && !find_or_add_derived(r, name, node->place))
      outputs_add(&study->outputs, study->model, name, r->arena, &unused);
  }
}
