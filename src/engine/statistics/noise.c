#include "engine/statistics/noise.h"

#include "study/user_model.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

enum { READ_VALUES = 1 << 16 };
#define ROUNDING (160 * DBL_EPSILON)
// Where no case was checked, the error is taken as so many times rtol. The cap keeps a loose
// tolerance from hiding real variation.
#define UNCHECKED_MARGIN 100
#define MOST_UNCHECKED 1e-4
#define MOST_SCATTER 1e-3

// The values that lie within the errors of all the cases so far.
typedef struct {
  double low, high;
  size_t ncases;
} CommonValues;

typedef struct {
  const Result *result;
  ResultVariable *output, *errors; // `errors` is NULL if no case was checked.
  size_t capacity;
  double *values, *bounds, *statuses;
  // There is one for each time. The errors of the unchecked cases are not known yet, and are left
  // out.
  CommonValues *checked, *others;
} Judge;

// An error that leaves a value some digits but is above MOST_SCATTER of it comes from a mesh. That
// is much the same in all cases, and so cannot explain their differences.
static double scatter_of(double value, double error) {
  return fabs(value) > 2 * error ? fmin(error, MOST_SCATTER * fabs(value)) : error;
}

static void narrow(CommonValues *overlap, double value, double error) {
  overlap->low = MAX(overlap->low, value - error);
  overlap->high = MIN(overlap->high, value + error);
  overlap->ncases++;
}

// Gives the largest error of the cases that are ok, or NaN. An unconverged case has no bound.
static int overlap_cases(Judge *j, size_t first, size_t end, double *largest, Error *err) {
  const size_t width = j->output->width;
  for (size_t k = 0; k < width; k++)
    j->checked[k] = j->others[k] = (CommonValues){-INFINITY, INFINITY, 0};
  *largest = NAN;
  for (size_t count; first < end; first += count) {
    count = MIN(end - first, j->capacity);
    if (result_read(j->result, j->output, first, count, j->values, err) ||
        result_read(j->result, result_find(j->result, "status"), first, count, j->statuses, err) ||
        (j->errors && result_read(j->result, j->errors, first, count, j->bounds, err)))
      return -1;
    for (size_t i = 0; i < count; i++) {
      const bool is_bound =
          j->errors && j->statuses[i] == GAMBOL_STATUS_OK && isfinite(j->bounds[i]);
      *largest = is_bound ? fmax(*largest, j->bounds[i]) : *largest;
      for (size_t k = 0; k < width; k++) {
        const double y = j->values[i * width + k];
        if (isfinite(y))
          narrow(&(is_bound ? j->checked : j->others)[k], y,
                 (is_bound ? scatter_of(y, j->bounds[i]) : 0) + ROUNDING * fabs(y));
      }
    }
  }
  return 0;
}

// The error of an unchecked output, relative to its size. A formula may add any offset, so its size
// says nothing of its noise.
static double unchecked_error(const Study *study, const char *output) {
  if (study_derived_named(study, output) || !study_is_solved(study))
    return 0;
  return fmin(UNCHECKED_MARGIN * study_noise(study), MOST_UNCHECKED);
}

int noise_judge(const Study *study, const Result *result, ResultVariable *output, Arena *arena,
                Amendment *varies, Error *err) {
  SCOPED Arena scratch = {0};
  const size_t width = output->width, nlists = study_count_lists(study);
  ResultVariable *errors = result_find(result, arena_printf(&scratch, "%s_error", output->name));
  Judge j = {result, output, errors && errors->error_of ? errors : NULL,
             .capacity = MIN(1 + READ_VALUES / width, study->nsamples)};
  j.values = ARENA_NEW(&scratch, double, j.capacity *width);
  j.bounds = ARENA_NEW(&scratch, double, j.capacity);
  j.statuses = ARENA_NEW(&scratch, double, j.capacity);
  j.checked = ARENA_NEW(&scratch, CommonValues, width);
  j.others = ARENA_NEW(&scratch, CommonValues, width);
  double *flags = ARENA_NEW(arena, double, nlists *width), largest;
  for (size_t list = 0; list < nlists; list++) {
    if (overlap_cases(&j, list * study->nsamples, (list + 1) * study->nsamples, &largest, err))
      return -1;
    for (size_t k = 0; k < width; k++) {
      const CommonValues a = j.checked[k], b = j.others[k];
      const bool is_unknown = a.ncases + b.ncases < 2; // Nothing shows it to be constant.
      const double error = isnan(largest) ? unchecked_error(study, output->name) * fabs(b.low)
                                          : scatter_of(b.low, largest);
      flags[list * width + k] =
          is_unknown || fmax(a.low, b.low - error) > fmin(a.high, b.high + error);
    }
  }
  Dimension *time = ARENA_NEW(arena, Dimension, 1);
  *time = (Dimension){"time", width};
  const Field field = {
      arena_printf(arena, "%s_varies", output->name), "1",
      arena_printf(arena, "Whether %s varies by more than the solver's error", output->name),
      .type = VALUE_FLAG};
  *varies = (Amendment){field, time, output->role == ROLE_SERIES, flags};
  return 0;
}
