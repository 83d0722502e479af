#include "methods/calibrate/replay.h"

#include "methods/calibrate/calibration.h"

#include <math.h>

// Reads the value at which the start ended, or the one at which it began if it found no point.
static int read_value_of(const Result *result, size_t row, const char *name, double *value,
                         Error *err) {
  const char *names[] = {name, arena_printf(result->arena, "%s_start", name)};
  *value = NAN;
  for (size_t n = 0; n < 2 && isnan(*value); n++) {
    ResultVariable *v = result_find(result, names[n]);
    if (!v || v->role == ROLE_OTHER || v->width != 1)
      return error_set(err, "the file has been altered: the values of %s are missing", name);
    if (result_read(result, v, row, 1, value, err))
      return -1;
  }
  return 0;
}

// Gives the calibration_values of a row, or NULL after an error. A held-out experiment gets the
// mean of the specimens.
static const double *read_point(const Result *result, size_t row, const Study *study, Error *err) {
  const Calibration *cal = study->plan;
  double *unknowns = ARENA_NEW(result->arena, double, cal->nunknowns);
  double *means = ARENA_NEW(result->arena, double, cal->nspecimens);
  for (size_t j = 0; j < cal->nunknowns; j++)
    if (read_value_of(result, row, cal->unknowns[j].name, &unknowns[j], err))
      return NULL;
  for (size_t set = 0; set < cal->nspecimens; set++)
    for (size_t k = 0; k < cal->specimens[set].count; k++)
      means[set] += unknowns[cal->specimens[set].first + k] / (double)cal->specimens[set].count;
  double *varied = calibration_values(study, 0, unknowns, means, result->arena);
  for (size_t i = 0; i < study->nvaried * (cal->nspecimens ? study->nexperiments : 1); i++) {
    const Setting *s = study->varied[i % study->nvaried];
    if (!s->is_unknown && read_value_of(result, row, s->name, &varied[i], err))
      return NULL;
  }
  return varied;
}

int calibration_pin(const Result *result, size_t row, size_t observation, Study *study,
                    Error *err) {
  const Calibration *cal = study->plan;
  if (observation >= cal->nobservations)
    return error_set(err, "there is no observation %zu; the last is %zu", observation,
                     cal->nobservations - 1);
  const Setup *setup = &cal->setups[cal->observations[observation].setup];
  Study own = study->experiments[setup->experiment].study;
  const double *varied = read_point(result, row, study, err);
  double *values = ARENA_NEW(result->arena, double, own.nvaried);
  if (!varied)
    return -1;
  setup_values(study, setup, varied, false, values);
  for (size_t v = 0; v < own.nvaried; v++) {
    own.varied[v]->fill = FILL_FIXED;
    own.varied[v]->values = &values[v];
    own.varied[v]->count = 1;
  }
  own.nvaried = own.naxes = 0;
  own.nsamples = own.ncases = 1;
  own.design = DESIGN_GRID;
  *study = own;
  return 0;
}
