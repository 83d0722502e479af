#include "study/user_model.h"

#include "base/encoding.h"
#include "base/process.h"
#include "base/usercode/routine.h"
#include "study/user_code.h"

#include <string.h>
#include <unistd.h>

const char *own_locate_program(const Study *study, Arena *arena) {
  const char *word = study->own->arguments->pieces->text;
  const char *found = strchr(word, '/') ? NULL : program_on_path(word, arena);
  return found ? found : path_join(study->directory, word, arena);
}

static int find_program(const Study *study, Arena *arena, Error *err) {
  const char *word = study->own->arguments->pieces->text, *path = own_locate_program(study, arena);
  study->own->program = path_absolute(path, arena);
  if (!file_is_plain(path, true))
    return error_set(err, "there is no program '%s'%s", strchr(word, '/') ? path : word,
                     strchr(word, ' ')   ? "; give each argument as an item of the list"
                     : strchr(word, '/') ? ""
                                         : " on the PATH or beside the study");
  return access(path, X_OK) ? error_set(err,
                                        "'%s' is not executable; use chmod +x, or put its "
                                        "interpreter before it",
                                        path)
                            : 0;
}

static int check_script(Bytes content, const char *path, Error *err) {
  if (strncmp(content.data, "\177ELF", 4) == 0)
    return 0;
  if (strncmp(content.data, "#!", 2) != 0)
    return error_set(err,
                     "'%s' is neither a program for Linux nor a script that starts with #!; "
                     "put its interpreter before it",
                     path);
  return content.data[strcspn(content.data, "\r\n")] == '\r'
             ? error_set(err,
                         "'%s' has the line ends of Windows; convert them, or put its "
                         "interpreter before it",
                         path)
             : 0;
}

int own_read_template(const Study *study, const char *word, Arena *arena, const char **text,
                      Error *err) {
  Bytes content;
  if (file_load(path_join(study->directory, word, arena), MAX_INPUT_BYTES, arena, &content, err))
    return -1;
  *text = content.data;
  return strlen(content.data) == content.size
             ? 0
             : error_set(err,
                         "the template '%s' is not plain text; if it is UTF-16, save it as UTF-8",
                         word);
}

static int load_file(const Study *study, OwnFile *file, Arena *arena, Arena *scratch, Error *err) {
  OwnModel *own = study->own;
  const bool is_library = own->kind == OWN_LIBRARY;
  const bool is_program = own->arguments && strcmp(file->word, own->arguments->pieces->text) == 0;
  const char *path = is_program ? own->program : path_join(study->directory, file->word, scratch);
  Bytes content;
  file->path = path_absolute(path, arena);
  file->stamp = file_stamp(path);
  if (file_load(path, MAX_INPUT_BYTES, scratch, &content, err))
    return -1;
  file->hash = input_hash(is_library ? routine_companion : NULL, path, content);
  for (size_t i = 0; i < own->ntemplates; i++)
    if (strcmp(own->templates[i].word, file->word) == 0)
      own->templates[i].text = arena_text(arena, content.data, content.size);
  if (is_program)
    return check_script(content, path, err);
  return is_library ? plugin_load(content, path, arena, &own->library, err) : 0;
}

PythonFunction own_function(const Study *study, Arena *arena) {
  const OwnModel *own = study->own;
  return (PythonFunction){own->program, path_absolute(study->directory, arena), own->files->word,
                          own->function};
}

// The import shows the function's parameters, and the user's other modules.
static int prepare_function(const Study *study, Arena *arena, Error *err) {
  OwnModel *own = study->own;
  if (!(own->program = python_locate(arena, err)))
    return -1;
  if (own->is_examined)
    return 0;
  SCOPED Arena scratch = {0};
  const char *findings;
  if (load_file(study, own->files, arena, &scratch, err) ||
      python_examine(own_function(study, arena), arena, &findings, err))
    return -1;
  own_read_description(own, findings, arena);
  return 0;
}

int own_load(const Study *study, Arena *arena, Diagnostics *log) {
  OwnModel *own = study->own;
  if (!own || own->is_loaded)
    return 0;
  user_code_announce_model(study, arena, log);
  Error err;
  int status = own->kind == OWN_COMMAND    ? find_program(study, arena, &err)
               : own->kind == OWN_FUNCTION ? prepare_function(study, arena, &err)
                                           : 0;
  for (size_t i = 0; !status && i < own->nfiles; i++) {
    SCOPED Arena scratch = {0};
    status = load_file(study, &own->files[i], arena, &scratch, &err);
  }
  return status ? refuse(log, own->place, "%s: %s", own->key, err.text) : 0;
}

// That of an external model is its kind, and then lines of a word, a tab and a value.
const char *own_description(const Study *study, Arena *arena) {
  const OwnModel *own = study->own;
  if (!study_is_external(study))
    return own ? own->description : "";
  Text text;
  FILE *out = text_open(&text);
  fprintf(out, "%s\n", study->model->name);
  for (size_t i = 0; i < own->nfiles; i++)
    fprintf(out, "file\t%s\n", own->files[i].word);
  for (size_t i = 0; i < own->ninputs; i++)
    fprintf(out, "%s\t%s\n", own->inputs[i].is_needed ? "needs" : "accepts", own->inputs[i].name);
  if (own->series)
    fprintf(out, "series\t%s\n", own->series);
  return text_close(&text, arena);
}

const char *own_described_series(const char *description, Arena *arena) {
  OwnModel own = {.kind = OWN_COMMAND};
  own_read_description(&own, description, arena);
  return own.series;
}

void own_read_description(OwnModel *own, const char *description, Arena *arena) {
  char *rest = arena_printf(arena, "%s", description);
  for (char *line; (line = text_next_line(&rest));) {
    const char *tab = strchr(line, '\t'), *value = tab ? tab + 1 : "";
    if (starts_with(line, "file\t") && own->kind == OWN_FUNCTION)
      own_add_file(own, value, arena);
    else if (starts_with(line, "needs\t") || starts_with(line, "accepts\t"))
      own_add_input(own, (OwnInput){value, *line == 'n', own->place}, arena);
    else if (starts_with(line, "series\t"))
      own->series = value;
  }
  own->is_examined = true;
}

size_t own_find_file(const OwnModel *own, const char *word) {
  size_t index = 0;
  while (index < own->nfiles && strcmp(own->files[index].word, word) != 0)
    index++;
  return index;
}

void own_add_file(OwnModel *own, const char *word, Arena *arena) {
  if (own_find_file(own, word) == own->nfiles)
    ARENA_PUSH(arena, own->files, own->nfiles)->word = word;
}

const OwnInput *own_find_input(const OwnModel *own, const char *name) {
  for (size_t i = 0; i < own->ninputs; i++)
    if (strcmp(own->inputs[i].name, name) == 0)
      return &own->inputs[i];
  return NULL;
}

void own_add_input(OwnModel *own, OwnInput input, Arena *arena) {
  if (!own_find_input(own, input.name))
    *ARENA_PUSH(arena, own->inputs, own->ninputs) = input;
}

bool own_takes(const Study *study, const Setting *s) {
  return s->section == SECTION_VARIABLES &&
         (s->is_in_command || own_find_input(study->own, s->name) ||
          (own_find_input(study->own, "*") && !setting_is_row(study, s)));
}

void own_keep_files(const Study *study, const Study *earlier) {
  OwnModel *own = study->own;
  if (!own || own->kind != OWN_COMMAND || !earlier->own ||
      strcmp(own->text, earlier->own->text) != 0)
    return;
  size_t kept = 0;
  for (const OwnFile *file = own->files; file < own->files + own->nfiles; file++)
    if (*file->word != '/' || own_find_file(earlier->own, file->word) < earlier->own->nfiles)
      own->files[kept++] = *file;
  own->nfiles = kept;
}
