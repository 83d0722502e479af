#include "methods/subset/simulation.h"

#include "base/special.h"
#include "engine/statistics/intervals.h"
#include "engine/statistics/order.h"
#include "methods/subset/modes.h"
#include "physics/linalg/svd.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

enum { MOST_CLIMBS = 3 };
#define LEAST_PROBABILITY 2e-12 // No level is bred from one that is less likely.
#define FIRST_STEP 0.6          // These two follow Papaioannou and others (2015).
#define BEST_ACCEPTANCE 0.44
#define TIE_BREAK 0.05 // The margin's part in the score along a hidden mode.

// Point i is in chain i % nchains. A rejected step repeats a point.
typedef struct {
  double *points, *margins, *scores;
  size_t *cases, *ancestors; // Each ancestor is a point of the first level.
} SubsetLevel;

typedef struct {
  RareEvent event; // This is `outer` with a `run` that also counts the cases.
  const RareEvent *outer;
  RareEstimate *estimate;
  Arena *arena;
  size_t nchains;
  uint64_t nstreams;
  SubsetLevel first, levels[2], proposals;
  const SubsetLevel *last;
  PartlySorted sorted;
  KnownRegions known;
  double slope; // The margin's typical change over a unit of distance.
  double step;
} Simulation;

static bool run_and_count(void *simulation, const double *points, size_t count, double *margins) {
  Simulation *s = simulation;
  for (size_t i = 0; i < count; i++)
    *ARENA_PUSH(s->arena, s->estimate->weights, s->estimate->ncases) = 0;
  return s->outer->run(s->outer->context, points, count, margins);
}

static uint64_t next_stream(Simulation *s) {
  return hash_random(hash_text(s->event.seed, "subset"), s->nstreams++);
}

static SubsetLevel level_create(size_t size, size_t d, Arena *arena) {
  return (SubsetLevel){ARENA_NEW(arena, double, size *d), ARENA_NEW(arena, double, size),
                       ARENA_NEW(arena, double, size), ARENA_NEW(arena, size_t, size),
                       ARENA_NEW(arena, size_t, size)};
}

static void copy_point(SubsetLevel *to, size_t i, const SubsetLevel *from, size_t k, size_t d) {
  memcpy(to->points + i * d, from->points + k * d, d * sizeof(double));
  to->margins[i] = from->margins[k];
  to->scores[i] = from->scores[k];
  to->cases[i] = from->cases[k];
  to->ancestors[i] = from->ancestors[k];
}

// The score is what the levels climb. Any function that is positive just in the event gives the
// same probability, so nearness to a hidden mode may stand in for the margin.
static double score_of(const Simulation *s, const double *z, double margin) {
  if (!(margin < 0))
    return isnan(margin) ? -INFINITY : margin;
  const double own = margin / s->slope;
  double score = own;
  for (size_t m = 0; m < s->known.nmodes; m++) {
    const HiddenMode *mode = &s->known.modes[m];
    const double beyond = inner_product(z, mode->direction, s->event.ninputs) - mode->distance;
    score = fmax(score, fmin(beyond, 0) + TIE_BREAK * own);
  }
  return fmin(score, -DBL_MIN);
}

static bool run_points(Simulation *s, SubsetLevel *level, size_t count) {
  for (size_t i = 0; i < count; i++)
    level->cases[i] = s->estimate->ncases + i;
  return run_and_count(s, level->points, count, level->margins);
}

// Scores the points. The failed ones stand for `mass` each, and may all be in the event.
static void score_points(Simulation *s, SubsetLevel *level, size_t count, double mass) {
  for (size_t i = 0; i < count; i++) {
    level->scores[i] = score_of(s, level->points + i * s->event.ninputs, level->margins[i]);
    s->estimate->failed += isnan(level->margins[i]) ? mass : 0;
  }
}

// The proposal sqrt(1 - step^2) z + step xi keeps the normal distribution, whatever the dimension.
// So it is accepted whenever it stays above the threshold.
static bool breed(Simulation *s, SubsetLevel *level, double threshold, double mass) {
  const size_t d = s->event.ninputs, n = s->nchains;
  SubsetLevel *new = &s->proposals;
  for (size_t round = 1; round < CHAIN_LENGTH; round++) {
    const uint64_t stream = next_stream(s);
    const double *latest = level->points + (round - 1) * n * d, keep = sqrt(1 - s->step * s->step);
    for (size_t i = 0; i < n * d; i++)
      new->points[i] = keep *latest[i] + s->step *draw_normal(stream, i);
    if (!run_points(s, new, n))
      return false;
    score_points(s, new, n, mass);
    double accepted = 0;
    for (size_t i = 0; i < n; i++) {
      const bool is_accepted = new->scores[i] > threshold;
      new->ancestors[i] = level->ancestors[i];
      copy_point(level, round * n + i, is_accepted ? new : level,
                 is_accepted ? i : (round - 1) * n + i, d);
      accepted += is_accepted;
    }
    s->step =
        fmin(1, s->step * exp((accepted / (double)n - BEST_ACCEPTANCE) / sqrt((double)round)));
  }
  return true;
}

static double order_of(Simulation *s, const double *scores, size_t index) {
  memcpy(s->sorted.values, scores, s->event.size * sizeof *scores);
  memset(s->sorted.is_settled, 0, s->event.size);
  return order_statistic(&s->sorted, index);
}

static double kinship_above(const Simulation *s, double threshold, double *share) {
  SCOPED Arena scratch = {0};
  bool *is_above = ARENA_NEW(&scratch, bool, s->event.size);
  for (size_t i = 0; i < s->event.size; i++)
    is_above[i] = s->last->scores[i] > threshold;
  return measure_kinship(s->last->ancestors, is_above, s->event.size, share);
}

// `reached` is the probability of the last level. The squared variation is sum(w^2) - 1/N (Chan and
// Lai, 2013), and the interval is in the logarithm.
static void conclude(Simulation *s, double reached) {
  RareEstimate *e = s->estimate;
  const double size = (double)s->event.size;
  double share, kinship = kinship_above(s, 0, &share);
  e->probability = reached * share;
  if (!share) // The level's own error counts, and 3.7 hits are likely to show among the chains.
    kinship = kinship_above(s, -INFINITY, &(double){0});
  const double variation = sqrt(fdim(kinship, 1 / size));
  const double factor = exp(student_quantile(1 / kinship - 1) * variation);
  e->variation = share ? variation : NAN;
  e->ancestors = share ? 1 / kinship : 0;
  e->lower = e->probability / factor;
  e->upper = factor * reached * (share ? share : 3.7 / (double)s->nchains) + e->failed;
  if (e->nlevels == 1) { // The points are independent.
    const Bounds95 p = tally_probability(&(Tally){{size}, .sums = {round(share * size)}}, false);
    e->lower = p.low;
    e->upper = p.high + e->failed;
  }
}

// Starts the chains from the points above the threshold. Ties may leave fewer of those than chains.
static void sow(Simulation *s, SubsetLevel *next, double threshold, size_t nseeds) {
  for (size_t i = 0, seed = 0, chain = 0; i < s->event.size; i++) {
    seed += s->last->scores[i] > threshold;
    for (; chain * nseeds < seed * s->nchains; chain++)
      copy_point(next, chain, s->last, i, s->event.ninputs);
  }
}

static bool climb(Simulation *s) {
  RareEstimate *e = s->estimate;
  const size_t size = s->event.size;
  double reached = 1;
  memset(e->weights, 0, e->ncases * sizeof *e->weights);
  e->failed = 0;
  s->step = FIRST_STEP;
  s->last = &s->first;
  score_points(s, &s->first, size, 1 / (double)size);
  for (e->nlevels = 1;; e->nlevels++) {
    const double threshold = order_of(s, s->last->scores, size - s->nchains - 1);
    size_t nseeds = 0, nhits = 0;
    for (size_t i = 0; i < size; i++) {
      nseeds += s->last->scores[i] > threshold;
      nhits += s->last->scores[i] > 0;
    }
    const bool is_last = nhits >= nseeds || reached < LEAST_PROBABILITY;
    for (size_t i = 0; i < size; i++)
      if (is_last || s->last->scores[i] <= threshold)
        e->weights[s->last->cases[i]] += reached / (double)size;
    if (is_last)
      break;
    SubsetLevel *next = &s->levels[e->nlevels % 2];
    reached *= (double)nseeds / (double)size;
    sow(s, next, threshold, nseeds);
    if (!breed(s, next, threshold, reached / (double)size))
      return false;
    s->last = next;
  }
  conclude(s, reached);
  return true;
}

// The levels are climbed again, from the same first one, whenever a hidden mode turns up.
static bool climb_to_all_modes(Simulation *s) {
  RareEstimate *e = s->estimate;
  for (size_t nclimbs = 1; climb(s); nclimbs++) {
    if (e->probability >= 1.0 / CHAIN_LENGTH)
      return true;
    s->known = (KnownRegions){s->last->points, s->last->margins, s->last->ancestors,
                              e->probability,  s->known.modes,   e->nhidden};
    if (!modes_find(&s->event, next_stream(s), &s->known, s->arena))
      return false;
    const bool is_done = s->known.nmodes == e->nhidden || nclimbs == MOST_CLIMBS;
    for (; e->nhidden < s->known.nmodes; e->nhidden++) // No later climb may take these in.
      e->upper += normal_cdf(-s->known.modes[e->nhidden].distance);
    if (is_done)
      return true;
    if (nclimbs == 1) {
      const double typical = -order_of(s, s->first.scores, s->event.size / 2);
      s->slope = isnormal(typical) ? typical / modes_radius(e->probability) : 1;
    }
  }
  return false;
}

bool subset_estimate(const RareEvent *event, Arena *arena, RareEstimate *estimate) {
  SCOPED Arena scratch = {0};
  const size_t size = event->size, d = event->ninputs;
  Simulation s = {*event, event, estimate, arena, size / CHAIN_LENGTH, .slope = 1};
  s.event.run = run_and_count;
  s.event.context = &s;
  s.first = level_create(size, d, &scratch);
  s.levels[0] = level_create(size, d, &scratch);
  s.levels[1] = level_create(size, d, &scratch);
  s.proposals = level_create(s.nchains, d, &scratch);
  s.sorted =
      (PartlySorted){ARENA_NEW(&scratch, double, size), arena_alloc(&scratch, size, 1), size};
  *estimate = (RareEstimate){0};
  const uint64_t stream = next_stream(&s);
  for (size_t i = 0; i < size * d; i++)
    s.first.points[i] = draw_normal(stream, i);
  for (size_t i = 0; i < size; i++)
    s.first.ancestors[i] = i;
  const bool is_finished = run_points(&s, &s.first, size) && climb_to_all_modes(&s);
  estimate->upper = fmin(estimate->upper, 1);
  return is_finished;
}
