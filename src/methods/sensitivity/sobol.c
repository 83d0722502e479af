// First order after Saltelli (2010), total order after Jansen (1999), second order after Saltelli
// (2002): the estimators that SALib uses.
#include "methods/sensitivity/estimator.h"

#include <float.h>
#include <math.h>

enum { POOLED, SQUARES, PER_FACTOR };

static void centres(const Estimator *e, UNUSED size_t block, const double *y, double *mean) {
  *mean = 0;
  for (size_t row = 0; row < e->blocks->rows; row++)
    *mean += y[row];
  *mean /= (double)e->blocks->rows;
}

static void terms(const Estimator *e, UNUSED size_t block, const double *y, const double *mean,
                  double *out) {
  const size_t d = e->blocks->nfactors;
  const double A = y[0] - *mean, B = y[e->blocks->rows - 1] - *mean, *AB = y + 1, *BA = y + 1 + d;
  out[POOLED] = (A + B) / 2;
  out[SQUARES] = (A * A + B * B) / 2;
  double *first = out + PER_FACTOR, *total = first + d, *pair = total + d;
  for (size_t j = 0; j < d; j++) {
    const double change = AB[j] - y[0];
    first[j] = B * change;
    total[j] = change * change / 2;
    for (size_t k = j + 1; e->blocks->second_order && k < d; k++)
      *pair++ = (BA[j] - *mean) * (AB[k] - *mean) - A * B;
  }
}

static void indices(const Estimator *e, const double *means, UNUSED double count,
                    UNUSED const double *mean, double *out) {
  const size_t d = e->blocks->nfactors;
  const double variance = means[SQUARES] - means[POOLED] * means[POOLED];
  const double floor = 64 * DBL_EPSILON * means[SQUARES];
  bool varies = variance > floor; // The output may also vary too rarely for A and B to show it.
  for (size_t j = 0; j < d; j++)
    varies |= means[PER_FACTOR + d + j] > 2 * floor;
  const double share = variance > floor ? 1 / variance : NAN, *pair = means + PER_FACTOR + 2 * d;
  double *S1 = out + 1, *S2 = S1 + 2 * d;
  out[0] = variance > floor ? variance : varies || !isfinite(means[SQUARES]) ? NAN : 0;
  for (size_t i = 0; i < 2 * d; i++)
    S1[i] = share * means[PER_FACTOR + i];
  for (size_t j = 0; e->blocks->second_order && j < d; j++)
    for (size_t k = 0; k < d; k++)
      S2[j * d + k] = k > j ? share * *pair++ - S1[j] - S1[k] : NAN;
}

Estimator sobol_estimator(const Blocks *blocks) {
  const size_t d = blocks->nfactors, second = blocks->second_order;
  return (Estimator){blocks,
                     1,
                     PER_FACTOR + 2 * d + second * d * (d - 1) / 2,
                     1 + 2 * d + second * d * d,
                     centres,
                     terms,
                     indices};
}
