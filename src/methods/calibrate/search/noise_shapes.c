#include "methods/calibrate/search/noise_shapes.h"

#include "base/special.h"

#include <string.h>

enum { GROWTH_STEPS = 11, MEMORY_STEPS = 11, WHITE_STEPS = 5, LONG_SERIES = 300 };
#define NEGLIGIBLE_WEIGHT 1e-4
// The prior odds of independent noise against all other shapes together.
#define ODDS_OF_INDEPENDENCE 0.25

static double memory_across(const NoiseShape *shape, SeriesLink link) {
  return link == LINK_NONE ? 0 : link == LINK_REPEAT ? 1 : shape->memory;
}

static double deviation(const NoiseSeries *s, const NoiseShape *shape, size_t i) {
  return sqrt(1 + shape->growth * s->sizes[i]);
}

// Sums the lower triangle of X' C^-1 X, where X has the rows and C is the shape's covariance. A
// Kalman filter whitens the rows in one pass. Returns the logarithm of the determinant of C.
static double sum_products(const NoiseSeries *s, const NoiseShape *shape, double *products,
                           Arena *scratch) {
  const size_t width = s->rank + 1;
  double *state = ARENA_NEW(scratch, double, 2 * width), *surprise = state + width;
  double variance = 0, log_determinant = 0;
  for (size_t i = 0; i < s->count; i++) {
    const double memory = memory_across(shape, s->links[i]), size = deviation(s, shape, i);
    variance = memory * memory * variance + (1 - memory * memory) * (1 - shape->white);
    const double total = variance + shape->white, gain = variance / total;
    for (size_t a = 0; a < width; a++) {
      surprise[a] = s->rows[i * width + a] / size - memory * state[a];
      state[a] = memory * state[a] + gain * surprise[a];
      const double weighted = surprise[a] / total;
      for (size_t b = 0; b <= a; b++)
        products[a * width + b] += weighted * surprise[b];
    }
    variance -= gain * variance;
    log_determinant += log(total * size * size);
  }
  return log_determinant;
}

// With G = B' C^-1 B for the basis B, and S the least sum of squares under C,
//
//   -2 log L = log |C| + log |G| + (count - rank) log S.
//
// Elimination gives |G| as the product of the first pivots, and S as the last.
static void weigh(const NoiseSeries *s, NoiseShape *shape, Arena *scratch) {
  const size_t width = s->rank + 1;
  double *m = ARENA_NEW(scratch, double, width *width);
  double cost = sum_products(s, shape, m, scratch);
  for (size_t k = 0; k < s->rank; k++) {
    cost += log(m[k * width + k]);
    for (size_t a = k + 1; a < width; a++)
      for (size_t b = k + 1; b <= a; b++)
        m[a * width + b] -= m[a * width + k] * m[b * width + k] / m[k * width + k];
  }
  const double freedom = (double)(s->count - s->rank);
  shape->scale = m[width * width - 1] / freedom;
  cost += freedom * log(shape->scale);
  shape->log_likelihood = isfinite(cost) ? -cost / 2 : -INFINITY;
}

static void add_shape(const NoiseSeries *s, NoiseShapes *shapes, NoiseShape shape, Arena *arena) {
  NoiseShape *added = &shapes->items[shapes->count++];
  *added = shape;
  weigh(s, added, arena);
  if (!shapes->best || added->log_likelihood > shapes->best->log_likelihood)
    shapes->best = added;
  shapes->ratio = 2 * (shapes->best->log_likelihood - shapes->items[0].log_likelihood);
}

NoiseShapes shapes_of_growth(const NoiseSeries *s, Arena *arena) {
  NoiseShapes shapes = {.items = ARENA_NEW(arena, NoiseShape, 1 + GROWTH_STEPS)};
  for (int k = 0; k <= GROWTH_STEPS; k++) // The growth is 0, and then 0.1 to 10^4 by half decades.
    add_shape(s, &shapes, (NoiseShape){k ? pow(10, (k - 3) / 2.0) : 0, .white = 1}, arena);
  return shapes;
}

// The memories are evenly spaced in their arcsine, as Jeffreys' prior has it, up to one that lasts
// as long as the longest series.
NoiseShapes shapes_of_streaks(const NoiseSeries *s, double growth, Arena *arena) {
  static const double whites[WHITE_STEPS] = {0, 0.1, 0.25, 0.5, 0.75};
  double longest = 1, length = 0;
  bool has_repeats = false;
  for (size_t i = 0; i < s->count; i++) {
    length = s->links[i] == LINK_NONE ? 1 : length + (s->links[i] == LINK_NEXT);
    longest = fmax(longest, length);
    has_repeats |= s->links[i] == LINK_REPEAT;
  }
  const int steps = longest < 3 ? 0 : longest > LONG_SERIES ? 2 * MEMORY_STEPS : MEMORY_STEPS;
  NoiseShapes shapes = {.items = ARENA_NEW(arena, NoiseShape, 1 + (size_t)steps * WHITE_STEPS)};
  add_shape(s, &shapes, (NoiseShape){growth, .white = 1}, arena);
  for (int k = 1; k <= steps; k++)
    for (int w = 0; w < WHITE_STEPS; w++) {
      const double memory = sin(k * asin(1 - 1 / longest) / steps);
      // Repeated values differ, so some noise is white.
      const double white = w || !has_repeats ? whites[w] : 0.03;
      add_shape(s, &shapes, (NoiseShape){growth, memory, .white = white}, arena);
    }
  return shapes;
}

// A' C A times the scale, where A has the gains. `past` sums the earlier rows as they fade.
static void propagate(const NoiseSeries *s, const NoiseShape *shape, double *covariance,
                      Arena *scratch) {
  const size_t p = s->p;
  double *own = ARENA_NEW(scratch, double, 2 * p), *past = own + p;
  for (size_t i = 0; i < s->count; i++) {
    const double memory = memory_across(shape, s->links[i]), size = deviation(s, shape, i);
    for (size_t a = 0; a < p; a++) {
      past[a] = memory * (past[a] + (1 - shape->white) * own[a]);
      own[a] = s->gains[i * p + a] * size;
    }
    for (size_t a = 0; a < p; a++)
      for (size_t b = 0; b < p; b++)
        covariance[a * p + b] += shape->scale * (own[a] * (own[b] + past[b]) + past[a] * own[b]);
  }
}

// Half the 95% interval of a mixture of t distributions with these weights and squared scales.
static double mixture_reach(const double *weights, const double *squares, size_t count,
                            double freedom) {
  double low = 0, high = 0, total = 0;
  for (size_t k = 0; k < count; k++) {
    high = fmax(high, 13 * sqrt(squares[k]));
    total += weights[k];
  }
  while (high - low > 1e-4 * high) {
    const double middle = (low + high) / 2;
    double held = 0;
    for (size_t k = 0; k < count; k++)
      held +=
          weights[k] > 0 ? weights[k] * student_coverage(middle / sqrt(squares[k]), freedom) : 0;
    *(held < 0.95 * total ? &low : &high) = middle;
  }
  return high;
}

NoiseShare shapes_average(const NoiseSeries *s, const NoiseShapes *shapes, Arena *arena) {
  const size_t p = s->p, count = shapes->count;
  NoiseShare share = {ARENA_NEW(arena, double, p), .covariance = ARENA_NEW(arena, double, p *p)};
  double *weights = ARENA_NEW(arena, double, count), *squares = ARENA_NEW(arena, double, p *count);
  double total = 0;
  for (size_t k = 0; k < count; k++) {
    weights[k] = exp(shapes->items[k].log_likelihood - shapes->best->log_likelihood);
    weights[k] *= k ? 1 : ODDS_OF_INDEPENDENCE * (double)(count - 1);
    weights[k] = weights[k] > NEGLIGIBLE_WEIGHT ? weights[k] : 0;
    total += weights[k];
  }
  SCOPED Arena scratch = {0};
  for (size_t k = 0; k < count; k++, arena_reset(&scratch)) {
    const NoiseShape *shape = &shapes->items[k];
    if (weights[k] == 0)
      continue;
    double *covariance = ARENA_NEW(&scratch, double, p *p);
    propagate(s, shape, covariance, &scratch);
    for (size_t i = 0; i < p * p; i++)
      share.covariance[i] += weights[k] / total * covariance[i];
    for (size_t j = 0; j < p; j++)
      squares[j * count + k] = covariance[j * p + j];
    share.constant += weights[k] / total * shape->scale;
    share.growth += weights[k] / total * shape->scale * shape->growth;
  }
  for (size_t j = 0; j < p; j++)
    share.squares[j] =
        pow(mixture_reach(weights, squares + j * count, count, (double)(s->count - s->rank)), 2);
  return share;
}
