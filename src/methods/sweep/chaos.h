// Sobol' indices from a polynomial chaos expansion: a sparse sum of orthonormal polynomials in the
// ranges, whose squared coefficients are shares of the variance (Sudret, 2008).
#pragma once

#include "methods/sweep/pursuit.h"
#include "study/study.h"

typedef struct {
  const Setting *const *ranges;
  const size_t *factors; // Per range: the parameter or group that it counts for.
  size_t nranges, nfactors;
  const double *u; // [nranges][n]: the probability of each range in each sample.
  size_t n;
  Pursuit *pursuit;
} ChaosSample;

typedef struct {
  double q2;            // The share of the variance that it predicts in samples left out.
  double variance;      // The variance of the output, over that of the sample.
  double error;         // 1 - q2, with an allowance for where the sample does not reach.
  double *shares;       // [2][nfactors]: the first-order indices, then the total ones.
  double *half_widths;  // Likewise, at 95%.
  double *range_shares; // Per range: its total index.
} ChaosIndices;

size_t chaos_most_samples(size_t nranges);
// Sets `pursuit`. Samples may be taken out afterwards.
void chaos_prepare(ChaosSample *sample, Arena *arena);

// `y` is [count][n], and each of these has a mean of 0 and a mean square of 1. They are fitted
// together, which is quick if they are alike, as the times of a series are.
ChaosIndices *chaos_indices(const ChaosSample *sample, const double *y, size_t count, Arena *arena);
