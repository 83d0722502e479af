// Each quantity is tested for noise that grows with its value, and for streaks. All together are
// tested for experiments that differ. The errors of different quantities are taken as independent,
// so their parts of an interval add in squares.
#include "methods/calibrate/search/noise.h"

#include "base/arrays.h"
#include "base/special.h"
#include "methods/calibrate/search/noise_shapes.h"
#include "physics/linalg/svd.h"

#include <stdlib.h>
#include <string.h>

// Limits of twice the gain in log-likelihood. Chance passes the first two about once in 20 fits,
// and the third under once in 500.
#define GROWTH_LIMIT 2.71
#define STREAK_LIMIT 3.84
#define STRICT_LIMIT 9.0
#define GLARING_LIMIT 20.0
#define STRICT_CHANCE 0.002

#define NOTABLE_WIDENING 1.1
#define ABSORBED 0.3 // If the root of its leverage is below this, other quantities fix a direction.
#define ALONE 0.98   // If its leverage is above this, one experiment alone fixes a direction.
enum { FEWEST_FREEDOM = 4 };

// The sums over the quantities, of one way to explain the residuals.
typedef struct {
  double *squares, *covariance;
} NoiseTotal;

typedef struct {
  const LinearFit *linear;
  size_t n, p, rank;
  double *residuals;  // They are weighted.
  double *deviations; // The expected size of each residual, once growing noise is allowed for.
  size_t *indices;    // Room for a selection of the values.
  NoiseTotal independent, correlated;
  Arena *arena;
} Examination;

// The decomposition U S V' of some rows of the basis.
typedef struct {
  size_t count;
  double *us, *s, *v;
} BasisPart;

static BasisPart decompose_rows(const Examination *x, size_t count, const double *deviations,
                                Arena *arena) {
  BasisPart part = {count, ARENA_NEW(arena, double, count * x->rank),
                    ARENA_NEW(arena, double, x->rank), ARENA_NEW(arena, double, x->rank * x->rank)};
  for (size_t k = 0; k < x->rank; k++)
    for (size_t m = 0; m < count; m++) {
      const size_t i = x->indices[m];
      part.us[k * count + m] = x->linear->basis[k * x->n + i] / (deviations ? deviations[i] : 1);
    }
  svd(part.us, count, x->rank, part.s, part.v);
  return part;
}

// A series ends where the experiment does, or where time starts again.
static SeriesLink link_between(const Origin *a, const Origin *b) {
  if (a->experiment != b->experiment || b->moment < a->moment)
    return LINK_NONE;
  return a->setup == b->setup && a->moment == b->moment ? LINK_REPEAT : LINK_NEXT;
}

static double fitted_square(const Examination *x, size_t i) {
  return pow(x->linear->response[i] * x->linear->weights[i], 2);
}

// Makes the series of the selected values. `mean_square` is the mean of their fitted_square.
static NoiseSeries make_series(const Examination *x, size_t count, double mean_square) {
  const BasisPart part = decompose_rows(x, count, NULL, x->arena);
  const Origin *origins = x->linear->fit->origins;
  NoiseSeries s = {count, .p = x->p};
  for (size_t k = 0; k < x->rank; k++)
    s.rank += part.s[k] > ABSORBED;
  s.rows = ARENA_NEW(x->arena, double, count *(s.rank + 1));
  s.gains = ARENA_NEW(x->arena, double, count * x->p);
  s.sizes = ARENA_NEW(x->arena, double, count);
  s.links = ARENA_NEW(x->arena, SeriesLink, count);
  for (size_t m = 0, cell = 0; m < count; m++) {
    const size_t i = x->indices[m];
    for (size_t k = 0; k < x->rank; k++) {
      if (part.s[k] > ABSORBED)
        s.rows[cell++] = part.us[k * count + m] / part.s[k];
      for (size_t j = 0; j < x->p; j++)
        s.gains[m * x->p + j] += x->linear->map[k * x->p + j] * x->linear->basis[k * x->n + i];
    }
    s.rows[cell++] = x->residuals[i];
    s.sizes[m] = mean_square > 0 ? fitted_square(x, i) / mean_square : 0;
    s.links[m] = m ? link_between(&origins[x->indices[m - 1]], &origins[i]) : LINK_NONE;
  }
  return s;
}

static int by_first(const void *a, const void *b) {
  const size_t x = *(const size_t *)a, y = *(const size_t *)b;
  return (x > y) - (x < y);
}

// The rows of a file may be in the order of their measurement, as those of a loop of loading and
// unloading are. Selects the values in that order, and returns whether it tells anything new. It
// does not if someone has sorted them by their values.
static bool select_in_file_order(Examination *x, size_t count) {
  const Fit *fit = x->linear->fit;
  size_t(*pairs)[2] = arena_alloc(x->arena, count, sizeof *pairs);
  for (size_t m = 0; m < count; m++) {
    pairs[m][0] = fit->origins[x->indices[m]].row;
    pairs[m][1] = x->indices[m];
  }
  qsort(pairs, count, sizeof *pairs, by_first);
  bool differs = false, rises = false, falls = false;
  for (size_t m = 0; m < count; m++) {
    const size_t i = pairs[m][1], before = pairs[m - (m > 0)][1];
    const bool follows = fit->origins[i].experiment == fit->origins[before].experiment;
    differs |= x->indices[m] != i;
    rises |= follows && fit->observed[i] > fit->observed[before];
    falls |= follows && fit->observed[i] < fit->observed[before];
    x->indices[m] = i;
  }
  return differs && rises && falls;
}

static NoiseShare plain_share(const Examination *x, const NoiseSeries *s) {
  const size_t p = x->p;
  NoiseShare share = {ARENA_NEW(x->arena, double, p), ARENA_NEW(x->arena, double, p *p), 1, 0};
  for (const double *gain = s->gains; gain < s->gains + s->count * p; gain += p)
    for (size_t a = 0; a < p; a++)
      for (size_t b = 0; b < p; b++)
        share.covariance[a * p + b] += gain[a] * gain[b];
  for (size_t j = 0; j < p; j++)
    share.squares[j] = pow(x->linear->quantile, 2) * share.covariance[j * p + j];
  return share;
}

// The covariance is scaled so that a normal distribution has the interval of a t.
static void add_share(const Examination *x, const NoiseTotal *total, const NoiseShare *share) {
  for (size_t j = 0; j < x->p; j++)
    total->squares[j] += share->squares[j];
  for (size_t i = 0; i < x->p * x->p; i++)
    total->covariance[i] += pow(x->linear->quantile / NORMAL_975, 2) * share->covariance[i];
}

// Sigmas that are stated and borne out are not overruled on a hint.
static NoiseSign grade(const Examination *x, double ratio, double limit) {
  if (ratio > STRICT_LIMIT)
    return ratio > GLARING_LIMIT ? SIGN_GLARING : SIGN_CLEAR;
  return ratio > limit && !x->linear->trusts_sigmas ? SIGN_HINT : SIGN_NONE;
}

static void test_streaks(Examination *x, NoiseSeries series, double growth, double mean_square,
                         QuantityNoise *found, NoiseShare *share) {
  NoiseShapes shapes = shapes_of_streaks(&series, growth, x->arena);
  if (select_in_file_order(x, series.count)) {
    const Origin *origins = x->linear->fit->origins;
    const NoiseSeries listed = make_series(x, series.count, mean_square);
    for (size_t m = 1; m < listed.count; m++)
      listed.links[m] = origins[x->indices[m]].experiment == origins[x->indices[m - 1]].experiment
                            ? LINK_NEXT
                            : LINK_NONE;
    const NoiseShapes others = shapes_of_streaks(&listed, growth, x->arena);
    if (others.ratio > shapes.ratio + STRICT_LIMIT) {
      shapes = others;
      series = listed;
    }
  }
  found->has_streaks = grade(x, shapes.ratio, STREAK_LIMIT);
  found->correlation = shapes.best->memory * (1 - shapes.best->white);
  if (found->has_streaks)
    *share = shapes_average(&series, &shapes, x->arena);
}

// Residuals that are mere rounding, or far below their sigmas, are not tested.
static QuantityNoise examine_quantity(Examination *x, size_t quantity) {
  const Fit *fit = x->linear->fit;
  size_t count = 0;
  double squares = 0, signal = 0;
  for (size_t i = 0; i < x->n; i++)
    if (fit->origins[i].quantity == quantity) {
      x->indices[count++] = i;
      squares += x->residuals[i] * x->residuals[i];
      signal += fitted_square(x, i);
    }
  const double mean_square = signal / fmax(1, (double)count);
  const NoiseSeries series = make_series(x, count, mean_square);
  NoiseShare share = plain_share(x, &series);
  QuantityNoise found = {.constant = 1};
  const bool can_tell = count >= series.rank + FEWEST_FREEDOM && squares > 0.1 * (double)count &&
                        squares > pow(GLOBAL_ERROR * fit->noise, 2) * signal;
  if (!can_tell) {
    add_share(x, &x->independent, &share);
    add_share(x, &x->correlated, &share);
    return found;
  }
  const NoiseShapes shapes = shapes_of_growth(&series, x->arena);
  found.grows = grade(x, shapes.ratio, GROWTH_LIMIT);
  if (found.grows)
    share = shapes_average(&series, &shapes, x->arena);
  for (size_t m = 0; found.grows && m < count; m++)
    x->deviations[x->indices[m]] =
        sqrt(shapes.best->scale * (1 + shapes.best->growth * series.sizes[m]));
  add_share(x, &x->independent, &share);
  test_streaks(x, series, found.grows ? shapes.best->growth : 0, mean_square, &found, &share);
  add_share(x, &x->correlated, &share);
  if (found.grows < SIGN_CLEAR && found.has_streaks < SIGN_CLEAR) // A hint reshapes no band.
    return found;
  const double lift = 1 / fmin(1, share.constant + share.growth); // No band gets narrower overall.
  found.constant = lift * share.constant;
  found.growth = share.growth > 0 ? lift * share.growth / mean_square : 0;
  return found;
}

// Selects the values of the experiment that begins at `first`, and gives their number.
static size_t select_experiment(const Examination *x, size_t first) {
  const Origin *origins = x->linear->fit->origins;
  size_t count = 0;
  for (; first + count < x->n && origins[first + count].experiment == origins[first].experiment;
       count++)
    x->indices[count] = first + count;
  return count;
}

// Fits the selected values again, linearly. Adds to the sum of squares left and to its freedom.
static void refit(const Examination *x, size_t count, double *squares, double *freedom) {
  SCOPED Arena scratch = {0};
  const BasisPart part = decompose_rows(x, count, x->deviations, &scratch);
  double *residuals = ARENA_NEW(&scratch, double, count);
  for (size_t m = 0; m < count; m++)
    residuals[m] = x->residuals[x->indices[m]] / x->deviations[x->indices[m]];
  *squares += inner_product(residuals, residuals, count);
  *freedom += (double)count;
  for (size_t k = 0; k < x->rank; k++)
    if (part.s[k] > 1e-6) {
      *squares -= pow(inner_product(part.us + k * count, residuals, count) / part.s[k], 2);
      --*freedom;
    }
}

// Chow's test (1960): whether the experiments fit far better each by itself. The jackknife of two
// or three is very wide, so they need stronger evidence.
static NoiseSign do_experiments_differ(const Examination *x) {
  double apart = 0, freedom_apart = 0, pooled = 0, freedom_pooled = 0;
  size_t nexperiments = 0;
  for (size_t first = 0, count; first < x->n; first += count, nexperiments++) {
    count = select_experiment(x, first);
    if (count == x->n)
      return SIGN_NONE;
    refit(x, count, &apart, &freedom_apart);
  }
  for (size_t i = 0; i < x->n; i++)
    x->indices[i] = i;
  refit(x, x->n, &pooled, &freedom_pooled);
  const double gained = freedom_pooled - freedom_apart;
  if (gained < 1 || freedom_apart < 1 || pooled < 0.1 * freedom_pooled)
    return SIGN_NONE;
  const double f = (pooled - apart) / gained / (fmax(apart, 0) / freedom_apart);
  const double level = x->linear->trusts_sigmas || nexperiments == 2 ? STRICT_CHANCE
                       : nexperiments == 3                           ? 0.02
                                                                     : 0.05;
  const double chance = fisher_tail(f, gained, freedom_apart);
  return chance < STRICT_CHANCE ? SIGN_CLEAR : chance < level ? SIGN_HINT : SIGN_NONE;
}

// The shift of the estimates when the selected values are left out is (I - B'B)^-1 B' r, where B
// has their rows of the basis. What they alone fix has no shift; its variance is added to `alone`.
static void leave_out(const Examination *x, size_t count, double *shift, double *alone) {
  SCOPED Arena scratch = {0};
  const BasisPart part = decompose_rows(x, count, NULL, &scratch);
  for (size_t k = 0; k < x->rank; k++) {
    const double leverage = part.s[k] * part.s[k];
    const double pull = inner_product(part.us + k * count, x->residuals + x->indices[0], count);
    for (size_t j = 0; j < x->p; j++) {
      double along = 0;
      for (size_t m = 0; m < x->rank; m++)
        along += x->linear->map[m * x->p + j] * part.v[k * x->rank + m];
      if (leverage > ALONE)
        alone[j] += along * along;
      else
        shift[j] += along * pull / (1 - leverage);
    }
  }
}

static double plain_variance(const Examination *x, size_t j) {
  double variance = 0;
  for (size_t k = 0; k < x->rank; k++)
    variance += pow(x->linear->map[k * x->p + j], 2);
  return variance;
}

// The jackknife over experiments allows for any dependence within each, so it replaces the streaks.
// It says nothing of an unknown that rests on one experiment, so that keeps them.
static void jackknife(const Examination *x, const NoiseTotal *total) {
  const size_t p = x->p;
  double *sums = ARENA_NEW(x->arena, double, p *p), *alone = ARENA_NEW(x->arena, double, p);
  double nexperiments = 0;
  for (size_t first = 0, count; first < x->n; first += count, nexperiments++) {
    double *shift = ARENA_NEW(x->arena, double, p);
    count = select_experiment(x, first);
    leave_out(x, count, shift, alone);
    for (size_t i = 0; i < p * p; i++)
      sums[i] += shift[i / p] * shift[i % p];
  }
  const double factor = (1 - 1 / nexperiments) * pow(student_quantile(nexperiments - 1), 2);
  for (size_t i = 0; i < p * p; i++)
    total->covariance[i] += factor * sums[i] / (NORMAL_975 * NORMAL_975);
  for (size_t j = 0; j < p; j++) {
    total->squares[j] = fmax(total->squares[j], factor * sums[j * p + j]);
    if (alone[j] > plain_variance(x, j) / 2)
      total->squares[j] = fmax(total->squares[j], x->correlated.squares[j]);
  }
}

static NoiseTotal new_total(size_t p, Arena *arena) {
  return (NoiseTotal){ARENA_NEW(arena, double, p), ARENA_NEW(arena, double, p *p)};
}

static void conclude(const Examination *x, const NoiseTotal *total, NoiseFindings *found,
                     Arena *arena) {
  const size_t p = x->p;
  double widening = 1;
  for (size_t j = 0; j < p; j++)
    if (plain_variance(x, j) > 0)
      widening =
          fmax(widening, sqrt(total->squares[j] / plain_variance(x, j)) / x->linear->quantile);
  if (widening < NOTABLE_WIDENING)
    return;
  found->widening = widening;
  for (size_t j = 0; j < p; j++)
    found->reaches[j] = sqrt(total->squares[j]);
  found->covariance = ARRAY_COPY(arena, total->covariance, p * p);
}

NoiseFindings noise_examine(const LinearFit *linear, Arena *arena) {
  const Fit *fit = linear->fit;
  SCOPED Arena scratch = {0};
  NoiseFindings found = {ARENA_NEW(arena, QuantityNoise, fit->nquantities), .widening = 1,
                         .reaches = ARENA_NEW(arena, double, fit->p)};
  if (isnan(linear->quantile))
    return found;
  Examination x = {linear,
                   fit->n,
                   fit->p,
                   linear->rank,
                   ARENA_NEW(&scratch, double, fit->n),
                   ARENA_NEW(&scratch, double, fit->n),
                   ARENA_NEW(&scratch, size_t, fit->n),
                   new_total(fit->p, &scratch),
                   new_total(fit->p, &scratch),
                   &scratch};
  for (size_t i = 0; i < fit->n; i++) {
    x.residuals[i] = (linear->response[i] - fit->observed[i]) * linear->weights[i];
    x.deviations[i] = 1;
  }
  for (size_t q = 0; q < fit->nquantities; q++)
    found.quantities[q] = examine_quantity(&x, q);
  found.experiments_differ = do_experiments_differ(&x);
  if (found.experiments_differ)
    jackknife(&x, &x.independent);
  conclude(&x, found.experiments_differ ? &x.independent : &x.correlated, &found, arena);
  return found;
}
