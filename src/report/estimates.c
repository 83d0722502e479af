#include "report/estimates.h"

#include "base/number.h"
#include "gambol.h"
#include "report/labels.h"
#include "text/quote.h"

#include <math.h>
#include <string.h>

enum { ESTIMATE, STANDARD_ERROR, LOWER, UPPER, AT_BOUND, IDENTIFIABLE };
static const char *const column_names[ESTIMATE_COLUMNS] = {
    "estimate", "standard_error", "lower", "upper", "at_bound", "identifiable"};
enum { CHI_SQUARE, REDUCED, FREEDOM, BEST_SAMPLE, AGREEING };
static const char *const figure_names[FIT_FIGURES] = {
    "chi_square", "reduced_chi_square", "degrees_of_freedom", "best_sample", "starts_agreeing"};

enum { FITS_IN_FULL = 4 };
#define STRONG_CORRELATION 0.9

static ResultVariable *need(const Result *result, const char *name, Error *err) {
  ResultVariable *v = result_find(result, name);
  if (!v)
    error_write(err, "'%s' has been altered: its variable '%s' is missing", result->path, name);
  return v;
}

static int read_named(const Result *result, const char *name, size_t count, double **values,
                      Error *err) {
  const ResultVariable *v = need(result, name, err);
  return v ? result_read_whole(result, v, count, values, err) : -1;
}

static int read_texts(const Result *result, const char *name, size_t count, const char ***texts,
                      Error *err) {
  const ResultVariable *v = need(result, name, err);
  return v ? result_read_texts(result, v, count, texts, err) : -1;
}

static int read_lists(const Result *result, FitReport *r, Error *err) {
  r->lists = ARENA_NEW(result->arena, ResultVariable *, result->nvariables);
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if (v->role == ROLE_LABEL && v->key && v->dimension + 1 < result->ndimensions)
      r->lists[r->nlists++] = v;
  r->list_values = ARENA_NEW(result->arena, const char *, r->nfits * r->nlists);
  for (size_t i = 0; i < r->nfits * r->nlists; i++)
    if (label_read(result, r->lists[i % r->nlists], i / r->nlists * r->nstarts, &r->list_values[i],
                   err))
      return -1;
  return 0;
}

static int read_starts(const Result *result, FitReport *r, Error *err) {
  double *statuses, *chi_squares;
  if (read_named(result, "status", result->ncases, &statuses, err) ||
      read_named(result, "sample_chi_square", result->ncases, &chi_squares, err))
    return -1;
  r->lowest = ARENA_NEW(result->arena, double, r->nfits);
  r->is_pending = ARENA_NEW(result->arena, bool, r->nfits);
  for (size_t f = 0; f < r->nfits; f++) {
    r->lowest[f] = NAN;
    for (size_t number = f * r->nstarts; number < (f + 1) * r->nstarts; number++) {
      r->lowest[f] = fmin(r->lowest[f], chi_squares[number]);
      r->is_pending[f] |= statuses[number] == GAMBOL_STATUS_PENDING;
    }
    r->nfailed += !r->is_pending[f] && r->figures[AGREEING][f] == 0;
  }
  return 0;
}

int estimates_read(const Result *result, FitReport *r, Error *err) {
  const ResultVariable *estimate = result_find(result, "estimate");
  *r = (FitReport){0};
  if (!*result_attribute(result, DATA_ATTRIBUTE))
    return 0;
  if (!estimate || !result->ndimensions || estimate->rank != result->ndimensions || !result->ncases)
    return error_set(err, "'%s' has been altered: its fit is missing or reshaped", result->path);
  r->nstarts = result_find(result, "status")->lengths[result->ndimensions - 1];
  r->nfits = result->ncases / r->nstarts;
  r->p = estimate->lengths[estimate->rank - 1];
  int status = read_texts(result, "parameter", r->p, &r->names, err) ||
               read_texts(result, "fit_warnings", r->nfits, &r->warnings, err) ||
               read_named(result, "correlation", r->nfits * r->p * r->p, &r->correlation, err);
  for (size_t c = 0; c < ESTIMATE_COLUMNS; c++)
    status = status || read_named(result, column_names[c], r->nfits * r->p, &r->columns[c], err);
  for (size_t c = 0; c < FIT_FIGURES; c++)
    status = status || read_named(result, figure_names[c], r->nfits, &r->figures[c], err);
  if (status || read_lists(result, r, err) || read_starts(result, r, err))
    return -1;
  r->units = ARENA_NEW(result->arena, const char *, r->p);
  for (size_t j = 0; j < r->p; j++)
    r->units[j] = result_find(result, r->names[j]) ? result_find(result, r->names[j])->units : "1";
  return 0;
}

bool estimates_have_warnings(const FitReport *r) {
  for (size_t f = 0; f < r->nfits; f++)
    if (*r->warnings[f])
      return true;
  return false;
}

static void print_place(FILE *out, const FitReport *r, size_t f) {
  for (size_t l = 0; l < r->nlists; l++)
    fprintf(out, "%s%s = %s", l ? ", " : " with ", r->lists[l]->name,
            r->list_values[f * r->nlists + l]);
}

// Enough digits to show the first two of the standard error.
static int count_digits(double value, double error) {
  return (int)fmin(10, fmax(4, floor(log10(fabs(value))) - floor(log10(error)) + 2));
}

static void print_unknowns(FILE *out, const FitReport *r, size_t f) {
  fprintf(out, "    %-24s %14s %14s   %s\n", "", "estimate", "standard error", "95% interval");
  for (size_t j = 0, i = f * r->p; j < r->p; j++, i++) {
    const double value = r->columns[ESTIMATE][i], error = r->columns[STANDARD_ERROR][i];
    const int digits = count_digits(value, error);
    const bool has_units = strcmp(r->units[j], "1") != 0;
    fprintf(out, "    %-24s %14.*g", r->names[j], digits, value);
    if (!isnan(error))
      fprintf(out, " %14.2g   %.*g to %.*g", error, digits, r->columns[LOWER][i], digits,
              r->columns[UPPER][i]);
    fprintf(out, "%s%s%s%s\n", has_units ? " " : "", has_units ? r->units[j] : "",
            r->columns[AT_BOUND][i] != 0 ? "  (at bound)" : "",
            r->columns[IDENTIFIABLE][i] == 0 && !isnan(error) ? "  (not identifiable)" : "");
  }
  const double *correlation = r->correlation + f * r->p * r->p;
  for (size_t i = 0; i < r->p * r->p; i++)
    if (i / r->p < i % r->p && fabs(correlation[i]) > STRONG_CORRELATION)
      fprintf(out, "    %s and %s correlate at %.4g\n", r->names[i / r->p], r->names[i % r->p],
              correlation[i]);
}

static void print_warnings(FILE *out, const char *line) {
  for (size_t length; *line; line += length + (line[length] != 0)) {
    length = strcspn(line, "\n");
    fprintf(out, "    warning: %.*s\n", (int)length, line);
  }
}

static void print_fit(FILE *out, const FitReport *r, size_t f, bool in_full) {
  fputs("  fit", out);
  print_place(out, r, f);
  if (r->is_pending[f] || r->figures[BEST_SAMPLE][f] < 0) {
    fputs(r->is_pending[f] ? ": not finished" : ": every start failed", out);
    if (!isnan(r->lowest[f]))
      fprintf(out, "; the lowest chi-square so far is %.6g", r->lowest[f]);
    fputc('\n', out);
    return;
  }
  fprintf(out, ": chi-square %.6g", r->figures[CHI_SQUARE][f]);
  if (!isnan(r->figures[FREEDOM][f]))
    fprintf(out, " on %.0f degrees of freedom", r->figures[FREEDOM][f]);
  if (!isnan(r->figures[REDUCED][f]))
    fprintf(out, " (reduced %.3g)", r->figures[REDUCED][f]);
  else if (r->figures[FREEDOM][f] > 0)
    fputs(" (sigma estimated)", out);
  if (r->nstarts > 1)
    fprintf(out, "; %.0f of %zu starts agree\n", r->figures[AGREEING][f], r->nstarts);
  else
    fputs("; one start, so other minima may exist\n", out);
  if (in_full)
    print_unknowns(out, r, f);
  print_warnings(out, r->warnings[f]);
}

// Of a long profile, only the best fit's estimates are shown.
void estimates_print(FILE *out, const FitReport *r) {
  size_t best = 0;
  for (size_t f = 0; f < r->nfits; f++)
    if (r->figures[CHI_SQUARE][f] < r->figures[CHI_SQUARE][best] ||
        isnan(r->figures[CHI_SQUARE][best]))
      best = f;
  for (size_t f = 0; f < r->nfits; f++)
    print_fit(out, r, f, f == best || r->nfits <= FITS_IN_FULL);
}

static void print_json_unknowns(FILE *out, const FitReport *r, size_t f) {
  for (size_t j = 0; j < r->p; j++) {
    fputs(j ? ",\n    {\"parameter\": " : "\n    {\"parameter\": ", out);
    quote_json(out, r->names[j]);
    fputs(", \"units\": ", out);
    quote_json(out, r->units[j]);
    for (size_t c = 0; c < ESTIMATE_COLUMNS; c++) {
      fprintf(out, ", \"%s\": ", column_names[c]);
      if (c < AT_BOUND)
        quote_json_number(out, r->columns[c][f * r->p + j]);
      else
        fputs(r->columns[c][f * r->p + j] != 0 ? "true" : "false", out);
    }
    for (size_t m = 0; m < r->p; m++) {
      fputs(m ? ", " : ", \"correlation\": [", out);
      quote_json_number(out, r->correlation[(f * r->p + j) * r->p + m]);
    }
    fputs("]}", out);
  }
}

static void print_json_fit(FILE *out, const FitReport *r, size_t f) {
  fputs("\n  {\"where\": {", out);
  for (size_t l = 0; l < r->nlists; l++) {
    const char *value = r->list_values[f * r->nlists + l];
    fprintf(out, "%s\"%s\": %s", l ? ", " : "", r->lists[l]->name,
            r->lists[l]->is_text ? "" : value);
    if (r->lists[l]->is_text)
      quote_json(out, value);
  }
  fputc('}', out);
  for (size_t c = 0; c < FIT_FIGURES; c++) {
    fprintf(out, ", \"%s\": ", figure_names[c]);
    quote_json_number(out, r->figures[c][f]);
  }
  fputs(",\n   \"parameters\": [", out);
  print_json_unknowns(out, r, f);
  fputs("],\n   \"warnings\": [", out);
  Arena scratch = {0};
  const char *line = r->warnings[f];
  for (size_t length; *line; line += length + (line[length] != 0)) {
    length = strcspn(line, "\n");
    fputs(line == r->warnings[f] ? "" : ", ", out);
    quote_json(out, arena_text(&scratch, line, length));
  }
  arena_free(&scratch);
  fputs("]}", out);
}

void estimates_print_json(FILE *out, const FitReport *r) {
  fputc('[', out);
  for (size_t f = 0; f < r->nfits; f++) {
    fputs(f ? "," : "", out);
    print_json_fit(out, r, f);
  }
  fputc(']', out);
}

static void print_cell(FILE *out, double value) {
  fprintf(out, ",%s", isnan(value) ? "" : number_text(value).text);
}

void estimates_print_csv(FILE *out, const FitReport *r) {
  Arena scratch = {0};
  for (size_t l = 0; l < r->nlists; l++)
    fprintf(out, "%s,", r->lists[l]->name);
  fputs("parameter,units", out);
  for (size_t c = 0; c < ESTIMATE_COLUMNS; c++)
    fprintf(out, ",%s", column_names[c]);
  fprintf(out, ",%s,warnings\n", figure_names[CHI_SQUARE]);
  for (size_t i = 0; i < r->nfits * r->p; i++) {
    for (size_t l = 0; l < r->nlists; l++) {
      quote_csv(out, r->list_values[i / r->p * r->nlists + l]);
      fputc(',', out);
    }
    fprintf(out, "%s,%s", r->names[i % r->p], r->units[i % r->p]);
    for (size_t c = 0; c < ESTIMATE_COLUMNS; c++)
      print_cell(out, r->columns[c][i]);
    print_cell(out, r->figures[CHI_SQUARE][i / r->p]);
    char *warnings = arena_printf(&scratch, "%s", r->warnings[i / r->p]);
    for (char *end = warnings; (end = strchr(end, '\n'));)
      *end = end[1] ? '|' : 0;
    fputc(',', out);
    quote_csv(out, warnings);
    fputc('\n', out);
  }
  arena_free(&scratch);
}
