// The proposals learn from all points, weighted against the mean of all proposals (Cornuet, Marin,
// Mira and Robert, 2012). The results weigh each point against its own round's proposal, which
// keeps the evidence unbiased.
#include "methods/calibrate/posterior/importance.h"

#include "base/number.h"
#include "methods/calibrate/posterior/mixture_fit.h"
#include "methods/random.h"
#include "methods/ranked.h"

#include <stdlib.h>

enum { FEWEST_ROUNDS = 4, POINTS_FITTED = 3000, POINTS_PER_UNKNOWN = 20 };

enum { DEFENSIVE_ROUND = 2 }; // This round's proposal is near the posterior, and still broad.
#define DEFENSIVE_SHARE 0.2
#define WORTH_A_CHART 0.25 // A chart must raise the points' mean log density by this much.

static void round_densities(const Importance *s, size_t round, const double *points, size_t count,
                            double *densities) {
  const double share = (double)s->ndefensive[round] / (double)s->round_size;
  mixture_log_densities(&s->proposals[round], points, count, densities);
  if (share == 0)
    return;
  SCOPED Arena scratch = {0};
  double *broad = ARENA_NEW(&scratch, double, count);
  mixture_log_densities(&s->proposals[DEFENSIVE_ROUND], points, count, broad);
  for (size_t i = 0; i < count; i++)
    densities[i] = log_add(log(1 - share) + densities[i], log(share) + broad[i]);
}

// A fine mixture could lose the ends of a ridge unnoticed, so some of its points go further afield.
static void propose(Importance *s, const Mixture *mixture, bool is_fine) {
  const size_t old = s->nrounds * s->round_size, total = old + s->round_size;
  SCOPED Arena scratch = {0};
  double *densities = ARENA_NEW(&scratch, double, total), *points = s->points + old * s->d;
  s->proposals[s->nrounds] = *mixture;
  const size_t nbroad = s->ndefensive[s->nrounds] =
      is_fine ? (size_t)(DEFENSIVE_SHARE * (double)s->round_size) : 0;
  const uint64_t key = hash_random(s->key, 2 * s->nrounds);
  mixture_draw(mixture, key, s->round_size - nbroad, points + nbroad * s->d);
  if (nbroad)
    mixture_draw(&s->proposals[DEFENSIVE_ROUND], ~key, nbroad, points);
  round_densities(s, s->nrounds, s->points, total, densities);
  for (size_t i = 0; i < total; i++)
    s->log_all[i] = i < old ? log_add(s->log_all[i], densities[i]) : (s->log_own[i] = densities[i]);
  for (size_t round = 0; round < s->nrounds; round++) {
    round_densities(s, round, points, s->round_size, densities);
    for (size_t i = 0; i < s->round_size; i++)
      s->log_all[old + i] = log_add(s->log_all[old + i], densities[i]);
  }
  s->nrounds++;
}

void importance_start(Importance *s, const Mixture *first_proposal, Arena *arena) {
  const size_t most = MOST_IMPORTANCE_ROUNDS * s->round_size;
  s->arena = arena;
  s->points = ARENA_NEW(arena, double, most * s->d);
  s->log_densities = ARENA_NEW(arena, double, most);
  s->log_own = ARENA_NEW(arena, double, most);
  s->log_all = ARENA_NEW(arena, double, most);
  s->weights = ARENA_NEW(arena, double, most);
  propose(s, first_proposal, false);
}

typedef struct {
  double effective; // (sum w)^2 / sum w^2, or 0 if all points have failed.
  double log_mean;
} WeightSummary;

// Sets weights that add up to 1, from the ratios of the target to a proposal, to this power.
static WeightSummary weigh(const double *log_target, const double *log_proposal, size_t count,
                           double power, double *weights) {
  double highest = -INFINITY, sum = 0, squares = 0;
  for (size_t i = 0; i < count; i++)
    highest = fmax(highest, log_target[i] - log_proposal[i]);
  if (!isfinite(highest))
    return (WeightSummary){0, NAN};
  for (size_t i = 0; i < count; i++)
    sum += weights[i] = exp(power * (log_target[i] - log_proposal[i] - highest));
  for (size_t i = 0; i < count; i++) {
    weights[i] /= sum;
    squares += weights[i] * weights[i];
  }
  return (WeightSummary){1 / squares, highest + log(sum / (double)count)};
}

static WeightSummary weigh_from(Importance *s, size_t first) {
  s->first = first;
  s->count = s->nrounds * s->round_size - first;
  return weigh(s->log_densities + first, s->log_own + first, s->count, 1, s->weights);
}

// The sample is that run of the latest rounds which has the largest effective size. The first round
// is too rough a guess to count.
static void choose_sample(Importance *s) {
  size_t best = s->nrounds - 1;
  double most = 0;
  for (size_t round = s->nrounds - 1; round > 0; round--) {
    const double effective = weigh_from(s, round * s->round_size).effective;
    best = effective > most ? round : best;
    most = fmax(most, effective);
  }
  const WeightSummary summary = weigh_from(s, best * s->round_size);
  s->effective = summary.effective;
  s->log_evidence = summary.log_mean;
}

// While a few points have all the weight, a power below 1 flattens it. The proposals then approach
// the posterior in steps, as in tempering.
static double temper(const Importance *s, size_t count, double *weights) {
  const double enough = fmax((double)s->round_size / 10, POINTS_PER_UNKNOWN * (double)s->d);
  double effective = weigh(s->log_densities, s->log_all, count, 1, weights).effective;
  if (effective >= enough)
    return effective;
  double low = -40, high = 0; // These bracket the logarithm of the power.
  for (int i = 0; i < 12; i++) {
    const double middle = (low + high) / 2;
    effective = weigh(s->log_densities, s->log_all, count, exp(middle), weights).effective;
    *(effective >= enough ? &low : &high) = middle;
  }
  return weigh(s->log_densities, s->log_all, count, exp(low), weights).effective;
}

// Moves the points into a chart. Returns the mean logarithm of their density in the scores, under
// the one normal distribution that fits them best there, but for a constant.
static double try_chart(const ChartAxis *chart, WeightedPoints *w, Arena *scratch) {
  double *points = ARENA_NEW(scratch, double, w->count * w->d), merit = 0;
  w->points = memcpy(points, w->points, w->count * w->d * sizeof *points);
  for (size_t i = 0; i < w->count; i++)
    merit += w->weights[i] * chart_from_scores(chart, w->d, points + i * w->d);
  const Ellipsoid whole = ellipsoid_fit(w, scratch);
  return merit - ellipsoid_log_volume(&whole, w->d);
}

static Mixture fit_in_best_chart(const Importance *s, const WeightedPoints *scores, bool is_fine,
                                 Arena *scratch) {
  WeightedPoints best = *scores;
  const ChartAxis *chart = NULL;
  double most = try_chart(NULL, &best, scratch) + WORTH_A_CHART;
  for (size_t c = 0; c < OTHER_CHARTS; c++) {
    WeightedPoints moved = *scores;
    const double merit = try_chart(s->charts[c], &moved, scratch);
    if (merit > most) {
      most = merit;
      best = moved;
      chart = s->charts[c];
    }
  }
  Mixture mixture = mixture_fit(&best, is_fine, hash_random(s->key, 2 * s->nrounds + 1), s->arena);
  mixture.chart = chart;
  return mixture;
}

// Systematic resampling bounds the work of the fit. Repeats are merged.
static Mixture adapt(const Importance *s, bool is_fine) {
  const size_t count = s->nrounds * s->round_size, d = s->d;
  SCOPED Arena scratch = {0};
  double *weights = ARENA_NEW(&scratch, double, count);
  WeightedPoints chosen = {d, .weights = weights, .effective = temper(s, count, weights)};
  if (chosen.effective < 2 * (double)d + 2)
    return s->proposals[s->nrounds - 1];
  const double wanted = fmax(POINTS_FITTED, 2 * POINTS_PER_UNKNOWN * (double)d);
  double *points = ARENA_NEW(&scratch, double, count *d), place = 0.5;
  for (size_t i = 0; i < count; i++) {
    place += weights[i] * wanted;
    if (place >= 1) {
      memcpy(points + chosen.count * d, s->points + i * d, d * sizeof *points);
      weights[chosen.count++] = floor(place) / wanted;
      place -= floor(place);
    }
  }
  chosen.points = points;
  chosen.effective = fmin(chosen.effective, wanted);
  return fit_in_best_chart(s, &chosen, is_fine, &scratch);
}

bool importance_advance(Importance *s) {
  choose_sample(s);
  if ((s->nrounds >= FEWEST_ROUNDS && s->effective >= s->goal) ||
      s->nrounds == MOST_IMPORTANCE_ROUNDS)
    return false;
  // Many rounds with uneven weights are the mark of a thin, curved ridge.
  const bool is_fine = s->nrounds >= FEWEST_ROUNDS && s->effective < (double)s->count / 4;
  const Mixture next = adapt(s, is_fine);
  propose(s, &next, is_fine);
  return true;
}

// Sorts the points as the leaves of a k-d tree are, so that neighbours lie close together.
static void arrange(const Importance *s, RankedPoint *order, size_t count, size_t axis) {
  if (count < 4)
    return;
  for (size_t i = 0; i < count; i++)
    order[i].cost = s->points[order[i].index * s->d + axis];
  ranked_sort(order, count);
  arrange(s, order, count / 2, (axis + 1) % s->d);
  arrange(s, order + count / 2, count - count / 2, (axis + 1) % s->d);
}

// Taking points at equal steps of weight along that order gives each region its share.
void importance_resample(const Importance *s, size_t count, size_t *chosen) {
  SCOPED Arena scratch = {0};
  RankedPoint *order = ARENA_NEW(&scratch, RankedPoint, s->count);
  size_t nweighed = 0;
  for (size_t i = 0; i < s->count; i++)
    if (s->weights[i] > 0)
      order[nweighed++].index = s->first + i;
  arrange(s, order, nweighed, 0);
  RandomStream stream = {~s->key, 0};
  const double offset = stream_unit(&stream);
  double below = 0;
  for (size_t k = 0, i = 0; k < count; k++) {
    const double target = ((double)k + offset) / (double)count;
    while (i + 1 < nweighed && below + s->weights[order[i].index - s->first] < target)
      below += s->weights[order[i++].index - s->first];
    const size_t other = (size_t)(stream_unit(&stream) * (double)(k + 1));
    chosen[k] = chosen[other];
    chosen[other] = order[i].index;
  }
}
