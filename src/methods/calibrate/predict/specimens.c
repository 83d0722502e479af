// A random-effects model. The specimens are normal about a centre, with the standard deviation
// `spread`, and each is estimated with an error of its own. The centre has a flat prior, and the
// spread has Jeffreys'. Where the errors are small, a new specimen is then
//
//   mean + sd sqrt(1 + 1/G) t(G - 1)
//
// of the G estimates. Where they are large, they are not mistaken for a spread.
#include "methods/calibrate/predict/specimens.h"

#include "base/special.h"

enum { GRID = 1000 };
#define GRID_DECADES 9.0 // The grid of spreads reaches so many decades below the largest.

typedef struct {
  const Setting *setting;
  size_t count;
  double *values; // [draws][count], in the logarithm if the setting is multiplicative.
  // Of each specimen. The variances leave out any error that all specimens share.
  double *means, *variances;
  double largest; // The largest spread on the grid.
  double cumulative[GRID];
} Population;

static double to_coordinate(const Setting *s, double value) {
  return is_multiplicative(s) ? log(fmax(value, 0)) : value;
}

static void measure_specimens(Population *g, size_t ndraws) {
  const double count = (double)g->count;
  for (size_t i = 0; i < ndraws * g->count; i++)
    g->means[i % g->count] += g->values[i] / (double)ndraws;
  for (const double *draw = g->values; draw < g->values + ndraws * g->count; draw += g->count) {
    double shared = 0;
    for (size_t e = 0; e < g->count; e++)
      shared += (draw[e] - g->means[e]) / count;
    for (size_t e = 0; e < g->count; e++)
      g->variances[e] +=
          pow(draw[e] - g->means[e] - shared, 2) * count / (count - 1) / (double)ndraws;
  }
  const Distribution *d = &g->setting->distribution;
  g->largest = (to_coordinate(g->setting, distribution_quantile(d, 0.999)) -
                to_coordinate(g->setting, distribution_quantile(d, 0.001))) /
               2;
  for (size_t e = 1; e < g->count; e++)
    g->largest = fmax(g->largest, fabs(g->means[e] - g->means[0]));
}

// The spread at a place on the grid, which runs from 0 to GRID.
static double spread_at(const Population *g, double place) {
  return g->largest * pow(10, GRID_DECADES * (place / GRID - 1));
}

// The logarithm of the density of the logarithm of the spread, but for a constant.
static double log_density(const Population *g, double spread) {
  double total = 0, mean = 0, squares = 0, log_weights = 0, information = 0;
  for (size_t e = 0; e < g->count; e++) {
    const double weight = 1 / (spread * spread + g->variances[e]), offset = g->means[e] - mean;
    total += weight;
    mean += offset * weight / total;
    squares += weight * offset * (g->means[e] - mean);
    log_weights += log(weight);
    information += pow(spread * spread * weight, 2);
  }
  return (log(information) + log_weights - log(total) - squares) / 2;
}

static void tabulate_spreads(Population *g) {
  double highest = -INFINITY, sum = 0;
  for (size_t k = 0; k < GRID; k++)
    highest = fmax(highest, g->cumulative[k] = log_density(g, spread_at(g, (double)k + 0.5)));
  for (size_t k = 0; k < GRID; k++)
    g->cumulative[k] = sum += exp(g->cumulative[k] - highest);
}

static double spread_quantile(const Population *g, double u) {
  const double target = u * g->cumulative[GRID - 1];
  size_t k = 0;
  while (k + 1 < GRID && g->cumulative[k] < target)
    k++;
  const double before = k ? g->cumulative[k - 1] : 0;
  return spread_at(g, (double)k + (target - before) / (g->cumulative[k] - before));
}

// A quantile of a normal distribution that is cut off where the setting's values end.
static double within_range(const Setting *s, double mean, double sd, double u) {
  Distribution d = {NORMAL,
                    {mean, sd},
                    .limits = {to_coordinate(s, fmax(s->distribution.low, s->bounds.low)),
                               to_coordinate(s, fmin(s->distribution.high, s->bounds.high))}};
  return distribution_prepare(&d, &(Error){""}) ? mean : distribution_quantile(&d, u);
}

static double to_value(const Setting *s, double x) {
  return fmin(fmax(is_multiplicative(s) ? exp(x) : x, s->distribution.low), s->distribution.high);
}

// The centre follows the specimens of the same draw, and so keeps their ties to the other unknowns.
static void draw_population(const Inquiry *q, const Population *g, size_t set, Arena *scratch) {
  const Setting *s = g->setting;
  const Sampler sampler = sampler_create(SAMPLER_SOBOL, inquiry_key(q, "specimens"), q->ndraws,
                                         3 * q->cal->nspecimens, scratch);
  const size_t column = 3 * set;
  for (size_t k = 0; k < q->ndraws; k++) {
    const double spread = spread_quantile(g, sampler_draw(&sampler, k, column + 1));
    double total = 0, sum = 0, squares = 0;
    for (size_t e = 0; e < g->count; e++) {
      const double weight = 1 / (spread * spread + g->variances[e]);
      total += weight;
      sum += weight * g->values[k * g->count + e];
      squares += weight * weight;
    }
    const double centre = within_range(s, sum / total, spread * sqrt(squares) / total,
                                       sampler_draw(&sampler, k, column + 2));
    double *draw = q->found->draws + k * draw_width(q->cal);
    draw[centre_column(q->cal, set)] = to_value(s, centre);
    draw[centre_column(q->cal, set) + 1] = spread * (is_multiplicative(s) ? exp(centre) : 1);
    draw[new_specimen_column(q->cal, set)] =
        to_value(s, within_range(s, centre, spread, sampler_draw(&sampler, k, column)));
  }
}

// Few specimens give long tails. So least squares quotes the median, and an error from the
// interval.
static void describe_population(const Inquiry *q, size_t set, Arena *scratch) {
  const Specimens *specimens = &q->cal->specimens[set];
  double *const *figures = q->found->figures;
  WeightedValue *sample = ARENA_NEW(scratch, WeightedValue, q->ndraws);
  for (size_t column = centre_column(q->cal, set), end = column + 2; column < end; column++) {
    for (size_t k = 0; k < q->ndraws; k++)
      sample[k] = (WeightedValue){q->found->draws[k * draw_width(q->cal) + column], 1};
    const double median = describe_sample(q->found, column, sample, q->ndraws);
    if (q->cal->method != FIT_POSTERIOR) {
      figures[FIGURE_ESTIMATE][column] = median;
      figures[FIGURE_STANDARD_ERROR][column] =
          (figures[FIGURE_UPPER][column] - figures[FIGURE_LOWER][column]) / (2 * NORMAL_975);
    }
    for (size_t j = specimens->first; j < specimens->first + specimens->count; j++)
      figures[FIGURE_IDENTIFIABLE][column] =
          fmax(figures[FIGURE_IDENTIFIABLE][column], figures[FIGURE_IDENTIFIABLE][j]);
  }
}

void draw_specimens(const Inquiry *q) {
  for (size_t set = 0; set < q->cal->nspecimens; set++) {
    SCOPED Arena scratch = {0};
    const size_t first = q->cal->specimens[set].first, count = q->cal->specimens[set].count;
    Population g = {
        q->cal->unknowns[first].setting, count, ARENA_NEW(&scratch, double, q->ndraws *count),
        ARENA_NEW(&scratch, double, count), .variances = ARENA_NEW(&scratch, double, count)};
    for (size_t i = 0; i < q->ndraws * count; i++)
      g.values[i] = to_coordinate(
          g.setting, q->found->draws[i / count * draw_width(q->cal) + first + i % count]);
    measure_specimens(&g, q->ndraws);
    tabulate_spreads(&g);
    draw_population(q, &g, set, &scratch);
    describe_population(q, set, &scratch);
  }
}
