// The command `models`: lists the models, or the parameters and outputs of one, as text or JSON.
#include "base/param.h"
#include "base/text/json.h"
#include "cli/command.h"
#include "models/catalog.h"
#include "models/plugin/plugin.h"
#include "solver/impacts.h"
#include "study/study.h"

#include <string.h>

static const char *shape_mark(Shape shape) {
  return shape == VECTOR ? " (v)" : shape == MATRIX ? " (m)" : "";
}

static void print_params(const char *heading, const Param *params, Arena *arena) {
  printf("\n%-30s %-8s %-11s %s\n", heading, "units", "default", "meaning");
  for (const Param *p = params; p->name; p++) {
    printf("  %-28s %-8s %-11s %s", arena_printf(arena, "%s%s", p->name, shape_mark(p->shape)),
           p->units,
           p->fallback             ? p->fallback
           : p->type == PARAM_REAL ? "automatic"
                                   : "none",
           p->doc);
    if (p->allowed)
      printf(": %s", p->allowed);
    printf("%s%s%s%s\n", p->used_when ? "; with " : "", p->used_when ? p->used_when : "",
           p->is_shared ? "; not per body" : "",
           p->driven == DRIVEN_FEEDBACK ? "; may be driven, also by the motion"
           : p->driven                  ? "; may be driven"
                                        : "");
  }
}

static void print_signals(const char *heading, const Signal *signals, Arena *arena) {
  printf("\n%s\n", heading);
  for (const Signal *s = signals; s->name; s++)
    printf("  %-28s %-8s %s%s%s%s\n", arena_printf(arena, "%s%s", s->name, shape_mark(s->shape)),
           s->units, s->doc, s->is_scalar ? " (one value per case)" : "",
           s->used_when ? "; with " : "", s->used_when ? s->used_when : "");
}

static void print_model(const Model *model, Arena *arena) {
  printf("%s%s%s\n(v) is a vector with the components _x, _y, _z; (m) a matrix with _xx ... _zz.\n",
         model->name, *model->doc ? ": " : "", model->doc);
  print_params("parameters", model->params, arena);
  if (model->scene) {
    print_params("scene.obstacles.NAME", model->scene->obstacle_keys, arena);
    if (model->scene->region_keys->name)
      print_params("scene.regions.NAME", model->scene->region_keys, arena);
  }
  print_params("solver", solver_params, arena);
  printf("  The automatic rtol is %g.\n", model->default_rtol);
  print_signals("outputs over time; each also with _max, _min, _mean, _integral and _final",
                model->signals, arena);
  if (impacts_apply(model))
    print_signals("outputs per impact; each also with _first. impact_count counts them",
                  impact_signals, arena);
  for (ItemKind kind = ITEM_BODY; model->scene && kind < NITEM_KINDS; kind++)
    if (model->scene->item_signals[kind].table)
      print_signals(arena_printf(arena,
                                 "outputs of each %s, as NAME_OUTPUT; with the same suffixes",
                                 item_kind_names[kind]),
                    model->scene->item_signals[kind].table, arena);
  fputs("\ndefault outputs:", stdout);
  for (const char *const *name = model->default_outputs; *name; name++)
    printf(" %s", *name);
  putchar('\n');
}

// One entry per component, under the name that the result file uses.
static json_t *add_entry(json_t *list, const char *name, Shape shape, int component,
                         const char *units, const char *doc, Arena *arena) {
  json_t *entry = json_object();
  json_put(entry, "name",
           json_of_text(arena_printf(arena, "%s%s", name, shape_suffix(shape, component))));
  json_put(entry, "group", json_of_text(shape == SCALAR ? NULL : name));
  json_put(entry, "units", json_of_text(units));
  json_put(entry, "description", json_of_text(shape_doc(doc, shape, component, arena)));
  json_array_append_new(list, entry);
  return entry;
}

static json_t *params_json(const Param *params, Arena *arena) {
  static const char *const types[] = {"real", "duration", "integer", "choice", "file", "name"};
  json_t *list = json_array();
  for (const Param *p = params; p->name; p++)
    for (int c = 0; c < (int)p->shape; c++) {
      json_t *entry = add_entry(list, p->name, p->shape, c, p->units, p->doc, arena);
      json_put(entry, "type", json_of_text(types[p->type]));
      json_put(entry, "default",
               p->type == PARAM_CHOICE || !p->fallback ? json_of_text(p->fallback)
                                                       : json_of_number(param_default(p, c)));
      json_put(entry, "allowed", json_of_text(p->allowed));
      json_put(entry, "used_when", json_of_text(p->used_when));
      json_put(entry, "driven", json_boolean(p->driven));
      json_put(entry, "follows_motion", json_boolean(p->driven == DRIVEN_FEEDBACK));
    }
  return list;
}

static void add_signals(json_t *list, const Signal *signals, const char *kind, Arena *arena) {
  for (const Signal *s = signals; s->name; s++)
    for (int c = 0; c < (int)s->shape; c++) {
      json_t *entry = add_entry(list, s->name, s->shape, c, s->units, s->doc, arena);
      json_put(entry, "kind", json_of_text(s->is_scalar ? "scalar" : kind));
      json_put(entry, "used_when", json_of_text(s->used_when));
    }
}

static json_t *words_json(const char *const *words) {
  json_t *list = json_array();
  for (; words && *words; words++)
    json_array_append_new(list, json_of_text(*words));
  return list;
}

static json_t *model_json(const Model *model, Arena *arena) {
  json_t *object = json_object(), *outputs = json_array();
  json_put(object, "name", json_of_text(model->name));
  json_put(object, "default_rtol", json_of_number(model->default_rtol));
  json_put(object, "description", json_of_text(model->doc));
  json_put(object, "parameters", params_json(model->params, arena));
  if (model->scene) {
    json_put(object, "obstacle_keys", params_json(model->scene->obstacle_keys, arena));
    json_put(object, "region_keys", params_json(model->scene->region_keys, arena));
  }
  json_put(object, "solver", params_json(solver_params, arena));
  add_signals(outputs, model->signals, "series", arena);
  if (impacts_apply(model))
    add_signals(outputs, impact_signals, "impact", arena);
  json_put(object, "outputs", outputs);
  for (ItemKind kind = ITEM_BODY; model->scene && kind < NITEM_KINDS; kind++)
    if (model->scene->item_signals[kind].table) {
      json_t *own = json_array();
      add_signals(own, model->scene->item_signals[kind].table, "series", arena);
      json_put(object, arena_printf(arena, "%s_outputs", item_kind_names[kind]), own);
    }
  json_put(object, "default_outputs", words_json(model->default_outputs));
  json_put(object, "warnings", words_json(model->warnings));
  return object;
}

// No built-in name has a dot or a slash.
static const Model *find_model(const char *name, Arena *arena, Error *err) {
  if (!strpbrk(name, "./"))
    return catalog_find(name, err);
  Bytes content;
  Library library;
  if (file_load(name, MAX_INPUT_BYTES, arena, &content, err) ||
      plugin_load(content, name, arena, &library, err))
    return NULL;
  return plugin_model(library.findings, arena, err);
}

static gambol_exit run(const Arguments *a) {
  const bool json = option_text(a, "--json");
  if (a->operands[0]) {
    Error err;
    const Model *model = find_model(a->operands[0], a->arena, &err);
    if (!model)
      return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
    if (json)
      json_print(stdout, model_json(model, a->arena));
    else
      print_model(model, a->arena);
  } else if (json) {
    json_t *list = json_array();
    for (const Model *const *model = catalog_models; *model; model++)
      json_array_append_new(list, model_json(*model, a->arena));
    json_print(stdout, list);
  } else {
    for (const Model *const *model = catalog_models; *model; model++)
      printf("%-14s %s\n", (*model)->name, (*model)->doc);
  }
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command models_command = {
    "models", {"[MODEL]"}, "List the models, or one's parameters and outputs", options, .run = run};
