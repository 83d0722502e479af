#include "gather/gather.h"

#include "base/file.h"
#include "base/number.h"
#include "gambol.h"
#include "gather/define.h"
#include "gather/result.h"

#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_BYTES = 32 << 20, BOOKKEEPING_BYTES = 64 }; // the latter per case

// The values of one variable for the cases of the window.
typedef struct {
  const NcVariable *variable;
  size_t width; // values per case; 0 if the variable is written elsewhere
  double blank; // where a case has none
  double *values;
} Column;

enum { STATUS, NUMBER, ATTEMPTS, FIRST_FIELD };

struct Window {
  const Survey *survey;
  size_t capacity, first, count;
  Column *columns; // those above, the result's fields, the check's fields
  size_t ncolumns;
  char *reasons;
  uint32_t *nimpacts;
};

static void create_window(Window *w, const Survey *survey, const CaseVariables *v, Arena *arena) {
  const Schema *schema = survey->schema;
  *w = (Window){.survey = survey,
                .ncolumns = FIRST_FIELD + schema->result.count + schema->check.count};
  Column *column = w->columns = ARENA_NEW(arena, Column, w->ncolumns);
  *column++ = (Column){&v->status, 1, GAMBOL_STATUS_PENDING, NULL};
  *column++ = (Column){&v->number, 1, 0, NULL};
  *column++ = (Column){&v->attempts, 1, 0, NULL};
  for (size_t f = 0; f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    *column++ = (Column){
        &v->result[f],
        survey_is_fixed(survey, f) ? 0 : field_length(field, schema->ntimes, &survey->largest),
        field_blank(field), NULL};
  }
  for (size_t f = 0; f < schema->check.count; f++)
    *column++ = (Column){&v->check[f], 1, NAN, NULL};

  size_t bytes = BOOKKEEPING_BYTES + survey->largest.reason_length;
  for (size_t c = 0; c < w->ncolumns; c++)
    bytes += w->columns[c].width * sizeof(double);
  w->capacity =
      1 + WINDOW_BYTES / bytes < schema->ncases ? 1 + WINDOW_BYTES / bytes : schema->ncases;
  for (size_t c = 0; c < w->ncolumns; c++)
    w->columns[c].values = ARENA_NEW(arena, double, w->capacity * w->columns[c].width);
  w->reasons = arena_alloc(arena, w->capacity, survey->largest.reason_length);
  w->nimpacts = ARENA_NEW(arena, uint32_t, w->capacity);
}

static void clear_window(Window *w, size_t first) {
  const size_t left = w->survey->schema->ncases - first;
  w->first = first;
  w->count = left < w->capacity ? left : w->capacity;
  for (const Column *column = w->columns; column < w->columns + w->ncolumns; column++)
    for (size_t i = 0; i < w->count * column->width; i++)
      column->values[i] = column->blank;
  for (size_t i = 0; i < w->count; i++)
    w->columns[NUMBER].values[i] = (double)(first + i);
  memset(w->reasons, 0, w->count * w->survey->largest.reason_length);
}

void window_put_result(Window *w, size_t number, const Record *record, int attempts) {
  const Schema *schema = w->survey->schema;
  const size_t row = number - w->first;
  w->columns[STATUS].values[row] = record->status;
  w->columns[ATTEMPTS].values[row] = attempts;
  w->nimpacts[row] = record->nimpacts;
  memcpy(w->reasons + row * w->survey->largest.reason_length, record_reason(record),
         record->reason_length);
  const double *values = record_values(record);
  for (size_t f = 0; record->nvalues && f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    const Column *column = &w->columns[FIRST_FIELD + f];
    if (field->extent == PER_CASE) {
      if (column->width)
        column->values[row] = *values;
      values++;
      continue;
    }
    // Each frame is padded on its own.
    const size_t pieces = is_per_node(field->extent) ? schema->ntimes : 1;
    const size_t length = field_length(field, schema->ntimes, record) / pieces;
    for (size_t p = 0; p < pieces; p++)
      memcpy(column->values + row * column->width + p * (column->width / pieces),
             values + p * length, length * sizeof *values);
    values += pieces * length;
  }
}

// A value that only one solve has, such as the end of an impact, differs without bound.
static double largest_difference(const double *a, const double *b, size_t length) {
  double largest = 0;
  for (size_t k = 0; k < length; k++) {
    if (!isnan(a[k]) != !isnan(b[k]))
      return INFINITY;
    largest = fmax(largest, fabs(a[k] - b[k]));
  }
  return largest;
}

void window_put_check(Window *w, size_t number, const Record *tight, double state_change) {
  const Schema *schema = w->survey->schema;
  const size_t row = number - w->first;
  const Column *errors = &w->columns[FIRST_FIELD + schema->result.count];
  const Field *error = schema->check.items;
  for (size_t f = 0, at = 0; f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    const Column *column = &w->columns[FIRST_FIELD + f];
    const size_t length = field_length(field, schema->ntimes, tight);
    const bool compares =
        tight->nvalues && (field->extent != PER_IMPACT || tight->nimpacts == w->nimpacts[row]);
    if (error->error_of && strcmp(error->error_of, field->name) == 0)
      errors[error++ - schema->check.items].values[row] =
          compares ? largest_difference(column->values + row * column->width,
                                        record_values(tight) + at, length)
                   : INFINITY;
    at += length;
  }
  errors[schema->check.count - 1].values[row] = state_change;
}

static Slabs slabs_of(const Window *w, const NcVariable *variable) {
  return (Slabs){variable->lengths, w->survey->schema->ndimensions, variable->rank, w->first,
                 .end = w->first + w->count};
}

static void write_window(NcFile *file, const Window *w, const NcVariable *reason) {
  for (const Column *column = w->columns; column < w->columns + w->ncolumns; column++)
    for (Slabs s = slabs_of(w, column->variable); column->width && slabs_next(&s);)
      NC_TRY(file, nc_put_vara_double(file->id, column->variable->id, s.start, s.count,
                                      column->values + (s.first - w->first) * column->width));
  for (Slabs s = slabs_of(w, reason); slabs_next(&s);)
    NC_TRY(file,
           nc_put_vara_text(file->id, reason->id, s.start, s.count,
                            w->reasons + (s.first - w->first) * w->survey->largest.reason_length));
}

static int amend(const Schema *schema, const char *path, Arena *arena, Error *err) {
  Result result;
  if (result_open_to_amend(&result, path, arena, err) ||
      schema->amend(schema->context, &result, err))
    return -1;
  NcFile file = {.id = result.id};
  NC_TRY(&file, nc_close(file.id));
  return file.status ? error_set(err, "cannot write '%s': %s", path, nc_explain(&file)) : 0;
}

int gather_write(const Survey *survey, FillWindow *fill, void *context, const char *temporary,
                 const char *path, Error *err) {
  Arena arena = {0};
  NcFile file = {.arena = &arena};
  errno = 0;
  NC_TRY(&file, nc_create(path_absolute(temporary, &arena), NC_NETCDF4 | NC_NOCLOBBER, &file.id));
  const CaseVariables variables = define_file(&file, survey);
  Window window;
  create_window(&window, survey, &variables, &arena);
  int status = 0;
  for (size_t first = 0; !status && !file.status && first < survey->schema->ncases;
       first += window.count) {
    clear_window(&window, first);
    status = fill(context, &window, first, window.count, err);
    if (!status)
      write_window(&file, &window, &variables.reason);
  }
  NC_TRY(&file, nc_close(file.id));
  arena_reset(&arena);
  if (!status && !file.status && survey->schema->amend)
    status = amend(survey->schema, temporary, &arena, err);
  arena_free(&arena);
  if (!status && !file.status)
    return file_commit(temporary, path, err);
  unlink(temporary);
  return status ? -1
                : error_set(err, "cannot write '%s' (about %s): %s", path,
                            bytes_text(survey_file_bytes(survey)).text, nc_explain(&file));
}
