#include "engine/statistics/statistics.h"

#include "engine/netcdf/amend.h"
#include "engine/statistics/column.h"

#include <sys/param.h>

// A tile holds the columns of some lists and times. A longer column comes in pieces, and its
// quantiles are those of the first. So the memory has a bound, whatever the size of the sample.
enum { TILE_VALUES = MOST_FOR_QUANTILES, READ_VALUES = 1 << 16, MOST_COLUMNS = 1 << 14 };
enum { EXPECTED, SD = 2, QUANTILES = 4, SAMPLES = 6, NSTATISTICS }; // An interval follows each.

typedef struct {
  const Study *study;
  const Result *result;
  size_t rows, nlists;
  SampleKind kind;
  size_t length; // The length of a column in the tile.
  double *tile, *read;
  size_t *places; // Where in the tile each case that was read goes, or SIZE_MAX.
  PowerSums *sums;
  PartlySorted sorted;
} Describer;

typedef struct {
  size_t first_list, nlists, first_time, ntimes, first_sample, nsamples;
} Tile;

static size_t draws_per_block(const Describer *d) {
  return MIN(d->rows, 2);
}

static size_t place_in_tile(const Describer *d, const Tile *t, size_t number) {
  const size_t list = number / d->study->nsamples, sample = number % d->study->nsamples;
  const size_t row = sample % d->rows, draw = sample / d->rows * draws_per_block(d) + (row > 0);
  if (row && row + 1 < d->rows)
    return SIZE_MAX;
  return (list - t->first_list) * t->ntimes * d->length + draw - t->first_sample;
}

// The tile is [list][time][sample], and the file [list][sample][time].
static int read_tile(Describer *d, ResultVariable *output, const Tile *t, Error *err) {
  const size_t per_list = d->study->nsamples, draws = draws_per_block(d);
  const size_t end = (t->first_list + t->nlists - 1) * per_list +
                     (t->first_sample + t->nsamples) / draws * d->rows;
  size_t first = t->first_list * per_list + t->first_sample / draws * d->rows;
  for (size_t count; first < end; first += count) {
    count = MIN(end - first, READ_VALUES / t->ntimes);
    if (result_read_some_times(d->result, output, first, count, t->first_time, t->ntimes, d->read,
                               err))
      return -1;
    for (size_t i = 0; i < count; i++)
      d->places[i] = place_in_tile(d, t, first + i);
    for (size_t k = 0; k < t->ntimes; k++)
      for (size_t i = 0; i < count; i++)
        if (d->places[i] != SIZE_MAX)
          d->tile[d->places[i] + k * d->length] = d->read[i * t->ntimes + k];
  }
  return 0;
}

static void store(double *const *values, size_t which, size_t place, Statistic statistic) {
  values[which][place] = statistic.value;
  values[which + 1][place] = statistic.half_width;
}

// `values` are those of the tile's lists, at all of `width` times.
static void describe_tile(Describer *d, const Tile *t, size_t width, double *const *values) {
  const size_t nquantiles = d->study->nquantiles;
  for (size_t c = 0; c < t->nlists * t->ntimes; c++) {
    const size_t list = c / t->ntimes, k = t->first_time + c % t->ntimes;
    const double *column = d->tile + c * d->length;
    power_sums_add(&d->sums[c], d->kind, column, t->first_sample, t->nsamples);
    store(values, EXPECTED, list * width + k, power_sums_expected(&d->sums[c], d->kind));
    store(values, SD, list * width + k, power_sums_sd(&d->sums[c], d->kind));
    values[SAMPLES][list * width + k] = tally_count(&d->sums[c].linear);
    if (t->first_sample)
      continue;
    column_prepare(&d->sorted, column, t->nsamples);
    for (size_t q = 0; q < nquantiles; q++)
      store(values, QUANTILES, (list * nquantiles + q) * width + k,
            column_quantile(&d->sorted, d->kind, column, t->nsamples, d->study->quantiles[q]));
  }
}

static int describe_output(Describer *d, ResultVariable *output, Amendment *found, Error *err) {
  SCOPED Arena scratch = {0};
  const size_t width = output->width, ncolumns = MIN(TILE_VALUES / d->length, MOST_COLUMNS);
  const size_t most_lists = MIN(MAX(ncolumns / width, 1), d->nlists);
  double *values[NSTATISTICS];
  for (size_t s = 0; s < NSTATISTICS; s++)
    found[s].values = values[s] = arena_alloc(
        &scratch, most_lists * width * (s / 2 == QUANTILES / 2 ? d->study->nquantiles : 1), 8);
  for (Tile t = {0}; t.first_list < d->nlists; t.first_list += t.nlists) {
    t.nlists = MIN(most_lists, d->nlists - t.first_list);
    for (t.first_time = 0; t.first_time < width; t.first_time += t.ntimes) {
      t.ntimes = MIN(ncolumns, width - t.first_time);
      for (t.first_sample = 0; t.first_sample < d->kind.size; t.first_sample += t.nsamples) {
        t.nsamples = MIN(d->length, d->kind.size - t.first_sample);
        if (read_tile(d, output, &t, err))
          return -1;
        describe_tile(d, &t, width, values);
      }
    }
    if (amend_write(d->result, found, NSTATISTICS, t.first_list, t.nlists, err))
      return -1;
  }
  return 0;
}

static void list_statistics(const ResultVariable *output, bool is_condition, Dimension quantile,
                            Amendment *found, Arena *arena) {
  const char *const suffixes[] = {"expected", "sd", "quantiles", "samples"};
  const char *const docs[] = {is_condition ? "Probability" : "Expected value", "Standard deviation",
                              "Quantiles", "Samples that have a value"};
  Dimension *own = ARENA_NEW(arena, Dimension, 2);
  own[0] = quantile;
  own[1] = (Dimension){"time", output->width};
  for (size_t s = 0; s < NSTATISTICS; s++) {
    const bool has_quantile = s / 2 == QUANTILES / 2;
    const Field field = {
        arena_printf(arena, "%s_%s%s", output->name, suffixes[s / 2], s % 2 ? "_conf" : ""),
        s == SAMPLES ? "1" : output->units,
        arena_printf(arena, "%s%s of %s", docs[s / 2], s % 2 ? ", half-width at 95%," : "",
                     output->name),
        .type = s == SAMPLES ? VALUE_INTEGER : VALUE_REAL};
    found[s] = (Amendment){field, own + !has_quantile,
                           (size_t)has_quantile + (output->role == ROLE_SERIES), NULL};
  }
}

static bool is_condition(const Study *study, const char *name) {
  const Derived *derived = study_derived_named(study, name);
  return derived && derived->reduction == OUTPUT_SERIES &&
         study_is_condition(study, &derived->source.formula);
}

static Describer describer_create(const Study *study, const Result *result, size_t rows,
                                  Arena *arena) {
  Describer d = {study, result, rows, .nlists = study_count_lists(study)};
  d.kind = (SampleKind){study->nsamples / rows * draws_per_block(&d),
                        .is_even = study->sampler.kind == SAMPLER_SOBOL};
  d.length = MIN(d.kind.size, TILE_VALUES);
  const size_t ncolumns = MIN(d.nlists * study->ntimes, MOST_COLUMNS);
  d.tile = ARENA_NEW(arena, double, MIN(ncolumns * d.length, TILE_VALUES));
  d.read = ARENA_NEW(arena, double, READ_VALUES);
  d.places = ARENA_NEW(arena, size_t, READ_VALUES);
  d.sums = ARENA_NEW(arena, PowerSums, ncolumns);
  d.sorted =
      (PartlySorted){ARENA_NEW(arena, double, d.length), ARENA_NEW(arena, char, d.length), 0};
  return d;
}

int statistics_add(const Study *study, const Result *result, size_t rows, Error *err) {
  if (!study->nquantiles)
    return 0;
  SCOPED Arena arena = {0};
  Describer d = describer_create(study, result, rows, &arena);
  Dimension quantile = {"quantile", study->nquantiles};
  while (result_find(result, quantile.name)) // The study's own name comes first.
    quantile.name = arena_printf(&arena, "%s_", quantile.name);
  ResultVariable **outputs = ARENA_NEW(&arena, ResultVariable *, study_count_results(study));
  Amendment *found = ARENA_NEW(&arena, Amendment, study_count_results(study) * NSTATISTICS);
  size_t count = 0;
  for (size_t i = 0; i < study_count_results(study); i++) {
    ResultVariable *output = result_find(result, study_result_name(study, i));
    if (output->role != ROLE_CASE && output->role != ROLE_SERIES)
      continue;
    list_statistics(output, is_condition(study, output->name), quantile,
                    found + count * NSTATISTICS, &arena);
    outputs[count++] = output;
  }
  if (amend_define(result, found, count * NSTATISTICS, err) ||
      amend_add_plain(result, &(Field){quantile.name, "1", .doc = QUANTILE_DOC}, &quantile, 1,
                      study->quantiles, err))
    return -1;
  for (size_t i = 0; i < count; i++) {
    d.kind.is_condition = is_condition(study, outputs[i]->name);
    if (describe_output(&d, outputs[i], found + i * NSTATISTICS, err))
      return -1;
  }
  return 0;
}
