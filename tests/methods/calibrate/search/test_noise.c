// How often the intervals of least squares hold the truth, over 400 data sets of each kind.
#include "methods/calibrate/search/appraisal.h"
#include "methods/random.h"
#include "support/check.h"

enum { SEEDS = 400, P = 2, MOST_VALUES = 200 };
static const double truth[P] = {2, 1.5};

typedef struct {
  const char *name;
  size_t nexperiments, nquantities, length; // The last is that of each series.
  double white, relative, offset;           // The offset is each experiment's own.
  double streaky, memory;                   // Of noise that follows AR(1), in the last quantity.
  bool is_stated;                           // Whether the fit is told the size of the noise.
  bool is_line;                             // The model is a straight line, and otherwise a power.
  bool is_shuffled; // Whether the series were measured in another order than that of x.
} Scenario;

typedef struct {
  double held[P], widths[P]; // The latter over the plain ones.
  double named;              // The share of the fits that find a clear cause.
} Coverage;

static double model(const Scenario *s, size_t i, const double *x) {
  const double place = (double)(i % s->length + 1) / (double)s->length;
  return (s->is_line ? x[0] + x[1] * place : x[0] * pow(place, x[1])) *
         (i / s->length % s->nquantities ? 3 - place : 1);
}

static void simulate(const Scenario *s, uint64_t seed, double *observed, Origin *origins) {
  RandomStream stream = {hash_random(seed, s->length), 0};
  double offset = 0, streak = 0;
  for (size_t row = 0; row < s->nexperiments * s->nquantities * s->length; row++) {
    const size_t step = row % s->length, series = row / s->length;
    // Out through the even places, and back through the odd ones.
    const size_t place = !s->is_shuffled        ? step
                         : 2 * step < s->length ? 2 * step
                                                : 2 * (s->length - step) - 1;
    const size_t i = row - step + place, quantity = series % s->nquantities;
    const double memory = step ? s->memory : 0, value = model(s, i, truth);
    offset = step || quantity ? offset : s->offset * stream_normal(&stream);
    streak = memory * streak + sqrt(1 - memory * memory) * s->streaky * stream_normal(&stream);
    observed[i] = value + offset + (quantity + 1 == s->nquantities ? streak : 0) +
                  hypot(s->white, s->relative * value) * stream_normal(&stream);
    origins[i] = (Origin){quantity, series / s->nquantities, i, 0, row};
  }
}

static const double *const *respond(const Scenario *s, const Trials *trials, size_t n,
                                    Arena *arena) {
  const double **responses = ARENA_NEW(arena, const double *, trials->count);
  for (size_t t = 0; t < trials->count; t++) {
    double *response = ARENA_NEW(arena, double, n);
    for (size_t i = 0; i < n; i++)
      response[i] = model(s, i, trials->points + t * P);
    responses[t] = response;
  }
  return responses;
}

static void fit_once(const Scenario *s, uint64_t seed, Coverage *sums) {
  SCOPED Arena arena = {0};
  const size_t n = s->nexperiments * s->nquantities * s->length;
  double observed[MOST_VALUES], sigma[MOST_VALUES];
  size_t group[MOST_VALUES];
  Origin origins[MOST_VALUES];
  simulate(s, seed, observed, origins);
  for (size_t i = 0; i < n; i++) {
    sigma[i] = s->is_stated ? hypot(hypot(s->white, s->offset), s->streaky) : 1;
    group[i] = s->is_stated ? 0 : 1 + origins[i].quantity;
  }
  Fit fit = {P,
             (double[]){0, 0},
             (double[]){10, 5},
             (bool[P]){0},
             n,
             observed,
             sigma,
             group,
             1 + s->nquantities,
             n,
             4e-15,
             true,
             .origins = origins,
             .nquantities = s->nquantities};
  fit_prepare(&fit, &arena);
  Descent d;
  for (descent_start(&d, &fit, truth, &arena); d.trials.count;)
    descent_tell(&d, respond(s, &d.trials, n, &arena), &arena);
  Appraisal a;
  for (appraisal_start(&a, &d, &arena); a.trials.count;)
    appraisal_tell(&a, respond(s, &a.trials, n, &arena), &arena);
  for (size_t j = 0; j < P; j++) {
    const Judgement *u = &a.unknowns[j];
    sums->held[j] += u->ends[0] < truth[j] && truth[j] < u->ends[1];
    sums->widths[j] += (u->ends[1] - u->ends[0]) / (2 * a.quantile * u->error);
  }
  const QuantityNoise *last = &a.noise.quantities[s->nquantities - 1];
  sums->named += a.noise.experiments_differ >= SIGN_CLEAR || last->grows >= SIGN_CLEAR ||
                 last->has_streaks >= SIGN_CLEAR;
}

static Coverage cover(const Scenario *s) {
  Coverage c = {0};
  for (uint64_t seed = 0; seed < SEEDS; seed++)
    fit_once(s, seed, &c);
  c.named /= SEEDS;
  for (size_t j = 0; j < P; j++) {
    c.held[j] /= SEEDS;
    c.widths[j] /= SEEDS;
  }
  print_message("%s: held %.3f and %.3f, widened %.2f and %.2f times, named %.3f\n", s->name,
                c.held[0], c.held[1], c.widths[0], c.widths[1], c.named);
  for (size_t j = 0; j < P; j++) {
    // Offsets leave a line's slope alone, but add to its standard error, which no interval
    // undercuts.
    const bool may_be_too_wide = j == 1 && s->is_line && s->offset > 0;
    assert_true(c.held[j] >= 0.9 && (c.held[j] <= 0.99 || may_be_too_wide));
  }
  return c;
}

TEST(plain_noise_widens_little_and_is_seldom_warned_of) {
  static const Scenario scenarios[] = {
      {"10 values", 1, 1, 10, .white = 0.05},
      {"100 values", 1, 1, 100, .white = 0.05},
      {"100 values on a line", 1, 1, 100, .white = 0.05, .is_line = true},
      {"30 values on a line", 1, 1, 30, .white = 0.05, .is_line = true},
      {"five experiments", 5, 1, 8, .white = 0.05},
      {"two experiments of two outputs", 2, 2, 15, .white = 0.05},
      {"a stated sigma", 1, 1, 30, .white = 0.05, .is_stated = true}};
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
    const Coverage c = cover(&scenarios[i]);
    assert_true(fmax(c.widths[0], c.widths[1]) < 1.15);
    assert_true(c.named < 0.02);
  }
}

TEST(other_noise_widens_enough_and_is_named) {
  static const Scenario scenarios[] = {
      {"relative noise", 1, 1, 30, .relative = 0.05},
      {"five offset specimens", 5, 1, 8, .white = 0.01, .offset = 0.04},
      {"five offset lines", 5, 1, 20, .white = 0.01, .offset = 0.04, .is_line = true},
      {"AR(1) on a line", 1, 1, 100, .streaky = 0.05, .memory = 0.9, .is_line = true},
      {"AR(1)", 1, 1, 100, .streaky = 0.05, .memory = 0.9},
      {"AR(1) with a stated sigma", 1, 1, 100, .streaky = 0.05, .memory = 0.9, .is_stated = true},
      {"AR(1) in the file's order", 1, 1, 100, .streaky = 0.05, .memory = 0.9, .is_shuffled = true},
      {"AR(1) and white noise", 1, 1, 100, .white = 0.025, .streaky = 0.05, .memory = 0.9},
      {"AR(1) in one of two outputs", 1, 2, 80, .white = 0.01, .streaky = 0.03, .memory = 0.9}};
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
    assert_true(cover(&scenarios[i]).named > 0.9);
}

RUN_TESTS(cmocka_unit_test(plain_noise_widens_little_and_is_seldom_warned_of),
          cmocka_unit_test(other_noise_widens_enough_and_is_named))
