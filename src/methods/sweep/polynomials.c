// Stieltjes' procedure finds the three-term recurrence from a quadrature of the distribution. It
// gives Legendre's polynomials for a range and Hermite's for a normal, and serves limits alike.
#include "methods/sweep/polynomials.h"

#include "study/ranges.h"

#include <math.h>

enum { SMOOTH_NODES = 241, WHOLE_NODES = 4096 };
#define FARTHEST_SCORE 8.0 // Beyond this, a probability rounds to 1.
#define WIDENING 3.0
#define EXHAUSTED 1e-14 // A whole number with k values has only k polynomials.
// A polynomial with a smaller mean square in the sample lives in the far tails alone.
#define UNSEEN 1e-6

static bool is_logarithmic(const Setting *range) {
  const Family family = range->distribution.family;
  return (family == LOG_UNIFORM || family == LOG_NORMAL) && range->param->type != PARAM_INTEGER;
}

bool polynomials_differ(const Setting *range, PolynomialScale scale) {
  const Family family = range->distribution.family;
  if (scale == IN_OWN_SCALE || range->param->type == PARAM_INTEGER)
    return false;
  return scale == IN_VALUE         ? is_logarithmic(range)
         : scale == IN_PROBABILITY ? family != UNIFORM && family != LOG_UNIFORM
                                   : distribution_is_open(&range->distribution);
}

static double argument_at(const Setting *range, PolynomialScale scale, double u) {
  if (scale == IN_PROBABILITY)
    return u;
  if (scale == IN_WIDE_PROBABILITY)
    return normal_cdf(normal_quantile(u) / WIDENING);
  const double value = setting_quantile(range, u);
  return scale != IN_VALUE && is_logarithmic(range) ? log(value) : value;
}

// The trapezoid rule in the normal score converges geometrically. Whole numbers make steps instead,
// so they take even probabilities, as many for each of a range's values. Gives the count.
static size_t lay_out_nodes(const Setting *range, double *u, double *weights) {
  const Distribution *d = &range->distribution;
  const bool is_whole = range->param->type == PARAM_INTEGER;
  const double nvalues = d->family == UNIFORM ? floor(d->high) - ceil(d->low) + 1 : 1;
  const size_t count = !is_whole               ? SMOOTH_NODES
                       : nvalues > WHOLE_NODES ? WHOLE_NODES
                                               : (size_t)(floor(WHOLE_NODES / nvalues) * nvalues);
  double total = 0;
  for (size_t i = 0; i < count; i++) {
    const double place = ((double)i + 0.5) / (double)count, z = (2 * place - 1) * FARTHEST_SCORE;
    u[i] = is_whole ? place : normal_cdf(z);
    total += weights[i] = is_whole ? 1 : exp(-z * z / 2);
  }
  for (size_t i = 0; i < count; i++)
    weights[i] /= total;
  return count;
}

// The samples follow the nodes in one list, with no weight, and so go through the same recurrence.
size_t polynomials_evaluate(const Setting *range, PolynomialScale scale, const double *u, size_t n,
                            double *values) {
  SCOPED Arena scratch = {0};
  double *x = ARENA_NEW(&scratch, double, WHOLE_NODES + n);
  double *weights = ARENA_NEW(&scratch, double, WHOLE_NODES);
  const size_t nnodes = lay_out_nodes(range, x, weights), count = nnodes + n;
  double *p = ARENA_NEW(&scratch, double, count), *before = ARENA_NEW(&scratch, double, count);
  const double median = argument_at(range, scale, 0.5);
  const double spread = argument_at(range, scale, 0.999) - argument_at(range, scale, 0.001);
  memcpy(x + nnodes, u, n * sizeof *u);
  for (size_t i = 0; i < count; i++) {
    x[i] = (argument_at(range, scale, x[i]) - median) / spread;
    p[i] = 1;
  }
  double b = 0;
  for (size_t degree = 0;; degree++) { // b' p' = (x - a) p - b p_before
    memcpy(values + degree * n, p + nnodes, n * sizeof *p);
    double a = 0, norm = 0, seen = 0;
    for (size_t i = 0; i < nnodes; i++)
      a += weights[i] * x[i] * p[i] * p[i];
    for (size_t i = 0; i < count; i++) {
      const double next = (x[i] - a) * p[i] - b * before[i];
      before[i] = p[i];
      p[i] = next;
      *(i < nnodes ? &norm : &seen) += (i < nnodes ? weights[i] : 1 / (double)n) * next * next;
    }
    if (degree == MOST_DEGREE || !(norm > EXHAUSTED && seen > UNSEEN * norm))
      return degree;
    b = sqrt(norm);
    for (size_t i = 0; i < count; i++)
      p[i] /= b;
  }
}
