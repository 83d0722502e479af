#include "engine/statistics/ranking.h"

#include "engine/report/findings.h"
#include "engine/report/labels.h"
#include "engine/statistics/indices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANKED_COLUMNS = 4 };
#define ROUNDING 1e-10

typedef enum { RANKING_SOBOL, RANKING_MORRIS, RANKING_LOCAL } RankingKind;

typedef struct {
  const char *parameter;
  double values[RANKED_COLUMNS];
} Factor;

// The indices of one output at one value of each list. A series is taken at the last time at which
// it varies.
typedef struct {
  RankingKind kind;
  const char *output;
  const char *where; // "c1 = 8000, t = 1.4 s", or ""
  Factor *ranks;     // The most influential comes first, but derivatives keep the study's order.
  size_t nranks;
  size_t nblocks, blocks_used; // `blocks_used` is the fewest at any time.
  double half_change;
  bool is_fitted; // Whether they are those of a polynomial chaos expansion, which has no blocks.
  double q2, samples_used;
  size_t nsamples;
  double spread; // The output's standard deviation, or the largest mu*. It is NaN for derivatives.
  bool is_constant, is_withheld;
  bool is_within_error; // Whether the spread is less than an error that `verify` found.
} Ranking;

// The first column is what is ranked by.
static const struct {
  const char *columns[RANKED_COLUMNS + 1];
  double enough; // A change from N/2 to N that is below this shows N to be large enough.
} kinds[] = {[RANKING_SOBOL] = {{"ST", "ST_conf", "S1", "S1_conf"}, 0.02},
             [RANKING_MORRIS] = {{"mu_star", "mu_star_conf", "mu", "morris_sigma"}, 0.1},
             [RANKING_LOCAL] = {{"derivative", "derivative_conf"}, 0}};

// The indices of one output, as the file stores them.
typedef struct {
  const ResultVariable *output;
  RankingKind kind;
  // Those that the file lacks are NULL.
  double *columns[RANKED_COLUMNS], *variance, *blocks_used, *half_change;
  double *varies, *q2, *samples_used;
  const ResultVariable *parameters;
  const double *times;
  size_t nsamples;
} Stored;

static int read_stored(const Result *result, const ResultVariable *output, const char *suffix,
                       size_t count, double **values, Error *err) {
  const ResultVariable *v =
      result_find(result, arena_printf(result->arena, "%s_%s", output->name, suffix));
  *values = NULL;
  return v && v->role == ROLE_OTHER ? result_read_whole(result, v, count, values, err) : 0;
}

static int by_influence(const void *a, const void *b) {
  const int order = number_compare(((const Factor *)b)->values, ((const Factor *)a)->values);
  return order ? order : strcmp(((const Factor *)a)->parameter, ((const Factor *)b)->parameter);
}

static bool is_constant(const Stored *s, size_t list, size_t k) {
  const size_t d = s->parameters->nwords, width = s->output->width;
  if (s->varies)
    return !s->varies[list * width + k];
  bool constant = s->kind == RANKING_MORRIS;
  for (size_t j = 0; j < d; j++)
    constant = constant && s->columns[0][(list * d + j) * width + k] == 0;
  return s->variance ? s->variance[list * width + k] == 0 : constant;
}

static Ranking rank(const Stored *s, size_t list, const char *where, Arena *arena) {
  const size_t d = s->parameters->nwords, width = s->output->width;
  size_t k = width - 1;
  while (k > 0 && is_constant(s, list, k))
    k--;
  Ranking r = {s->kind, s->output->name,    where,        ARENA_NEW(arena, Factor, d),
               d,       .half_change = NAN, .spread = NAN};
  if (s->output->role == ROLE_SERIES && !is_constant(s, list, k))
    r.where = arena_printf(arena, "%s%st = %s s", where, *where ? ", " : "",
                           number_text(s->times[k]).text);
  for (size_t j = 0; j < d; j++) {
    r.ranks[j].parameter = s->parameters->words[j];
    for (size_t c = 0; c < RANKED_COLUMNS; c++)
      r.ranks[j].values[c] = s->columns[c] ? s->columns[c][(list * d + j) * width + k] : NAN;
  }
  r.is_fitted = s->q2 && !s->blocks_used;
  if (!r.is_fitted && (!s->blocks_used || !s->half_change))
    return r;
  qsort(r.ranks, d, sizeof *r.ranks, by_influence);
  r.spread = s->variance ? sqrt(s->variance[list * width + k]) : r.ranks[0].values[0];
  r.is_constant = is_constant(s, list, k);
  r.is_withheld = !r.is_constant && isnan(r.ranks[0].values[0]);
  if (r.is_fitted) {
    r.q2 = s->q2[list * width + k];
    r.samples_used = s->samples_used ? s->samples_used[list * width + k] : NAN;
    r.nsamples = s->nsamples;
    return r;
  }
  r.blocks_used = (size_t)s->blocks_used[list * width + k];
  // With no blocks at all, a formula is undefined at that time.
  for (size_t other = 0; other < width; other++)
    if (s->blocks_used[list * width + other] > 0)
      r.blocks_used = (size_t)fmin((double)r.blocks_used, s->blocks_used[list * width + other]);
  r.half_change = s->half_change[list * width + k];
  return r;
}

static void note_fit(Summary *s, const Ranking *r) {
  if (r->samples_used < (double)r->nsamples && !s->is_muted)
    fprintf(s->notes, "  the fit and its intervals rest on %.0f of the %zu samples\n",
            r->samples_used, r->nsamples);
  if (isnan(r->q2))
    summary_warn(
        s, WARNING_LEAD, CODE(indices_withheld),
        "the indices are withheld: the sample is too small, or too many values are missing");
  else if (r->is_withheld)
    summary_warn(s, WARNING_LEAD, CODE(indices_withheld),
                 "the indices are withheld, since the fit is poor: q2 = %.3f, below %g. The "
                 "sample is too\nsmall for so rough an output; double it, or use {saltelli: N}",
                 r->q2, LEAST_Q2);
  else if (!s->is_muted)
    fprintf(s->notes, "  the fit predicts samples that it has not seen with q2 = %.4f\n", r->q2);
}

static void note_convergence(Summary *s, const Ranking *r) {
  const char *measure = r->kind == RANKING_SOBOL ? "an index" : "mu_star, relative to the largest,";
  const bool is_enough = r->half_change < kinds[r->kind].enough;
  s->is_unsettled |= r->is_within_error || (r->nblocks && !is_enough);
  if (r->is_within_error)
    summary_warn(s, WARNING_LEAD, CODE(indices_of_error),
                 "it varies by only %.2g, less than its largest error, "
                 "so these may be the indices of the solver's or the mesh's error",
                 r->spread);
  else if (!r->nblocks || (is_enough && s->is_muted))
    return;
  else if (is_enough)
    fprintf(s->notes, "  N = %zu is large enough: from N/2 to N, %s changed by %.2g at most\n",
            r->nblocks, measure, r->half_change);
  else if (!isfinite(r->half_change))
    summary_warn(s, "  ", CODE(sample_too_small),
                 "N = %zu is too small: the output varies in too few samples to tell", r->nblocks);
  else
    summary_warn(s, "  ", CODE(sample_too_small),
                 "N = %zu is too small: from N/2 to N, %s changed by %.2g. Double it; only the new "
                 "half will run",
                 r->nblocks, measure, r->half_change);
}

// A column of values is followed by that of their intervals, which says how many digits count. An
// interval at the level of rounding does not.
static const char *round_index(RankingKind kind, const Factor *factor, size_t c, Arena *arena) {
  const double value = isnan(factor->values[c]) ? NAN : factor->values[c];
  const double interval = factor->values[kind == RANKING_SOBOL ? c | 1 : 1];
  if (kind == RANKING_SOBOL)
    return arena_printf(arena, "%.*f",
                        interval > ROUNDING ? (int)fmax(3, -floor(log10(interval))) : 3, value);
  const NumberText rounded = number_with_error(value, fmax(interval, ROUNDING * fabs(value)), 5);
  return c == 0 ? arena_printf(arena, "%s", rounded.text) : NULL;
}

static void note_ranking(Summary *summary, const Ranking *r, const SummaryCell *table) {
  summary->subject =
      arena_printf(table->arena, "%s%s%s", r->output, *r->where ? " at " : "", r->where);
  summary->is_unsettled |= r->is_withheld;
  if (!summary->is_muted)
    fprintf(summary->notes, "\n%s%s\n", summary->subject,
            r->is_constant ? " is constant, within the solver's error, so no parameter matters"
                           : "");
  if (r->blocks_used < r->nblocks)
    summary_warn(summary, WARNING_LEAD,
                 r->is_withheld ? CODE(indices_withheld) : CODE(values_left_out),
                 "%zu of %zu blocks were dropped for failed, missing or pending values; %s",
                 r->nblocks - r->blocks_used, r->nblocks,
                 r->is_withheld ? "that is too many, so the indices are withheld"
                                : "the indices are biased if those depend on the parameters");
  SummaryColumn columns[RANKED_COLUMNS + 2] = {{"parameter", .gap = 2, .width = -28}};
  for (size_t c = 0; c < RANKED_COLUMNS; c++)
    columns[c + 1] = (SummaryColumn){kinds[r->kind].columns[c], .gap = 1, .width = 15};
  if (!r->is_constant && !r->is_withheld && !summary->is_muted)
    summary_show(summary, table, columns);
  if (r->is_fitted && !r->is_constant)
    note_fit(summary, r);
  if (r->is_withheld ? r->nblocks && r->blocks_used == r->nblocks : !r->is_constant)
    note_convergence(summary, r);
}

static void add_ranking(Summary *summary, SummaryCell *row, const Ranking *r, bool is_printed) {
  summary->needs_attention |= r->blocks_used < r->nblocks || r->is_within_error || r->is_withheld;
  summary_text(row, "output", r->output);
  summary_text(row, "at", r->where);
  if (r->nblocks || r->is_fitted) {
    summary_flag(row, "constant", r->is_constant);
    summary_flag(row, "withheld", r->is_withheld);
  }
  if (r->is_fitted) {
    summary_number(row, "q2", r->q2);
    summary_number(row, "samples_used", r->samples_used);
  }
  if (r->nblocks) {
    summary_number(row, "blocks", r->nblocks);
    summary_number(row, "blocks_used", r->blocks_used);
    summary_flag(row, "large_enough", r->half_change < kinds[r->kind].enough);
    summary_number(row, "half_change", r->half_change);
  }
  SummaryCell *table = summary_table(row, "ranking");
  for (const Factor *factor = r->ranks; factor < r->ranks + r->nranks; factor++) {
    SummaryCell *entry = summary_row(table, NULL);
    summary_text(entry, "parameter", factor->parameter);
    for (size_t c = 0; kinds[r->kind].columns[c]; c++)
      summary_number(entry, kinds[r->kind].columns[c], factor->values[c])->text =
          is_printed ? round_index(r->kind, factor, c, row->arena) : NULL;
  }
  summary->is_muted = !is_printed;
  note_ranking(summary, r, table);
}

size_t ranking_block_rows(const Result *result) {
  const ResultVariable *parameters = result_find(result, "parameter");
  const size_t d = parameters && parameters->rank ? parameters->lengths[0] : 1;
  return (result_find(result, "parameter_2") ? 2 * d : d) + 2;
}

// Adds a row for each value of the lists, if the output has indices of this kind.
static int add_rankings(const Result *result, Stored *s, Summary *summary, SummaryCell *indices,
                        size_t *nrankings, Error *err) {
  const size_t nlists = result->ncases / s->nsamples, count = nlists * s->output->width,
               d = s->parameters->nwords;
  for (size_t c = 0; kinds[s->kind].columns[c]; c++)
    if (read_stored(result, s->output, kinds[s->kind].columns[c], count * d, &s->columns[c], err))
      return -1;
  if (!s->columns[0])
    return 0;
  if (read_stored(result, s->output, "variance", count, &s->variance, err) ||
      read_stored(result, s->output, "varies", count, &s->varies, err) ||
      read_stored(result, s->output, "q2", count, &s->q2, err) ||
      read_stored(result, s->output, "samples_used", count, &s->samples_used, err) ||
      read_stored(result, s->output, "blocks_used", count, &s->blocks_used, err) ||
      read_stored(result, s->output, "half_change", count, &s->half_change, err))
    return -1;
  const size_t rows = s->kind == RANKING_MORRIS ? d + 1 : ranking_block_rows(result);
  const double error = summary_largest_error(summary, s->output->name);
  for (size_t list = 0; list < nlists; list++) {
    const char *where, *unused;
    SummaryCell *row = summary_row(indices, NULL);
    if (labels_place(result, list * s->nsamples, row, &unused, err) ||
        labels_describe(result, list * s->nsamples, s->nsamples, &where, err))
      return -1;
    Ranking r = rank(s, list, where, result->arena);
    r.nblocks = s->blocks_used ? s->nsamples / rows : 0;
    r.is_within_error = isfinite(error) && r.spread > 0 && r.spread < error;
    add_ranking(summary, row, &r, (*nrankings)++ < MOST_PRINTED_ROWS);
  }
  return 0;
}

int ranking_summarise(const Result *result, Summary *summary, Error *err) {
  ResultVariable *parameters = result_find(result, "parameter");
  const ResultVariable *sample = result_find(result, "sample");
  const double *times = NULL;
  size_t ntimes, nrankings = 0;
  if (summary->use == FOR_EXPORT || !parameters || !sample || sample->rank != 1)
    return 0;
  if (result_read_words(result, parameters, err) ||
      result_read_times(result, result->arena, &times, &ntimes, err))
    return -1;
  SummaryCell *indices = summary_table(&summary->figures, "indices");
  for (const ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    for (RankingKind kind = RANKING_SOBOL;
         kind <= RANKING_LOCAL && (v->role == ROLE_CASE || v->role == ROLE_SERIES); kind++) {
      Stored stored = {v, kind, .parameters = parameters, .times = times,
                       .nsamples = sample->lengths[0]};
      if (add_rankings(result, &stored, summary, indices, &nrankings, err))
        return -1;
    }
  summary_note_omitted(summary, "\n", nrankings);
  return 0;
}
