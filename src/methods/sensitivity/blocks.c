#include "methods/sensitivity/blocks.h"

#include <math.h>

double saltelli_draw(const Blocks *b, size_t sample, size_t column) {
  const size_t row = sample % b->rows, factor = b->factors[column];
  const bool from_b = row <= b->nfactors ? row == 1 + factor
                                         : row == b->rows - 1 || row != 1 + b->nfactors + factor;
  return sampler_draw(&b->sampler, sample / b->rows, column + (from_b ? b->ncolumns : 0));
}

// Finds the standard deviation by the trapezoidal rule over normal scores, which follows long tails
// too.
static double deviation_of(const Distribution *d) {
  enum { STEPS_PER_SD = 32, REACH = 10 * STEPS_PER_SD };
  const double median = distribution_quantile(d, 0.5);
  double mean = 0, square = 0;
  for (int i = -REACH; i <= REACH; i++) {
    const double z = (double)i / STEPS_PER_SD,
                 weight = exp(-z * z / 2) / (sqrt(2 * M_PI) * STEPS_PER_SD);
    const double x = distribution_between(d, normal_cdf(z), normal_cdf(-z)) - median;
    mean += weight * x;
    square += weight * x * x;
  }
  return sqrt(square - mean * mean);
}

// The grid includes the ends of the distribution, or takes mid-quantiles if it lacks one. An effect
// is the change across a whole range. Other distributions count as a range with their variance,
// which is sqrt(12) standard deviations wide, so that limits in their tails do not set the scale.
MorrisLevel *morris_grid(const Distribution *d, size_t levels, Arena *arena) {
  const bool is_range = d->family == UNIFORM || d->family == LOG_UNIFORM;
  const bool lacks_end =
      isinf(d->high - d->low) || (distribution_is_open(d) && d->family != NORMAL && d->low == 0);
  const double width = is_range ? 1 : sqrt(12) * deviation_of(d);
  MorrisLevel *grid = ARENA_NEW(arena, MorrisLevel, levels);
  for (size_t i = 0; i < levels; i++) {
    const double share =
        lacks_end ? ((double)i + 0.5) / (double)levels : (double)i / ((double)levels - 1);
    grid[i] = (MorrisLevel){share, is_range ? share : distribution_quantile(d, share) / width};
  }
  return grid;
}

static size_t first_level(const Blocks *b, size_t block, size_t column) {
  return (size_t)(sampler_draw(&b->sampler, block, column) * (double)b->levels);
}

double morris_step(const Blocks *b, size_t block, size_t column) {
  const MorrisLevel *grid = b->grids[column];
  const size_t level = first_level(b, block, column);
  return grid[(level + b->levels / 2) % b->levels].position - grid[level].position;
}

// The factors move in the order of a random draw each.
size_t morris_step_row(const Blocks *b, size_t block, size_t factor) {
  const double own = sampler_draw(&b->sampler, block, b->ncolumns + factor);
  size_t row = 1;
  for (size_t other = 0; other < b->nfactors; other++) {
    const double draw = sampler_draw(&b->sampler, block, b->ncolumns + other);
    row += draw < own || (draw == own && other < factor);
  }
  return row;
}

double morris_draw(const Blocks *b, size_t sample, size_t column) {
  const size_t block = sample / b->rows;
  size_t level = first_level(b, block, column);
  if (sample % b->rows >= morris_step_row(b, block, b->factors[column]))
    level = (level + b->levels / 2) % b->levels;
  return b->grids[column][level].share;
}
