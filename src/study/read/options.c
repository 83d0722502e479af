// The choice of a method, and the keys and options of a section.
#include "base/number.h"
#include "base/words.h"
#include "study/method.h"
#include "study/read/reader.h"

// A section wins over a design, of which read_design then complains.
const Method *find_method(const Node *root) {
  const Node *design = yaml_find(root, "design");
  const Method *found = method_named("");
  for (size_t i = 0; method_at(i); i++) {
    const Method *method = method_at(i);
    if (method->chosen == METHOD_BY_SECTION && yaml_find(root, method->name))
      return method;
    if (method->chosen == METHOD_BY_DESIGN && design &&
        (yaml_find(design, method->name) || strcmp(design->text, method->name) == 0))
      found = method;
  }
  return found;
}

void list_keys(const StudyKey *keys, Words *names) {
  for (; keys->name; keys++)
    words_add(names, keys->name);
}

void check_keys(Reader *r, const Node *map, const StudyKey *keys, const char *what) {
  Words names = {.arena = r->arena};
  list_keys(keys, &names);
  yaml_check_keys(map, names.items, what, r->log);
}

void add_method_fact(Reader *r, const char *key, const char *value, Place place) {
  *ARENA_PUSH(r->arena, r->study->method_facts, r->study->nmethod_facts) =
      (Fact){key, value, place};
}

void read_options(Reader *r, const Node *root, const Param *options, size_t plan_size,
                  const char *other_key) {
  Study *study = r->study;
  const char *name = study->method->name;
  const Node *section = yaml_find(root, name);
  Words keys = {.arena = r->arena};
  study->plan = arena_alloc(r->arena, 1, plan_size);
  study->method_text = arena_printf(r->arena, "%s:\n", name);
  for (const Param *option = options; option->name; option++) {
    const Node *entry = yaml_find(section, option->name);
    const Place place = entry ? entry->place : section->key_place;
    const char *text = entry ? entry->text : option->fallback;
    double value;
    Error err;
    words_add(&keys, option->name);
    if (param_parse(option, text, &value, &err)) {
      diagnose_error(r->log, place, "%s: %s", option->name, err.text);
      continue;
    }
    param_store(option, 0, value, study->plan);
    if (option->type != PARAM_CHOICE)
      text = arena_printf(r->arena, "%s", number_text(value).text);
    study->method_text =
        arena_printf(r->arena, "%s  %s: %s\n", study->method_text, option->name, text);
    add_method_fact(r, arena_printf(r->arena, "%s.%s", name, option->name), text, place);
  }
  words_add(&keys, other_key);
  yaml_check_keys(section, keys.items, name, r->log);
}
