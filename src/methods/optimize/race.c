// Coordinates are those of the unit cube, so a width is a share of the ranges.
#include "methods/optimize/race.h"

#include "methods/cma_es.h"
#include "study/user_model.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_RUNS = 8, MOST_DOUBLINGS = 4, MOST_REDRAWS = 30, POPULATION_FACTOR = 2 };
enum { OPENING_SAMPLE = 16 };
// The opening run ends once the cases reach this share of the first sample's size.
#define OPENING_END 0.75
#define LAST_WIDTH 1e-10
#define FLAT 1e-10 // A spread of the objective, relative to it, that counts as none.
// A penalty stays as it is while this share of the parents break its constraint.
#define VIOLATING_SHARE 0.3
// The least width, in steps of a whole number. A narrower run would never take one.
#define INTEGER_WIDTH 0.2
#define EASING 0.05
#define NO_CASE SIZE_MAX

struct RaceRun {
  CmaEs cma;
  size_t *cases;         // The case of each point of the generation; NO_CASE until it is proposed.
  double *penalties;     // There is one for each constraint.
  size_t best, improved; // Its best case, and the generation that found it.
  size_t redraws;
  double spread; // The standard deviation of the objective in its last generation.
  bool has_ended;
};

static size_t doublings(const Race *race) {
  return MIN(race->nraces, MOST_DOUBLINGS);
}

static size_t first_sample_size(size_t d) {
  return d == 1 ? FIRST_SAMPLE / 4 : FIRST_SAMPLE;
}

// The distance between neighbours in a sample.
static double spacing(size_t count, size_t d) {
  return pow((double)count, -1 / (double)d);
}

// A run is mirrored at the bounds, where a slope would become a kink and slow it down. So its own
// coordinate is eased into the cube's by a parabola at either end, as in Hansen's pycma.
static double ease(double v) {
  if (v > 0.5)
    return 1 - ease(1 - v);
  return (v < 2 * EASING ? v * v / (4 * EASING) : v - EASING) / (1 - 2 * EASING);
}

static double unease(double u) {
  if (u > 0.5)
    return 1 - unease(1 - u);
  u *= 1 - 2 * EASING;
  return u < EASING ? sqrt(4 * EASING * u) : u + EASING;
}

// `width` is that of the first generation, and `key` that of the random numbers.
static void start_run(Race *race, size_t from, size_t population, double width, uint64_t key) {
  Trail *trail = race->candidates.trail;
  Arena *arena = trail->outcome->arena;
  const size_t d = trail->d, nconstraints = race->candidates.goal->nconstraints;
  RaceRun *run = &race->runs[race->nruns++];
  double *least = ARENA_NEW(arena, double, d), *mean = ARENA_NEW(arena, double, d);
  for (size_t j = 0; j < d; j++) {
    const double nvalues = range_count_values(range_at(trail->study, j));
    least[j] = nvalues > 0 ? INTEGER_WIDTH / nvalues : 0;
    mean[j] = unease(trail_point(trail, from)[j]);
  }
  *run = (RaceRun){{d, population, true, .random.key = key, .least_widths = least},
                   ARENA_NEW(arena, size_t, population),
                   ARENA_NEW(arena, double, nconstraints),
                   from,
                   .spread = INFINITY};
  for (size_t t = 0; t < population; t++)
    run->cases[t] = NO_CASE;
  for (size_t k = 0; k < nconstraints; k++)
    run->penalties[k] = 1;
  cma_start(&run->cma, mean, width, arena);
}

// A run starts from each point of the sample's better half that has no better one nearby. This is
// the rule of multi-level single linkage (Rinnooy Kan and Timmer, 1987).
static void start_runs(Race *race, Arena *scratch) {
  Candidates *c = &race->candidates;
  Trail *trail = c->trail;
  const size_t d = trail->d, size = first_sample_size(d) << doublings(race);
  const size_t population = POPULATION_FACTOR * cma_default_population(d) << doublings(race);
  size_t *order = ARENA_NEW(scratch, size_t, size), count = 0;
  for (size_t i = race->sample_from; i < trail->count; i++)
    if (candidate_is_sampled(c, i) && candidate_is_usable(c, i))
      order[count++] = i;
  qsort_r(order, count, sizeof *order, candidates_compare, c);
  const double reach = 2 * spacing(size, d);
  race->runs = ARENA_NEW(trail->outcome->arena, RaceRun, count ? MOST_RUNS : 0);
  race->rounds = 0;
  for (size_t i = 0; 2 * i < count && race->nruns < MOST_RUNS; i++) {
    size_t better = 0;
    while (better < i && squared_distance(trail_point(trail, order[i]),
                                          trail_point(trail, order[better]), d) > reach * reach)
      better++;
    if (better == i)
      start_run(race, order[i], population, spacing(first_sample_size(d), d) / 2,
                trail_random_bits(trail));
  }
}

// The cost of a point is f/sd(f) + sum of a max(g, 0)/sd(g), with the penalties a and the spreads
// of its generation. Returns whether anything told the points apart.
static bool rate_generation(const Candidates *c, RaceRun *run, RankedPoint *ranks) {
  const size_t population = run->cma.population;
  const Study *study = c->trail->study;
  const double flat = study_is_solved(study) ? fmax(FLAT, study_noise(study) / 10) : FLAT;
  run->spread = candidates_spread(c, run->cases, population, 0);
  const double origin = candidate_cost(c, run->best, 0);
  bool differs = run->spread > flat * fabs(origin);
  for (size_t t = 0; t < population; t++) {
    const size_t i = run->cases[t];
    ranks[t] = (RankedPoint){!candidate_is_usable(c, i) ? INFINITY
                             : run->spread > 0 ? (candidate_cost(c, i, 0) - origin) / run->spread
                                               : 0,
                             t};
  }
  for (size_t k = 0; k < c->goal->nconstraints; k++) {
    const double spread = candidates_spread(c, run->cases, population, 1 + k);
    for (size_t t = 0; spread > 0 && t < population; t++)
      if (ranks[t].cost < INFINITY && candidate_excess(c, run->cases[t], k) > 0) {
        ranks[t].cost += run->penalties[k] * candidate_excess(c, run->cases[t], k) / spread;
        differs |= spread > flat * c->scales[k];
      }
  }
  return differs;
}

// Adapts the penalties so that a run straddles the constraints that bind, with most of its parents
// on the feasible side.
static void adapt_penalties(const Candidates *c, RaceRun *run, const RankedPoint *ranks,
                            size_t nparents, Arena *scratch) {
  double *weights = ARENA_NEW(scratch, double, nparents);
  cma_weigh_parents(nparents, weights);
  for (size_t k = 0; k < c->goal->nconstraints; k++) {
    double share = 0;
    for (size_t i = 0; i < nparents; i++)
      share += candidate_excess(c, run->cases[ranks[i].index], k) > 0 ? weights[i] : 0;
    run->penalties[k] = fmin(fmax(run->penalties[k] * exp(share - VIOLATING_SHARE), 0.1), 1000);
  }
}

static bool has_converged(const RaceRun *run) {
  const CmaEs *cma = &run->cma;
  return cma_width(cma) < LAST_WIDTH || cma->generation > run->improved + 30 + 10 * cma->n;
}

// Failed points are drawn again until half the generation is usable. The better half of the usable
// ones are its parents.
static void advance(const Candidates *c, RaceRun *run, Arena *scratch) {
  CmaEs *cma = &run->cma;
  size_t nusable = 0;
  for (size_t t = 0; t < cma->population; t++) {
    nusable += candidate_is_usable(c, run->cases[t]);
    if (candidate_is_better(c, run->cases[t], run->best)) {
      run->best = run->cases[t];
      run->improved = cma->generation;
    }
  }
  if (2 * nusable < cma->population && run->redraws++ < MOST_REDRAWS) {
    for (size_t t = 0; t < cma->population; t++)
      if (!candidate_is_usable(c, run->cases[t])) {
        cma_draw_point(cma, t);
        run->cases[t] = NO_CASE;
      }
    return;
  }
  run->redraws = 0;
  RankedPoint *ranks = ARENA_NEW(scratch, RankedPoint, cma->population);
  run->has_ended = !rate_generation(c, run, ranks) || !nusable;
  if (run->has_ended)
    return;
  ranked_sort(ranks, cma->population);
  const size_t nparents = (nusable + 1) / 2;
  adapt_penalties(c, run, ranks, nparents, scratch);
  cma_adapt(cma, ranks, nparents, scratch);
  run->has_ended = has_converged(run);
  cma_draw(cma);
  for (size_t t = 0; t < cma->population; t++)
    run->cases[t] = NO_CASE;
}

static int by_best(const void *first, const void *second, void *candidates) {
  return candidates_compare(&((const RaceRun *)first)->best, &((const RaceRun *)second)->best,
                            candidates);
}

// Every second round drops the worse half of the runs, down to one.
static void advance_runs(Race *race, Arena *scratch) {
  size_t count = 0;
  for (RaceRun *run = race->runs; run < race->runs + race->nruns; run++) {
    advance(&race->candidates, run, scratch);
    if (!run->has_ended)
      race->runs[count++] = *run;
  }
  qsort_r(race->runs, count, sizeof *race->runs, by_best, &race->candidates);
  race->nruns = ++race->rounds % 2 ? count : (count + 1) / 2;
  if (!count) {
    race->nraces++;
    race->sample_from = race->candidates.trail->count;
  }
}

static void propose_generation(Trail *trail, RaceRun *run, Arena *scratch) {
  double *point = ARENA_NEW(scratch, double, trail->d);
  for (size_t t = 0; t < run->cma.population; t++) {
    if (run->cases[t] != NO_CASE)
      continue;
    for (size_t j = 0; j < trail->d; j++)
      point[j] = ease(run->cma.points[t * trail->d + j]);
    run->cases[t] = trail->count + trail->nproposed;
    trail_propose(trail, point);
  }
}

// A run only nears an optimum on a bound. This tries its best point on the bounds within its reach.
static void propose_on_bounds(Trail *trail, const RaceRun *run, Arena *scratch) {
  double *point = ARENA_NEW(scratch, double, trail->d);
  for (size_t j = 0; j < trail->d; j++) {
    const double u = trail_point(trail, run->best)[j];
    const double reach = ease(fmin(3 * cma_width_along(&run->cma, j), 2 * EASING));
    point[j] = u < reach ? 0 : u > 1 - reach ? 1 : u;
  }
  if (!trail_has_tried(trail, point, scratch))
    trail_propose(trail, point);
}

static void start_opening_run(Race *race, size_t sample_size) {
  Candidates *c = &race->candidates;
  const Trail *trail = c->trail;
  size_t best = 0;
  candidates_measure_scales(c);
  for (size_t i = 1; i < sample_size; i++)
    best = candidate_is_better(c, i, best) ? i : best;
  race->runs = ARENA_NEW(trail->outcome->arena, RaceRun, 1);
  if (candidate_is_usable(c, best))
    start_run(race, best, cma_default_population(trail->d), spacing(sample_size, trail->d) / 3,
              trail->study->seed);
}

// Proposes a round of the opening run. The last of them is the rest of the first sample.
static void propose_opening(Race *race, Trail *trail, Arena *scratch) {
  const size_t whole = first_sample_size(trail->d), part = MIN(OPENING_SAMPLE, whole / 4);
  if (!trail->count) {
    propose_sample(trail, part, scratch);
    return;
  }
  if (race->nruns)
    advance(&race->candidates, race->runs, scratch);
  else
    start_opening_run(race, part);
  race->has_opened =
      !race->nruns || race->runs->has_ended || (double)trail->count >= OPENING_END * (double)whole;
  if (race->has_opened) {
    race->nruns = 0;
    propose_sample(trail, whole - part, scratch);
  }
}

static void propose_race(Race *race, Trail *trail, Arena *scratch) {
  if (race->nruns) {
    advance_runs(race, scratch);
  } else {
    if (!race->nraces)
      candidates_measure_scales(&race->candidates);
    start_runs(race, scratch);
    race->sample_from = trail->count; // This matters if all cases have failed.
  }
  if (!race->nruns)
    propose_sample(trail, first_sample_size(trail->d) << doublings(race), scratch);
}

void race_propose(void *state, Trail *trail, Arena *scratch) {
  Race *race = state;
  (race->has_opened ? propose_race : propose_opening)(race, trail, scratch);
  for (size_t i = 0; i < race->nruns; i++)
    propose_generation(trail, &race->runs[i], scratch);
  if (race->nruns == 1)
    propose_on_bounds(trail, race->runs, scratch);
}

double race_spread(const Race *race) {
  return race->nraces ? 0 : race->has_opened && race->nruns ? race->runs->spread : INFINITY;
}
