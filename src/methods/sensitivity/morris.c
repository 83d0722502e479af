// Elementary effects (Morris, 1991), with mu* and groups after Campolongo, Cariboni and Saltelli
// (2007).
#include "methods/sensitivity/estimator.h"

#include <math.h>
#include <string.h>

static size_t count_members(const Blocks *b, size_t factor) {
  size_t count = 0;
  for (size_t column = 0; column < b->ncolumns; column++)
    count += b->factors[column] == factor;
  return count;
}

static double change(const Blocks *b, size_t block, size_t factor, const double *y) {
  const size_t row = morris_step_row(b, block, factor);
  return y[row] - y[row - 1];
}

// Gives the elementary effect of each factor. That of a group is the mean over its members, as in
// SALib.
static void effects(const Estimator *e, size_t block, const double *y, double *out) {
  const Blocks *b = e->blocks;
  for (size_t j = 0; j < b->nfactors; j++)
    out[j] = 0;
  for (size_t column = 0; column < b->ncolumns; column++)
    out[b->factors[column]] += 1 / morris_step(b, block, column);
  for (size_t j = 0; j < b->nfactors; j++)
    out[j] *= change(b, block, j, y) / (double)count_members(b, j);
}

static void terms(const Estimator *e, size_t block, const double *y, const double *mu,
                  double *out) {
  const size_t d = e->blocks->nfactors;
  effects(e, block, y, out);
  double *steps = out + d; // The summed lengths of the steps of each factor's members.
  memset(steps, 0, d * sizeof *steps);
  for (size_t column = 0; column < e->blocks->ncolumns; column++)
    steps[e->blocks->factors[column]] += fabs(morris_step(e->blocks, block, column));
  for (size_t j = 0; j < d; j++) {
    out[j] -= mu[j];
    out[d + j] =
        fabs(change(e->blocks, block, j, y)) * (double)count_members(e->blocks, j) / steps[j];
    out[2 * d + j] = out[j] * out[j];
  }
}

// The members of a group move in directions of their own, so its effects have no spread to speak
// of.
static void indices(const Estimator *e, const double *means, double count, const double *mu,
                    double *out) {
  const size_t d = e->blocks->nfactors;
  out[0] = 0;
  for (size_t j = 0; j < d; j++) {
    const bool is_group = count_members(e->blocks, j) > 1;
    const double spread = fdim(means[2 * d + j], means[j] * means[j]);
    out[0] = fmax(out[0], means[d + j]);
    out[1 + j] = mu[j] + means[j];
    out[1 + d + j] = means[d + j];
    out[1 + 2 * d + j] = is_group || count < 2 ? NAN : sqrt(spread * count / (count - 1));
  }
}

Estimator morris_estimator(const Blocks *blocks) {
  const size_t d = blocks->nfactors;
  return (Estimator){blocks, d, 3 * d, 1 + 3 * d, effects, terms, indices};
}
