// CMA-ES from one start, for landscapes too rough for derivatives. It finds the basin; a descent
// from its best point then finds the bottom.
#pragma once

#include "methods/calibrate/search/fit.h"
#include "methods/cma_es.h"

typedef struct {
  const Fit *fit;
  Trials trials;
  double *x, cost; // The best point so far. Its cost is infinite if all have failed.

  size_t restarts;
  double *x_before, cost_before; // The best point of the earlier runs.

  CmaEs run;       // The present run.
  size_t improved; // The last generation in which that run improved.
  double best_in_run;
  Arena *arena;
} Evolution;

size_t evolution_population(size_t p); // The population of the first run.

void evolution_start(Evolution *evolution, const Fit *fit, const double *x, uint64_t key,
                     Arena *arena);
void evolution_tell(Evolution *evolution, const double *const *responses, Arena *scratch);
