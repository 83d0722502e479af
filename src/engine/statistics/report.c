#include "engine/statistics/report.h"

#include "base/answer.h"
#include "base/words.h"
#include "engine/report/labels.h"
#include "engine/statistics/statistics.h"

#include <math.h>
#include <string.h>

enum { EXPECTED, SD = 2, QUANTILES = 4, SAMPLES = 6, NSTORED }; // An interval follows each.
static const char *const suffixes[NSTORED] = {"expected",  "expected_conf",  "sd",     "sd_conf",
                                              "quantiles", "quantiles_conf", "samples"};

typedef struct {
  const Result *result;
  Summary *summary;
  SummaryCell *table;
  size_t nsamples, size; // The length of `sample`, and how many of those are independent.
  double *quantiles;
  size_t nquantiles;
  double last_time;
  size_t nrows;
  size_t needed;     // The least size that would bound all the printed quantiles; else 0.
  bool has_missing;  // Whether any row that was read lacks values.
  const char *where; // The values of the lists in the row that was last printed.
} StatisticsReport;

// An output at one value of the lists.
typedef struct {
  const ResultVariable *output;
  const char *where;
  bool is_condition;
  double *values[NSTORED]; // NaN where the study has taken the name.
} Described;

static const ResultVariable *find_stored(const Result *result, const char *output, size_t which) {
  const ResultVariable *v =
      result_find(result, arena_printf(result->arena, "%s_%s", output, suffixes[which]));
  return v && v->role == ROLE_OTHER ? v : NULL;
}

// The interval says how many digits count, or else the sample's spread does.
static const char *with_interval(const double *value, const double *half_width, double sd,
                                 Arena *arena) {
  if (isnan(*value) || *half_width == 0)
    return arena_printf(arena, "%.6g", isnan(*value) ? NAN : *value);
  if (!isfinite(*half_width))
    return arena_printf(arena, "%s +- ?",
                        number_with_error(*value, sd > 0 ? sd : INFINITY, 4).text);
  return arena_printf(arena, "%s +- %.2g", number_with_error(*value, *half_width, 1).text,
                      *half_width);
}

static void note_heading(StatisticsReport *d) {
  FILE *out = d->summary->notes;
  fprintf(out, "\nstatistics of %zu sample%s, with intervals at 95%%\n  %-32s %-21s %-21s", d->size,
          plural(d->size), "", "expected", "sd");
  for (size_t q = 0; q < d->nquantiles; q++)
    fprintf(out, " %-*s", q + 1 < d->nquantiles ? 21 : 0,
            arena_printf(d->result->arena, "%g%%", 100 * d->quantiles[q]));
  fputc('\n', out);
}

static void note_row(StatisticsReport *d, const Described *o) {
  FILE *out = d->summary->notes;
  Arena *arena = d->result->arena;
  double *const *v = o->values;
  if (d->table->first == d->table->last)
    note_heading(d);
  if (strcmp(o->where, d->where) != 0)
    fprintf(out, "%s\n", d->where = o->where);
  const char *units = o->output->units, *name = o->output->name;
  if (strcmp(units, "1") != 0)
    name = arena_printf(arena, "%s (%s)", name, units);
  if (o->output->role == ROLE_SERIES)
    name = arena_printf(arena, "%s, t = %g s", name, d->last_time);
  fprintf(out, "  %-32s", name);
  if (o->is_condition) {
    const double p = *v[EXPECTED], half = *v[EXPECTED + 1];
    fprintf(out, " probability %.4g, from %.4g to %.4g", p, fdim(p, half), fmin(p + half, 1));
  }
  for (size_t s = EXPECTED; !o->is_condition && s < QUANTILES; s += 2)
    fprintf(out, " %-21s", with_interval(v[s], v[s + 1], *v[SD], arena));
  for (size_t q = 0; !o->is_condition && q < d->nquantiles; q++) {
    fprintf(out, " %-*s", q + 1 < d->nquantiles ? 21 : 0,
            with_interval(v[QUANTILES] + q, v[QUANTILES + 1] + q, *v[SD], arena));
    const double tail = fmin(d->quantiles[q], 1 - d->quantiles[q]);
    if (isinf(v[QUANTILES + 1][q]))
      d->needed = (size_t)fmax((double)d->needed, ceil(log(0.025) / log1p(-tail)));
  }
  fputc('\n', out);
  if (*v[SAMPLES] < (double)d->size)
    fprintf(out, "    warning: %.0f of %zu samples have no value\n", (double)d->size - *v[SAMPLES],
            d->size);
}

static void fill_row(const StatisticsReport *d, const Described *o, SummaryCell *row) {
  summary_text(row, "output", o->output->name);
  summary_text(row, "units", o->output->units);
  summary_number(row, "time", o->output->role == ROLE_SERIES ? d->last_time : NAN);
  summary_flag(row, "is_probability", o->is_condition);
  summary_number(row, "samples", *o->values[SAMPLES]);
  summary_number(row, "missing", (double)d->size - *o->values[SAMPLES]);
  for (size_t s = EXPECTED; s < QUANTILES; s++)
    summary_number(row, suffixes[s], *o->values[s]);
  SummaryCell *quantiles = summary_table(row, "quantiles");
  for (size_t q = 0; q < d->nquantiles; q++) {
    SummaryCell *entry = summary_row(quantiles, NULL);
    summary_number(entry, "quantile", d->quantiles[q]);
    summary_number(entry, "value", o->values[QUANTILES][q]);
    summary_number(entry, "conf", o->values[QUANTILES + 1][q]);
  }
}

static int add_output(StatisticsReport *d, Described *o, size_t list, Error *err) {
  SCOPED Arena scratch = {0};
  const size_t width = o->output->width;
  for (size_t s = 0; s < NSTORED; s++) {
    const ResultVariable *v = find_stored(d->result, o->output->name, s);
    const size_t count = s / 2 == QUANTILES / 2 ? d->nquantiles : 1;
    double *values = o->values[s] = ARENA_NEW(&scratch, double, count *width);
    if (v && result_read_for_list(d->result, v, list, count * width, values, err))
      return -1;
    for (size_t q = 0; q < count; q++)
      values[q] = v ? values[(q + 1) * width - 1] : NAN;
    o->is_condition |= s == EXPECTED && v && v->doc && strncmp(v->doc, "Probability", 11) == 0;
  }
  if (*o->values[SAMPLES] > (double)d->size) // Samples have since been cut out of the file.
    return 0;
  SummaryCell *row = summary_row(d->table, NULL);
  if (labels_place(d->result, list * d->nsamples, row, &o->where, err))
    return -1;
  fill_row(d, o, row);
  d->has_missing |= *o->values[SAMPLES] < (double)d->size;
  if (d->nrows < MOST_PRINTED_ROWS)
    note_row(d, o);
  return 0;
}

static void note_doubts(const StatisticsReport *d) {
  FILE *out = d->summary->notes;
  if (!d->table->first)
    return;
  summary_note_omitted(d->summary, "  ", d->nrows);
  if (d->needed)
    fprintf(out, "  the sample is too small to bound the quantiles marked ?; that takes %zu\n",
            d->needed);
  if (d->size > MOST_FOR_QUANTILES)
    fprintf(out, "  the quantiles and their intervals are those of the first %d samples\n",
            MOST_FOR_QUANTILES);
  if (d->has_missing || d->summary->nfailed)
    summary_warn(
        d->summary, "  ", CODE(values_left_out),
        "failed, pending and undefined values are left out, which biases the statistics if "
        "those\ndepend on the parameters. Only the interval of a probability allows for that");
}

static const ResultVariable *find_quantiles(const Result *result) {
  for (const ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if (v->role == ROLE_OTHER && v->rank <= 1 && v->doc && strcmp(v->doc, QUANTILE_DOC) == 0)
      return v;
  return NULL;
}

int statistics_summarise(const Result *result, size_t rows, Summary *summary, Error *err) {
  const ResultVariable *sample = result_find(result, "sample"), *levels = find_quantiles(result);
  if (summary->use == FOR_EXPORT || !levels || !sample || sample->rank != 1)
    return 0;
  StatisticsReport d = {result,
                        summary,
                        summary_table(&summary->figures, "statistics"),
                        sample->lengths[0],
                        .nquantiles = levels->rank ? levels->lengths[0] : 1,
                        .where = ""};
  d.size = rows > 1 ? 2 * (d.nsamples / rows) : d.nsamples;
  const double *times;
  size_t ntimes;
  if (result_read_whole(result, levels, d.nquantiles, &d.quantiles, err) ||
      result_read_times(result, result->arena, &times, &ntimes, err))
    return -1;
  d.last_time = ntimes ? times[ntimes - 1] : 0;
  const ResultVariable **outputs =
      ARENA_NEW(result->arena, const ResultVariable *, result->nvariables);
  size_t noutputs = 0;
  for (const ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if ((v->role == ROLE_CASE || v->role == ROLE_SERIES) && find_stored(result, v->name, EXPECTED))
      outputs[noutputs++] = v;
  for (size_t list = 0; list * d.nsamples < result->ncases; list++)
    for (size_t i = 0; i < noutputs; i++, d.nrows++)
      if ((summary->use == FOR_REPORT || answer_is_wanted() || d.nrows < MOST_PRINTED_ROWS) &&
          add_output(&d, &(Described){.output = outputs[i]}, list, err))
        return -1;
  note_doubts(&d);
  return 0;
}
