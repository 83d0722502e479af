#include "methods/calibrate/write/report.h"

#include "engine/report/labels.h"
#include "methods/ranked.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ESTIMATE, STANDARD_ERROR, LOWER, UPPER, AT_BOUND, IDENTIFIABLE, ESTIMATE_COLUMNS };
static const char *const column_names[ESTIMATE_COLUMNS] = {
    "estimate", "standard_error", "lower", "upper", "at_bound", "identifiable"};

// Every result has those before BEST_FIT.
enum {
  CHI_SQUARE,
  REDUCED,
  FREEDOM,
  BEST_SAMPLE,
  AGREEING,
  BEST_FIT,
  HELD_OUT_ERROR,
  COVERAGE,
  EVIDENCE,
  CONVERGED,
  TOO_NARROW,
  EFFECTIVE,
  CASES,
  ROUNDS,
  FIT_FIGURES
};
static const char *const figure_names[FIT_FIGURES] = {
    "chi_square",          "reduced_chi_square",   "degrees_of_freedom",
    "best_sample",         "starts_agreeing",      "best_fit",
    "held_out_error",      "held_out_coverage",    "log_evidence",
    "posterior_converged", "posterior_too_narrow", "effective_sample_size",
    "posterior_cases",     "posterior_rounds"};

enum { FITS_IN_FULL = 4, MOST_RANKED = 10 };
#define STRONG_CORRELATION 0.9

// The fits as the file stores them. Each has `nstarts` starts and `p` unknowns.
typedef struct {
  size_t nfits, nstarts, p;
  const char **names, **warnings;
  const char **codes, **notes; // NULL in results of 0.1.0.
  double *columns[ESTIMATE_COLUMNS], *correlation;
  double *figures[FIT_FIGURES];   // A figure that the file lacks is NULL.
  double *statuses, *chi_squares; // These have a value for each start.
} StoredFits;

// A study may have taken such a name for a variable of its own. The conditions of its data come
// after the variable `experiment`.
static bool has_figure(const Result *result, const char *name) {
  const ResultVariable *v = result_find(result, name);
  return v && !v->key && v->rank + 1 == result->ndimensions &&
         (v->rank == 0 || v < result_find(result, "experiment"));
}

static int read_fits(const Result *result, StoredFits *r, Error *err) {
  const ResultVariable *estimate = result_find(result, "estimate");
  if (!estimate || !result->ndimensions || estimate->rank != result->ndimensions || !result->ncases)
    return error_set(err, "'%s' has been altered: its fit is missing or reshaped", result->path);
  r->nstarts = result_count_samples(result);
  r->nfits = result->ncases / r->nstarts;
  r->p = estimate->lengths[estimate->rank - 1];
  int status =
      result_read_named_texts(result, "parameter", r->p, &r->names, err) ||
      result_read_named_texts(result, "fit_warnings", r->nfits, &r->warnings, err) ||
      result_read_named(result, "correlation", r->nfits * r->p * r->p, &r->correlation, err) ||
      result_read_named(result, "status", result->ncases, &r->statuses, err) ||
      result_read_named(result, "sample_chi_square", result->ncases, &r->chi_squares, err);
  for (size_t c = 0; c < ESTIMATE_COLUMNS; c++)
    status =
        status || result_read_named(result, column_names[c], r->nfits * r->p, &r->columns[c], err);
  for (size_t c = 0; c < FIT_FIGURES; c++)
    if (c < BEST_FIT || has_figure(result, figure_names[c]))
      status = status || result_read_named(result, figure_names[c], r->nfits, &r->figures[c], err);
  if (has_figure(result, "fit_warning_codes"))
    status =
        status || result_read_named_texts(result, "fit_warning_codes", r->nfits, &r->codes, err);
  if (has_figure(result, "fit_notes"))
    status = status || result_read_named_texts(result, "fit_notes", r->nfits, &r->notes, err);
  for (size_t c = EVIDENCE; c < FIT_FIGURES; c++) // A posterior has all of these.
    r->figures[EVIDENCE] = r->figures[c] ? r->figures[EVIDENCE] : NULL;
  r->figures[HELD_OUT_ERROR] = r->figures[COVERAGE] ? r->figures[HELD_OUT_ERROR] : NULL;
  return status ? -1 : 0;
}

// Of a set of specimens, the starts store each one but not their centre and spread.
static const char *units_of(const Result *result, const StoredFits *r, size_t parameter) {
  const char *name = r->names[parameter];
  const ResultVariable *v = result_find(result, name);
  for (size_t j = 0; !v && j < parameter; j++) {
    const size_t stem = strcspn(r->names[j], "[");
    if (r->names[j][stem] && strncmp(name, r->names[j], stem) == 0 &&
        (!name[stem] || strcmp(name + stem, "_spread") == 0))
      v = result_find(result, r->names[j]);
  }
  return v ? v->units : "1";
}

// Fills the row of unknown `i`, counted through all fits, and gives the form that people read. A
// range can confine the interval to less than the standard error suggests.
static void add_unknown(const Result *result, const StoredFits *r, size_t i, SummaryCell *row) {
  const char *units = units_of(result, r, i % r->p);
  summary_text(row, "parameter", r->names[i % r->p]);
  summary_text(row, "units", units);
  SummaryCell *cells[ESTIMATE_COLUMNS];
  for (size_t c = 0; c < ESTIMATE_COLUMNS; c++)
    cells[c] = summary_add(row, column_names[c], c < AT_BOUND ? SUMMARY_NUMBER : SUMMARY_FLAG,
                           r->columns[c][i]);

  const double lower = r->columns[LOWER][i], upper = r->columns[UPPER][i];
  const double error = r->columns[STANDARD_ERROR][i];
  const double resolution = upper > lower && upper - lower < error ? upper - lower : error;
  const bool has_units = strcmp(units, "1") != 0;
  cells[ESTIMATE]->text = arena_printf(
      row->arena, "%s", number_with_error(r->columns[ESTIMATE][i], resolution, 4).text);
  cells[STANDARD_ERROR]->text = isnan(error) ? "" : arena_printf(row->arena, "%.2g", error);
  cells[LOWER]->text = isnan(error) ? ""
                                    : arena_printf(row->arena, "%s to %s",
                                                   number_with_error(lower, resolution, 4).text,
                                                   number_with_error(upper, resolution, 4).text);
  if (isnan(r->columns[ESTIMATE][i])) {
    cells[ESTIMATE]->text = "not used";
    return;
  }
  row->text =
      arena_printf(row->arena, "%s%s%s%s", has_units ? " " : "", has_units ? units : "",
                   r->columns[AT_BOUND][i] != 0 ? "  (at bound)" : "",
                   r->columns[IDENTIFIABLE][i] == 0 && !isnan(error) ? "  (not identifiable)" : "");
}

static void note_unknowns(Summary *summary, const StoredFits *r, size_t f,
                          const SummaryCell *table) {
  const bool is_posterior = r->figures[EVIDENCE];
  int width = 14;
  for (const SummaryCell *row = table->first; row; row = row->next)
    width = (int)fmax(width, (double)strlen(summary_find(row, "estimate")->text));
  const SummaryColumn columns[] = {
      {"parameter", "", 4, -24},
      {"estimate", is_posterior ? "mean" : "estimate", 1, width},
      {"standard_error", is_posterior ? "sd" : "standard error", 1, 14},
      {"lower", "95% interval", 3, 0},
      {0}};
  summary_show(summary, table, columns);
  const double *correlation = r->correlation + f * r->p * r->p;
  for (size_t i = 0; i < r->p * r->p; i++)
    if (i / r->p < i % r->p && fabs(correlation[i]) > STRONG_CORRELATION)
      fprintf(summary->notes, "    %s and %s correlate at %s\n", r->names[i / r->p],
              r->names[i % r->p],
              number_with_error(correlation[i], 1 - fabs(correlation[i]), 4).text);
}

// Fits along a profile differ when their chi-squares do by about its share per degree of freedom.
static void note_goodness(FILE *out, const StoredFits *r, size_t f) {
  const double chi_square = r->figures[CHI_SQUARE][f];
  const bool is_stated = !isnan(r->figures[REDUCED][f]);
  fprintf(out, ": %s %s", is_stated ? "chi-square" : "sum of squares",
          number_with_error(chi_square, chi_square / fmax(1, r->figures[FREEDOM][f]), 6).text);
  if (!isnan(r->figures[FREEDOM][f]))
    fprintf(out, " on %.0f degrees of freedom", r->figures[FREEDOM][f]);
  if (is_stated)
    fprintf(out, " (reduced %.3g)", r->figures[REDUCED][f]);
  else if (r->figures[FREEDOM][f] > 0)
    fputs(" (sigma estimated)", out);
  if (r->nstarts > 1)
    fprintf(out, "; %.0f of %zu starts agree\n", r->figures[AGREEING][f], r->nstarts);
  else
    fputs("; one start, so other minima may exist\n", out);
}

static void note_posterior(FILE *out, const StoredFits *r, size_t f) {
  const bool is_converged = r->figures[CONVERGED][f] != 0;
  fprintf(out, ": the posterior %s", is_converged ? "converged" : "did NOT converge");
  if (is_converged && r->figures[TOO_NARROW][f] > 1)
    fprintf(out, " but is TOO NARROW, by up to %.3g times", r->figures[TOO_NARROW][f]);
  fprintf(out, ", with %.0f effective draws from %.0f cases in %.0f rounds; log evidence %.2f\n",
          r->figures[EFFECTIVE][f], r->figures[CASES][f], r->figures[ROUNDS][f],
          r->figures[EVIDENCE][f]);
}

static void add_lines(SummaryCell *table, const char *text) {
  for (const char *line = text, *end; *line; line = *end ? end + 1 : end) {
    end = line + strcspn(line, "\n");
    summary_text(table, NULL, arena_text(table->arena, line, (size_t)(end - line)));
  }
}

static void warn_of_fit(Summary *summary, const StoredFits *r, size_t f, const SummaryCell *fit) {
  SummaryCell codes = {.arena = fit->arena};
  add_lines(&codes, r->codes ? r->codes[f] : "");
  const SummaryCell *code = codes.first;
  for (const SummaryCell *line = summary_find(fit, "warnings")->first; line; line = line->next) {
    summary_warn(summary, INNER_WARNING_LEAD, code ? (WarningCode){code->text} : CODE(fit_warning),
                 "%s", line->text);
    code = code ? code->next : NULL;
  }
  if (r->figures[EVIDENCE] && r->figures[TOO_NARROW][f] > 1)
    summary_warn(summary, NULL, CODE(posterior_too_narrow),
                 "the posterior is too narrow, by up to %.3g times", r->figures[TOO_NARROW][f]);
}

// A finished fit has failed if no start converged, or if the best one or its posterior did not.
static void judge_fit(Summary *summary, const StoredFits *r, size_t f, const SummaryCell *fit,
                      const char *place, bool in_full) {
  FILE *out = summary->notes;
  double lowest = NAN;
  bool is_pending = false;
  for (size_t number = f * r->nstarts; number < (f + 1) * r->nstarts; number++) {
    lowest = fmin(lowest, r->chi_squares[number]);
    is_pending |= r->statuses[number] == GAMBOL_STATUS_PENDING;
  }
  summary->nfailed +=
      !is_pending && r->figures[r->figures[EVIDENCE] ? CONVERGED : AGREEING][f] == 0;
  summary->needs_attention |= *r->warnings[f] != 0;

  summary->subject = arena_printf(fit->arena, "fit%s", place);
  fprintf(out, "  %s", summary->subject);
  if (is_pending || r->figures[BEST_SAMPLE][f] < 0) {
    fputs(is_pending ? ": not finished" : ": every start failed", out);
    if (!isnan(lowest))
      fprintf(out, "; the lowest misfit so far is %.6g", lowest);
    fputc('\n', out);
    if (!is_pending)
      summary_warn(summary, NULL, CODE(fit_unconverged), "every start failed");
    return;
  }
  (r->figures[EVIDENCE] ? note_posterior : note_goodness)(out, r, f);
  if (in_full)
    note_unknowns(summary, r, f, summary_find(fit, "parameters"));
  if (r->figures[HELD_OUT_ERROR] && !isnan(r->figures[HELD_OUT_ERROR][f]))
    fprintf(out, "    held out: error %.3g; the bands hold %.0f%% of the values\n",
            r->figures[HELD_OUT_ERROR][f], 100 * r->figures[COVERAGE][f]);
  const double best = r->figures[BEST_SAMPLE][f];
  summary->is_unsettled |= best < (double)r->nstarts &&
                           r->statuses[f * r->nstarts + (size_t)best] == GAMBOL_STATUS_UNCONVERGED;
  warn_of_fit(summary, r, f, fit);
  for (const SummaryCell *line = summary_find(fit, "notes")->first; in_full && line;
       line = line->next)
    fprintf(out, "    note: %s\n", line->text);
}

static void add_fit(const Result *result, const StoredFits *r, size_t f, SummaryCell *fit) {
  for (size_t c = 0; c < FIT_FIGURES; c++)
    if (r->figures[c])
      summary_number(fit, figure_names[c], r->figures[c][f]);
  SummaryCell *unknowns = summary_table(fit, "parameters");
  for (size_t i = f * r->p; i < (f + 1) * r->p; i++) {
    add_unknown(result, r, i, summary_row(unknowns, NULL));
    SummaryCell *correlation = summary_table(unknowns->last, "correlation");
    for (size_t m = 0; m < r->p; m++)
      summary_number(correlation, NULL, r->correlation[i * r->p + m]);
  }
  add_lines(summary_table(fit, "warnings"), r->warnings[f]);
  add_lines(summary_table(fit, "notes"), r->notes ? r->notes[f] : "");
}

// A spreadsheet gets a row for each unknown of each fit, with the fit's warnings in one cell.
static int export_estimates(const Result *result, const StoredFits *r, Summary *summary,
                            Error *err) {
  for (size_t i = 0; i < r->nfits * r->p; i++) {
    SummaryCell *row = summary_row(&summary->exported, NULL);
    SummaryCell holder = {.arena = row->arena};
    const char *place;
    if (labels_place(result, i / r->p * r->nstarts, &holder, &place, err))
      return -1;
    row->first = holder.first->first; // The values of the lists are columns like the others.
    row->last = holder.first->last;
    add_unknown(result, r, i, row);
    summary_number(row, figure_names[CHI_SQUARE], r->figures[CHI_SQUARE][i / r->p]);
    for (size_t c = HELD_OUT_ERROR; c <= TOO_NARROW; c++)
      if (r->figures[c])
        summary_number(row, figure_names[c], r->figures[c][i / r->p]);
    char *warnings = arena_printf(row->arena, "%s", r->warnings[i / r->p]);
    for (char *end = warnings; (end = strchr(end, '\n'));)
      *end = end[1] ? '|' : 0;
    summary_text(row, "warnings", warnings);
  }
  return 0;
}

// The probabilities take the fits to be equally likely beforehand, and one of them to be right.
static void rank_fits(Summary *summary, const StoredFits *r, const char **places, size_t figure) {
  const bool by_evidence = figure == EVIDENCE;
  const double *values = r->figures[figure];
  RankedPoint *ranks = ARENA_NEW(summary->figures.arena, RankedPoint, r->nfits);
  size_t count = 0;
  for (size_t f = 0; values && f < r->nfits; f++)
    if (isfinite(values[f]))
      ranks[count++] = (RankedPoint){by_evidence ? -values[f] : values[f], f};
  if (count < 2)
    return;
  ranked_sort(ranks, count);
  double total = 0;
  for (size_t k = 0; k < count; k++)
    total += exp(ranks[0].cost - ranks[k].cost);
  SummaryCell *table = summary_table(&summary->figures, by_evidence ? "ranked_by_evidence"
                                                                    : "ranked_by_held_out_error");
  fprintf(summary->notes, "  ranked by %s:\n", by_evidence ? "evidence" : "held-out error");
  for (size_t k = 0; k < count; k++) {
    const size_t f = ranks[k].index;
    const double probability = exp(ranks[0].cost - ranks[k].cost) / total;
    SummaryCell *row = summary_row(table, NULL);
    summary_number(row, "fit", f);
    summary_text(row, "lists", places[f] + strlen(" with "));
    summary_number(row, figure_names[figure], values[f]);
    if (by_evidence)
      summary_number(row, "probability", probability);
    if (k >= MOST_RANKED)
      continue;
    fprintf(summary->notes, "    %zu. %s: ", k + 1, places[f] + strlen(" with "));
    if (by_evidence)
      fprintf(summary->notes, "log evidence %.2f, probability %.3g%s\n", values[f], probability,
              r->figures[CONVERGED][f] != 0 ? "" : " (not converged)");
    else
      fprintf(summary->notes, "error %.3g\n", values[f]);
  }
  if (by_evidence && r->figures[TOO_NARROW][ranks[0].index] > 1)
    summary_warn(summary, INNER_WARNING_LEAD, CODE(evidence_overstated),
                 "even the first has residuals unlike the noise that the evidence assumes, "
                 "so these odds are overstated; go by held-out experiments");
}

// Results of release 0.1.0 do not mark their best fit, so the lowest chi-square decides there.
static size_t find_best_fit(const StoredFits *r) {
  const double *chi_squares = r->figures[CHI_SQUARE];
  size_t best = 0;
  for (size_t f = 0; f < r->nfits; f++) {
    if (r->figures[BEST_FIT] && r->figures[BEST_FIT][f] == 1)
      return f;
    if (chi_squares[f] < chi_squares[best] || isnan(chi_squares[best]))
      best = f;
  }
  return best;
}

int calibration_summarise(const Result *result, Summary *summary, Error *err) {
  StoredFits r = {0};
  if (read_fits(result, &r, err))
    return -1;
  if (summary->use == FOR_EXPORT)
    return export_estimates(result, &r, summary, err);
  summary->njudged = r.nfits;
  summary->nfailed = 0;
  summary->is_unsettled = false; // Only the best start of each fit counts.
  summary->needs_one_success = true;
  const size_t best = find_best_fit(&r); // Of a long profile, only its estimates are shown.
  const char **places = ARENA_NEW(result->arena, const char *, r.nfits);
  SummaryCell *fits = summary_table(&summary->figures, "fits");
  for (size_t f = 0; f < r.nfits; f++) {
    SummaryCell *fit = summary_row(fits, NULL);
    if (labels_place(result, f * r.nstarts, fit, &places[f], err))
      return -1;
    add_fit(result, &r, f, fit);
    judge_fit(summary, &r, f, fit, places[f], f == best || r.nfits <= FITS_IN_FULL);
  }
  summary->subject = "the ranking of the fits";
  rank_fits(summary, &r, places, EVIDENCE);
  rank_fits(summary, &r, places, HELD_OUT_ERROR);
  return 0;
}
