#include "methods/calibrate/conclusion.h"

#include "base/arrays.h"
#include "base/hash.h"
#include "base/number.h"

#include <stdarg.h>
#include <stdlib.h>

Conclusion conclusion_create(const Calibration *cal, size_t ndraws, Arena *arena) {
  const size_t count = count_parameters(cal), n = cal->nmeasurements;
  Conclusion c = {.correlation = array_of_nans(arena, count * count),
                  .draws = array_of_nans(arena, ndraws * draw_width(cal)),
                  .fitted = array_of_nans(arena, n),
                  .sigma = array_of_nans(arena, n),
                  .bands = {array_of_nans(arena, n), array_of_nans(arena, n)},
                  .freedom = NAN,
                  .reduced_chi_square = NAN,
                  .held_out_error = NAN,
                  .held_out_coverage = NAN,
                  .posterior = {.log_evidence = NAN, .too_narrow = NAN},
                  .warnings = "",
                  .codes = "",
                  .notes = ""};
  for (int f = 0; f < NFIGURES; f++)
    c.figures[f] =
        f < FIGURE_AT_BOUND ? array_of_nans(arena, count) : ARENA_NEW(arena, double, count);
  for (size_t i = 0; i < n; i++) {
    const Measurement *m = &cal->measurements[i];
    c.sigma[i] = m->share > 0 ? fmax(m->sigma, m->share * fabs(m->value)) : m->sigma;
  }
  return c;
}

void inquiry_warn(const Inquiry *q, WarningCode code, const char *format, ...) {
  SCOPED Arena scratch = {0};
  Text text;
  va_list args;
  va_start(args, format);
  vfprintf(text_open(&text), format, args);
  va_end(args);
  char *line = text_close(&text, &scratch);
  for (char *end = line; (end = strchr(end, '\n'));) // The reason of a failure may have several.
    *end = ' ';
  fprintf(q->warnings, "%s\n", line);
  fprintf(q->codes, "%s\n", code.name);
}

uint64_t inquiry_key(const Inquiry *q, const char *purpose) {
  return hash_random(hash_text(HASH_START, purpose), q->starts->study->seed);
}

static double weighted_quantile(const WeightedValue *sorted, size_t count, double weight_below) {
  size_t i = 0;
  while (i + 1 < count && (weight_below -= sorted[i].weight) > 0)
    i++;
  return sorted[i].value;
}

double describe_sample(Conclusion *c, size_t parameter, WeightedValue *sample, size_t count) {
  qsort(sample, count, sizeof *sample, number_compare);
  double total = 0, mean = 0, squares = 0;
  for (const WeightedValue *v = sample; v < sample + count; v++)
    if (v->weight > 0) {
      const double offset = v->value - mean;
      total += v->weight;
      mean += offset * v->weight / total;
      squares += v->weight * offset * (v->value - mean);
    }
  c->figures[FIGURE_ESTIMATE][parameter] = mean;
  c->figures[FIGURE_STANDARD_ERROR][parameter] = sqrt(fmax(squares, 0) / total);
  c->figures[FIGURE_LOWER][parameter] = weighted_quantile(sample, count, 0.025 * total);
  c->figures[FIGURE_UPPER][parameter] = weighted_quantile(sample, count, 0.975 * total);
  return weighted_quantile(sample, count, 0.5 * total);
}

void correlate_draws(const Inquiry *q, size_t first) {
  const size_t count = count_parameters(q->cal), width = draw_width(q->cal);
  const double *draws = q->found->draws, *end = draws + q->ndraws * width;
  SCOPED Arena scratch = {0};
  double *means = ARENA_NEW(&scratch, double, 2 * count), *squares = means + count;
  for (size_t a = 0; first < count && a < count; a++) {
    for (const double *draw = draws; draw < end; draw += width)
      means[a] += draw[a] / (double)q->ndraws;
    for (const double *draw = draws; draw < end; draw += width)
      squares[a] += pow(draw[a] - means[a], 2);
  }
  for (size_t a = first; a < count; a++)
    for (size_t b = 0; b <= a; b++) {
      double sum = 0;
      for (const double *draw = draws; draw < end; draw += width)
        sum += (draw[a] - means[a]) * (draw[b] - means[b]);
      q->found->correlation[a * count + b] = q->found->correlation[b * count + a] =
          a == b ? 1 : sum / sqrt(squares[a]) / sqrt(squares[b]);
    }
}

static void forget(const Inquiry *q, size_t column) {
  const size_t count = count_parameters(q->cal);
  for (size_t k = 0; k < q->ndraws; k++)
    q->found->draws[k * draw_width(q->cal) + column] = NAN;
  for (int f = 0; column < count && f < NFIGURES; f++)
    q->found->figures[f][column] = f < FIGURE_AT_BOUND ? NAN : 0;
  for (size_t b = 0; column < count && b < count; b++)
    q->found->correlation[column * count + b] = q->found->correlation[b * count + column] = NAN;
}

void forget_unused(const Inquiry *q) {
  const Objective *o = &q->starts->objective;
  for (size_t j = 0; j < q->cal->nunknowns; j++)
    if (!fit_uses(o, q->fit, j))
      forget(q, j);
  for (size_t set = 0; set < q->cal->nspecimens; set++)
    if (!fit_uses(o, q->fit, q->cal->specimens[set].first)) {
      forget(q, centre_column(q->cal, set));
      forget(q, centre_column(q->cal, set) + 1);
      forget(q, new_specimen_column(q->cal, set));
    }
}
