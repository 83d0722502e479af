#include "methods/optimize/best.h"

#include "base/arrays.h"
#include "methods/optimize/front.h"

enum { MOST_EXAMINED = 100 }; // So many cases of a front are examined for constraints that bind.
#define ON_BOUND 1e-5         // A case within this share of the range is on the bound.
#define NO_MARGIN 1e-9        // These two are shares of a constraint's scale.
#define SMALL_MARGIN 0.05
#define RECENT 0.2 // The share of the cases that `recent_gain` is of.
#define GAINING_OPTIMUM 1e-5
#define GAINING_FRONT 2e-3
#define NEXT_TO_ZERO 1e-5
#define UNCONVERGED_SPREAD                                                                         \
  1e-3 // A generation that varies more, beside the optimum, has not converged.

// Gives the feasible cases among the first `count` that no other beats.
static size_t *find_best(const Candidates *c, size_t count, bool only_settled, size_t *nbest,
                         Arena *arena) {
  SCOPED Arena scratch = {0};
  size_t *cases = ARENA_NEW(&scratch, size_t, count), nfeasible = 0;
  for (size_t i = 0; i < count; i++)
    if (candidate_violation(c, i) == 0 &&
        (!only_settled || outcome_is_settled(c->trail->outcome, c->trail->rows[i])))
      cases[nfeasible++] = i;
  *nbest = front_extract(c, cases, nfeasible, &scratch);
  return ARRAY_COPY(arena, cases, *nbest);
}

static bool verify_best(const BestCases *searches, size_t count) {
  Outcome *outcome = searches->candidates->trail->outcome;
  SCOPED Arena scratch = {0};
  size_t *rows = NULL, nrows = 0, nbest;
  for (const BestCases *s = searches; s < searches + count; s++) {
    const Trail *trail = s->candidates->trail;
    const size_t *best = find_best(s->candidates, trail->count, false, &nbest, &scratch);
    for (size_t i = 0; i < nbest; i++)
      if (!outcome_is_settled(outcome, trail->rows[best[i]]))
        *ARENA_PUSH(&scratch, rows, nrows) = trail->rows[best[i]];
  }
  return nrows && outcome_verify(outcome, rows, nrows);
}

void best_cases_find(BestCases *searches, size_t count, bool may_verify) {
  while (may_verify)
    may_verify = verify_best(searches, count);
  for (BestCases *s = searches; s < searches + count; s++) {
    const Trail *trail = s->candidates->trail;
    s->best = find_best(s->candidates, trail->count, true, &s->nbest, trail->outcome->arena);
  }
}

// If no case is feasible, gives the usable one that comes nearest. Otherwise gives -1.
static double find_nearest(const BestCases *s) {
  size_t nearest = 0;
  for (size_t i = 1; i < s->candidates->trail->count; i++)
    if (candidate_is_better(s->candidates, i, nearest))
      nearest = i;
  const double violation = candidate_violation(s->candidates, nearest);
  return violation > 0 && isfinite(violation) ? (double)nearest : -1;
}

static double share_on_bound(const BestCases *s, size_t column, double bound) {
  const Trail *trail = s->candidates->trail;
  const Setting *range = range_at(trail->study, column);
  double count = 0;
  for (size_t i = 0; i < s->nbest; i++) {
    const double u = trail_point(trail, s->best[i])[column];
    count +=
        fabs(u - bound) <= ON_BOUND || setting_quantile(range, u) == setting_quantile(range, bound);
  }
  return s->nbest ? count / (double)s->nbest : NAN;
}

// A constraint binds if it has no margin, or if that is small and one of the case's nearest
// neighbours breaks it. A search ends at its own distance from the edge, which they show.
static bool binds(const Candidates *c, size_t best, size_t constraint) {
  const Trail *trail = c->trail;
  const double margin = -candidate_excess(c, best, constraint) / c->scales[constraint];
  if (margin <= NO_MARGIN || margin > SMALL_MARGIN)
    return margin <= NO_MARGIN;
  const double *centre = trail_point(trail, best);
  double to_edge = INFINITY;
  for (size_t i = 0; i < trail->count; i++)
    if (candidate_is_usable(c, i) && candidate_excess(c, i, constraint) > 0)
      to_edge = fmin(to_edge, squared_distance(centre, trail_point(trail, i), trail->d));
  size_t nearer = 0;
  for (size_t i = 0; i < trail->count; i++)
    nearer += candidate_is_usable(c, i) &&
              squared_distance(centre, trail_point(trail, i), trail->d) < to_edge;
  return isfinite(to_edge) && nearer < 16 + 8 * trail->d;
}

static double share_binding(const BestCases *s, size_t constraint) {
  double count = 0, examined = 0;
  for (size_t i = 0; i < s->nbest; i += 1 + s->nbest / MOST_EXAMINED) {
    count += binds(s->candidates, s->best[i], constraint);
    examined++;
  }
  return s->nbest ? count / examined : NAN;
}

// The scale of a front is its extent. The scale of an optimum is its size. But an offset may make
// that larger than all that the search has gained, or it may be next to zero, and then the gain
// sets it.
static double scale_of_objective(const BestCases *s, size_t k) {
  const Candidates *c = s->candidates;
  double least = INFINITY, most = -INFINITY;
  for (size_t i = 0; i < s->nbest; i++) {
    least = fmin(least, candidate_cost(c, s->best[i], k));
    most = fmax(most, candidate_cost(c, s->best[i], k));
  }
  const double gained = candidates_scale(c, k, least);
  return fmax(most > least ? most - least : fmin(fabs(least), gained), NEXT_TO_ZERO * gained);
}

static void judge_progress(const BestCases *s, double *gain, double *is_gaining) {
  const Candidates *c = s->candidates;
  *gain = NAN;
  if (!s->nbest)
    return;
  SCOPED Arena scratch = {0};
  double scales[MOST_OBJECTIVES] = {0};
  for (size_t k = 0; k < c->goal->nobjectives; k++)
    scales[k] = scale_of_objective(s, k);
  size_t nearlier;
  const size_t *earlier =
      find_best(c, (size_t)((1 - RECENT) * (double)c->trail->count), false, &nearlier, &scratch);
  *gain = front_advance(c, s->best, s->nbest, earlier, nearlier, scales);
  *is_gaining = *gain > (c->goal->nobjectives > 1 ? GAINING_FRONT : GAINING_OPTIMUM) ||
                s->spread > UNCONVERGED_SPREAD * scales[0];
}

// Gives the values of a new variable, which has these dimensions in each search.
static double *add_variable(Outcome *o, Field field, const Dimension *own, size_t nown) {
  size_t count = study_count_lists(o->evaluator->study);
  Dimension *kept = ARENA_NEW(o->arena, Dimension, nown);
  for (size_t i = 0; i < nown; i++)
    count *= (kept[i] = own[i]).length;
  double *values = ARENA_NEW(o->arena, double, count);
  outcome_amend(o, (Amendment){field, kept, nown, values});
  return values;
}

static void store_cases(Outcome *o, const BestCases *searches, size_t count) {
  const Study *study = o->evaluator->study;
  const Goal *goal = study->plan;
  const char *objectives = "";
  for (size_t k = 0; k < goal->nobjectives; k++) {
    const PlacedFormula *f = &study->criteria[k].source;
    objectives =
        arena_printf(o->arena, "%s%s%s %s", objectives, k ? " " : "", f->owner, goal->names[k]);
    if (objective_is_a_name(study, k))
      continue;
    const size_t variable = outcome_declare(
        o, (Field){goal->names[k], study->criteria[k].units, .doc = f->formula.text});
    for (size_t row = 0; row < o->ncases; row++)
      if (is_success(outcome_status(o, row)))
        outcome_set(o, variable, row, outcome_criterion(o, row, k).value);
  }
  o->attribute = (Attribute){OBJECTIVES_ATTRIBUTE, objectives};
  const size_t feasible = outcome_declare(
      o, (Field){"feasible", "1", "Whether the case is ok and meets every constraint",
                 .type = VALUE_FLAG});
  const size_t best = outcome_declare(
      o, (Field){"best", "1", "Whether the case is the optimum, or on the Pareto front",
                 .type = VALUE_FLAG});
  for (const BestCases *s = searches; s < searches + count; s++) {
    const Trail *trail = s->candidates->trail;
    for (size_t i = 0; i < trail->count; i++)
      outcome_set(o, feasible, trail->rows[i], candidate_violation(s->candidates, i) == 0);
    for (size_t i = 0; i < s->nbest; i++)
      outcome_set(o, best, trail->rows[s->best[i]], 1);
  }
}

static void store_constraints(Outcome *o, const BestCases *searches, size_t count) {
  const Study *study = o->evaluator->study;
  const Goal *goal = study->plan;
  const Dimension own[] = {{"sample", study->nsamples}, {CONSTRAINT_DIMENSION, goal->nconstraints}};
  double *margin =
      add_variable(o,
                   (Field){"constraint_margin", "1",
                           .doc = "By how much the constraint holds, in its own units"},
                   own, 2);
  double *binding = add_variable(
      o, (Field){"constraint_binds", "1", .doc = "Share of the best cases at which it binds"},
      own + 1, 1);
  for (const BestCases *s = searches; s < searches + count; s++) {
    const Trail *trail = s->candidates->trail;
    for (size_t i = 0; i < study->nsamples; i++)
      for (size_t k = goal->nobjectives; k < study->ncriteria; k++)
        *margin++ = i < trail->count && is_success(outcome_status(o, trail->rows[i]))
                        ? outcome_criterion(o, trail->rows[i], k).margin
                        : NAN;
    for (size_t k = 0; k < goal->nconstraints; k++)
      *binding++ = share_binding(s, k);
  }
}

void best_cases_store(const BestCases *searches, size_t count) {
  Outcome *o = searches->candidates->trail->outcome;
  const Dimension unknowns = {"parameter", o->evaluator->study->nranges};
  store_cases(o, searches, count);
  if (searches->candidates->goal->nconstraints)
    store_constraints(o, searches, count);
  double *lower = add_variable(
      o, (Field){"at_lower_bound", "1", .doc = "Share of the best cases on the lower bound"},
      &unknowns, 1);
  double *upper = add_variable(
      o, (Field){"at_upper_bound", "1", .doc = "Share of the best cases on the upper bound"},
      &unknowns, 1);
  double *nearest = add_variable(o,
                                 (Field){"nearest_sample", "1",
                                         "If none is feasible, the sample that is nearest; else -1",
                                         .type = VALUE_INTEGER},
                                 NULL, 0);
  double *gain = add_variable(
      o, (Field){"recent_gain", "1", .doc = "Relative gain of the last fifth of the cases"}, NULL,
      0);
  double *gaining = add_variable(
      o, (Field){"still_gaining", "1", "Whether more cases may do better", .type = VALUE_FLAG},
      NULL, 0);
  for (const BestCases *s = searches; s < searches + count; s++) {
    for (size_t j = 0; j < unknowns.length; j++) {
      *lower++ = share_on_bound(s, j, 0);
      *upper++ = share_on_bound(s, j, 1);
    }
    *nearest++ = find_nearest(s);
    judge_progress(s, gain++, gaining++);
  }
}

int best_cases_label(const void *own_study, const Result *result, Error *err) {
  const Study *study = own_study;
  const Goal *goal = study->plan;
  const char **names = ARENA_NEW(result->arena, const char *, study->nranges);
  const char **texts = ARENA_NEW(result->arena, const char *, goal->nconstraints);
  for (size_t j = 0; j < study->nranges; j++)
    names[j] = range_at(study, j)->name;
  for (size_t k = 0; k < goal->nconstraints; k++)
    texts[k] = study->criteria[goal->nobjectives + k].source.formula.text;
  const Field unknowns = {
      "parameter", "1", "Unknown", VALUE_WORD, .words = names, .nwords = study->nranges};
  const Field constraints = {CONSTRAINT_DIMENSION, "1",
                             "Constraint",         VALUE_WORD,
                             .words = texts,       .nwords = goal->nconstraints};
  return amend_add_words(result, &unknowns, err) ||
                 (goal->nconstraints && amend_add_words(result, &constraints, err))
             ? -1
             : 0;
}
