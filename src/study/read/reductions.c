// Suffixes on derived outputs. Each that the study uses, such as `power_max`, becomes a derived
// output of its own, whose formula is the name of what it reduces.
#include "study/read/reader.h"
#include "study/user_model.h"

static const struct {
  const char *suffix, *doc;
  OutputKind kind;
} reductions[] = {{"_max", "greatest at the output times", OUTPUT_MAX},
                  {"_min", "least at the output times", OUTPUT_MIN},
                  {"_mean", "mean over the output times", OUTPUT_MEAN},
                  {"_integral", "time integral over the output times", OUTPUT_INTEGRAL},
                  {"_final", "final", OUTPUT_FINAL},
                  {"_first", "first", OUTPUT_FIRST_IMPACT},
                  {0}};

// A user's model may have a scalar whose name merely ends like a reduction.
static bool is_scalar_of_model(const Model *model, const char *name) {
  for (const Signal *signal = model->signals; signal->name; signal++)
    if (strcmp(signal->name, name) == 0)
      return true;
  return false;
}

Derived *find_or_add_derived(Reader *r, const char *name, Place place) {
  Study *study = r->study;
  Derived *derived = study_derived_named(study, name);
  const char *suffix = strrchr(name, '_');
  if (derived || !suffix || study_setting_named(study, name) ||
      is_scalar_of_model(study->model, name))
    return derived;
  size_t k = 0;
  while (reductions[k].suffix && strcmp(reductions[k].suffix, suffix) != 0)
    k++;
  const char *stem = arena_text(r->arena, name, (size_t)(suffix - name));
  if (!reductions[k].suffix || !study_derived_named(study, stem))
    return NULL;
  derived = ARENA_PUSH(r->arena, study->derived, study->nderived);
  *derived = (Derived){.reduction = reductions[k].kind,
                       .doc = arena_printf(r->arena, "%s, %s", stem, reductions[k].doc)};
  read_formula(r, &(Node){.place = {place.file, place.line, 0}, stem}, name, &derived->source);
  return derived;
}

void add_named_reductions(Reader *r) {
  const Study *study = r->study;
  for (size_t i = 0, nderived = study->nderived; i < nderived + study->ncriteria; i++) {
    const PlacedFormula f =
        i < nderived ? study->derived[i].source : study->criteria[i - nderived].source;
    for (size_t n = 0; n < f.formula.nnames; n++)
      find_or_add_derived(r, f.formula.names[n].name, f.place);
  }
}

void check_reduction(Reader *r, const Derived *derived, Span span) {
  const PlacedFormula *f = &derived->source;
  const bool is_of_impacts = derived->reduction == OUTPUT_FIRST_IMPACT;
  if (study_needs_trial(r->study)) // It is not yet known what is a series.
    return;
  if (span != (is_of_impacts ? SPAN_IMPACT : SPAN_TIME))
    diagnose_error(r->log, f->place,
                   "%s: the formula %s is not a %s, so it does not take this suffix", f->owner,
                   f->formula.text, is_of_impacts ? "value per impact" : "series");
  else if (r->study->has_experiments)
    diagnose_error(r->log, f->place,
                   "%s: a fit solves at the times of its data alone, so its formulas take no "
                   "suffixes; put the suffix on the model's outputs within the formula",
                   f->owner);
}

static void watch_series(Study *study, const char *series, Arena *arena) {
  for (size_t k = 0; reductions[k].kind <= OUTPUT_MIN; k++) {
    const char *name = arena_printf(arena, "%s%s", series, reductions[k].suffix);
    if (!study_setting_named(study, name) && !study_derived_named(study, name))
      outputs_add(&study->outputs, study->model, name, arena, &(Error){""});
  }
}

void watch_peaks(Study *study, Arena *arena) {
  const size_t noutputs = study->outputs.count;
  bool *is_watched = ARENA_NEW(arena, bool, slot_of_output(study, noutputs));
  for (size_t i = 0; i < study->nderived; i++)
    is_watched[slot_of_derived(study, i)] = derived_spans_time(&study->derived[i]);
  for (size_t i = study->nformulas; i-- > 0;) {
    const Formula *formula = &study_formula_in(study, study->formula_order[i])->formula;
    for (size_t n = 0; is_watched[study->formula_order[i]] && n < formula->nnames; n++)
      is_watched[formula->names[n].slot] |=
          study_span_of(study, formula->names[n].slot) == SPAN_TIME;
  }
  for (size_t i = 0; i < noutputs; i++)
    if (is_watched[slot_of_output(study, i)])
      watch_series(study, study->outputs.items[i].name, arena);
  study->nwatched = study->outputs.count - noutputs;
}
