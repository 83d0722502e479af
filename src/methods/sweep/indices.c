#include "methods/sweep/indices.h"

#include "base/arrays.h"
#include "engine/statistics/indices.h"
#include "engine/statistics/noise.h"
#include "methods/sweep/chaos.h"
#include "study/ranges.h"

#include <math.h>
#include <sys/param.h>

enum { FEWEST_SAMPLES = 16, TILE_VALUES = 1 << 20, TILE_TIMES = 1024 };
enum { S1, S1_CONF, ST, ST_CONF, Q2, VARIANCE, USED, VARIES, NFOUND };

typedef struct {
  const Study *study;
  const Result *result;
  ChaosSample sample; // The first samples, if there are more than a fit takes.
  ResultVariable *output;
  double *values[VARIES];
  const double *varies;
} Analyser;

// Some times of one value of the lists.
typedef struct {
  size_t list, first, ntimes;
  double *y;     // [sample][time], as in the file.
  size_t *times; // Those that are fitted, counted from `first`.
  size_t nfitted;
  size_t *rows; // The samples that have a value at each of those.
  size_t nrows;
} Stretch;

static bool has_enough(size_t count, size_t n) {
  return count >= FEWEST_SAMPLES && (double)(n - count) <= DEFAULT_MAX_LOST * (double)n;
}

// The times are taken in turn, as long as the samples that they lose between them are few.
static void choose_values(const Analyser *a, Stretch *s) {
  const size_t n = a->sample.n;
  for (s->nrows = 0; s->nrows < n; s->nrows++)
    s->rows[s->nrows] = s->nrows;
  for (size_t k = 0; k < s->ntimes; k++) {
    const size_t place = s->list * a->output->width + s->first + k;
    size_t count = 0;
    for (size_t i = 0; i < s->nrows; i++)
      count += isfinite(s->y[s->rows[i] * s->ntimes + k]) != 0;
    if (!a->varies[place])
      a->values[VARIANCE][place] = 0;
    if (!a->varies[place] || !has_enough(count, n))
      continue;
    s->times[s->nfitted++] = k;
    count = 0;
    for (size_t i = 0; i < s->nrows; i++)
      if (isfinite(s->y[s->rows[i] * s->ntimes + k]))
        s->rows[count++] = s->rows[i];
    s->nrows = count;
  }
}

// Gives the values of a time a mean of 0 and a mean square of 1. Returns their standard deviation.
static double standardise(const Stretch *s, size_t k, double *y) {
  const double origin = s->y[s->rows[0] * s->ntimes + k], n = (double)s->nrows;
  double mean = 0, size = 0, squares = 0;
  for (size_t i = 0; i < s->nrows; i++) {
    y[i] = s->y[s->rows[i] * s->ntimes + k] - origin;
    mean += y[i] / n;
    size = fmax(size, fabs(y[i]));
  }
  for (size_t i = 0; size > 0 && i < s->nrows; i++) {
    y[i] = (y[i] - mean) / size;
    squares += y[i] * y[i] / n;
  }
  for (size_t i = 0; size > 0 && i < s->nrows; i++)
    y[i] /= sqrt(squares);
  return size * sqrt(squares);
}

static void store(Analyser *a, const Stretch *s, size_t time, const ChaosIndices *found,
                  double sd) {
  const size_t width = a->output->width, d = a->sample.nfactors, k = s->first + time;
  const bool is_good = found->q2 >= LEAST_Q2;
  a->values[USED][s->list * width + k] = (double)s->nrows;
  a->values[Q2][s->list * width + k] = found->q2;
  a->values[VARIANCE][s->list * width + k] = sd * sd * (is_good ? found->variance : 1);
  for (size_t j = 0; is_good && j < d; j++) {
    const size_t place = (s->list * d + j) * width + k;
    a->values[S1][place] = found->shares[j];
    a->values[ST][place] = found->shares[d + j];
    a->values[S1_CONF][place] = found->half_widths[j];
    a->values[ST_CONF][place] = found->half_widths[d + j];
  }
}

static int analyse_stretch(Analyser *a, Stretch s, Error *err) {
  SCOPED Arena scratch = {0};
  const size_t n = a->sample.n;
  s.y = ARENA_NEW(&scratch, double, n *s.ntimes);
  s.times = ARENA_NEW(&scratch, size_t, s.ntimes);
  s.rows = ARENA_NEW(&scratch, size_t, n);
  if (result_read_some_times(a->result, a->output, s.list * a->study->nsamples, n, s.first,
                             s.ntimes, s.y, err))
    return -1;
  choose_values(a, &s);
  if (!s.nfitted)
    return 0;
  ChaosSample kept = a->sample;
  double *u = ARENA_NEW(&scratch, double, kept.nranges *s.nrows);
  for (size_t i = 0; i < kept.nranges * s.nrows; i++)
    u[i] = a->sample.u[i / s.nrows * n + s.rows[i % s.nrows]];
  kept.u = u;
  kept.n = s.nrows;
  double *y = ARENA_NEW(&scratch, double, s.nfitted *s.nrows);
  double *sd = ARENA_NEW(&scratch, double, s.nfitted);
  for (size_t i = 0; i < s.nfitted; i++)
    sd[i] = standardise(&s, s.times[i], y + i * s.nrows);
  const ChaosIndices *found = chaos_indices(&kept, y, s.nfitted, &scratch);
  for (size_t i = 0; i < s.nfitted; i++)
    if (sd[i] > 0) // Else it varies only in samples that were not taken.
      store(a, &s, s.times[i], &found[i], sd[i]);
  return 0;
}

static void list_indices(Analyser *a, size_t nlists, Amendment *found, Arena *arena) {
  static const char *const suffixes[] = {"S1", "S1_conf",  "ST",          "ST_conf",
                                         "q2", "variance", "samples_used"};
  static const char *const docs[] = {"First-order Sobol' index",
                                     "First-order Sobol' index, half-width at 95%,",
                                     "Total Sobol' index",
                                     "Total Sobol' index, half-width at 95%,",
                                     "Cross-validated share that the fit explains in the variance",
                                     "Variance",
                                     "Samples used in the fit"};
  const ResultVariable *output = a->output;
  Dimension *own = ARENA_NEW(arena, Dimension, 2);
  own[0] = (Dimension){"parameter", a->sample.nfactors};
  own[1] = (Dimension){"time", output->width};
  for (size_t i = 0; i < VARIES; i++) {
    const bool is_index = i <= ST_CONF;
    const size_t count = nlists * output->width * (is_index ? own[0].length : 1);
    a->values[i] = array_of_nans(arena, count);
    const Field field = {arena_printf(arena, "%s_%s", output->name, suffixes[i]),
                         i == VARIANCE ? variance_units(output, arena) : "1",
                         .doc = arena_printf(arena, "%s of %s", docs[i], output->name)};
    found[i] = (Amendment){field, own + !is_index, (size_t)is_index + (output->role == ROLE_SERIES),
                           a->values[i]};
  }
}

static int analyse_output(Analyser *a, Error *err) {
  SCOPED Arena arena = {0};
  const size_t nlists = study_count_lists(a->study), width = a->output->width;
  const size_t most = MIN(TILE_VALUES / a->sample.n, TILE_TIMES);
  Amendment found[NFOUND];
  list_indices(a, nlists, found, &arena);
  if (noise_judge(a->study, a->result, a->output, &arena, &found[VARIES], err))
    return -1;
  a->varies = found[VARIES].values;
  for (size_t list = 0; list < nlists; list++)
    for (size_t first = 0; first < width; first += most)
      if (analyse_stretch(a, (Stretch){list, first, .ntimes = MIN(most, width - first)}, err))
        return -1;
  return amend_add(a->result, found, NFOUND, err);
}

int chaos_add_indices(const Study *study, const Result *result, Error *err) {
  SCOPED Arena arena = {0};
  const Factors *factors = &study->factors;
  const size_t d = study->nranges, n = MIN(study->nsamples, chaos_most_samples(d));
  const Setting **ranges = ARENA_NEW(&arena, const Setting *, d);
  double *u = ARENA_NEW(&arena, double, d *n);
  for (size_t v = 0, j = 0; v < study->nvaried; v++)
    if (study->varied[v]->fill == FILL_SAMPLED)
      ranges[j++] = study->varied[v];
  for (size_t i = 0; i < d * n; i++)
    u[i] = sampler_draw(&study->sampler, i % n, i / n);
  Analyser a = {study, result,
                .sample = {ranges, factors->of_range, d, factors->count, u, n, NULL}};
  chaos_prepare(&a.sample, &arena);
  int status = indices_add_factors(study, result, "parameter", err);
  for (size_t i = 0; !status && i < study_count_results(study); i++) {
    a.output = result_find(result, study_result_name(study, i));
    if (a.output->role == ROLE_CASE || a.output->role == ROLE_SERIES)
      status = analyse_output(&a, err);
  }
  return status;
}
