#include "methods/subset/report.h"

#include "engine/report/labels.h"

#include <math.h>

enum { FEWEST_ANCESTORS = 10 };

const Field subset_figures[NRARE_FIGURES] = {
    {"probability", "1", .doc = "Probability of the event"},
    {"probability_lower", "1", .doc = "Lower end of the probability's 95% interval"},
    {"probability_upper", "1", .doc = "Upper end of the probability's 95% interval"},
    {"probability_variation", "1", .doc = "Coefficient of variation of the probability"},
    {"probability_failed", "1", .doc = "What the failed cases may add to the probability"},
    {"subset_ancestors", "1", .doc = "Effective number of independent hits"},
    {"subset_levels", "1", .doc = "Levels of the simulation"},
    {"subset_hidden_modes", "1", .doc = "Regions of the event that the margin did not lead to"}};

static void note_doubts(Summary *summary, const double *f) {
  const bool is_thin = f[RARE_PROBABILITY] > 0 && f[RARE_ANCESTORS] < FEWEST_ANCESTORS;
  if (f[RARE_PROBABILITY] == 0)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(event_not_reached),
                 "no case was in the event. The bound holds only if the margin grows towards it");
  if (is_thin)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(sample_too_small),
                 "N is too small: the hits descend from only %.0f independent ones",
                 f[RARE_ANCESTORS]);
  if (f[RARE_FAILED] > 0)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(values_left_out),
                 "failed cases count as outside the event, which may bias the estimate. If "
                 "they are\ninside, they add about %.2g; the upper end includes that",
                 f[RARE_FAILED]);
  if (f[RARE_HIDDEN] > 0)
    summary_warn(
        summary, INNER_WARNING_LEAD, CODE(hidden_modes),
        "the margin did not lead to %.0f hidden mode%s of the event, so the levels "
        "were run again\ntowards all modes. Others may be hidden still, and would raise the "
        "probability",
        f[RARE_HIDDEN], f[RARE_HIDDEN] > 1 ? "s" : "");
  summary->is_unsettled |= is_thin || f[RARE_PROBABILITY] == 0;
  summary->needs_attention |= is_thin || f[RARE_PROBABILITY] == 0 || f[RARE_HIDDEN] > 0;
}

static void note_estimate(Summary *summary, const char *where, const double *f) {
  FILE *out = summary->notes;
  fprintf(out, " %s%s", where, *where ? ": " : " ");
  if (isnan(f[RARE_PROBABILITY])) {
    fputs("not finished\n", out);
    return;
  }
  fprintf(out, "%.3g, from %.3g to %.3g (", f[RARE_PROBABILITY], f[RARE_LOWER], f[RARE_UPPER]);
  if (f[RARE_PROBABILITY] > 0)
    fprintf(out, "variation %.2g%%, ", 100 * f[RARE_VARIATION]);
  fprintf(out, "%.0f level%s)\n", f[RARE_LEVELS], f[RARE_LEVELS] > 1 ? "s" : "");
}

int subset_summarise(const Result *result, Summary *summary, Error *err) {
  const ResultVariable *sample = result_find(result, "sample");
  if (summary->use == FOR_EXPORT || !sample || sample->rank != 1)
    return 0;
  const size_t nsamples = sample->lengths[0], nlists = result->ncases / nsamples;
  double *stored[NRARE_FIGURES];
  for (size_t i = 0; i < NRARE_FIGURES; i++) {
    const ResultVariable *v = result_find(result, subset_figures[i].name);
    if (!v)
      return 0;
    if (result_read_whole(result, v, nlists, &stored[i], err))
      return -1;
  }
  const char *doc = result_find(result, subset_figures[RARE_PROBABILITY].name)->doc;
  fprintf(summary->notes, "\n%s, with its interval at 95%%\n", doc ? doc : "Probability");
  SummaryCell *table = summary_table(&summary->figures, "probabilities");
  for (size_t list = 0; list < nlists; list++) {
    const char *where;
    SummaryCell *row = summary_row(table, NULL);
    double figures[NRARE_FIGURES];
    if (labels_place(result, list * nsamples, row, &where, err))
      return -1;
    for (size_t i = 0; i < NRARE_FIGURES; i++)
      summary_number(row, subset_figures[i].name, figures[i] = stored[i][list]);
    summary->subject = arena_printf(result->arena, "probability%s", where);
    summary->is_muted = list >= MOST_PRINTED_ROWS;
    if (!summary->is_muted)
      note_estimate(summary, where, figures);
    note_doubts(summary, figures);
  }
  summary_note_omitted(summary, "  ", nlists);
  return 0;
}
