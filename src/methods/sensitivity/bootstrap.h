// An estimator's indices with their intervals, for many outputs at once, streamed. Resamples are
// held as a count per block, so that all of them are weighted sums of the same terms.
#pragma once

#include "methods/sensitivity/estimator.h"

typedef struct {
  size_t nblocks;
  uint8_t *counts;
} Resamples;

Resamples resamples_create(size_t nblocks, uint64_t seed, Arena *arena);

// The rows of a design, with `width` outputs each: say, the times of a series.
typedef struct {
  size_t width;
  int (*read)(void *context, size_t first_row, size_t nrows, double *values, Error *err);
  void *context;
} Responses;

// The estimates of each output. A block with a value that is not finite is dropped whole, for that
// output.
typedef struct {
  // Each is [width][nindices]: the indices, the half-widths of their 95% intervals, and the indices
  // from the first half of the blocks.
  double *value, *confidence, *from_half;
  double *blocks_used; // [width]
} Estimates;

int bootstrap_estimate(const Estimator *estimator, const Resamples *resamples,
                       const Responses *responses, Arena *arena, Estimates *estimates, Error *err);
