// Reads the section `optimize`.
#include "base/text/quote.h"
#include "base/words.h"
#include "methods/optimize/goal.h"
#include "methods/search_study.h"
#include "study/method.h"

enum { DEFAULT_CASES = 2000 };

// Reads a formula or a list of them as criteria, and writes them back. Gives their number.
static size_t read_criteria(Reader *r, const Node *section, const char *key, bool are_conditions,
                            FILE *out) {
  const Node *node = yaml_find(section, key);
  const bool is_list = node && node->kind == NODE_LIST;
  const size_t count = is_list ? node->count : node != NULL;
  for (size_t i = 0; i < count; i++) {
    const Node *item = is_list ? &node->items[i] : node;
    read_criterion(r, item, key, are_conditions);
    fprintf(out, i ? ", " : "  %s: [", key);
    quote_json(out, item->text);
  }
  fputs(count ? "]\n" : "", out);
  return count;
}

static void check_unknowns(Reader *r) {
  for (size_t j = 0; j < r->study->nranges; j++) {
    const Setting *s = range_at(r->study, j);
    if (s->section == SECTION_SOLVER)
      diagnose_error(r->log, s->place, "%s takes a value or a list in an optimisation", s->key);
    else if (s->distribution.family != UNIFORM && s->distribution.family != LOG_UNIFORM)
      diagnose_error(r->log, s->place,
                     "%s: an unknown needs a range or log_range. To try the best cases under "
                     "scatter, run a second study with design: {from: FILE, sobol: N}",
                     s->name);
  }
}

// An objective that is a formula gets a variable of its own.
static void name_objectives(Reader *r, Goal *goal) {
  const Study *study = r->study;
  for (size_t k = 0; k < goal->nobjectives; k++) {
    const PlacedFormula *f = &study->criteria[k].source;
    goal->names[k] = objective_is_a_name(study, k) ? f->formula.names[0].name
                                                   : arena_printf(r->arena, "objective_%zu", k + 1);
    if (!objective_is_a_name(study, k))
      search_reserve_name(r, goal->names[k]);
    for (size_t other = 0; other < k; other++)
      if (strcmp(goal->names[other], goal->names[k]) == 0)
        diagnose_error(r->log, f->place, "%s is an objective twice", goal->names[k]);
  }
}

void goal_read(Reader *r, const Node *root) {
  static const char *const added[] = {"feasible",          "best",
                                      "nearest_sample",    "at_lower_bound",
                                      "at_upper_bound",    CONSTRAINT_DIMENSION,
                                      "constraint_margin", "constraint_binds",
                                      "recent_gain",       "still_gaining"};
  Study *study = r->study;
  Goal *goal = study->plan = ARENA_NEW(r->arena, Goal, 1);
  const Node *section = yaml_find(root, "optimize"), *cases = yaml_find(section, "cases");
  if (yaml_find(root, "design"))
    diagnose_error(r->log, yaml_find(root, "design")->key_place,
                   "an optimisation chooses its own cases, so it takes no design; optimize.cases "
                   "says how many");
  check_keys(r, section, study->method->keys, "optimize");
  Text text;
  fputs("optimize:\n", text_open(&text));
  const size_t nmaximized = read_criteria(r, section, "maximize", false, text.out);
  const size_t count = nmaximized + read_criteria(r, section, "minimize", false, text.out);
  goal->nconstraints = read_criteria(r, section, "subject_to", true, text.out);
  if (!count)
    diagnose_error(r->log, section->key_place,
                   "optimize needs an objective, as in 'maximize: velocity_x_mean'");
  if (count > MOST_OBJECTIVES)
    diagnose_error(r->log, section->key_place,
                   "there are %zu objectives; the limit is %d. Make the others constraints", count,
                   MOST_OBJECTIVES);
  study->design_place = cases ? cases->place : section->key_place;
  search_read_cases(r, root, cases, DEFAULT_CASES);
  fprintf(text.out, "  cases: %zu\n", study->nsamples);
  study->method_text = text_close(&text, r->arena);
  check_unknowns(r);
  if (r->log->errors)
    return;
  goal->nobjectives = count;
  for (size_t k = 0; k < count; k++)
    goal->signs[k] = k < nmaximized ? -1 : 1;
  name_objectives(r, goal);
  for (size_t i = 0; i < sizeof added / sizeof *added; i++)
    search_reserve_name(r, added[i]);
}
