// `model: {command: [...]}`: its arguments, its templates, its table, and the files that they name.
#include "base/text/template.h"
#include "study/read/reader.h"
#include "study/user_model.h"

#include <string.h>

static const char *without_dot(const char *path) {
  return starts_with(path, "./") ? path + 2 : path;
}

// Whether it is a file in the folder of each case. One beside the study may have the same name.
static bool is_of_the_case(const OwnModel *own, const char *word) {
  bool is_found = own->table && strcmp(own->table, without_dot(word)) == 0;
  for (size_t i = 0; i < own->ntemplates; i++)
    is_found |= strcmp(own->templates[i].name, without_dot(word)) == 0;
  return is_found;
}

// The system's own programs differ from node to node, and are updated unasked.
static bool is_input(const Reader *r, const char *word, bool is_program) {
  if (strchr(word, '\n') || (!is_program && is_of_the_case(r->study->own, word)))
    return false;
  if (r->source->model_text)
    return strstr(r->source->model_text, arena_printf(r->arena, "\nfile\t%s\n", word));
  if (!is_program) // an empty file elsewhere is there to be written
    return file_is_plain(path_join(r->study->directory, word, r->arena), *word != '/');
  const char *folder = path_directory(own_locate_program(r->study, r->arena), r->arena);
  return strcmp(folder, "/bin") != 0 && strcmp(folder, "/usr/bin") != 0;
}

static bool note_input(Reader *r, const char *word, bool is_program) {
  if (!is_input(r, word, is_program))
    return false;
  own_add_file(r->study->own, word, r->arena);
  return true;
}

static void add_piece(Reader *r, Argument *a, PieceKind kind, const char *text, size_t length) {
  *ARENA_PUSH(r->arena, a->pieces, a->npieces) =
      (ArgumentPiece){kind, arena_text(r->arena, text, length), 0};
}

static void split_argument(Reader *r, const char *text, Argument *a) {
  for (Placeholder p; placeholder_find(text, false, &p); text = p.end) {
    add_piece(r, a, PIECE_TEXT, text, (size_t)(p.start - text));
    add_piece(r, a, p.is_escaped ? PIECE_TEXT : PIECE_VARIABLE, p.start + 1,
              (size_t)(p.end - p.start - 2));
  }
  add_piece(r, a, PIECE_TEXT, text, strlen(text));
}

// The command runs elsewhere, so a file beside the study is passed by its whole path.
static void find_file(Reader *r, Argument *a) {
  const char *text = a->pieces->text;
  const char *word = *text == '-' && strchr(text, '=') ? strchr(text, '=') + 1 : text;
  if (a->npieces > 1 || !note_input(r, word, false) || *word == '/')
    return;
  a->pieces->text = arena_text(r->arena, text, (size_t)(word - text));
  add_piece(r, a, PIECE_FILE, word, strlen(word));
}

// To YAML, {k} without quotes is a map.
static const char *argument_text(Reader *r, const Node *item) {
  if (item->kind == NODE_MAP && item->count == 1 && item->items->kind == NODE_TEXT &&
      !*item->items->text)
    return arena_printf(r->arena, "{%s}", item->items->key);
  if (item->kind != NODE_TEXT)
    diagnose_error(r->log, item->place, "command: put this argument in quotes");
  return item->text;
}

static void read_arguments(Reader *r, const Node *list) {
  OwnModel *own = r->study->own;
  own->arguments = ARENA_NEW(r->arena, Argument, list->count);
  for (size_t i = 0; i < list->count; i++) {
    Argument *a = &own->arguments[own->narguments++];
    a->place = list->items[i].place;
    split_argument(r, argument_text(r, &list->items[i]), a);
    if (i)
      find_file(r, a);
    else if (a->npieces > 1)
      diagnose_error(r->log, a->place, "command: the name of the program cannot vary");
    else if (is_of_the_case(own, a->pieces->text))
      diagnose_error(r->log, a->place,
                     "command: a deck cannot be the program; put its interpreter before it");
    else
      note_input(r, a->pieces->text, true);
  }
}

// Cases run side by side, so their files must stay within their own folders. NULL after an error.
static const char *read_name_in_case(Reader *r, const char *key, const char *text, Place place) {
  const char *name = without_dot(text), *padded = arena_printf(r->arena, "/%s/", name);
  if (strstr(padded, "//") || strstr(padded, "/../") || strstr(padded, "/./"))
    diagnose_error(r->log, place, "%s: '%s' must be the name of a file in the folder of a case",
                   key, text);
  else if (is_of_the_case(r->study->own, name))
    diagnose_error(r->log, place, "%s: a template makes '%s' already", key, text);
  else
    return name;
  return NULL;
}

static void read_placeholders(Reader *r, const char *text, const char *path) {
  Place place = {path, 1, 1};
  const char *counted = text;
  for (Placeholder p; placeholder_find(text, true, &p); text = p.end) {
    for (; counted < p.start; counted++)
      place = *counted == '\n' ? (Place){path, place.line + 1, 1}
                               : (Place){path, place.line, place.column + 1};
    if (p.is_escaped)
      continue;
    const char *name = arena_text(r->arena, p.name, p.name_length);
    if (p.width < 0)
      diagnose_error(r->log, place,
                     "%.*s: only the width of a field, from %d to %d, may follow the name, as in "
                     "{%s:10}; for the braces themselves, double them",
                     (int)(p.end - p.start), p.start, LEAST_FIELD_WIDTH, GREATEST_FIELD_WIDTH,
                     name);
    else
      own_add_input(r->study->own, (OwnInput){name, true, place}, r->arena);
  }
}

// The description of a stored study lists the placeholders instead.
static void read_template(Reader *r, const Node *entry) {
  OwnModel *own = r->study->own;
  const char *name = read_name_in_case(r, "templates", entry->key, entry->key_place), *text = "";
  Error err;
  if (!*entry->text || strchr(entry->text, '\n'))
    diagnose_error(r->log, entry->key_place, "templates: '%s' takes the name of one file",
                   entry->key);
  else if (!r->source->model_text &&
           own_read_template(r->study, entry->text, r->arena, &text, &err))
    diagnose_error(r->log, entry->place, "templates: %s", err.text);
  else if (name)
    *ARENA_PUSH(r->arena, own->templates, own->ntemplates) =
        (DeckTemplate){name, entry->text, NULL};
  own_add_file(own, entry->text, r->arena);
  read_placeholders(r, text, path_join(r->study->directory, entry->text, r->arena));
}

int read_command(Reader *r, const Node *model, const Node *list) {
  const int errors = r->log->errors;
  const Node *templates = yaml_find(model, "templates"), *series = yaml_find(model, "series");
  if (templates && templates->kind != NODE_MAP)
    diagnose_error(
        r->log, templates->place,
        "templates takes each deck's name and its template, as in {deck.inp: deck.tmpl}");
  for (size_t i = 0; templates && templates->kind == NODE_MAP && i < templates->count; i++)
    read_template(r, &templates->items[i]);
  if (series)
    r->study->own->table = read_name_in_case(r, "series", series->text, series->place);
  if (list->kind != NODE_LIST || !list->count)
    diagnose_error(r->log, list->place,
                   "command takes a list, as in [./sim, \"{k}\"]; no shell reads it");
  else
    read_arguments(r, list);
  return r->log->errors > errors ? -1 : 0;
}
