// `design: {subset: N, event: CONDITION}`: the probability of a rare event.
#include "study/method.h"
#include "base/arrays.h"
#include "methods/outcome.h"
#include "methods/search_study.h"
#include "methods/subset/report.h"
#include "methods/subset/simulation.h"
#include "study/ranges.h"

#include <float.h>

enum { FEWEST_POINTS = 100, MOST_POINTS = 10000000 };

static void read_subset(Reader *r, const Node *root) {
  const Node *design = yaml_find(root, "design"), *size = yaml_find(design, "subset");
  if (size)
    yaml_whole_number(size, "the size of a level", FEWEST_POINTS, MOST_POINTS, &r->study->nsamples,
                      r->log);
  read_event(r, design);
  r->takes_correlation = true;
  read_cases(r, root);
  require_ranges(r);
  finish_design(r, 1);
  write_event(r);
  if (r->log->errors)
    return;
  search_reserve_event(r);
  search_reserve_name(r, "event_margin");
  search_reserve_name(r, "sample_weight");
  for (size_t i = 0; i < NRARE_FIGURES; i++)
    search_reserve_name(r, subset_figures[i].name);
}

enum { EVENT, MARGIN, WEIGHT }; // The variables per case, in the order in which they are declared.

typedef struct {
  const Study *study;
  Outcome *outcome;
  size_t list;
} SubsetSearch;

static bool run_cases(void *search, const double *points, size_t count, double *margins) {
  const SubsetSearch *s = search;
  const Study *study = s->study;
  SCOPED Arena scratch = {0};
  double *values = ARENA_NEW(&scratch, double, count * study->nvaried);
  for (size_t i = 0; i < count; i++) {
    place_lists(study, s->list, values + i * study->nvaried);
    ranges_from_normal(study, points + i * study->nranges, values + i * study->nvaried);
  }
  const size_t first = s->outcome->ncases;
  const bool is_finished = outcome_add_cases(s->outcome, values, count);
  for (size_t i = 0; i < count; i++) {
    if (outcome_status(s->outcome, first + i) == GAMBOL_STATUS_PENDING)
      continue;
    const FormulaValue event = outcome_criterion(s->outcome, first + i, 0);
    margins[i] = isnan(event.value) ? NAN
                 : event.value      ? fmax(event.margin, DBL_MIN)
                                    : fmin(event.margin, -DBL_MIN);
    outcome_set(s->outcome, EVENT, first + i, event.value);
    outcome_set(s->outcome, MARGIN, first + i, event.margin);
  }
  return is_finished;
}

static void declare_results(const Study *study, Outcome *o, double *figures[NRARE_FIGURES]) {
  const char *event = study->criteria->source.formula.text;
  outcome_declare(o, (Field){"event", "1", .doc = event});
  outcome_declare(o, (Field){"event_margin", "1", .doc = "How far the case is inside the event"});
  outcome_declare(o, (Field){"sample_weight", "1", .doc = "Probability that the case stands for"});
  for (size_t i = 0; i < NRARE_FIGURES; i++) {
    Field field = subset_figures[i];
    if (i == RARE_PROBABILITY)
      field.doc = arena_printf(o->arena, "Probability that %s", event);
    figures[i] = array_of_nans(o->arena, study_count_lists(study));
    outcome_amend(o, (Amendment){field, .values = figures[i]});
  }
}

// All values of the lists get the same random numbers, so a list may grow.
static void search(const Study *study, Evaluator *evaluator, Outcome *outcome) {
  double *figures[NRARE_FIGURES];
  declare_results(study, outcome, figures);
  evaluator->progress.stage = "climbing towards the event";
  for (size_t list = 0; list < study_count_lists(study); list++) {
    SCOPED Arena scratch = {0};
    const size_t first = outcome->ncases;
    const RareEvent event = {study->nranges, study->nsamples / CHAIN_LENGTH * CHAIN_LENGTH,
                             study->seed, run_cases, &(SubsetSearch){study, outcome, list}};
    RareEstimate e;
    if (!subset_estimate(&event, &scratch, &e))
      return;
    const double found[NRARE_FIGURES] = {e.probability,     e.lower,          e.upper,
                                         e.variation,       e.failed,         e.ancestors,
                                         (double)e.nlevels, (double)e.nhidden};
    for (size_t i = 0; i < NRARE_FIGURES; i++)
      figures[i][list] = found[i];
    for (size_t i = 0; i < e.ncases; i++)
      outcome_set(outcome, WEIGHT, first + i, e.weights[i]);
  }
}

static const StudyKey keys[] = {{"subset", "count",
                                 "Subset simulation of a rare event, with levels of this size",
                                 .is_required = true},
                                EVENT_KEY,
                                {0}};

METHOD(subset) = {"subset",
                  METHOD_BY_DESIGN,
                  "a subset simulation",
                  .typical_levels = 5,
                  .keys = keys,
                  .read = read_subset,
                  .draw = ranges_draw,
                  .search = search,
                  .summarise = subset_summarise};
