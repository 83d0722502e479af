#include "study/user_code.h"

#include "base/text/quote.h"
#include "base/usercode/routine.h"
#include "study/conditions.h"
#include "study/user_model.h"

#define LOADING "loading and running the code of"

static void add_item(UserCode *code, const char *kind, const char *const *words, size_t nwords) {
  Text line, shown;
  fputs(kind, text_open(&line));
  for (size_t i = 0; i < nwords; i++) {
    fputc(' ', line.out);
    quote_shell(line.out, words[i]);
  }
  quote_terminal(text_open(&shown), text_close(&line, code->arena));
  const char *item = text_close(&shown, code->arena);
  if (!is_among(item, code->items))
    words_add(code, item);
}

static const char *argument_text(const Argument *argument, Arena *arena) {
  Text text;
  text_open(&text);
  for (const ArgumentPiece *p = argument->pieces; p < argument->pieces + argument->npieces; p++)
    fprintf(text.out, p->kind == PIECE_VARIABLE ? "{%s}" : "%s", p->text);
  return text_close(&text, arena);
}

static void add_model(UserCode *code, const OwnModel *own, Arena *arena) {
  if (!own)
    return;
  const char **words = ARENA_NEW(arena, const char *, own->narguments);
  for (size_t i = 0; i < own->narguments; i++)
    words[i] = argument_text(&own->arguments[i], arena);
  if (own->arguments)
    add_item(code, "the command", words, own->narguments);
  else if (own->function)
    add_item(code, "the Python file", &own->files->word, 1);
  else if (own->nfiles)
    add_item(code, "the plug-in", &own->files->word, 1);
  for (size_t i = 0; i < own->ntemplates; i++) // A deck may be a script.
    add_item(code, "a deck from the template", &own->templates[i].word, 1);
}

static void add_routines(UserCode *code, const Study *study, Arena *arena) {
  for (size_t e = 0; e < study->nexperiments; e++)
    add_routines(code, &study->experiments[e].study, arena);
  for (size_t i = 0; !study->has_experiments && i < study->nsettings; i++) {
    const Setting *s = &study->settings[i];
    if (s->param->load == routine_load && study_uses(study, s))
      for (size_t w = 0; w < s->nwords; w++)
        add_item(code, "the contact routine", &s->words[w], 1);
  }
}

UserCode user_code_of(const Study *study, Arena *arena) {
  UserCode code = {.arena = arena};
  add_model(&code, study->own, arena);
  add_routines(&code, study, arena);
  return code;
}

static void announce(UserCode code, const char *verb, Diagnostics *log) {
  for (size_t i = 0; log->out && !log->omits_loading_notes && i < code.count; i++)
    fprintf(log->out, "gambol: note: %s %s\n", verb, code.items[i]);
}

void user_code_announce_model(const Study *study, Arena *arena, Diagnostics *log) {
  UserCode code = {.arena = arena};
  add_model(&code, study->own, arena);
  announce(code, study->own->kind == OWN_COMMAND ? "each case runs" : LOADING, log);
}

void user_code_announce_routines(const Study *study, Arena *arena, Diagnostics *log) {
  UserCode code = {.arena = arena};
  add_routines(&code, study, arena);
  announce(code, LOADING, log);
}
