#include "engine/netcdf/chunks.h"

#include "base/memory.h"
#include <sys/param.h>

// A window is larger than the usual one if there would be too many, since each costs a read from
// every journal.
enum { USUAL_WINDOW_BYTES = 24 << 20, MOST_WINDOWS = 128, BOOKKEEPING_BYTES = 96 };
#define MEMORY_SHARE 0.125

// These sizes are in values. A chunk costs as much time as a few thousand values do.
enum { USUAL_CHUNK = 4096, SMALL_CHUNK = 512, SCALAR_CHUNK = 16384, REASON_CHUNK = 65536 };
// One time or one case is read with about this fraction of the others, or less.
enum { TIME_PIECES = 16, CASE_PIECES = 32, FEWEST_ITEMS = 8 };
enum { PADDING_DEFLATES_BY = 150, METADATA_BYTES = 65536 };

static size_t count_pieces(size_t length, size_t piece) {
  return piece < length ? 1 + (length - 1) / MAX(piece, 1) : 1;
}

// The length of equal pieces, of at most `most`, that cover `length`.
static size_t even_piece(size_t length, size_t most) {
  return count_pieces(length, count_pieces(length, most));
}

// Gives a box of roughly `wanted` cases. The last dimensions are whole and the one before them is
// cut at a power of two, so a box for fewer cases always tiles one for more. A chunk that juts out
// of its dimension takes its full room on the disk. With `is_snug` that wastes at most a sixteenth.
static Box box_of_cases(const Schema *schema, size_t wanted, bool is_snug) {
  Box box = {0};
  size_t d = schema->ndimensions, size = 1;
  for (; d > 0 && size * schema->dimensions[d - 1].length <= 2 * wanted; d--)
    size *= box.lengths[d - 1] = schema->dimensions[d - 1].length;
  for (size_t before = 0; before < d; before++)
    box.lengths[before] = 1;
  if (d == 0)
    return box;
  const size_t length = schema->dimensions[d - 1].length;
  for (size_t cut = 2; cut * size <= wanted; cut *= 2)
    if (!is_snug || 16 * ((cut - length % cut) % cut) <= length)
      box.lengths[d - 1] = cut;
  return box;
}

size_t box_place(const Schema *schema, const Box *box, size_t first, size_t *start, size_t *count) {
  size_t ncases = 1;
  for (size_t d = schema->ndimensions; d-- > 0;) {
    const size_t length = schema->dimensions[d].length;
    start[d] = first % length;
    first /= length;
    ncases *= count[d] = MIN(box->lengths[d], length - start[d]);
  }
  return ncases;
}

Tiling tiling_create(const Survey *survey) {
  const Schema *schema = survey->schema;
  const double per_case =
      (double)(BOOKKEEPING_BYTES + survey_reason_width(survey) +
               sizeof(double) * (schema->check.count +
                                 fields_length(schema->result, schema->ntimes, &survey->largest)));
  const double bytes =
      fmin(fmax(USUAL_WINDOW_BYTES, per_case * (double)schema->ncases / MOST_WINDOWS),
           MEMORY_SHARE * memory_per_rank());
  const size_t ncases = 1 + (size_t)(bytes / per_case);
  return (Tiling){survey, ncases, box_of_cases(schema, ncases, false)};
}

static Box box_of_chunk(const Tiling *tiling, size_t wanted, bool is_snug) {
  return box_of_cases(tiling->survey->schema, MIN(MAX(wanted, 1), tiling->window_cases), is_snug);
}

// Deflating dense numbers saves a fifth and takes thirty times as long as writing them. So only
// what is repetitive, or mostly padding, is deflated.
Chunk chunk_of_field(const Tiling *tiling, const Field *field, bool is_repetitive) {
  const Survey *survey = tiling->survey;
  const Schema *schema = survey->schema;
  const Grid whole = field_grid(field, schema->ntimes, &survey->largest);
  const size_t nvalues = schema->ncases * grid_size(whole);
  if (nvalues <= USUAL_CHUNK || (field->extent == PER_CASE && !is_repetitive))
    return (Chunk){tiling->window, whole, false, false};
  if (field->extent == PER_CASE)
    return (Chunk){box_of_chunk(tiling, SCALAR_CHUNK, false), whole, true, true};

  Grid grid = whole;
  const bool is_padded = survey_is_mostly_padding(survey, field);
  if (is_padded) // Most cases then lie in the first chunk, and the empty ones are not stored.
    grid.nitems =
        even_piece(whole.nitems, MAX(FEWEST_ITEMS, (size_t)(2 * survey_mean_items(survey, field))));
  const size_t per_time = grid.nitems * grid.ncomponents;
  const size_t ntimes =
      MAX(count_pieces(whole.ntimes, TIME_PIECES), SMALL_CHUNK / per_time / schema->ncases);
  grid.ntimes = even_piece(whole.ntimes, MIN(ntimes, MAX(1, USUAL_CHUNK / per_time)));
  const size_t ncases = MIN(USUAL_CHUNK / grid_size(grid),
                            MAX(schema->ncases / CASE_PIECES, SMALL_CHUNK / grid_size(grid)));
  return (Chunk){box_of_chunk(tiling, ncases, !is_padded), grid, true, is_padded};
}

Chunk chunk_of_reason(const Tiling *tiling) {
  const size_t width = survey_reason_width(tiling->survey);
  return (Chunk){box_of_chunk(tiling, REASON_CHUNK / width, false), {1, width, 1}, true, true};
}

// The room that chunks take along a dimension, over its length.
static double overhang(size_t length, size_t piece) {
  return (double)(count_pieces(length, piece) * piece) / (double)length;
}

static double values_per_case(const Tiling *tiling, const Field *field) {
  const Schema *schema = tiling->survey->schema;
  const Grid whole = field_grid(field, schema->ntimes, &tiling->survey->largest);
  const Chunk chunk = chunk_of_field(tiling, field, false);
  double count = (double)grid_size(whole);
  if (chunk.is_deflated)
    return survey_mean_length(tiling->survey, field) + count / PADDING_DEFLATES_BY;
  if (!chunk.is_chunked)
    return count;
  for (size_t d = 0; d < schema->ndimensions; d++)
    count *= overhang(schema->dimensions[d].length, chunk.cases.lengths[d]);
  return count * overhang(whole.ntimes, chunk.grid.ntimes);
}

// What is repetitive deflates to nearly nothing.
double tiling_file_bytes(const Tiling *tiling) {
  const Schema *schema = tiling->survey->schema;
  double per_case = sizeof(int), rest = METADATA_BYTES; // The int is the case's number.
  for (size_t f = 0; f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    if (!survey_is_fixed(tiling->survey, f) && field->type != VALUE_MASK)
      per_case += (field->type == VALUE_REAL ? 8 : 4) * values_per_case(tiling, field);
  }
  for (const Label *label = schema->labels; label < schema->labels + schema->nlabels; label++)
    rest += label->dimension == FIXED ? 8 : 8 * (double)schema->dimensions[label->dimension].length;
  const size_t nchecked = schema_verifies_few(schema) && schema->ncases > USUAL_CHUNK
                              ? schema->nverified
                              : schema->ncases;
  return rest + per_case * (double)schema->ncases + 8 * (double)(schema->check.count * nchecked);
}
