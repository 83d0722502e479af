// A run that has converged is followed by one with twice the population, until that finds no better
// basin.
#include "methods/calibrate/search/evolution.h"

#include <math.h>
#include <string.h>

// Rough landscapes need three times the usual population.
enum { MAX_RESTARTS = 4, POPULATION_FACTOR = 3 };
#define FIRST_SIGMA 0.3
#define LAST_SIGMA 1e-4
#define BASIN 0.02 // Two runs that end within this share of the ranges have found the same basin.
#define NEGLIGIBLE 0.1 // A difference of costs, in units of chi-square.

size_t evolution_population(size_t p) {
  return POPULATION_FACTOR * cma_default_population(p);
}

static void place_generation(Evolution *e) {
  const Fit *fit = e->fit;
  for (size_t i = 0; i < e->trials.count * fit->p; i++) {
    const double low = fit->low[i % fit->p], high = fit->high[i % fit->p];
    e->trials.points[i] = fmin(low + e->run.points[i] * (high - low), high);
  }
}

static void begin_run(Evolution *e, const double *mean) {
  const size_t p = e->fit->p;
  e->trials.count = e->run.population = evolution_population(p) << e->restarts;
  e->trials.points = ARENA_NEW(e->arena, double, e->trials.count *p);
  e->improved = 0;
  e->best_in_run = INFINITY;
  e->cost_before = e->cost;
  memcpy(e->x_before, e->x, p * sizeof *e->x);
  cma_start(&e->run, mean, FIRST_SIGMA, e->arena);
  place_generation(e);
}

void evolution_start(Evolution *e, const Fit *fit, const double *x, uint64_t key, Arena *arena) {
  const size_t p = fit->p;
  *e = (Evolution){fit,
                   .x = ARENA_NEW(arena, double, p),
                   .cost = INFINITY,
                   .x_before = ARENA_NEW(arena, double, p),
                   .run = {.n = p, .random.key = key},
                   .arena = arena};
  double *mean = ARENA_NEW(arena, double, p);
  for (size_t j = 0; j < p; j++)
    mean[j] = (x[j] - fit->low[j]) / (fit->high[j] - fit->low[j]);
  begin_run(e, mean);
  // The start is one of the points, so the search cannot end worse.
  for (size_t j = 0; j < p; j++) {
    e->x[j] = e->trials.points[j] = x[j];
    e->run.steps[j] = 0;
  }
}

static bool has_converged(const Evolution *e, const RankedPoint *ranks, size_t mu) {
  const size_t p = e->fit->p, generation = e->run.generation;
  return cma_width(&e->run) < LAST_SIGMA || ranks[mu].cost - ranks[0].cost < NEGLIGIBLE ||
         generation > e->improved + 20 + 5 * p || generation > 100 + 100 * p;
}

static bool has_found_more(const Evolution *e) {
  bool has_moved = isinf(e->cost_before);
  for (size_t j = 0; j < e->fit->p; j++)
    has_moved |= fabs(e->x[j] - e->x_before[j]) > BASIN * (e->fit->high[j] - e->fit->low[j]);
  return has_moved && e->cost < e->cost_before - 10 * NEGLIGIBLE;
}

void evolution_tell(Evolution *e, const double *const *responses, Arena *scratch) {
  const size_t p = e->fit->p, lambda = e->trials.count;
  RankedPoint *ranks = ARENA_NEW(scratch, RankedPoint, lambda);
  for (size_t t = 0; t < lambda; t++)
    ranks[t] = (RankedPoint){fit_cost(e->fit, responses[t]), t};
  const size_t mu = cma_rank(ranks, lambda);
  if (ranks[0].cost < e->cost) {
    e->cost = ranks[0].cost;
    memcpy(e->x, e->trials.points + ranks[0].index * p, p * sizeof *e->x);
  }
  if (mu)
    cma_adapt(&e->run, ranks, mu, scratch);
  if (ranks[0].cost < e->best_in_run - NEGLIGIBLE) {
    e->best_in_run = ranks[0].cost;
    e->improved = e->run.generation;
  }
  if (mu && !has_converged(e, ranks, mu)) {
    cma_draw(&e->run);
    place_generation(e);
  } else if (e->restarts < MAX_RESTARTS && has_found_more(e)) {
    e->restarts++;
    begin_run(e, NULL);
  } else {
    e->trials.count = 0;
  }
}
