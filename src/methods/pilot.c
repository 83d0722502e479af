#include "methods/pilot.h"

#include "engine/case/pool.h"
#include "engine/netcdf/chunks.h"
#include "engine/resume/contents.h"
#include "study/method.h"

#include <math.h>
#include <omp.h>

enum { MOST_REPEATS = 4 * POOL_SEATS };

typedef struct {
  double sum, squares;
} Costs;

// A run starts in a corner of the grid and takes neighbours. A pilot instead spreads its cases over
// every axis.
static size_t choose_case(const Study *study, const Sampler *spread, size_t count, size_t i) {
  size_t number = 0;
  for (size_t a = 0; a <= study->naxes; a++) {
    size_t length = a < study->naxes ? study->axes[a]->count : study->nsamples;
    number = number * length + (size_t)(sampler_draw(spread, i, a) * (double)length);
  }
  return count == study->ncases ? i : number;
}

static void count_case(const Runner *runner, Estimate *e, Costs *costs, Arena *arena) {
  const Record *record = runner->record;
  costs->sum += runner->seconds;
  costs->squares += runner->seconds * runner->seconds;
  e->longest_seconds = fmax(e->longest_seconds, runner->seconds);
  if (is_failure(record->status) && e->nfailed++ == 0)
    e->first_reason = arena_text(arena, record_reason(record), record->reason_length);
}

// A case costs less in full lanes, as in a run. So while the last are under way, the first begin
// again beside them, and are not counted twice.
static void run_cases(const Study *study, Survey *survey, Estimate *e, Costs *costs, Arena *arena) {
  omp_set_num_threads(1); // With one thread, seconds are core-seconds.
  Pool *pool = pool_create(study, (RunnerSetup){0}, arena);
  double *values = ARENA_NEW(arena, double, study->nvaried);
  const Sampler spread = sampler_create(SAMPLER_LHS, 0, e->ncases, study->naxes + 1, arena);
  const size_t most = (size_t)fmin((double)study->ncases, (double)(e->ncases + MOST_REPEATS));
  // As in a run, the first case of a sampled study is checked, and after a miss all are.
  bool checks_all = false;
  for (size_t begun = 0, counted = 0; counted < e->ncases;) {
    for (; begun < most && pool_has_room(pool); begun++) {
      const size_t i = begun % e->ncases, number = choose_case(study, &spread, e->ncases, i);
      case_values(study, number, values);
      const bool is_checked = checks_all || case_is_verified(study, i, values);
      const PoolCase c = {0, case_sample(study, number), values,
                          is_checked ? CHECK_TIGHTENING : CHECK_NONE, .label = begun};
      pool_start(pool, pool_admit(pool, c));
    }
    Seat *ended[POOL_SEATS];
    pool_await(pool, ended);
    Seat *seat = ended[0];
    if (seat->given.label < e->ncases) {
      checks_all |= study_verifies_sample(study) && check_has_missed(study, seat->runner->record);
      survey_add(survey, seat->runner->record);
      count_case(seat->runner, e, costs, arena);
      counted++;
    }
    pool_release(pool, seat);
  }
  pool_interrupt(pool);
  pool_free(pool);
}

Estimate pilot_estimate(const Study *study, size_t ncases, Arena *arena) {
  const Schema schema = schema_of(study, arena);
  Survey survey = survey_create(&schema, arena);
  Estimate e = {.ncases = ncases < study->ncases ? ncases : study->ncases};
  const double n = (double)e.ncases, listed = (double)study->ncases;
  const double levels = fmax(1, study->method->typical_levels), total = levels * listed;
  if (e.ncases) {
    Costs costs = {0};
    run_cases(study, &survey, &e, &costs, arena);
    const double hours = total / 3600;
    e.mean_seconds = costs.sum / n;
    e.core_hours = hours * e.mean_seconds;
    const double variance =
        fmax(0, costs.squares - n * e.mean_seconds * e.mean_seconds) / fmax(1, n - 1);
    e.core_hours_error = hours * sqrt(variance / n * (1 - n / listed));
  }
  const double header = (double)(sizeof(Record) + 8 * case_nkeys(study));
  const Fields fields = result_fields(study, arena);
  e.journal_bytes = total * header +
                    8 * levels * (double)(schema.nverified * (CHECK_ERRORS + study->outputs.count));
  for (const Field *field = fields.items; field < fields.items + fields.count; field++)
    e.journal_bytes += 8 * survey_mean_length(&survey, field) * total;
  for (size_t f = 0; f < schema.result.count; f++)
    e.has_impacts |= schema.result.items[f].extent == PER_IMPACT;
  const Tiling tiling = tiling_create(&survey);
  e.file_bytes = levels * tiling_file_bytes(&tiling);
  return e;
}
