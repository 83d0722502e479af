#include "tasks/pilot.h"

#include "base/clock.h"
#include "contents/schema.h"
#include "gather/survey.h"
#include "run/respond.h"
#include "search/evolution.h"

#include <math.h>
#include <omp.h>

enum { CASES_VERIFIED = 3 };
enum { TYPICAL_ITERATIONS = 15, TYPICAL_GENERATIONS = 100 }; // the latter of the first one's size

typedef struct {
  double sum, squares;
  double verified_base, verified_tight; // seconds
} Costs;

static void run_cases(const Study *study, Survey *survey, Estimate *e, Costs *costs, Arena *arena) {
  omp_set_num_threads(1); // so that seconds are core-seconds
  Runner runner = runner_create(study, 0, arena);
  double *values = ARENA_NEW(arena, double, study->nvaried);
  // The run's order starts in a corner and takes neighbours; this spreads over every axis.
  const Sampler spread = sampler_create(SAMPLER_LHS, 0, e->ncases, study->naxes + 1, arena);
  for (size_t i = 0; i < e->ncases; i++) {
    size_t number = 0;
    for (size_t a = 0; a <= study->naxes; a++) {
      size_t length = a < study->naxes ? study->axes[a]->count : study->nsamples;
      number = number * length + (size_t)(sampler_draw(&spread, i, a) * (double)length);
    }
    number = e->ncases == study->ncases ? i : number;
    const bool verify = i < CASES_VERIFIED && cases_verified_before(study, study->ncases);
    const double started = clock_now();
    case_values(study, number, values);
    runner_begin(&runner, case_sample(study, number), values);
    const Record *record = runner_solve(&runner, values, verify);
    const double seconds = clock_now() - started;
    survey_add(survey, record);
    costs->sum += seconds;
    costs->squares += seconds * seconds;
    e->longest_seconds = fmax(e->longest_seconds, seconds);
    if (record->status != GAMBOL_STATUS_OK && e->nfailed++ == 0)
      e->first_reason = arena_text(arena, record_reason(record), record->reason_length);
    if (verify && record->status == GAMBOL_STATUS_OK) {
      runner_verify(&runner);
      costs->verified_base += seconds;
      costs->verified_tight += clock_now() - started - seconds;
    }
  }
  runner_free(&runner);
}

Estimate pilot_estimate(const Study *study, size_t ncases, Arena *arena) {
  const Schema schema = schema_of(study, arena);
  Survey survey = survey_create(&schema, arena);
  Estimate e = {.ncases = ncases < study->ncases ? ncases : study->ncases};
  const double n = (double)e.ncases, total = (double)study->ncases;
  if (e.ncases) {
    Costs costs = {0};
    run_cases(study, &survey, &e, &costs, arena);
    const double verified = (double)cases_verified_before(study, study->ncases);
    const double hours =
        (total +
         (costs.verified_base > 0 ? verified * costs.verified_tight / costs.verified_base : 0)) /
        3600;
    e.mean_seconds = costs.sum / n;
    e.core_hours = hours * e.mean_seconds;
    const double variance =
        fmax(0, costs.squares - n * e.mean_seconds * e.mean_seconds) / fmax(1, n - 1);
    e.core_hours_error = hours * sqrt(variance / n * (1 - n / total));
  }
  Record typical = survey.largest;
  typical.nkeys = (uint8_t)case_nkeys(study);
  typical.reason_length = 0;
  const Fields fields = result_fields(study, arena);
  const Record check = {.nimpacts = typical.nimpacts};
  e.journal_bytes =
      total *
      ((double)(record_size(&typical) + 8 * fields_length(fields, schema.ntimes, &typical)) +
       study->verify *
           (double)(record_size(&typical) + 8 * fields_length(fields, schema.ntimes, &check)));
  e.file_bytes = survey_file_bytes(&survey);
  return e;
}

FitEstimate pilot_estimate_fit(const Study *study, size_t ncases, Arena *arena) {
  const Calibration *cal = study->calibration;
  const bool evolves = cal->method == FIT_CMA_ES;
  const double portions = (double)count_portions(study);
  const double first = (double)(study->ncases * (evolves ? evolution_population(cal->nunknowns)
                                                         : cal->nunknowns + 1));
  const double points = first * (evolves ? TYPICAL_GENERATIONS : TYPICAL_ITERATIONS);
  const double record = sizeof(Record) + 8.0 * (1 + COMMON_FIELDS);
  FitEstimate e = {first * portions, points * portions,
                   .journal_bytes = points * (portions * record + 8 * (double)cal->nmeasurements)};
  Estimate each = {0};
  for (const Setup *setup = cal->setups; setup < cal->setups + cal->nsetups; setup++) {
    if (setup->sample == 0)
      each = pilot_estimate(&cal->experiments[setup->experiment].study, ncases, arena);
    e.point_seconds += each.mean_seconds;
    e.first_reason = e.first_reason ? e.first_reason : each.first_reason;
  }
  e.core_hours = points * e.point_seconds / 3600;
  return e;
}
