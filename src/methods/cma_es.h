// One run of CMA-ES, the evolution strategy that adapts its covariance matrix, in the unit cube.
// The caller ranks each generation, and decides when the run ends.
#pragma once

#include "base/arena.h"
#include "methods/random.h"
#include "methods/ranked.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  // The caller sets these before cma_start.
  size_t n, population;
  bool is_active; // Whether the covariance also shrinks along the worst steps.
  RandomStream random;
  const double *least_widths; // Optional: per coordinate, the least standard deviation.

  size_t generation;
  double sigma;
  double *mean; // It may leave the cube, whose mirror images fill all space.
  double *covariance, *path, *sigma_path;
  double *axes, *variances; // The eigenvectors and eigenvalues of the covariance.
  double *steps;            // [population][n]: each point's offset from the mean, over sigma.
  double *points;           // [population][n], mirrored into the cube.
} CmaEs;

// The population that Hansen's tutorial recommends in n dimensions.
size_t cma_default_population(size_t n);

// Begins a run and draws its first generation. Without a mean, it begins at a random point.
void cma_start(CmaEs *run, const double *mean, double sigma, Arena *arena);
// Sorts a generation by cost. Returns the number of parents: the better half, less any failures.
size_t cma_rank(RankedPoint *ranks, size_t population);
// Sets the weights of the parents, best first. Returns their effective number.
double cma_weigh_parents(size_t nparents, double *weights);
// Learns from a ranked generation that has parents.
void cma_adapt(CmaEs *run, const RankedPoint *ranks, size_t nparents, Arena *scratch);
void cma_draw(CmaEs *run);
void cma_draw_point(CmaEs *run, size_t index); // Replaces one point of the generation.
// The standard deviation of a generation along its longest axis, and along a coordinate.
double cma_width(const CmaEs *run);
double cma_width_along(const CmaEs *run, size_t coordinate);
