// Designs for sensitivity, whose rows come in blocks, in the order that SALib uses. A factor is a
// parameter, or a group of them that moves as one.
#pragma once

#include "study/sampling/distribution.h"
#include "study/sampling/sampler.h"

#include <stdbool.h>

// A level of one parameter in Morris's grid.
typedef struct {
  double share;    // The share of its distribution that lies below the level.
  double position; // Its place on the scale by which effects are measured.
} MorrisLevel;

typedef struct {
  // It has two columns per parameter: Sobol' points for Saltelli, and random ones for Morris.
  Sampler sampler;
  size_t ncolumns, nfactors;
  const size_t *factors; // The factor that each column belongs to.
  size_t rows;           // The rows in a block.
  bool second_order;     // For Saltelli's design alone.
  size_t levels;         // For Morris's design alone.
  MorrisLevel **grids;   // The levels of each column in Morris's design.
} Blocks;

// A block is made from two points, A and B. It holds A, then A with each factor in turn taken from
// B, for second order B with each factor from A, and last B.
double saltelli_draw(const Blocks *blocks, size_t sample, size_t column);

MorrisLevel *morris_grid(const Distribution *d, size_t levels, Arena *arena);
// A block is a path on the grid. Each step moves one factor by half the levels.
double morris_draw(const Blocks *blocks, size_t sample, size_t column);
// The row that the factor's step leads to.
size_t morris_step_row(const Blocks *blocks, size_t block, size_t factor);
// The signed length of the column's step.
double morris_step(const Blocks *blocks, size_t block, size_t column);
