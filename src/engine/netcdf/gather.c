#include "engine/netcdf/gather.h"

#include "gambol.h"

#include "base/file.h"
#include "base/number.h"
#include "engine/netcdf/define.h"
#include "engine/netcdf/result.h"
#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// The values of one variable.
typedef struct {
  const NcVariable *variable; // It is NULL if the field is fixed.
  double blank;               // The value of a case that has none.
  double *values;
  // With many values per case, these are packed as they come, without padding, so that the pages
  // in use follow the data. With one, `starts` is NULL and `values` has a place for each row.
  size_t *starts, used;
} Column;

enum { AMENDING_CACHE_BYTES = 1 << 20 };
enum { STATUS, NUMBER, ATTEMPTS, FIRST_FIELD };

typedef struct {
  Record header;
  const char *reason; // It is NULL if the case has none.
} Row;

struct Window {
  const Tiling *tiling;
  const Schema *schema;
  const CaseVariables *variables;
  size_t first, count;
  // The status, number and attempts, then the result's fields, and then the check's.
  Column *columns;
  size_t ncolumns;
  Row *rows;
  Arena reasons;
  void *chunk; // It has room for the largest chunk.
  size_t nlong_reasons;
};

static size_t count_cases(const Schema *schema, const Box *box, size_t first) {
  size_t start[MAX_RANK], count[MAX_RANK];
  return box_place(schema, box, first, start, count);
}

static size_t count_values(const Schema *schema, const Chunk *chunk) {
  return count_cases(schema, &chunk->cases, 0) * grid_size(chunk->grid);
}

static bool has_one_per_case(const Column *column) {
  return column->variable && !column->starts;
}

static Window *window_create(const Tiling *tiling, const CaseVariables *v, Arena *arena) {
  const Survey *survey = tiling->survey;
  const Schema *schema = survey->schema;
  const size_t capacity = count_cases(schema, &tiling->window, 0);
  Window *w = ARENA_NEW(arena, Window, 1);
  *w = (Window){tiling, schema, v,
                .ncolumns = FIRST_FIELD + schema->result.count + schema->check.count};
  Column *column = w->columns = ARENA_NEW(arena, Column, w->ncolumns);
  *column++ = (Column){&v->status, .blank = GAMBOL_STATUS_PENDING};
  *column++ = (Column){.variable = &v->number};
  *column++ = (Column){.variable = &v->attempts};
  size_t chunk_bytes = count_values(schema, &v->reason.chunk) + survey->largest.reason_length;
  for (size_t f = 0; f < schema->result.count; f++, column++) {
    const Field *field = &schema->result.items[f];
    *column =
        (Column){survey_is_fixed(survey, f) ? NULL : &v->result[f], .blank = field_blank(field)};
    if (field->extent == PER_CASE)
      continue;
    column->values = arena_alloc(
        arena, capacity * field_length(field, schema->ntimes, &survey->largest), sizeof(double));
    column->starts = ARENA_NEW(arena, size_t, capacity);
    chunk_bytes = MAX(chunk_bytes, sizeof(double) * count_values(schema, &v->result[f].chunk));
  }
  for (size_t f = 0; f < schema->check.count; f++)
    *column++ = (Column){&v->check[f], .blank = NAN};
  while (column > w->columns)
    if (has_one_per_case(--column))
      column->values = ARENA_NEW(arena, double, capacity);
  w->rows = ARENA_NEW(arena, Row, capacity);
  w->chunk = arena_alloc(arena, chunk_bytes, 1);
  return w;
}

// Empties the window for the cases from `first` on, and gives their number.
static size_t window_move(Window *w, size_t first) {
  w->first = first;
  w->count = count_cases(w->schema, &w->tiling->window, first);
  for (Column *column = w->columns; column < w->columns + w->ncolumns; column++) {
    column->used = 0;
    for (size_t i = 0; has_one_per_case(column) && i < w->count; i++)
      column->values[i] = column->blank;
  }
  for (size_t i = 0; i < w->count; i++)
    w->columns[NUMBER].values[i] = (double)(first + i);
  memset(w->rows, 0, w->count * sizeof *w->rows);
  arena_reset(&w->reasons);
  return w->count;
}

void window_put_result(Window *w, size_t number, const Record *record, int attempts) {
  const Schema *schema = w->schema;
  const size_t row = number - w->first;
  w->columns[STATUS].values[row] = record->status;
  w->columns[ATTEMPTS].values[row] = attempts;
  w->rows[row] = (Row){*record, NULL};
  if (record->reason_length)
    w->rows[row].reason = arena_text(&w->reasons, record_reason(record), record->reason_length);
  const double *values = record_values(record);
  for (size_t f = 0; record->nvalues && f < schema->result.count; f++) {
    Column *column = &w->columns[FIRST_FIELD + f];
    if (column->starts) {
      const size_t length = field_length(&schema->result.items[f], schema->ntimes, record);
      memcpy(column->values + column->used, values, length * sizeof *values);
      column->starts[row] = column->used;
      column->used += length;
      values += length;
    } else {
      if (column->variable)
        column->values[row] = *values;
      values++;
    }
  }
  for (size_t f = 0; record->kind == RECORD_VERIFIED && f < schema->check.count; f++)
    w->columns[FIRST_FIELD + schema->result.count + f].values[row] =
        values[schema->check.items[f].check_index];
}

// The items of a field in one case.
static size_t count_items(const Row *row, const Field *field) {
  return row->header.nvalues ? field_grid(field, 0, &row->header).nitems : 0;
}

// Copies a part of each row's grid to the chunk, and pads it.
static void assemble_chunk(const Window *w, size_t f, size_t first_row, size_t nrows, Grid from,
                           Grid part) {
  const Column *column = &w->columns[FIRST_FIELD + f];
  const size_t width = part.nitems * part.ncomponents, skipped = from.nitems * part.ncomponents;
  double *out = w->chunk;
  for (size_t row = first_row; row < first_row + nrows; row++) {
    const size_t stride =
        count_items(&w->rows[row], &w->schema->result.items[f]) * part.ncomponents;
    const size_t held = stride > skipped ? MIN(stride - skipped, width) : 0;
    const size_t start = column->starts[row] + from.ntimes * stride + skipped;
    if (held == stride && held == width) { // The times follow each other without a gap.
      memcpy(out, column->values + start, grid_size(part) * sizeof *out);
      out += grid_size(part);
      continue;
    }
    for (size_t t = 0; t < part.ntimes; t++)
      for (size_t k = 0; k < width; k++)
        *out++ = k < held ? column->values[start + t * stride + k] : column->blank;
  }
}

// Writes the chunks of a field for the cases from `first` on, and gives their number.
static size_t write_chunks(const Window *w, NcFile *file, size_t f, size_t first) {
  const Schema *schema = w->schema;
  const Field *field = &schema->result.items[f];
  const NcVariable *variable = &w->variables->result[f];
  const Grid whole = field_grid(field, schema->ntimes, &w->tiling->survey->largest);
  const Grid step = variable->chunk.grid;
  size_t start[MAX_RANK], count[MAX_RANK];
  const size_t nrows = box_place(schema, &variable->chunk.cases, first, start, count);
  const Row *rows = w->rows + (first - w->first);

  // A chunk that is left out reads as the variable's _FillValue, which only reals have.
  size_t nitems = variable->chunk.is_chunked && field->type == VALUE_REAL ? 0 : whole.nitems;
  for (const Row *row = rows; row < rows + nrows; row++)
    nitems = count_items(row, field) > nitems ? count_items(row, field) : nitems;

  for (Grid from = {0}; from.ntimes < whole.ntimes; from.ntimes += step.ntimes)
    for (from.nitems = 0; from.nitems < nitems; from.nitems += step.nitems) {
      const Grid part = {MIN(step.ntimes, whole.ntimes - from.ntimes),
                         MIN(step.nitems, whole.nitems - from.nitems), whole.ncomponents};
      assemble_chunk(w, f, first - w->first, nrows, from, part);
      grid_spread(field, from, start + schema->ndimensions);
      grid_spread(field, part, count + schema->ndimensions);
      NC_TRY(file, nc_put_vara_double(file->id, variable->id, start, count, w->chunk));
    }
  return nrows;
}

// Fills `width` bytes. A reason that is too long is cut between two characters, and marked.
static void fit_reason(const Row *row, size_t width, char *out) {
  size_t length = row->header.reason_length;
  memset(out, 0, width);
  if (length > width) {
    length = width - strlen(CUT_MARK);
    while (length && (row->reason[length] & 0xc0) == 0x80)
      length--;
    memcpy(out + length, CUT_MARK, sizeof CUT_MARK - 1);
  }
  if (length)
    memcpy(out, row->reason, length);
}

static void write_long_reason(Window *w, NcFile *file, size_t number) {
  const CaseVariables *v = w->variables;
  const size_t start[] = {w->nlong_reasons++, 0};
  const size_t count[] = {1, w->tiling->survey->largest.reason_length};
  fit_reason(&w->rows[number - w->first], count[1], w->chunk);
  NC_TRY(file, nc_put_var1_int(v->long_reasons.group, v->long_reasons.number, start,
                               &(int){(int)number}));
  NC_TRY(file,
         nc_put_vara_text(v->long_reasons.group, v->long_reasons.text, start, count, w->chunk));
}

// Writes one chunk, unless it is empty, and gives its number of cases.
static size_t write_reasons(Window *w, NcFile *file, size_t first) {
  const NcVariable *variable = &w->variables->reason;
  const size_t width = variable->chunk.grid.nitems;
  size_t start[MAX_RANK] = {0}, count[MAX_RANK];
  const size_t nrows = box_place(w->schema, &variable->chunk.cases, first, start, count);
  const Row *rows = w->rows + (first - w->first);
  bool is_empty = true;
  for (size_t i = 0; i < nrows; i++) {
    is_empty = is_empty && !rows[i].reason;
    if (rows[i].header.reason_length > width)
      write_long_reason(w, file, first + i);
  }
  if (is_empty)
    return nrows;
  for (size_t i = 0; i < nrows; i++)
    fit_reason(&rows[i], width, (char *)w->chunk + i * width);
  count[w->schema->ndimensions] = width;
  NC_TRY(file, nc_put_vara_text(file->id, variable->id, start, count, w->chunk));
  return nrows;
}

static void window_write(Window *w, NcFile *file) {
  const size_t end = w->first + w->count;
  size_t start[MAX_RANK], count[MAX_RANK];
  box_place(w->schema, &w->tiling->window, w->first, start, count);
  for (const Column *column = w->columns; column < w->columns + w->ncolumns; column++)
    if (has_one_per_case(column))
      NC_TRY(file,
             nc_put_vara_double(file->id, column->variable->id, start, count, column->values));
  for (size_t f = 0; f < w->schema->result.count; f++)
    for (size_t first = w->first; w->schema->result.items[f].extent != PER_CASE && first < end;)
      first += write_chunks(w, file, f, first);
  for (size_t first = w->first; first < end;)
    first += write_reasons(w, file, first);
}

static int amend(const Schema *schema, const char *path, Arena *arena, Error *err) {
  Result result;
  // Each variable that is read would keep 16 MB of chunks, of which only the latest are read again.
  nc_set_chunk_cache(AMENDING_CACHE_BYTES, 101, 0.75F);
  if (result_open_in_mode(&result, path, NC_WRITE, arena, err) ||
      schema->amend(schema->context, &result, err))
    return -1;
  NcFile file = {.id = result.id, .arena = arena};
  inventory_write(&file);
  NC_TRY(&file, nc_close(file.id));
  return file.status ? error_set(err, "cannot write '%s': %s", path, nc_explain(&file)) : 0;
}

int gather_write(const Survey *survey, FillWindow *fill, void *context, const char *temporary,
                 const char *path, Error *err) {
  SCOPED Arena arena = {0};
  NcFile file = {.arena = &arena};
  errno = 0;
  NC_TRY(&file, open_unlocked(nc_create, temporary, NC_NETCDF4 | NC_NOCLOBBER, &file.id));
  const Tiling tiling = tiling_create(survey);
  const CaseVariables variables = define_file(&file, &tiling);
  Window *window = window_create(&tiling, &variables, &arena);
  int status = 0;
  for (size_t first = 0, count; !status && !file.status && first < survey->schema->ncases;
       first += count) {
    count = window_move(window, first);
    status = fill(context, window, first, count, err);
    if (!status)
      window_write(window, &file);
  }
  arena_free(&window->reasons);
  NC_TRY(&file, nc_close(file.id));
  arena_reset(&arena);
  if (!status && !file.status && survey->schema->amend)
    status = amend(survey->schema, temporary, &arena, err);
  if (!status && !file.status)
    return file_commit(temporary, path, err);
  unlink(temporary);
  return status ? -1
                : error_set(err, "cannot write '%s' (about %s): %s", path,
                            bytes_text(tiling_file_bytes(&tiling)).text, nc_explain(&file));
}
