// The symbols and constants are those of Hansen's tutorial (arXiv:1604.00772).
#include "methods/cma_es.h"

#include "physics/linalg/svd.h"

#include <math.h>

size_t cma_default_population(size_t n) {
  return 4 + (size_t)(3 * log((double)n));
}

void cma_draw_point(CmaEs *e, size_t t) {
  const size_t p = e->n;
  double *y = memset(e->steps + t * p, 0, p * sizeof *y);
  for (size_t k = 0; k < p; k++) {
    const double z = sqrt(e->variances[k]) * stream_normal(&e->random);
    for (size_t j = 0; j < p; j++)
      y[j] += z * e->axes[k * p + j];
  }
  for (size_t j = 0; j < p; j++)
    e->points[t * p + j] = fabs(remainder(e->mean[j] + e->sigma * y[j], 2));
}

void cma_draw(CmaEs *e) {
  for (size_t t = 0; t < e->population; t++)
    cma_draw_point(e, t);
}

void cma_start(CmaEs *e, const double *mean, double sigma, Arena *arena) {
  const size_t p = e->n;
  e->generation = 0;
  e->sigma = sigma;
  e->mean = ARENA_NEW(arena, double, p);
  e->covariance = ARENA_NEW(arena, double, p *p);
  e->path = ARENA_NEW(arena, double, p);
  e->sigma_path = ARENA_NEW(arena, double, p);
  e->axes = ARENA_NEW(arena, double, p *p);
  e->variances = ARENA_NEW(arena, double, p);
  e->steps = ARENA_NEW(arena, double, e->population *p);
  e->points = ARENA_NEW(arena, double, e->population *p);
  for (size_t j = 0; j < p; j++) {
    e->mean[j] = mean ? mean[j] : stream_unit(&e->random);
    e->variances[j] = e->covariance[j * p + j] = e->axes[j * p + j] = 1;
  }
  cma_draw(e);
}

size_t cma_rank(RankedPoint *ranks, size_t population) {
  ranked_sort(ranks, population);
  size_t mu = 0;
  while (mu < population / 2 && ranks[mu].cost < INFINITY)
    mu++;
  return mu;
}

double cma_weigh_parents(size_t mu, double *weights) {
  double sum = 0;
  for (size_t i = 0; i < mu; i++)
    sum += weights[i] = log((double)mu + 0.5) - log((double)i + 1);
  for (size_t i = 0; i < mu; i++)
    weights[i] /= sum;
  return 1 / inner_product(weights, weights, mu);
}

// Returns whether the path is short enough for the covariance to follow it.
static bool adapt_sigma(CmaEs *e, const double *shift, double mu_eff) {
  const size_t p = e->n;
  const double n = (double)p, c = (mu_eff + 2) / (n + mu_eff + 5);
  const double damping = 1 + 2 * fmax(0, sqrt((mu_eff - 1) / (n + 1)) - 1) + c;
  for (size_t j = 0; j < p; j++)
    e->sigma_path[j] *= 1 - c;
  for (size_t k = 0; k < p; k++) {
    const double z = inner_product(e->axes + k * p, shift, p) / sqrt(e->variances[k]);
    for (size_t j = 0; j < p; j++)
      e->sigma_path[j] += sqrt(c * (2 - c) * mu_eff) * z * e->axes[k * p + j];
  }
  const double expected = sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
  const double length = sqrt(inner_product(e->sigma_path, e->sigma_path, p)) / expected;
  e->sigma *= exp(fmin(1, c / damping * (length - 1)));
  return length / sqrt(1 - pow(1 - c, 2 * (double)e->generation)) < 1.4 + 2 / (n + 1);
}

// Gives the points from `half` to `end` negative weights, by the tutorial's equations 46 and 49 to
// 53. Returns their sum, before each is scaled by its step's length.
static double weigh_worst(const CmaEs *e, const RankedPoint *ranks, size_t half, size_t end,
                          double c_1, double c_mu, double *weights) {
  const size_t p = e->n;
  const double mu_eff = 1 / inner_product(weights, weights, half);
  double sum = 0, squares = 0;
  for (size_t i = half; i < end; i++) {
    weights[i] = log((double)half + 0.5) - log((double)i + 1);
    sum -= weights[i];
    squares += weights[i] * weights[i];
  }
  const double total = fmin(fmin(1 + c_1 / c_mu, 1 + 2 * sum * sum / squares / (mu_eff + 2)),
                            (1 - c_1 - c_mu) / ((double)p * c_mu));
  for (size_t i = half; i < end; i++) {
    double length = 1e-300; // The squared Mahalanobis length of the step.
    for (size_t k = 0; k < p; k++) {
      const double along = inner_product(e->axes + k * p, e->steps + ranks[i].index * p, p);
      length += along * along / e->variances[k];
    }
    weights[i] *= total / sum * (double)p / length;
  }
  return -total;
}

void cma_adapt(CmaEs *e, const RankedPoint *ranks, size_t mu, Arena *scratch) {
  const size_t p = e->n;
  double *weights = ARENA_NEW(scratch, double, e->population);
  double *shift = ARENA_NEW(scratch, double, p);
  e->generation++;
  const double n = (double)p, mu_eff = cma_weigh_parents(mu, weights);
  for (size_t j = 0; j < p; j++) {
    for (size_t i = 0; i < mu; i++)
      shift[j] += weights[i] * e->steps[ranks[i].index * p + j];
    e->mean[j] += e->sigma * shift[j];
  }
  const double follows = adapt_sigma(e, shift, mu_eff);
  const double c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
  const double c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
  const double c_mu = fmin(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
  size_t nweights = mu; // A failed point says nothing of its direction.
  while (e->is_active && c_mu > 0 && nweights < e->population && ranks[nweights].cost < INFINITY)
    nweights++;
  const double sum =
      1 + (nweights > mu ? weigh_worst(e, ranks, mu, nweights, c_1, c_mu, weights) : 0);
  const double kept = 1 - c_1 - fmax(c_mu, 0) * sum + (1 - follows) * c_1 * c_c * (2 - c_c);
  for (size_t j = 0; j < p; j++)
    e->path[j] = (1 - c_c) * e->path[j] + follows * sqrt(c_c * (2 - c_c) * mu_eff) * shift[j];
  double *copy = ARENA_NEW(scratch, double, p *p);
  for (size_t j = 0; j < p; j++)
    for (size_t k = 0; k < p; k++) {
      double spread = 0;
      for (size_t i = 0; i < nweights; i++)
        spread +=
            weights[i] * (e->steps[ranks[i].index * p + j] * e->steps[ranks[i].index * p + k]);
      copy[j * p + k] = e->covariance[j * p + k] =
          kept * e->covariance[j * p + k] + c_1 * (e->path[j] * e->path[k]) + c_mu * spread;
    }
  for (size_t j = 0; e->least_widths && j < p; j++)
    copy[j * p + j] = e->covariance[j * p + j] =
        fmax(copy[j * p + j], pow(e->least_widths[j] / e->sigma, 2));
  svd(copy, p, p, e->variances, e->axes);
  for (size_t k = 0; k < p; k++)
    e->variances[k] = fmax(e->variances[k], 1e-30);
}

double cma_width_along(const CmaEs *e, size_t j) {
  return e->sigma * sqrt(e->covariance[j * e->n + j]);
}

double cma_width(const CmaEs *e) {
  double widest = 0;
  for (size_t k = 0; k < e->n; k++)
    widest = fmax(widest, e->sigma * sqrt(e->variances[k]));
  return widest;
}
