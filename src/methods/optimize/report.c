#include "methods/optimize/report.h"

#include "base/words.h"
#include "engine/report/labels.h"
#include "methods/optimize/goal.h"

#include <stdlib.h>

enum { SEARCHES_IN_FULL = 4, FRONT_SHOWN = 7, COLUMNS_SHOWN = 6 };
// A bound is named if this share of a front lies on it. The ends alone often do.
#define NOTABLE_SHARE 0.05
enum { STATUS, FEASIBLE, BEST, WARNING, PER_CASE_COUNT };
enum { NEAREST, GAIN, GAINING, PER_SEARCH_COUNT };

// The searches as the file stores them.
typedef struct {
  const Result *result;
  size_t nsearches, nsamples, nobjectives, nunknowns, nconstraints;
  const char **senses;
  ResultVariable **columns; // The objectives, and then the unknowns.
  const char **constraints;
  double *cases[PER_CASE_COUNT], *searches[PER_SEARCH_COUNT], *bounds[2], *margins, *binding;
  Error *err;
  bool has_failed; // Whether a value could not be read.
} StoredOptima;

static int read_columns(StoredOptima *o, Error *err) {
  const Result *result = o->result;
  Words words = {.arena = result->arena};
  const char **unknowns;
  words_add_split(&words, result_attribute(result, OBJECTIVES_ATTRIBUTE));
  o->nobjectives = words.count / 2;
  if (!o->nobjectives)
    return error_set(err, "'%s' has been altered: its objectives are missing", result->path);
  if (result_read_coordinate(result, "parameter", &unknowns, &o->nunknowns, err))
    return -1;
  o->senses = ARENA_NEW(result->arena, const char *, o->nobjectives);
  o->columns = ARENA_NEW(result->arena, ResultVariable *, o->nobjectives + o->nunknowns);
  for (size_t k = 0; k < o->nobjectives + o->nunknowns; k++) {
    const char *name = k < o->nobjectives ? words.items[2 * k + 1] : unknowns[k - o->nobjectives];
    if (k < o->nobjectives)
      o->senses[k] = words.items[2 * k];
    o->columns[k] = result_find(result, name);
    if (!o->columns[k] || o->columns[k]->role > ROLE_CASE)
      return error_set(err, "'%s' has been altered: its variable '%s' is missing or reshaped",
                       result->path, name);
  }
  return 0;
}

static int read_optima(StoredOptima *o, Error *err) {
  static const char *const per_case[] = {"status", "feasible", "best", "warning"};
  static const char *const per_search[] = {"nearest_sample", "recent_gain", "still_gaining"};
  const Result *r = o->result;
  o->nsamples = result_count_samples(r);
  o->nsearches = r->ncases / o->nsamples;
  int status = read_columns(o, err);
  for (size_t i = 0; i < PER_CASE_COUNT; i++)
    status = status || result_read_named(r, per_case[i], r->ncases, &o->cases[i], err);
  for (size_t i = 0; i < PER_SEARCH_COUNT; i++)
    status = status || result_read_named(r, per_search[i], o->nsearches, &o->searches[i], err);
  for (size_t i = 0; i < 2; i++)
    status = status || result_read_named(r, i ? "at_upper_bound" : "at_lower_bound",
                                         o->nsearches * o->nunknowns, &o->bounds[i], err);
  if (!status && result_find(r, CONSTRAINT_DIMENSION))
    status =
        result_read_coordinate(r, CONSTRAINT_DIMENSION, &o->constraints, &o->nconstraints, err) ||
        result_read_named(r, "constraint_margin", r->ncases * o->nconstraints, &o->margins, err) ||
        result_read_named(r, "constraint_binds", o->nsearches * o->nconstraints, &o->binding, err);
  return status ? -1 : 0;
}

static double value_in(StoredOptima *o, ResultVariable *v, size_t row) {
  double value = NAN;
  o->has_failed |= result_read(o->result, v, row, 1, &value, o->err) != 0;
  return value;
}

// A row with the case's number, its objectives and its unknowns.
static void add_case(StoredOptima *o, size_t row, SummaryCell *entry) {
  summary_number(entry, "case", value_in(o, result_find(o->result, "case"), row));
  entry->last->text = arena_printf(entry->arena, "%.0f", entry->last->number);
  for (size_t k = 0; k < o->nobjectives + o->nunknowns; k++)
    if (!summary_find(entry, o->columns[k]->name))
      summary_number(entry, o->columns[k]->name, value_in(o, o->columns[k], row));
}

static void note_case(StoredOptima *o, size_t row, FILE *out) {
  for (size_t k = 0; k < o->nobjectives + o->nunknowns; k++) {
    ResultVariable *v = o->columns[k];
    if (k >= o->nobjectives && v == o->columns[0])
      continue;
    ResultVariable *error =
        result_find(o->result, arena_printf(o->result->arena, "%s_error", v->name));
    fprintf(out, "    %-24s %.7g", v->name, value_in(o, v, row));
    if (error && error->error_of && value_in(o, error, row) > 0)
      fprintf(out, " +- %.1g", value_in(o, error, row));
    fprintf(out, strcmp(v->units, "1") ? " %s" : "", v->units);
    if (k < o->nobjectives)
      fprintf(out, "  (%s)", o->senses[k]);
    fputc('\n', out);
  }
}

static int by_first_objective(const void *first, const void *second) {
  const SummaryCell *a = *(SummaryCell *const *)first, *b = *(SummaryCell *const *)second;
  const int order = number_compare(&a->first->next->number, &b->first->next->number);
  return order ? order : number_compare(&a->first->number, &b->first->number);
}

// Shows a few cases, from end to end of the front.
static void note_front(Summary *summary, const SummaryCell *best, size_t count) {
  if (!count)
    return;
  const SummaryCell **sorted = ARENA_NEW(best->arena, const SummaryCell *, count);
  size_t n = 0;
  for (const SummaryCell *entry = best->first; entry; entry = entry->next)
    sorted[n++] = entry;
  qsort((void *)sorted, count, sizeof(SummaryCell *), by_first_objective);
  SummaryCell shown = {.arena = best->arena};
  const size_t nshown = count < FRONT_SHOWN ? count : FRONT_SHOWN;
  for (size_t i = 0; i < nshown; i++)
    summary_row(&shown, NULL)->first = sorted[i ? i * (count - 1) / (nshown - 1) : 0]->first;
  SummaryColumn columns[1 + COLUMNS_SHOWN + 1] = {{0}};
  n = 0;
  for (const SummaryCell *c = shown.first->first; c && n <= COLUMNS_SHOWN; c = c->next, n++)
    columns[n] = (SummaryColumn){c->name, NULL, 2, n ? (int)fmax(11, (double)strlen(c->name)) : 8};
  summary_show(summary, &shown, columns);
}

static const char *where_on_front(const StoredOptima *o, double share) {
  return o->nobjectives == 1 ? ""
         : share == 1        ? " all along the front"
                             : arena_printf(o->result->arena, " in %.2g%% of the front's cases",
                                            fmin(100 * share, 99));
}

// Says which bounds and constraints limit the best cases. `row` is that of one of them.
static void add_limits(StoredOptima *o, size_t row, SummaryCell *search, FILE *out) {
  const size_t s = row / o->nsamples;
  SummaryCell *bounds = summary_table(search, "on_bounds"),
              *binding = summary_table(search, "binding");
  for (size_t i = 0; i < 2 * o->nunknowns; i++) {
    const char *name = o->columns[o->nobjectives + i / 2]->name, *side = i % 2 ? "upper" : "lower";
    const double share = o->bounds[i % 2][s * o->nunknowns + i / 2];
    if (!(share >= NOTABLE_SHARE))
      continue;
    summary_text(summary_row(bounds, NULL), "parameter", name);
    summary_text(bounds->last, "bound", side);
    summary_number(bounds->last, "share", share);
    fprintf(out, "    %s is on its %s bound%s\n", name, side, where_on_front(o, share));
  }
  if (!bounds->first)
    fprintf(out, "    no unknown is on a bound%s\n",
            o->nobjectives > 1 ? " for much of the front" : "");
  for (size_t k = 0; k < o->nconstraints; k++) {
    const double share = o->binding[s * o->nconstraints + k];
    fprintf(out, "    %s ", o->constraints[k]);
    if (share > 0) {
      summary_text(summary_row(binding, NULL), "constraint", o->constraints[k]);
      summary_number(binding->last, "share", share);
      fprintf(out, "binds%s\n", where_on_front(o, share));
    } else if (o->nobjectives == 1) {
      fprintf(out, "does not bind%s: its margin is %.3g\n",
              o->searches[GAINING][s] != 0 ? " so far" : "", o->margins[row * o->nconstraints + k]);
    } else {
      fputs("does not bind\n", out);
    }
  }
}

static void add_progress(const StoredOptima *o, size_t s, SummaryCell *search, Summary *summary) {
  const double gain = o->searches[GAIN][s];
  const bool is_gaining = o->searches[GAINING][s] != 0;
  summary_flag(search, "still_gaining", is_gaining);
  summary_number(search, "recent_gain", isfinite(gain) ? gain : NAN);
  summary->needs_attention |= is_gaining;
  summary->is_unsettled |= is_gaining;
  const char *lately =
      isfinite(gain) ? arena_printf(search->arena, "; the last fifth of its cases gained %.*g%%",
                                    gain < 0.995 ? 2 : 4, 100 * gain)
                     : "";
  if (is_gaining)
    summary_warn(
        summary, INNER_WARNING_LEAD, CODE(still_gaining),
        "the search was still gaining, or had not converged%s. Raise optimize.cases to go on",
        lately);
  else
    fprintf(summary->notes, "    the search had stopped gaining%s\n", lately);
}

static void add_nearest(StoredOptima *o, size_t s, SummaryCell *search, FILE *out) {
  const double sample = o->searches[NEAREST][s];
  if (!(sample >= 0 && sample < (double)o->nsamples)) {
    fputs("no case is ok and has all its objectives and constraints defined\n", out);
    return;
  }
  const size_t row = s * o->nsamples + (size_t)sample;
  add_case(o, row, summary_row(search, "nearest"));
  fprintf(out, "no case is feasible; the nearest is case %s\n", search->last->first->text);
  note_case(o, row, out);
  for (size_t k = 0; k < o->nconstraints; k++)
    if (!(o->margins[row * o->nconstraints + k] > 0))
      fprintf(out, "    %s is missed by %.3g\n", o->constraints[k],
              fabs(o->margins[row * o->nconstraints + k]));
}

static void add_search(StoredOptima *o, size_t s, SummaryCell *search, Summary *summary) {
  FILE *out = summary->notes;
  SummaryCell *best = summary_table(search, "best");
  size_t nbest = 0, nfeasible = 0, nwarned = 0, last = 0;
  bool is_pending = false, is_flat = true;
  double first = NAN;
  for (size_t row = s * o->nsamples; row < (s + 1) * o->nsamples; row++) {
    is_pending |= o->cases[STATUS][row] == GAMBOL_STATUS_PENDING;
    if (o->cases[FEASIBLE][row] != 0 && !nfeasible++)
      first = value_in(o, o->columns[0], row);
    else if (o->cases[FEASIBLE][row] != 0 && is_flat)
      is_flat = value_in(o, o->columns[0], row) == first;
    if (o->cases[BEST][row] == 0)
      continue;
    add_case(o, last = row, summary_row(best, NULL));
    nwarned += o->cases[WARNING][row] > 0;
    summary->is_unsettled |= o->cases[STATUS][row] == GAMBOL_STATUS_UNCONVERGED;
    nbest++;
  }
  summary_number(search, "feasible", nfeasible);
  fputs(is_pending ? " so far: " : ": ", out);
  summary->nfailed += !nbest;
  summary->needs_attention |= !nbest;
  if (!nbest) {
    add_nearest(o, s, search, out);
    summary_warn(summary, NULL, CODE(no_feasible_case), "no case is feasible");
    return;
  }
  if (o->nobjectives > 1)
    fprintf(out, "%zu of the %zu feasible cases\n", nbest, nfeasible);
  else
    fprintf(out, "case %s, with %s = %.7g, of %zu feasible cases\n", best->first->first->text,
            o->columns[0]->name, best->first->first->next->number, nfeasible);
  const bool in_full = summary->use == FOR_REPORT || o->nsearches <= SEARCHES_IN_FULL;
  if (in_full && o->nobjectives > 1)
    note_front(summary, best, nbest);
  else if (in_full)
    note_case(o, last, out);
  add_limits(o, last, search, out);
  if (is_flat && nfeasible > 1)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(flat_objective),
                 "%s is the same in all feasible cases", o->columns[0]->name);
  summary->needs_attention |= is_flat;
  if (nwarned)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(best_out_of_range),
                 "%zu of the best cases left the model's range of validity", nwarned);
  if (!is_pending)
    add_progress(o, s, search, summary);
}

// Cases may fail as a search explores. It has itself failed only if none is feasible.
int optimize_summarise(const Result *result, Summary *summary, Error *err) {
  StoredOptima o = {result, .err = err};
  if (summary->use == FOR_EXPORT || !result->ndimensions || !result->ncases)
    return 0;
  if (read_optima(&o, err))
    return -1;
  summary->njudged = o.nsearches;
  summary->nfailed = 0;
  summary->is_unsettled = false; // Only the best cases count.
  summary->needs_one_success = true;
  SummaryCell *optima = summary_table(&summary->figures, "optima");
  for (size_t s = 0; s < o.nsearches; s++) {
    const char *place;
    if (labels_place(result, s * o.nsamples, summary_row(optima, NULL), &place, err))
      return -1;
    summary->subject =
        arena_printf(result->arena, "%s%s", o.nobjectives > 1 ? "front" : "optimum", place);
    fprintf(summary->notes, "  %s", summary->subject);
    add_search(&o, s, optima->last, summary);
  }
  return o.has_failed ? -1 : 0;
}
