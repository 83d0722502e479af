// Groups the rows of a file of measurements into setups, each of which needs one case.
#include "base/hash.h"
#include "base/number.h"
#include "methods/calibrate/read/data.h"
#include "study/user_model.h"

#include <math.h>
#include <stdlib.h>

// NaN comes last.
static int compare_cells(const DataRow *a, const DataRow *b, size_t count) {
  for (size_t k = 0; k < count; k++) {
    const double x = a->cells[k], y = b->cells[k];
    if (isnan(x) || isnan(y) ? !isnan(x) != !isnan(y) : x != y)
      return x < y || isnan(y) ? -1 : 1;
  }
  return 0;
}

static int by_conditions_and_line(const void *first, const void *second) {
  const DataRow *a = first, *b = second;
  const int order = compare_cells(a, b, a->nconditions);
  return order ? order : a->line - b->line;
}

static int by_time_and_value(const void *first, const void *second) {
  const Measurement *a = first, *b = second;
  const double x[] = {(double)a->quantity, (double)a->time, (double)a->impact, a->value, a->sigma};
  const double y[] = {(double)b->quantity, (double)b->time, (double)b->impact, b->value, b->sigma};
  int order = 0;
  for (size_t k = 0; !order && k < sizeof x / sizeof *x; k++)
    order = number_compare(&x[k], &y[k]);
  return order ? order : a->observation < b->observation ? -1 : 1;
}

static void warn_of_reductions(const Sheet *s) {
  const Study *study = s->reader->study;
  for (size_t i = 0; i < study->outputs.count; i++) {
    const Output *output = &study->outputs.items[i];
    if (output->kind >= OUTPUT_MAX && output->kind <= OUTPUT_FINAL)
      diagnose_warning(s->reader->log, s->file->header, CODE(reduction_span_extended),
                       "%s is that of the span from %g to %g s in every row, since these data "
                       "have times beyond the study's; give it a file of its own, or set 'time'",
                       output->name, study->times[0], study->times[study->ntimes - 1]);
  }
}

// Where no column is always filled, a row that lacks its value is a blank line.
static void warn_of_gaps(const Sheet *s) {
  bool has_impacts = false;
  for (size_t m = 0; m < s->nmeasured; m++)
    has_impacts |= s->measured[m].span == SPAN_IMPACT;
  for (size_t i = 1; has_impacts && !s->nconditions && i < s->nrows; i++)
    if (s->rows[i].line > s->rows[i - 1].line + 1)
      diagnose_warning(s->reader->log, (Place){s->file->header.file, s->rows[i].line - 1, 0},
                       CODE(blank_line_ignored),
                       "this line counts as no impact; for one that was not measured, write NaN");
}

// The experiment's output times are those of its data, and the first and last of the study's own.
static void set_times(const Sheet *s) {
  Study *study = s->reader->study;
  double *times = ARENA_NEW(s->reader->arena, double, s->nrows + 2);
  size_t count = 0;
  for (const DataRow *row = s->rows; row < s->rows + s->nrows; row++)
    if (row->observation != SIZE_MAX && !isnan(row->cells[time_cell(s)]))
      times[count++] = row->cells[time_cell(s)];
  const double first = study->ntimes ? study->times[0] : INFINITY;
  const double last = study->ntimes ? study->times[study->ntimes - 1] : 0;
  if (study->ntimes) {
    times[count++] = first;
    times[count++] = last;
  }
  if (!count && study_is_solved(study))
    diagnose_error(s->reader->log, s->file->header,
                   "these data have no times, so the study needs its own, as in 'time: 1.5'");
  study_set_times(study, times, count);
  study->reduce_from = times[0];
  if (count && (times[0] < first || times[study->ntimes - 1] > last))
    warn_of_reductions(s);
  study->time_text = count ? times_text(times, study->ntimes, s->reader->arena) : NULL;
}

static void add_measurements(const Sheet *s, const DataRow *row, size_t impact) {
  Calibration *cal = s->calibration;
  const Study *study = s->reader->study;
  cal->observations[row->observation].setup = cal->nsetups;
  for (const Measured *m = s->measured; m < s->measured + s->nmeasured; m++) {
    const double *cells = &row->cells[s->cell_of[m->column]];
    if (isnan(cells[0]))
      continue;
    const double *time = m->span != SPAN_TIME
                             ? study->times
                             : bsearch(&row->cells[time_cell(s)], study->times, study->ntimes,
                                       sizeof *time, number_compare);
    *ARENA_PUSH(s->reader->arena, cal->measurements, cal->nmeasurements) =
        (Measurement){row->observation,
                      m->quantity,
                      m->slot,
                      (size_t)(time - study->times),
                      m->span == SPAN_IMPACT ? impact : 0,
                      cells[0],
                      cells[1],
                      m->is_relative && isnan(cells[1]) ? m->sigma : 0};
  }
}

// The stamp covers what is measured and in which order. So a release that reads or sorts the data
// in another way solves the cases again, and never takes one stored value for another.
static uint64_t stamp_setup(const Sheet *s, size_t experiment, const DataRow *row, size_t first) {
  const Calibration *cal = s->calibration;
  uint64_t stamp = hash_random(HASH_START, experiment);
  for (size_t k = 0; k < s->nconditions; k++) {
    const Setting *condition = s->conditions[k];
    stamp = hash_text(stamp, condition->name);
    stamp = setting_has_words(condition) ? hash_text(stamp, condition->words[(size_t)row->cells[k]])
                                         : hash_random(stamp, bits_of(row->cells[k]));
  }
  for (size_t i = first; i < cal->nmeasurements; i++) {
    const Measurement *m = &cal->measurements[i];
    stamp = hash_text(stamp, cal->quantities[m->quantity].name);
    stamp = hash_random(hash_random(stamp, bits_of(s->reader->study->times[m->time])), m->impact);
  }
  return stamp;
}

void add_setups(const Sheet *s, size_t experiment) {
  Calibration *cal = s->calibration;
  Arena *arena = s->reader->arena;
  size_t nsetups = 0;
  set_times(s);
  warn_of_gaps(s);
  for (size_t k = 0; k < s->nconditions; k++)
    s->conditions[k]->values = ARENA_NEW(arena, double, s->nrows);
  qsort(s->rows, s->nrows, sizeof *s->rows, by_conditions_and_line);
  for (size_t start = 0, end = 0; start < s->nrows; start = end) {
    const size_t first = cal->nmeasurements;
    for (; end < s->nrows && !compare_cells(&s->rows[start], &s->rows[end], s->nconditions); end++)
      if (s->rows[end].observation != SIZE_MAX)
        add_measurements(s, &s->rows[end], end - start);
    if (cal->nmeasurements == first)
      continue;
    qsort(cal->measurements + first, cal->nmeasurements - first, sizeof(Measurement),
          by_time_and_value);
    for (size_t k = 0; k < s->nconditions; k++) {
      s->conditions[k]->values[nsetups] = s->rows[start].cells[k];
      s->conditions[k]->count = nsetups + 1;
    }
    *ARENA_PUSH(arena, cal->setups, cal->nsetups) =
        (Setup){experiment, nsetups++, first, cal->nmeasurements - first,
                stamp_setup(s, experiment, &s->rows[start], first)};
    s->reader->study->stamp =
        hash_random(s->reader->study->stamp, cal->setups[cal->nsetups - 1].stamp);
  }
  s->reader->study->nsamples = nsetups;
}

void order_setups(Reader *r) {
  Calibration *cal = r->study->plan;
  Setup *setups = ARENA_NEW(r->arena, Setup, cal->nsetups);
  Measurement *measurements = ARENA_NEW(r->arena, Measurement, cal->nmeasurements);
  size_t nsetups = 0, count = 0;
  for (int is_held_out = 0; is_held_out < 2; is_held_out++) {
    cal->nfitted_setups = nsetups;
    cal->nfitted = count;
    for (const Setup *s = cal->setups; s < cal->setups + cal->nsetups; s++) {
      if (cal->is_held_out[s->experiment] != is_held_out)
        continue;
      setups[nsetups] = *s;
      setups[nsetups].first = count;
      for (size_t i = s->first; i < s->first + s->count; i++) {
        measurements[count++] = cal->measurements[i];
        cal->observations[cal->measurements[i].observation].setup = nsetups;
      }
      nsetups++;
    }
  }
  cal->setups = setups;
  cal->measurements = measurements;
}
