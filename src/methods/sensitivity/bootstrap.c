#include "methods/sensitivity/bootstrap.h"

#include "base/hash.h"
#include "base/simd.h"
#include "base/special.h"
#include <sys/param.h>

// The weightings: the resamples, all blocks once, and the first half of them.
enum {
  NRESAMPLES = 100,
  WHOLE = NRESAMPLES,
  HALF,
  NWEIGHTINGS = 104,
  WEIGHT_LANES = NWEIGHTINGS / LANES
};
enum { TILE_BLOCKS = 64, TERMS_AT_ONCE = 4, READ_VALUES = 1 << 20, MOST_SUMS = 1 << 24 };

Resamples resamples_create(size_t nblocks, uint64_t seed, Arena *arena) {
  Resamples r = {nblocks, arena_alloc(arena, nblocks, NWEIGHTINGS)};
  for (uint64_t k = 0; k < NRESAMPLES; k++) {
    const uint64_t key = hash_random(hash_text(seed, "bootstrap"), k);
    for (size_t i = 0; i < nblocks; i++)
      r.counts[((hash_random(key, i) >> 32) * nblocks >> 32) * NWEIGHTINGS + k]++;
  }
  for (size_t block = 0; block < nblocks; block++) {
    r.counts[block * NWEIGHTINGS + WHOLE] = 1;
    r.counts[block * NWEIGHTINGS + HALF] = block < nblocks / 2;
  }
  return r;
}

typedef struct {
  const Estimator *e;
  const Resamples *resamples;
  const Responses *responses;
  // The sums for one output and weighting: the terms, the count of blocks, and padding.
  size_t nsums;

  double *rows; // The rows of `count` blocks, from `first` on.
  size_t capacity, first, count;
  double *y, *terms;
  Lanes *weights;
  double *centres; // [width][ncentres]
} Work;

static int read_blocks(Work *w, size_t first, Error *err) {
  const size_t rows = w->e->blocks->rows, left = w->resamples->nblocks - first;
  w->first = first;
  w->count = MIN(left, w->capacity);
  return w->responses->read(w->responses->context, first * rows, w->count * rows, w->rows, err);
}

// Copies one output of a block to w->y. False if it must be dropped.
INLINE bool take_block(const Work *w, size_t block, size_t output) {
  const size_t rows = w->e->blocks->rows, width = w->responses->width;
  double probe = 0;
  for (size_t row = 0; row < rows; row++)
    probe += 0 * (w->y[row] = w->rows[((block - w->first) * rows + row) * width + output]);
  return probe == 0;
}

static int find_centres(Work *w, double *blocks_used, Error *err) {
  const size_t n = w->e->ncentres;
  for (size_t first = 0; first < w->resamples->nblocks; first += w->count) {
    if (read_blocks(w, first, err))
      return -1;
    for (size_t block = first; block < first + w->count; block++)
      for (size_t output = 0; output < w->responses->width; output++) {
        if (!take_block(w, block, output))
          continue;
        w->e->centres(w->e, block, w->y, w->terms);
        blocks_used[output]++;
        for (size_t i = 0; i < n; i++) // A running mean is exact for a constant.
          w->centres[output * n + i] +=
              (w->terms[i] - w->centres[output * n + i]) / blocks_used[output];
      }
  }
  return 0;
}

// sums[term][weighting] += terms[block][term] weights[block][weighting]
KERNEL static void add_weighted(const double *terms, const Lanes *weights, size_t nblocks,
                                size_t nsums, Lanes *sums) {
  for (size_t term = 0; term < nsums; term += TERMS_AT_ONCE)
    for (size_t lane = 0; lane < WEIGHT_LANES; lane += 2) {
      Lanes left[TERMS_AT_ONCE] = {0}, right[TERMS_AT_ONCE] = {0};
      for (size_t block = 0; block < nblocks; block++)
#pragma GCC unroll 4
        for (size_t t = 0; t < TERMS_AT_ONCE; t++) {
          left[t] += terms[block * nsums + term + t] * weights[block * WEIGHT_LANES + lane];
          right[t] += terms[block * nsums + term + t] * weights[block * WEIGHT_LANES + lane + 1];
        }
      for (size_t t = 0; t < TERMS_AT_ONCE; t++) {
        sums[(term + t) * WEIGHT_LANES + lane] += left[t];
        sums[(term + t) * WEIGHT_LANES + lane + 1] += right[t];
      }
    }
}

KERNEL static void add_tile(const Work *w, size_t first, size_t count, size_t first_output,
                            size_t noutputs, Lanes *sums) {
  const Estimator *e = w->e;
  const uint8_t *counts = w->resamples->counts + first * NWEIGHTINGS;
  double *weights = (double *)w->weights;
#pragma omp simd
  for (size_t i = 0; i < count * NWEIGHTINGS; i++)
    weights[i] = counts[i];
  for (size_t output = first_output; output < first_output + noutputs; output++) {
    memset(w->terms, 0, count * w->nsums * sizeof *w->terms);
    for (size_t b = 0; b < count; b++)
      if (take_block(w, first + b, output)) {
        e->terms(e, first + b, w->y, w->centres + output * e->ncentres, w->terms + b * w->nsums);
        w->terms[b * w->nsums + e->nterms] = 1;
      }
    add_weighted(w->terms, w->weights, count, w->nsums,
                 sums + (output - first_output) * w->nsums * WEIGHT_LANES);
  }
}

// `indices` has room for every weighting's.
static void conclude(const Work *w, size_t output, const double *sums, double *indices,
                     const Estimates *out) {
  const Estimator *e = w->e;
  const size_t n = e->nindices;
  for (size_t k = 0; k <= HALF; k++) {
    const double count = sums[e->nterms * NWEIGHTINGS + k];
    for (size_t term = 0; term < e->nterms; term++)
      w->terms[term] = sums[term * NWEIGHTINGS + k] / count;
    e->indices(e, w->terms, count, w->centres + output * e->ncentres, indices + k * n);
  }
  for (size_t i = 0; i < n; i++) {
    // A resample may miss the few blocks in which an output varies at all.
    double mean = 0, squares = 0, count = 0;
    for (size_t k = 0; k < NRESAMPLES; k++)
      if (!isnan(indices[k * n + i])) {
        const double offset = indices[k * n + i] - mean;
        mean += offset / ++count;
        squares += offset * (indices[k * n + i] - mean);
      }
    out->value[output * n + i] = indices[WHOLE * n + i];
    out->from_half[output * n + i] = indices[HALF * n + i];
    out->confidence[output * n + i] = count > 1 ? NORMAL_975 * sqrt(squares / (count - 1)) : NAN;
  }
}

// Takes as many outputs per pass over the rows as there is room for the sums of.
static int sum_and_conclude(Work *w, Arena *scratch, const Estimates *out, Error *err) {
  const size_t width = w->responses->width, per_output = w->nsums * NWEIGHTINGS;
  const size_t most = MIN(1 + MOST_SUMS / per_output, width);
  double *sums = ARENA_NEW(scratch, double, most *per_output);
  double *indices = ARENA_NEW(scratch, double, w->e->nindices *NWEIGHTINGS);
  for (size_t start = 0; start < width; start += most) {
    const size_t noutputs = MIN(width - start, most);
    memset(sums, 0, noutputs * per_output * sizeof *sums);
    for (size_t first = 0; first < w->resamples->nblocks; first += w->count) {
      if (w->capacity < w->resamples->nblocks && read_blocks(w, first, err))
        return -1;
      for (size_t b = 0; b < w->count; b += TILE_BLOCKS)
        add_tile(w, first + b, MIN(w->count - b, TILE_BLOCKS), start, noutputs, (Lanes *)sums);
    }
    for (size_t i = 0; i < noutputs; i++)
      conclude(w, start + i, sums + i * per_output, indices, out);
  }
  return 0;
}

int bootstrap_estimate(const Estimator *e, const Resamples *resamples, const Responses *responses,
                       Arena *arena, Estimates *out, Error *err) {
  const size_t width = responses->width, per_block = width * e->blocks->rows;
  *out = (Estimates){
      ARENA_NEW(arena, double, width * e->nindices), ARENA_NEW(arena, double, width * e->nindices),
      ARENA_NEW(arena, double, width * e->nindices), ARENA_NEW(arena, double, width)};
  SCOPED Arena scratch = {0};
  Work w = {e, resamples, responses,
            .nsums = (e->nterms + TERMS_AT_ONCE) / TERMS_AT_ONCE * TERMS_AT_ONCE};
  w.capacity = MIN(1 + READ_VALUES / per_block, resamples->nblocks);
  w.rows = ARENA_NEW(&scratch, double, w.capacity *per_block);
  w.y = ARENA_NEW(&scratch, double, e->blocks->rows);
  w.terms = ARENA_NEW(&scratch, double, w.nsums *TILE_BLOCKS);
  w.weights = ARENA_NEW(&scratch, Lanes, (size_t)WEIGHT_LANES * TILE_BLOCKS);
  w.centres = ARENA_NEW(&scratch, double, width * e->ncentres);
  return find_centres(&w, out->blocks_used, err) || sum_and_conclude(&w, &scratch, out, err) ? -1
                                                                                             : 0;
}
