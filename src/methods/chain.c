#include "methods/chain.h"

#include "base/number.h"
#include "base/text/table_stored.h"
#include "engine/netcdf/result.h"
#include "engine/resume/contents.h"
#include "engine/resume/ledger.h"
#include "methods/trial.h"
#include "study/method.h"

#include <csv.h>
#include <math.h>

// As in a stored table, each line starts with an empty cell, so that none can look like a comment.
static void write_word(FILE *out, const char *word) {
  fputc(',', out);
  csv_fwrite(out, word, strlen(word));
}

static int write_value(FILE *out, const Result *result, ResultVariable *v, size_t number,
                       Error *err) {
  double value;
  if (result_read(result, v, number, 1, &value, err))
    return -1;
  if (v->is_text)
    write_word(out, v->words[(size_t)value]);
  else
    fprintf(out, ",%s", number_text(value).text);
  return 0;
}

// A result has one fit for each combination of its lists, and `best_fit` marks the one to draw
// from.
static int find_best_fit(const Result *result, size_t *best, size_t *nfits, Error *err) {
  const ResultVariable *v = result_find(result, "best_fit");
  double *marks;
  *best = 0;
  *nfits = 1;
  for (size_t d = 0; v && d < v->rank; d++)
    *nfits *= v->lengths[d];
  if (!v || result_read_whole(result, v, *nfits, &marks, err))
    return v ? -1 : 0;
  while (*best < *nfits && marks[*best] != 1)
    ++*best;
  return *best < *nfits ? 0 : error_set(err, "'%s' has no finished fit to draw from", result->path);
}

// Reads a figure that only a posterior has, or else gives NULL.
static int read_figure(const Result *result, const char *name, size_t nfits, double **values,
                       Error *err) {
  const ResultVariable *v = result_find(result, name);
  *values = NULL;
  return v && !v->key ? result_read_whole(result, v, nfits, values, err) : 0;
}

static bool has_code(const char *lines, WarningCode code) {
  SCOPED Arena scratch = {0};
  return strstr(arena_printf(&scratch, "\n%s\n", lines),
                arena_printf(&scratch, "\n%s\n", code.name));
}

// The report of the new study knows nothing of the fit, so its doubts are raised here.
static int check_fit(const Result *result, size_t best, size_t nfits, Error *err) {
  const ResultVariable *stored = result_find(result, "fit_warning_codes");
  double *is_converged, *too_narrow;
  const char **codes = NULL;
  if (read_figure(result, "posterior_converged", nfits, &is_converged, err) ||
      read_figure(result, "posterior_too_narrow", nfits, &too_narrow, err) ||
      (stored && !stored->key && result_read_texts(result, stored, nfits, &codes, err)))
    return -1;
  if (is_converged && is_converged[best] == 0)
    return error_set(err,
                     "the posterior in '%s' did not converge, so its draws are not to be trusted",
                     result->path);
  if (too_narrow && too_narrow[best] > 1)
    tell_warning(CODE(posterior_too_narrow),
                 "the posterior in '%s' is too narrow, so its draws understate the uncertainty; "
                 "see its report",
                 result->path);
  if (!is_converged && codes && has_code(codes[best], CODE(unidentifiable)))
    tell_warning(CODE(unidentifiable),
                 "the data of '%s' do not fix all its unknowns, so its draws are only a guide; "
                 "'method: posterior' draws such unknowns correctly",
                 result->path);
  return 0;
}

// A column holds the draws of an unknown, or else the value that a list has at the best fit.
typedef struct {
  const char *name;
  const double *draws;
  ResultVariable *list;
} DrawnColumn;

typedef struct {
  DrawnColumn *columns;
  size_t ncolumns, nstored;
  size_t number; // The number of a case that belongs to the best fit.
} FitDraws;

// A fit stores joint draws as `<unknown>_draws`, in random order. They are NaN for an unknown that
// its law does not use.
static int read_draws(const Result *result, FitDraws *fit, Error *err) {
  size_t best, nfits;
  if (find_best_fit(result, &best, &nfits, err))
    return -1;
  if (check_fit(result, best, nfits, err))
    return -1;
  *fit = (FitDraws){.number = best * (result->ncases / nfits)};
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    const char *suffix = strrchr(v->name, '_');
    DrawnColumn column = {v->name, .list = v};
    double *draws;
    if (!v->key && v->rank && suffix && strcmp(suffix, "_draws") == 0) {
      const size_t count = v->lengths[v->rank - 1];
      if (result_read_whole(result, v, nfits * (fit->nstored ? fit->nstored : count), &draws, err))
        return -1;
      if (!count || isnan(draws[best * count]))
        continue;
      fit->nstored = count;
      column = (DrawnColumn){arena_text(result->arena, v->name, (size_t)(suffix - v->name)),
                             .draws = draws + best * count};
    } else if (!v->key || v->role != ROLE_LABEL || v->dimension + 1 == result->ndimensions) {
      continue;
    }
    *ARENA_PUSH(result->arena, fit->columns, fit->ncolumns) = column;
  }
  return fit->nstored ? 0
                      : error_set(err,
                                  "the fit in '%s' has no draws; see its report, and run it again "
                                  "if it is of an earlier release",
                                  result->path);
}

static int write_draws(FILE *out, const Result *result, size_t count, Error *err) {
  FitDraws fit;
  if (read_draws(result, &fit, err))
    return -1;
  if (count > fit.nstored)
    tell_warning(CODE(draws_repeated), "'%s' holds %zu draws, so they are repeated to make %zu",
                 result->path, fit.nstored, count);
  for (size_t c = 0; c < fit.ncolumns; c++)
    write_word(out, fit.columns[c].name);
  for (size_t row = 0; row < count; row++) {
    fputc('\n', out);
    for (const DrawnColumn *c = fit.columns; c < fit.columns + fit.ncolumns; c++)
      if (c->draws)
        fprintf(out, ",%s", number_text(c->draws[row % fit.nstored]).text);
      else if (write_value(out, result, c->list, fit.number, err))
        return -1;
  }
  return 0;
}

typedef struct {
  ResultVariable **inputs;
  size_t ninputs, ncases; // Only the first `ncases` cases are taken.
} InputChoice;

// Where samples repeat under each value of the lists, they are taken once, and without the lists.
static InputChoice select_inputs(const Result *result, bool takes_lists) {
  const ResultVariable *sample = result_find(result, "sample");
  ResultVariable *first = result->variables, *end = first + result->nvariables;
  bool has_samples = false;
  for (const ResultVariable *v = first; !takes_lists && sample && v < end; v++)
    has_samples |= v->key && v->role == ROLE_LABEL && v->dimension == sample->dimension &&
                   sample->role == ROLE_LABEL;
  InputChoice s = {ARENA_NEW(result->arena, ResultVariable *, (size_t)(end - first)),
                   .ncases = has_samples ? sample->lengths[0] : result->ncases};
  for (ResultVariable *v = first; v < end; v++)
    if (result_is_varied(v) &&
        (!has_samples || (v->role == ROLE_LABEL && v->dimension == sample->dimension)))
      s.inputs[s.ninputs++] = v;
  return s;
}

// Reads a mark that a search has put on its cases. *marks is NULL if the result has none such.
static int read_marks(const Result *result, const char *name, double **marks, Error *err) {
  const ResultVariable *v = method_of_result(result)->search ? result_find(result, name) : NULL;
  *marks = NULL;
  return v && v->role == ROLE_CASE && !v->key
             ? result_read_whole(result, v, result->ncases, marks, err)
             : 0;
}

static int write_cases(FILE *out, const Result *result, Error *err) {
  double *best, *feasible;
  if (read_marks(result, "best", &best, err) || read_marks(result, "feasible", &feasible, err))
    return -1;
  const InputChoice s = select_inputs(result, best);
  size_t counts[NSTATUSES];
  if (best && result_count_statuses(result, counts, err))
    return -1;
  if (best && counts[GAMBOL_STATUS_PENDING])
    tell_warning(CODE(search_unfinished),
                 "the search of '%s' is not finished, so these are its best cases so far",
                 result->path);
  if (!s.ninputs)
    return error_set(err, "'%s' varies no parameter", result->path);
  for (size_t c = 0; c < s.ninputs; c++)
    write_word(out, s.inputs[c]->name);
  size_t nrows = 0;
  for (size_t number = 0; number < s.ncases; number++) {
    if (best && (best[number] != 1 || (feasible && feasible[number] != 1)))
      continue;
    fputc('\n', out);
    for (size_t c = 0; c < s.ninputs; c++)
      if (write_value(out, result, s.inputs[c], number, err))
        return -1;
    nrows++;
  }
  return nrows ? 0 : error_set(err, "'%s' has no best case, since none is feasible", result->path);
}

static int write_rows(FILE *out, const Result *result, size_t ndraws, Error *err) {
  const bool is_fit = *result_attribute(result, DATA_ATTRIBUTE);
  if (is_fit && !ndraws)
    return error_set(
        err, "'%s' is a fit; say how many draws to take from it, as in {from: FILE, draws: 200}",
        result->path);
  if (ndraws && !is_fit)
    return error_set(err, "'%s' is no fit, so there is nothing to draw from; leave out 'draws'",
                     result->path);
  return is_fit ? write_draws(out, result, ndraws, err) : write_cases(out, result, err);
}

// Gives the table of the stored run, or NULL unless that run asked for the same rows.
static const char *stored_rows(const char *result_path, const Study *study, Arena *arena) {
  Ledger ledger;
  if (!result_path || ledger_open(&ledger, result_path, arena, &(Error){""}))
    return NULL;
  const Study *stored = ledger.study;
  const bool is_same = stored->is_chained && strcmp(stored->table_path, study->table_path) == 0 &&
                       stored->ndraws == study->ndraws;
  return is_same ? stored->table_text : NULL;
}

static const char *read_rows(const StudySource *source, const Study *study, const char *path,
                             Arena *arena, Error *err) {
  const char *rows = file_exists(path) ? NULL : stored_rows(source->result_path, study, arena);
  if (rows)
    return rows;
  SCOPED Arena scratch = {0};
  CLOSING Result result = {0};
  if (result_open(&result, path, &scratch, err))
    return NULL;
  Text text;
  FILE *out = text_open(&text);
  const int status = write_rows(out, &result, study->ndraws, err);
  fputc('\n', out);
  rows = text_close(&text, &scratch);
  return status ? NULL : stored_table_write(rows, (TableLayout){1, ','}, arena);
}

StudySource chain_source(const char *study_path, const char *result_path) {
  return (StudySource){study_path, .read_rows = read_rows, .find_series = trial_find_series,
                       .result_path = result_path};
}
