#include "methods/rounds.h"

#include "study/cases.h"
#include "study/ranges.h"

#include <sys/param.h>

Trail *trails_create(Outcome *outcome) {
  const Study *study = outcome->evaluator->study;
  Trail *trails = ARENA_NEW(outcome->arena, Trail, study_count_lists(study));
  for (size_t s = 0; s < study_count_lists(study); s++)
    trails[s] = (Trail){outcome, study, s, .d = study->nranges,
                        .rows = ARENA_NEW(outcome->arena, size_t, study->nsamples)};
  return trails;
}

static double *add_point(Trail *t, bool is_uniform) {
  const size_t i = t->count + t->nproposed++;
  t->is_uniform = arena_grow(t->outcome->arena, t->is_uniform, i, sizeof *t->is_uniform);
  t->is_uniform[i] = is_uniform;
  t->points = arena_grow(t->outcome->arena, t->points, i, t->d * sizeof *t->points);
  return t->points + i * t->d;
}

void trail_propose(Trail *t, const double *point) {
  memcpy(add_point(t, false), point, t->d * sizeof *point);
}

void trail_propose_uniform(Trail *t, size_t count) {
  for (; count--; t->nuniform++) {
    double *point = add_point(t, true);
    for (size_t j = 0; j < t->d; j++)
      point[j] = sampler_draw(&t->study->sampler, t->nuniform, j);
  }
}

static void place_point(const Trail *t, const double *point, double *values) {
  place_lists(t->study, t->number, values);
  ranges_from_unit(t->study, point, values);
}

bool trail_has_tried(const Trail *t, const double *point, Arena *scratch) {
  double *values = ARENA_NEW(scratch, double, t->study->nvaried);
  place_point(t, point, values);
  return key_table_find(&t->outcome->tags, case_tag(t->study, values), &(size_t){0});
}

// All searches draw the same random numbers, so that none changes when a list grows.
uint64_t trail_random_bits(Trail *t) {
  return hash_random(hash_random(~t->study->seed, 0), t->draws++);
}

bool trails_extend(Trail *trails, Propose *propose, void *states, size_t size) {
  Outcome *outcome = trails->outcome;
  const Study *study = trails->study;
  const size_t nsearches = study_count_lists(study);
  SCOPED Arena scratch = {0};
  outcome->evaluator->progress.total = study->ncases;
  while (outcome->ncases < study->ncases) {
    size_t count = 0;
    for (Trail *t = trails; t < trails + nsearches; t++, arena_reset(&scratch)) {
      if (t->count < study->nsamples)
        propose(states ? (char *)states + t->number * size : NULL, t, &scratch);
      count += t->nproposed = MIN(t->nproposed, study->nsamples - t->count);
    }
    double *values = ARENA_NEW(&scratch, double, count * study->nvaried);
    size_t i = 0;
    for (Trail *t = trails; t < trails + nsearches; t++)
      for (; t->nproposed; t->nproposed--, t->count++, i++) {
        place_point(t, trail_point(t, t->count), values + i * study->nvaried);
        t->rows[t->count] = outcome->ncases + i;
      }
    outcome->evaluator->progress.done = outcome->ncases;
    if (!outcome_add_cases(outcome, values, count))
      return false;
  }
  return true;
}

const Setting *range_at(const Study *study, size_t column) {
  Setting *const *s = study->varied;
  while ((*s)->fill != FILL_SAMPLED || column--)
    s++;
  return *s;
}

double range_count_values(const Setting *range) {
  const Distribution *d = &range->distribution;
  return range->param->type == PARAM_INTEGER ? floor(d->high) - ceil(d->low) + 1 : 0;
}
