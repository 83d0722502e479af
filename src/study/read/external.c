// What a command and a Python function share: their outputs, and the variables that they take.
#include "models/catalog.h"
#include "study/read/reader.h"
#include "study/user_model.h"

// That of printf's %g. A function has more digits, but seldom a solver that is good to them. The
// steps of differences follow it.
#define ASSUMED_ACCURACY 1e-6

static bool is_key_of(const Node *root, const char *section, const char *name) {
  const Node *map = yaml_find(root, section);
  return name && map && yaml_find(map, name);
}

// A derived output takes suffixes only if there may be series. Otherwise such a name is printed.
static void add_name(Reader *r, const Node *root, const char *name, Words *names) {
  const bool is_derived =
      is_key_of(root, "derived", name) || (own_may_give_series(r->study->own) &&
                                           is_key_of(root, "derived", output_stem(name, r->arena)));
  if (*name && !is_derived && !is_among(name, names->items))
    words_add(names, name);
}

// A reduction of a derived series need not list the columns that it is made of.
static void add_names_in_formulas(Reader *r, const Node *root, Words *names) {
  const Node *derived = yaml_find(root, "derived");
  Formula formula;
  for (size_t i = 0; derived && i < derived->count; i++) {
    if (formula_parse(derived->items[i].text, r->arena, &formula, &(size_t){0}, &(Error){""}))
      continue;
    for (size_t n = 0; n < formula.nnames; n++) {
      const char *name = formula.names[n].name;
      if (!is_reserved_name(name) && !starts_with(name, "solver_") &&
          !is_key_of(root, "variables", name) && !is_key_of(root, "parameters", name) &&
          !own_find_input(r->study->own, name))
        add_name(r, root, name, names);
    }
  }
}

// What the study takes from the program.
static Words list_names(Reader *r, const Node *root) {
  const Node *outputs = yaml_find(root, "outputs");
  Words names = {.arena = r->arena};
  if (outputs && outputs->kind != NODE_LIST)
    add_name(r, root, outputs->text, &names);
  for (size_t i = 0; outputs && outputs->kind == NODE_LIST && i < outputs->count; i++)
    add_name(r, root, outputs->items[i].text, &names);
  if (own_may_give_series(r->study->own))
    add_names_in_formulas(r, root, &names);
  return names;
}

// Names such as force and force_max leave no doubt. NULL unless all names come in such company.
static const char *evident_series(Words names) {
  Words stems = {.arena = names.arena};
  size_t nreductions = 0;
  for (size_t i = 0; i < names.count; i++) {
    const char *stem = output_stem(names.items[i], names.arena);
    if (!stem || !is_among(stem, names.items))
      continue;
    nreductions++;
    if (!is_among(stem, stems.items))
      words_add(&stems, stem);
  }
  return stems.count + nreductions == names.count ? words_join(stems, " ") : NULL;
}

typedef struct {
  Signal *items;
  size_t count;
} Signals;

static void add_signal(Signals *signals, const char *name, bool is_scalar) {
  signals->items[signals->count] =
      (Signal){name, signals->count, SCALAR, "1", name, .is_scalar = is_scalar};
  signals->count++;
}

// The first signal of a name counts. The units of a series are not known, and so neither are those
// of its integral, which therefore has a signal of its own.
static Signals list_signals(const OwnModel *own, Words names) {
  Signals signals = {ARENA_NEW(names.arena, Signal, 2 * names.count + 1), 0};
  Words series = {.arena = names.arena};
  words_add_split(&series, own->series ? own->series : "");
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i], *stem = output_stem(name, names.arena);
    const bool is_implied = stem && is_among(stem, series.items) && is_among(stem, names.items) &&
                            output_reduction(name) != OUTPUT_INTEGRAL;
    if (!is_implied && !is_among(name, series.items))
      add_signal(&signals, name, true);
  }
  // Until the trial any name may be a series, so each takes the suffixes too.
  for (size_t i = 0; i < names.count; i++)
    if (own->series ? is_among(names.items[i], series.items) : own_may_give_series(own))
      add_signal(&signals, names.items[i], false);
  return signals;
}

static bool always(UNUSED const void *params) {
  return true;
}

const Model *read_external(Reader *r, const Node *root) {
  OwnModel *own = r->study->own;
  const bool is_command = own->kind == OWN_COMMAND;
  const Words names = list_names(r, root);
  if (!names.count) {
    diagnose_error(r->log, own->place, "the study needs the names that the %s, as in '%s'",
                   is_command ? "command prints" : "function returns", "outputs: [energy]");
    return NULL;
  }
  if (own_may_give_series(own) && !r->source->model_text && yaml_find(root, "time"))
    own->series = evident_series(names);
  const Signals signals = list_signals(own, names);
  Model *model = ARENA_NEW(r->arena, Model, 1);
  *model = no_model;
  model->name = is_command ? "command" : "python";
  model->default_rtol = ASSUMED_ACCURACY;
  model->runs_user_code = always;
  model->signals = signals.items;
  model->nsignals = signals.count;
  return model;
}

// Gives NULL after an error.
static Setting *find_variable(Reader *r, const char *name, Place place, bool may_declare) {
  const Study *study = r->study;
  Setting *s = study_setting_named(study, name);
  if (!s && may_declare && !(s = add_variable(r, name, place)))
    return NULL;
  if (s && s->section == SECTION_VARIABLES) {
    s->is_in_command = true;
    return s;
  }
  Suggestion suggestion = {.wrong = name};
  for (s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->section == SECTION_VARIABLES)
      suggestion_offer(&suggestion, s->name);
  const char *hint = suggestion_hint(&suggestion);
  if (study->own->kind == OWN_FUNCTION)
    diagnose_error(r->log, place, "%s() needs '%s', which is not among the variables%s",
                   study->own->function, name, hint);
  else
    diagnose_error(
        r->log, place, "command: '%s' is not among the variables%s", name,
        *hint ? hint : arena_printf(r->arena, "; for the braces themselves, write {{%s}}", name));
  return NULL;
}

static void resolve_piece(Reader *r, const Argument *a, ArgumentPiece *piece, bool may_declare) {
  const char *before = piece[-1].text;
  if (!study_setting_named(r->study, piece->text) && *before && strchr(before, 0)[-1] == '$') {
    *piece = (ArgumentPiece){PIECE_TEXT, arena_printf(r->arena, "{%s}", piece->text),
                             0}; // A shell's own.
    return;
  }
  const Setting *variable = find_variable(r, piece->text, a->place, may_declare);
  if (variable)
    piece->index = (size_t)(variable - r->study->settings);
}

// Without output times, a table serves only the outputs that reduce it.
static void check_times(Reader *r) {
  const Study *study = r->study;
  const OwnModel *own = study->own;
  const OwnInput *time = own->function ? own_find_input(own, "time") : NULL;
  bool needs_times = own->table || (time && time->is_needed);
  for (const Signal *s = study->model->signals; own->table && s->name; s++)
    needs_times &= output_reduction(s->name) == OUTPUT_SERIES;
  if (needs_times && !study->time_text && !study->has_experiments)
    diagnose_error(r->log, study->model_place, "the study needs output times, as in 'time: 1.5'");
}

void resolve_external(Reader *r, bool has_columns) {
  const Study *study = r->study;
  const OwnModel *own = study->own;
  for (size_t i = 0; i < own->narguments; i++)
    for (size_t p = 0; p < own->arguments[i].npieces; p++)
      if (own->arguments[i].pieces[p].kind == PIECE_VARIABLE)
        resolve_piece(r, &own->arguments[i], &own->arguments[i].pieces[p], has_columns);
  for (size_t i = 0; i < own->ninputs; i++) {
    const OwnInput *input = &own->inputs[i];
    if (input->is_needed && !(own->function && strcmp(input->name, "time") == 0))
      find_variable(r, input->name, input->place, has_columns);
  }
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    s->is_in_command = own_takes(study, s);
  check_times(r);
}

// A misspelt name makes a new variable, and leaves the one that was meant as it was.
static void tell_of_unused(const Study *study, const Setting *s, Diagnostics *log) {
  const OwnModel *own = study->own;
  const bool is_function = own && own->function, has_templates = own && own->ntemplates;
  if (is_function && !setting_is_column(s)) {
    Suggestion suggestion = {.wrong = s->name};
    for (size_t i = 0; i < own->ninputs; i++)
      suggestion_offer(&suggestion, own->inputs[i].name);
    diagnose_error(log, s->place, "%s() has no parameter '%s'%s", own->function, s->name,
                   suggestion_hint(&suggestion));
  } else if (s->override || setting_is_column(s) || has_templates ||
             variable_hides_parameter(study, s)) {
    diagnose_warning(log, s->place, CODE(unused_variable),
                     "the variable %s has no effect: no formula%s names it", s->name,
                     is_function                ? " or parameter of the function"
                     : has_templates            ? ", argument or template"
                     : study_is_external(study) ? " or argument"
                                                : "");
  }
}

int check_variables_are_used(const Study *study, Diagnostics *log) {
  const int errors = log->errors;
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    bool is_used = s->section != SECTION_VARIABLES || setting_is_row(study, s) ||
                   (study_is_external(study) && own_takes(study, s));
    for (size_t e = 0; e <= study->nexperiments; e++)
      is_used |= study_experiment(study, e)->settings[s - study->settings].is_in_formula;
    if (!is_used)
      tell_of_unused(study, s, log);
  }
  return log->errors > errors ? -1 : 0;
}
