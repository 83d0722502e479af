// Detects and repairs the harm that rounding does to the solution for a slender body.
//
// The energy of a displacement u is uncertain by about eps SUM K_ii u_i^2. Where that counts, u is
// refined iteratively. The residuals come from the cells' strains, which no rigid motion enters.
#include "models/elastostatic/rounding.h"

#include "models/elastostatic/fem.h"

#include <float.h>

#define HARMLESS 1e-6 // A relative error below this needs no repair.
// Refinement gives up if a correction is more than this share of the one before.
#define SLOWEST 0.7

const char rounding_objection[] =
    "rounding swamps the stiffness: the body is too slender, or its moduli differ too much";

static bool is_doubtful(const ElasticSetup *s, const Operator *op, const ElasticLoad *load,
                        const double *u, const double *reactions) {
  double work = 0, noise = 0;
  for (size_t i = 0; i < op->stiffness.n; i++) {
    work += load->forces[i] * u[i];
    noise += DBL_EPSILON * op->diagonal[i] * u[i] * u[i];
  }
  for (size_t h = 0; h < s->nheld; h++)
    work += reactions[h] * u[s->held[h]];
  return noise > HARMLESS * work;
}

bool rounding_repair(const ElasticSetup *s, const Operator *op, const SparseFactor *factor,
                     const ElasticLoad *load, double *u, double *reactions) {
  if (!is_doubtful(s, op, load, u, reactions))
    return true;
  const Sparse *K = &op->stiffness;
  SCOPED Arena scratch = {0};
  double *change = ARENA_NEW(&scratch, double, K->n);
  for (double before = INFINITY;;) {
    fem_subtract_forces(s, u, memcpy(change, load->forces, K->n * sizeof *change));
    for (size_t h = 0; h < s->nheld; h++) {
      reactions[h] = -change[s->held[h]];
      change[s->held[h]] = 0;
    }
    sparse_solve(K, factor, 1, &change);
    double most = 0, size = 0;
    for (size_t i = 0; i < K->n; i++) {
      most = greater(most, fabs(change[i]));
      size = greater(size, fabs(u[i] += change[i]));
    }
    for (size_t h = 0; h < s->nheld; h++)
      reactions[h] += sparse_row_times(K, s->held[h], change);
    if (most <= HARMLESS * size)
      return true;
    if (!(most < SLOWEST * before))
      return false;
    before = most;
  }
}

// Held at one end, a body is about a hundred times as flexible as when it is free, and the estimate
// is about ten times too high. So the error stays below 0.1%.
bool rounding_spares(const Operator *op, size_t ndofs) {
  double stiffness = 0, softest = 0;
  for (size_t row = 0; row < op->stiffness.n; row++)
    stiffness += op->diagonal[row];
  for (size_t row = 0; row < ndofs; row++)
    softest = greater(softest, op->flexibility[row * (ndofs + 1)]);
  return DBL_EPSILON * stiffness * softest < 100 * HARMLESS;
}
