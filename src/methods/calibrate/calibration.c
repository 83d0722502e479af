#include "methods/calibrate/calibration.h"

#include "base/arrays.h"
#include "methods/outcome.h"
#include "study/cases.h"
#include "study/conditions.h"

#include <math.h>

enum { TIGHTENING = 100 };
#define TIGHTEST_RTOL 1e-14

const Setting *parameter_setting(const Calibration *cal, size_t parameter) {
  const size_t p = cal->nunknowns;
  return cal->unknowns[parameter < p ? parameter : cal->specimens[(parameter - p) / 2].first]
      .setting;
}

const char *parameter_name(const Calibration *cal, size_t parameter, Arena *arena) {
  if (parameter < cal->nunknowns)
    return cal->unknowns[parameter].name;
  return arena_printf(arena, "%s%s", parameter_setting(cal, parameter)->name,
                      (parameter - cal->nunknowns) % 2 ? "_spread" : "");
}

// Specimens start alike, since they are expected to end near each other.
double calibration_start(const Study *study, size_t sample, size_t unknown) {
  const Calibration *cal = study->plan;
  const Setting *s = cal->unknowns[unknown].setting;
  const bool on_grid = study->design == DESIGN_GRID && s->count > 1;
  if (s->fill == FILL_TABLE)
    return s->values[sample];
  if (!isnan(s->start) && (sample == 0 || !(on_grid || study->draws)))
    return s->start;
  if (study->draws)
    return case_sample_value(study, s, sample);
  if (!on_grid)
    return distribution_quantile(&s->distribution, 0.5);
  for (size_t later = cal->unknowns[unknown].varied + 1; later < study->nvaried; later++)
    if (study->varied[later]->is_unknown && study->varied[later]->count)
      sample /= study->varied[later]->count;
  return distribution_grid_point(&s->distribution, sample % s->count, s->count);
}

// Gives a copy of the experiment's study in which each list has only this fit's value.
static Study narrow(const Study *study, size_t experiment, double *varied, Arena *arena) {
  Study own = study->experiments[experiment].study;
  own.settings = ARRAY_COPY(arena, own.settings, own.nsettings);
  for (size_t v = 0; v < study->nvaried; v++) {
    Setting *s = &own.settings[study->varied[v] - study->settings];
    if (s->fill == FILL_LIST) {
      s->values = &varied[v];
      s->count = 1;
    }
  }
  return own;
}

void calibration_find_used(const Study *study, size_t fit, bool *is_used) {
  const Calibration *cal = study->plan;
  bool lists_choices = false;
  for (size_t a = 0; a < study->naxes; a++)
    lists_choices |= study->axes[a]->param->type == PARAM_CHOICE;
  SCOPED Arena scratch = {0};
  memset(is_used, !lists_choices, cal->nunknowns);
  for (size_t e = 0; lists_choices && e < study->nexperiments; e++) {
    double *varied = ARENA_NEW(&scratch, double, study->nvaried);
    place_lists(study, fit, varied);
    const Study own = narrow(study, e, varied, &scratch);
    for (size_t j = 0; j < cal->nunknowns; j++) {
      const Setting *s = &own.settings[cal->unknowns[j].setting - study->settings];
      is_used[j] |= s->is_in_formula || study_uses(&own, s);
    }
  }
}

double *calibration_values(const Study *study, size_t fit, const double *unknowns,
                           const double *new_specimens, Arena *arena) {
  const Calibration *cal = study->plan;
  const size_t width = study->nvaried, nrows = cal->nspecimens ? study->nexperiments : 1;
  double *rows = ARENA_NEW(arena, double, nrows *width);
  for (size_t e = 0; e < nrows; e++) {
    double *row = rows + e * width;
    place_lists(study, fit, row);
    for (size_t set = 0; new_specimens && set < cal->nspecimens; set++)
      row[cal->unknowns[cal->specimens[set].first].varied] = new_specimens[set];
    for (size_t j = 0; j < cal->nunknowns; j++)
      if (cal->unknowns[j].experiment == ALL_EXPERIMENTS || cal->unknowns[j].experiment == e)
        row[cal->unknowns[j].varied] = unknowns[j];
  }
  return rows;
}

double tighter_rtol(double rtol) {
  return fmax(rtol / TIGHTENING, TIGHTEST_RTOL);
}

void setup_values(const Study *study, const Setup *setup, const double *varied, bool is_tight,
                  double *values) {
  const Study *own = &study->experiments[setup->experiment].study;
  if (calibration_of(study)->nspecimens)
    varied += setup->experiment * study->nvaried;
  for (size_t v = 0; v < own->nvaried; v++) {
    const Setting *s = own->varied[v];
    size_t shared = 0;
    while (s->fill != FILL_TABLE && study->varied[shared] - study->settings != s - own->settings)
      shared++;
    values[v] = s->fill == FILL_TABLE ? s->values[setup->sample % s->count] : varied[shared];
    if (is_tight && strcmp(s->key, "solver.rtol") == 0)
      values[v] = tighter_rtol(values[v]);
  }
}
