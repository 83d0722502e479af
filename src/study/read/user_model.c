// `model: {...}`: a library, a command or a Python function.
#include "study/user_model.h"
#include "study/read/reader.h"

static int read_main_file(Reader *r, const Node *node) {
  if (!*node->text || strchr(node->text, '\n'))
    return refuse(r->log, node->place, "%s takes the name of one file", node->key);
  own_add_file(r->study->own, node->text, r->arena);
  return 0;
}

// The user's code itself says what it takes, unless the study is a stored one.
static int load_unless_described(Reader *r) {
  if (r->source->model_text)
    return 0;
  if (own_load(r->study, r->arena, r->log))
    return -1;
  r->study->own->is_loaded = true;
  return 0;
}

static const Model *read_library(Reader *r, const Node *node) {
  OwnModel *own = r->study->own;
  if (read_main_file(r, node) || load_unless_described(r))
    return NULL;
  own->description = own->is_loaded ? own->library.findings : r->source->model_text;
  Error err;
  const Model *model = plugin_model(own->description, r->arena, &err);
  if (!model)
    diagnose_error(r->log, own->place, "%s: %s", own->key, err.text);
  return model;
}

static int read_function(Reader *r, const Node *model, const Node *file) {
  const Node *name = yaml_find(model, "function");
  if (!name || !*name->text)
    return refuse(r->log, name ? name->place : file->key_place,
                  "python needs the name of a function, as in {python: sim.py, function: impact}");
  r->study->own->function = name->text;
  return read_main_file(r, file) || load_unless_described(r) ? -1 : 0;
}

// Gives the entry that names the kind, or NULL after an error. The tables are in OwnKind's order.
static const Node *find_kind(Reader *r, const Node *model, OwnKind *kind) {
  const int errors = r->log->errors;
  size_t nfound = 0;
  Words all = {.arena = r->arena};
  for (OwnKind k = OWN_LIBRARY; own_model_keys[k]; k++) {
    list_keys(own_model_keys[k], &all);
    if (yaml_find(model, own_model_keys[k]->name) && !nfound++)
      *kind = k;
  }
  if (nfound == 1) {
    const StudyKey *keys = own_model_keys[*kind];
    check_keys(r, model, keys, arena_printf(r->arena, "a model with '%s'", keys->name));
    return yaml_find(model, keys->name);
  }
  yaml_check_keys(model, all.items, "model", r->log);
  if (r->log->errors == errors)
    diagnose_error(r->log, model->key_place, "model takes either a library or a command or python");
  return NULL;
}

const Model *read_own_model(Reader *r, const Node *root) {
  const Node *model = yaml_find(root, "model");
  OwnKind kind = OWN_LIBRARY;
  const Node *node = find_kind(r, model, &kind);
  if (!node)
    return NULL;
  OwnModel *own = r->study->own = ARENA_NEW(r->arena, OwnModel, 1);
  *own = (OwnModel){kind, arena_printf(r->arena, "model.%s", node->key), yaml_text(model, r->arena),
                    .place = node->place};
  if (kind == OWN_LIBRARY)
    return read_library(r, node);
  if ((kind == OWN_COMMAND ? read_command : read_function)(r, model, node))
    return NULL;
  if (r->source->model_text)
    own_read_description(own, r->source->model_text, r->arena);
  return read_external(r, root);
}
