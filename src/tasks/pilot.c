#include "tasks/pilot.h"

#include "base/clock.h"
#include "gather/survey.h"
#include "run/runner.h"
#include "tasks/schema.h"

#include <math.h>
#include <omp.h>

enum { CASES_VERIFIED = 3 };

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
  e.journal_bytes =
      total * (double)(record_size(&typical) +
                       8 * fields_length(result_fields(study, arena), schema.ntimes, &typical));
  e.file_bytes = survey_file_bytes(&survey);
  return e;
}
