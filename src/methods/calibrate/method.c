// The method `calibrate`: fits the study's ranges to measured data.
#include "study/method.h"
#include "base/answer.h"
#include "base/number.h"
#include "base/text/json.h"
#include "engine/netcdf/result.h"
#include "methods/calibrate/inference.h"
#include "methods/calibrate/posterior/posterior.h"
#include "methods/calibrate/read/data.h"
#include "methods/calibrate/write/report.h"
#include "methods/calibrate/write/result.h"
#include "methods/outcome.h"
#include "methods/pilot.h"

enum { TYPICAL_ITERATIONS = 15, TYPICAL_GENERATIONS = 100 }; // the latter of the first one's size
enum { TYPICAL_SAMPLING_ROUNDS = 6 };

static void search(UNUSED const Study *study, Evaluator *evaluator, Outcome *outcome) {
  const FitInference *inference = infer(evaluator, outcome->arena);
  outcome->schema = fit_schema(inference, outcome->arena);
  outcome->records = fit_records(&inference->starts, outcome->arena);
}

// How many trial points a search takes cannot be known beforehand, so this is for a typical one.
// The pilot runs its cases of each experiment, at random points.
static void check(const Study *study, const char *path, size_t npilot, Arena *arena) {
  const Calibration *cal = study->plan;
  const size_t nfits = study_count_lists(study);
  printf("%s is valid: %zu fit%s of %zu unknown%s to %zu value%s in %zu experiment%s, from %zu "
         "start%s\n",
         path, nfits, plural(nfits), cal->nunknowns, plural(cal->nunknowns), cal->nfitted,
         plural(cal->nfitted), study->nexperiments, plural(study->nexperiments), study->nsamples,
         plural(study->nsamples));
  fflush(stdout);
  const bool evolves = cal->method == FIT_CMA_ES;
  const double first = (double)(study->ncases * (evolves ? evolution_population(cal->nunknowns)
                                                         : cal->nunknowns + 1));
  double points = first * (evolves ? TYPICAL_GENERATIONS : TYPICAL_ITERATIONS);
  if (cal->method == FIT_POSTERIOR)
    points += (double)(nfits * TYPICAL_SAMPLING_ROUNDS * posterior_round_size(cal));
  const size_t ncases = count_cases_per_point(study);
  double seconds = 0, bytes = 0; // Of one point.
  const char *reason = NULL;
  Estimate each = {0};
  for (const Setup *setup = cal->setups; setup < cal->setups + cal->nfitted_setups; setup++) {
    const Study *experiment = &study->experiments[setup->experiment].study;
    if (setup->sample == 0)
      each = pilot_estimate(experiment, npilot, arena);
    seconds += each.mean_seconds;
    bytes += setup < cal->setups + ncases ? each.journal_bytes / (double)experiment->ncases : 0;
    reason = reason ? reason : each.first_reason;
  }
  answer_put("fits", json_of_count(nfits));
  answer_put("unknowns", json_of_count(cal->nunknowns));
  answer_put("cases", json_of_number(points * (double)ncases));
  answer_put("cost",
             json_pack("{s:o, s:o}", "journal_bytes", json_of_number(round(points * bytes)),
                       "core_hours", json_of_number(npilot ? points * seconds / 3600 : NAN)));
  if (reason)
    answer_add_message("warnings", (Place){0}, CODE(failed_cases).name, reason);
  printf("work: a first round of %.0f cases; roughly %.2g in all, and %s of journals\n",
         first * (double)ncases, points * (double)ncases, bytes_text(points * bytes).text);
  if (reason)
    printf("  some cases of the pilot failed; the first because %s\n", reason);
  if (npilot)
    printf("time: a trial point takes %.3g s, so roughly %.2g core-hours\n", seconds,
           points * seconds / 3600);
}

// Where the search ended, or where it began if it has no point.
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

// The calibration_values of a row, or NULL. A held-out experiment gets the mean of the specimens.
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

// Turns a calibration into the one case that an observation has at the end of a search.
static int pin_experiment(const Result *result, size_t row, size_t observation, Study *study,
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

METHOD(calibration) = {"calibrate",
                       METHOD_BY_SECTION,
                       "a calibration",
                       "starts of a fit",
                       .has_experiments = true,
                       .doc = "Fits the ranges to measured data",
                       .keys = calibration_keys,
                       .options = calibration_options,
                       .read = calibration_read,
                       .search = search,
                       .summarise = calibration_summarise,
                       .check = check,
                       .pin = pin_experiment};
