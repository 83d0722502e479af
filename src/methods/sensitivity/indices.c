#include "methods/sensitivity/indices.h"

#include "base/difference.h"
#include "engine/statistics/indices.h"
#include "engine/statistics/noise.h"
#include "engine/statistics/statistics.h"
#include "methods/sensitivity/bootstrap.h"
#include "methods/sensitivity/factors.h"

#include <math.h>
#include <string.h>

// S1, ST, S2, their intervals, variance, blocks_used, half_change and varies.
enum { MOST_PER_OUTPUT = 10 };

typedef struct {
  const Study *study;
  const Sensitivity *plan;
  const Result *result;
  ResultVariable *output;
  size_t nlists; // The combinations of the lists' values.
  size_t list;   // The combination that is being read.
  Arena arena;   // It is freed after each output.
  Amendment found[MOST_PER_OUTPUT];
  size_t nfound;
  Error *err;
} Analysis;

static int read_rows(void *context, size_t first, size_t count, double *values, Error *err) {
  const Analysis *a = context;
  return result_read(a->result, a->output, a->list * a->study->nsamples + first, count, values,
                     err);
}

// `rank` is the number of dimensions of factors; `values` are [list][factor ...][time].
static void note(Analysis *a, const char *suffix, Field field, size_t rank, const double *values) {
  const size_t d = a->plan->blocks.nfactors;
  Dimension *own = ARENA_NEW(&a->arena, Dimension, 3);
  own[0] = (Dimension){"parameter", d};
  own[1] = (Dimension){"parameter_2", d};
  if (a->output->role == ROLE_SERIES)
    own[rank++] = (Dimension){"time", a->output->width};
  field.name = arena_printf(&a->arena, "%s_%s", a->output->name, suffix);
  field.doc = arena_printf(&a->arena, "%s of %s", field.doc, a->output->name);
  a->found[a->nfound++] = (Amendment){field, own, rank, values};
}

// Where an index is in the estimator's list: after the first, and so many times the factors.
typedef struct {
  const char *suffix, *doc;
  size_t place, rank;
  bool has_interval;
} Kind;

static const Kind sobol_kinds[] = {{"S1", "First-order Sobol' index", 0, 1, true},
                                   {"ST", "Total Sobol' index", 1, 1, true},
                                   {"S2", "Second-order Sobol' index", 2, 2, true}};
static const Kind morris_kinds[] = {
    {"mu", "Mean elementary effect", 0, 1, false},
    {"mu_star", "Mean absolute elementary effect", 1, 1, true},
    {"morris_sigma", "Spread of the elementary effects", 2, 1, false}};

static bool is_withheld(const Analysis *a, const Estimates *estimates, size_t k) {
  const double nblocks = (double)a->study->nsamples / (double)a->plan->blocks.rows;
  return !estimates->blocks_used[k] ||
         nblocks - estimates->blocks_used[k] > a->plan->max_lost * nblocks * (1 + 1e-12);
}

static double *arrange(Analysis *a, const Estimates *estimates, size_t nindices, size_t first,
                       size_t count, bool interval) {
  const size_t width = a->output->width;
  double *values = ARENA_NEW(&a->arena, double, a->nlists *count *width), *out = values;
  for (const Estimates *e = estimates; e < estimates + a->nlists; e++)
    for (size_t i = first; i < first + count; i++)
      for (size_t k = 0; k < width; k++)
        *out++ = is_withheld(a, e, k) || isnan(e->value[k * nindices + i])
                     ? NAN
                     : (interval ? e->confidence : e->value)[k * nindices + i];
  return values;
}

// The largest change from N/2 to N blocks in any S1 or ST; or in any mu*, relative to the largest
// mu*.
static double half_change(const Analysis *a, const Estimates *e, size_t nindices, size_t k) {
  const bool sobol = a->plan->kind == SENSITIVITY_SOBOL;
  const size_t d = a->plan->blocks.nfactors;
  const double *whole = e->value + k * nindices, *half = e->from_half + k * nindices;
  if (is_withheld(a, e, k) || !(whole[0] > 0))
    return NAN;
  double largest = 0;
  for (size_t i = sobol ? 1 : 1 + d; i < 1 + 2 * d; i++)
    largest = isnan(half[i]) ? INFINITY : fmax(largest, fabs(whole[i] - half[i]));
  double total =
      0; // The total indices add up to 1 or more, unless the samples missed the variation.
  for (size_t j = 0; j < d; j++)
    total += whole[1 + d + j];
  return !sobol ? largest / whole[0] : total < 0.5 ? INFINITY : largest;
}

static void note_estimates(Analysis *a, const Estimates *estimates, size_t nindices) {
  const bool sobol = a->plan->kind == SENSITIVITY_SOBOL;
  const size_t d = a->plan->blocks.nfactors, width = a->output->width;
  const char *units = sobol ? "1" : a->output->units;
  for (size_t i = 0; i < (sobol && !a->plan->blocks.second_order ? 2U : 3U); i++) {
    const Kind *kind = &(sobol ? sobol_kinds : morris_kinds)[i];
    for (int interval = 0; interval <= kind->has_interval; interval++) {
      const char *doc =
          arena_printf(&a->arena, "%s%s", kind->doc, interval ? ", half-width at 95%," : "");
      note(a, arena_printf(&a->arena, "%s%s", kind->suffix, interval ? "_conf" : ""),
           (Field){.units = units, .doc = doc}, kind->rank,
           arrange(a, estimates, nindices, 1 + kind->place * d, kind->rank == 2 ? d * d : d,
                   interval));
    }
  }
  double *used = ARENA_NEW(&a->arena, double, a->nlists *width),
         *change = ARENA_NEW(&a->arena, double, a->nlists *width);
  for (size_t list = 0; list < a->nlists; list++)
    for (size_t k = 0; k < width; k++) {
      used[list * width + k] = estimates[list].blocks_used[k];
      change[list * width + k] = half_change(a, &estimates[list], nindices, k);
    }
  if (sobol)
    note(a, "variance", (Field){.units = variance_units(a->output, &a->arena), .doc = "Variance"},
         0, arrange(a, estimates, nindices, 0, 1, false));
  note(a, "blocks_used",
       (Field){.units = "1", .doc = "Blocks used for the indices", .type = VALUE_INTEGER}, 0, used);
  note(a, "half_change",
       (Field){.units = "1", .doc = "Largest change from N/2 to N in the indices"}, 0, change);
}

// Blanks the indices of a constant output. The first is the variance or the largest mu*. If that is
// exactly 0, the others are right already.
static void clear_indices(double *indices, size_t count) {
  for (size_t i = 1; indices[0] != 0 && i < count; i++)
    indices[i] = NAN;
  indices[0] = 0;
}

static int find_estimates(Analysis *a, const Resamples *resamples) {
  const Study *study = a->study;
  const Estimator estimator = a->plan->kind == SENSITIVITY_SOBOL
                                  ? sobol_estimator(&a->plan->blocks)
                                  : morris_estimator(&a->plan->blocks);
  Amendment *varies = &a->found[a->nfound++];
  if (noise_judge(study, a->result, a->output, &a->arena, varies, a->err))
    return -1;
  const Responses responses = {a->output->width, read_rows, a};
  Estimates *estimates = ARENA_NEW(&a->arena, Estimates, a->nlists);
  for (a->list = 0; a->list < a->nlists; a->list++)
    if (bootstrap_estimate(&estimator, resamples, &responses, &a->arena, &estimates[a->list],
                           a->err))
      return -1;
  for (size_t i = 0; i < a->nlists * responses.width; i++)
    if (!varies->values[i])
      clear_indices(estimates[i / responses.width].value + i % responses.width * estimator.nindices,
                    estimator.nindices);
  note_estimates(a, estimates, estimator.nindices);
  return 0;
}

// How far the slope is from the one-sided ones, or what noise could hide across so short a step.
static double doubt_of(double slope, const double y[3], double first, double second, double noise) {
  const double gap =
      fmax(fabs(slope - (y[1] - y[0]) / first), fabs(slope - (y[2] - y[0]) / second));
  return isnan(slope) ? NAN : fmax(gap, noise * fabs(y[0]) / fmin(fabs(first), fabs(second)));
}

// The rows are the start, then two more for each parameter.
static int find_derivatives(Analysis *a) {
  const Study *study = a->study;
  const size_t width = a->output->width;
  double *y = ARENA_NEW(&a->arena, double, study->nsamples *width);
  double *slopes = ARENA_NEW(&a->arena, double, a->nlists * a->plan->blocks.nfactors * width),
         *out = slopes;
  double *doubts = ARENA_NEW(&a->arena, double, a->nlists * a->plan->blocks.nfactors * width);
  for (a->list = 0; a->list < a->nlists; a->list++) {
    if (read_rows(a, 0, study->nsamples, y, a->err))
      return -1;
    const double *moved = y + width;
    for (size_t v = 0; v < study->nvaried; v++) {
      if (setting_is_axis(study->varied[v]))
        continue;
      const double *x = study->varied[v]->values;
      const double first = x[1] - x[0], second = x[2] - x[0];
      for (size_t k = 0; k < width; k++) {
        const double at[] = {y[k], moved[k], moved[width + k]};
        *out = three_point_slope(at[0], first, at[1], second, at[2]) + 0.0;
        doubts[out - slopes] = doubt_of(*out, at, first, second, study_noise(study));
        out++;
      }
      moved += 2 * width;
    }
  }
  const char *units = a->output->units;
  note(a, "derivative", (Field){.units = units, .doc = "Derivative, per SI unit of the parameter,"},
       1, slopes);
  note(a, "derivative_conf", (Field){.units = units, .doc = "Error estimate for the derivative"}, 1,
       doubts);
  return 0;
}

int indices_add(const void *context, const Result *result, Error *err) {
  const Study *study = context;
  const Sensitivity *plan = study->plan;
  int status =
      statistics_add(study, result, plan->blocks.rows, err) ||
      indices_add_factors(study, result, "parameter", err) ||
      (plan->blocks.second_order && indices_add_factors(study, result, "parameter_2", err));
  const Resamples resamples =
      resamples_create(study->nsamples / plan->blocks.rows, study->seed, result->arena);
  for (size_t i = 0; !status && i < study_count_results(study); i++) {
    Analysis a = {study,
                  plan,
                  result,
                  result_find(result, study_result_name(study, i)),
                  study_count_lists(study),
                  .err = err};
    if (a.output->role != ROLE_IMPACT)
      status =
          plan->kind == SENSITIVITY_LOCAL ? find_derivatives(&a) : find_estimates(&a, &resamples);
    if (!status)
      status = amend_add(result, a.found, a.nfound, err);
    arena_free(&a.arena);
  }
  return status ? -1 : 0;
}
