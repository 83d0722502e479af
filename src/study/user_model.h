// A model that the study brings: a plug-in, a command or a Python function. The last two are called
// external, since another program solves their cases. See docs/own_model.md.
#pragma once

#include "base/usercode/python.h"
#include "models/plugin/plugin.h"
#include "study/study.h"

typedef enum { OWN_LIBRARY, OWN_COMMAND, OWN_FUNCTION } OwnKind;

// A file that is part of the model. The first of a plug-in or a function is its main one.
typedef struct {
  const char *word; // As the study has it.
  const char *path; // It is absolute. This and the rest are known once the model is loaded.
  uint64_t hash, stamp;
} OwnFile;

// A part of a command's argument.
typedef enum { PIECE_TEXT, PIECE_VARIABLE, PIECE_FILE } PieceKind;
typedef struct {
  PieceKind kind;
  const char *text; // The text itself, or the name of the variable or the file.
  size_t index;     // Of a variable, among the settings.
} ArgumentPiece;

typedef struct {
  ArgumentPiece *pieces;
  size_t npieces;
  Place place;
} Argument;

typedef struct {
  const char *name; // Of the deck, within the folder of a case.
  const char *word; // The template's file, as the study has it.
  const char *text; // Its content, once the model is loaded.
} DeckTemplate;

// A name that a template has a placeholder for, or a parameter of the function. "*" is any name.
typedef struct {
  const char *name;
  bool is_needed; // Otherwise the function has a default for it.
  Place place;
} OwnInput;

struct OwnModel {
  OwnKind kind;
  const char *key;  // "model.library", "model.command" or "model.python"
  const char *text; // As YAML.
  Place place;
  OwnFile *files;
  size_t nfiles;
  bool is_loaded; // Whether that was needed to read the study.

  // A plug-in alone.
  const char *description;
  Library library;

  // An external model.
  const char *program; // The path of the command or the interpreter, once the model is loaded.
  OwnInput *inputs;
  size_t ninputs;
  // The names that the program gives as series, with blanks between them. While this is NULL, all
  // outputs pass for numbers.
  const char *series;

  // A command alone.
  Argument *arguments; // The first is the program.
  size_t narguments;
  DeckTemplate *templates;
  size_t ntemplates;
  const char *table; // The name of the table that it writes, or NULL.

  // A function alone.
  const char *function;
  bool is_examined; // Whether its inputs and modules are known.
};

static inline bool study_is_external(const Study *study) {
  return study->own && study->own->kind != OWN_LIBRARY;
}
// Whether a case is a motion in time, which our own solver follows.
static inline bool study_is_solved(const Study *study) {
  return study->has_model && !study_is_external(study);
}
static inline bool own_may_give_series(const OwnModel *own) {
  return own->function || own->table;
}
// Whether only a trial of one case can tell which outputs are series. The study is then read again.
static inline bool study_needs_trial(const Study *study) {
  return study->own && own_may_give_series(study->own) && !study->own->series && study->time_text;
}

// For a StudySource: what it takes to read the study again without the files. "" for other models.
const char *own_description(const Study *study, Arena *arena);
// Takes in an external model's description. A command's files follow from its study instead.
void own_read_description(OwnModel *own, const char *description, Arena *arena);
// The series that a description lists; NULL if it has no such line.
const char *own_described_series(const char *description, Arena *arena);

int own_load(const Study *study, Arena *arena, Diagnostics *log);
// A template's text.
int own_read_template(const Study *study, const char *word, Arena *arena, const char **text,
                      Error *err);
// A command's: on the PATH, or else beside the study.
const char *own_locate_program(const Study *study, Arena *arena);
PythonFunction own_function(const Study *study, Arena *arena); // It must be loaded.

// The count of the files if there is none.
size_t own_find_file(const OwnModel *own, const char *word);
// These two do nothing if the model has it already.
void own_add_file(OwnModel *own, const char *word, Arena *arena);
void own_add_input(OwnModel *own, OwnInput input, Arena *arena);
const OwnInput *own_find_input(const OwnModel *own, const char *name); // NULL if there is none
// Whether the setting is a variable that the program gets.
bool own_takes(const Study *study, const Setting *setting);
// An absolute path that was no input of the earlier run is something that the command writes.
void own_keep_files(const Study *study, const Study *earlier);

// Of a file's content, and that of its companions.
uint64_t input_hash(Companion *companion, const char *path, Bytes content);
