#include "methods/sweep/chaos.h"

#include "base/arrays.h"
#include "methods/sweep/polynomials.h"
#include "methods/sweep/terms.h"
#include "physics/linalg/dense.h"
#include "physics/linalg/svd.h"

#include <math.h>
#include <sys/param.h>

enum {
  USUAL_CANDIDATES = 1000,
  CANDIDATES_PER_SAMPLE = 6,
  MATRIX_VALUES = 8192 * USUAL_CANDIDATES
};
enum { MOST_MODES = 80, PILOT_OUTPUTS = 4 };
enum { FEW_OUTPUTS = 24 }; // Up to so many outputs are each fitted alone.
#define CLEAN 1e-3         // The error of a fit that does no harm to other outputs.
enum { FEW_RANGES = 4 };   // With no more ranges, the candidates reach high degrees in all.
enum { MANY_RANGES = 10 }; // With fewer ranges, they hold the low products of all.
#define NOTABLE_SHARE 0.05 // A range with a larger total index gets a scale of its own.
#define EXACT 1e-9         // An error that is not worth a further fit.

// A small sample cannot choose among many candidate terms, and many ranges need a few terms each.
static size_t count_candidates(size_t nranges, size_t n) {
  return MAX(MIN(USUAL_CANDIDATES, CANDIDATES_PER_SAMPLE * n), MIN(8 * nranges, 1500 + nranges));
}

size_t chaos_most_samples(size_t nranges) {
  return MATRIX_VALUES / count_candidates(nranges, USUAL_CANDIDATES);
}

void chaos_prepare(ChaosSample *s, Arena *arena) {
  s->pursuit = pursuit_create(s->n, count_candidates(s->nranges, s->n), arena);
}

// The choices that decide the candidate terms.
typedef struct {
  const PolynomialScale *scales; // Per range.
  const double *weights;         // One for each range, or NULL if all are 1.
} Basis;

typedef struct {
  const ChaosSample *sample;
  ChaosTerm *terms;
  size_t nterms;

  size_t count; // The number of outputs.
  // Each is [count][n]: what the modes so far leave of each output, and what their cross-validated
  // predictions leave. A mode is a pattern over the samples that outputs share.
  double *remainders, *misses;
  double *coefficients, *unseen; // [count][nterms], and [count].
  double *mode;                  // [n]: what was last fitted.
  SparseFit fit;
} Expansion;

// Terms of low degree and few factors are likelier, so the others must earn their place.
static void set_up_candidates(Expansion *e, Basis basis, Arena *arena) {
  const ChaosSample *s = e->sample;
  SCOPED Arena scratch = {0};
  const size_t n = s->n, per_range = (MOST_DEGREE + 1) * n;
  double *values = ARENA_NEW(&scratch, double, s->nranges *per_range);
  ChaosInput *inputs = ARENA_NEW(&scratch, ChaosInput, s->nranges);
  for (size_t j = 0; j < s->nranges; j++)
    inputs[j] = (ChaosInput){polynomials_evaluate(s->ranges[j], basis.scales[j], s->u + j * n, n,
                                                  values + j * per_range),
                             basis.weights ? basis.weights[j] : 1};
  e->terms = ARENA_NEW(arena, ChaosTerm, count_candidates(s->nranges, n));
  const size_t m = e->nterms =
      terms_list(inputs, s->nranges, count_candidates(s->nranges, n), e->terms);
  double *penalties = ARENA_NEW(arena, double, m);
  for (size_t c = 0; c < m; c++) {
    penalties[c] = 1;
    for (size_t f = 0; f < e->terms[c].nfactors; f++)
      penalties[c] *= 1 + e->terms[c].degrees[f];
  }
  double *entry = pursuit_matrix(s->pursuit);
  for (size_t row = 0; row < n; row++)
    for (const ChaosTerm *t = e->terms; t < e->terms + m; t++, entry++) {
      *entry = 1;
      for (size_t f = 0; f < t->nfactors; f++)
        *entry *= values[t->inputs[f] * per_range + t->degrees[f] * n + row];
    }
  pursuit_begin(s->pursuit, n, m, penalties);
}

static double mean_square(const double *x, size_t n) {
  return inner_product(x, x, n) / (double)n;
}

// Gives the mean square of an output's remainder, or 0 if that is negligible beside its error.
static double remainder_of(const Expansion *e, size_t k) {
  const size_t n = e->sample->n;
  const double remainder = mean_square(e->remainders + k * n, n);
  return remainder > EXACT && remainder > 1e-3 * mean_square(e->misses + k * n, n) ? remainder : 0;
}

// Scales the mode, and fits it. Returns the mean square of its misses.
static double fit_mode(Expansion *e) {
  const size_t n = e->sample->n;
  const double size = sqrt(mean_square(e->mode, n));
  double error = 0;
  for (size_t i = 0; i < n; i++)
    e->mode[i] /= size;
  pursuit_fit(e->sample->pursuit, e->mode, &e->fit);
  for (size_t i = 0; i < n; i++)
    error += pow(e->mode[i] - e->fit.predictions[i], 2) / (double)n;
  return error;
}

static double fit_remainder(Expansion *e, size_t k) {
  memcpy(e->mode, e->remainders + k * e->sample->n, e->sample->n * sizeof *e->mode);
  return fit_mode(e);
}

// Gives these outputs their parts of the fitted mode.
static void share_mode(Expansion *e, size_t first, size_t end) {
  const size_t n = e->sample->n;
  for (size_t k = first; k < end; k++) {
    const double part = inner_product(e->remainders + k * n, e->mode, n) / (double)n;
    dense_add(n, -part, e->mode, e->remainders + k * n);
    dense_add(n, -part, e->fit.predictions, e->misses + k * n);
    dense_add(e->nterms, part, e->fit.coefficients, e->coefficients + k * e->nterms);
    e->unseen[k] += part * part * e->fit.unseen_error;
  }
}

static bool is_clean(const Expansion *e, size_t k) {
  return k < e->count && mean_square(e->misses + k * e->sample->n, e->sample->n) < CLEAN;
}

// A series may be smooth between impacts and rough during them. A mode that mixed those times would
// spoil the smooth ones, so they are fitted first. The times are tried at ever finer strides, and
// at the finest only beside those that have been fitted well.
static void add_clean_modes(Expansion *e) {
  size_t nfits = 0;
  for (size_t stride = (size_t)1 << ilogb((double)e->count); stride; stride /= 2)
    for (size_t k = stride - 1; k < e->count && nfits < MOST_MODES; k += 2 * stride) {
      const bool is_due =
          stride * FEW_OUTPUTS >= e->count || is_clean(e, k - stride) || is_clean(e, k + stride);
      if (!is_due || remainder_of(e, k) < CLEAN)
        continue;
      nfits++;
      if (fit_remainder(e, k) < CLEAN)
        share_mode(e, 0, e->count);
    }
}

// A step of the power method turns the largest remainder towards a principal component of them all.
static void add_principal_modes(Expansion *e) {
  const size_t n = e->sample->n;
  for (size_t nmodes = 0; nmodes < MOST_MODES; nmodes++) {
    const double *worst = NULL;
    double largest = 0;
    for (size_t k = 0; k < e->count; k++) {
      const double remainder = remainder_of(e, k);
      worst = remainder > largest ? e->remainders + k * n : worst;
      largest = fmax(largest, remainder);
    }
    if (!worst)
      return;
    memset(e->mode, 0, n * sizeof *e->mode);
    for (const double *r = e->remainders; r < e->remainders + e->count * n; r += n)
      dense_add(n, inner_product(r, worst, n), r, e->mode);
    fit_mode(e);
    share_mode(e, 0, e->count);
  }
}

static void add_term(const ChaosSample *s, const ChaosTerm *term, double share, ChaosIndices *out) {
  size_t ndistinct = 0;
  for (size_t f = 0; f < term->nfactors; f++) {
    const size_t factor = s->factors[term->inputs[f]];
    size_t first = 0;
    while (s->factors[term->inputs[first]] != factor)
      first++;
    ndistinct += first == f;
    out->shares[s->nfactors + factor] += first == f ? share : 0;
    out->range_shares[term->inputs[f]] += share;
  }
  if (ndistinct == 1)
    out->shares[s->factors[term->inputs[0]]] += share;
}

// Most values of a log_range lie in a small part of it.
static bool has_tail(const Distribution *d) {
  return distribution_is_open(d) || d->family == LOG_UNIFORM;
}

// The variance that the fit misses may belong to any factor, and its coefficients have sampling
// errors. In the tails of a distribution those do not average out, and they shrink more slowly than
// the errors within the sample. The constants of the interval are set by trials on functions with
// known indices.
static ChaosIndices conclude(const Expansion *e, size_t k, Arena *arena) {
  const ChaosSample *s = e->sample;
  const double *c = e->coefficients + k * e->nterms;
  const double missed = mean_square(e->misses + k * s->n, s->n), error = missed + e->unseen[k];
  const double explained = inner_product(c + 1, c + 1, e->nterms - 1);
  ChaosIndices out = {1 - missed,
                      explained + missed,
                      error,
                      ARENA_NEW(arena, double, 2 * s->nfactors),
                      ARENA_NEW(arena, double, 2 * s->nfactors),
                      ARENA_NEW(arena, double, s->nranges)};
  for (size_t i = 1; i < e->nterms; i++)
    if (c[i] != 0)
      add_term(s, &e->terms[i], c[i] * c[i] / explained, &out);
  double in_tails = 0;
  for (size_t j = 0; j < s->nranges; j++)
    in_tails += has_tail(&s->ranges[j]->distribution) ? out.range_shares[j] : 0;
  const double sampling = 4 * sqrt(error / (double)s->n) +
                          3 * pow(error, 0.4) * sqrt(fmin(in_tails, 1)) +
                          sqrt(mean_square(e->remainders + k * s->n, s->n));
  for (size_t i = 0; i < 2 * s->nfactors; i++) {
    const double share = out.shares[i] = fmin(out.shares[i], 1);
    out.half_widths[i] = 1.5 * error + sampling * sqrt(share * (1 - share)) + 1e-4;
  }
  return out;
}

static ChaosIndices *expand(const ChaosSample *s, Basis basis, const double *y, size_t count,
                            Arena *arena) {
  SCOPED Arena scratch = {0};
  Expansion e = {s, .count = count};
  set_up_candidates(&e, basis, &scratch);
  e.remainders = ARRAY_COPY(&scratch, y, count * s->n);
  e.misses = ARRAY_COPY(&scratch, y, count * s->n);
  e.coefficients = ARENA_NEW(&scratch, double, count *e.nterms);
  e.unseen = ARENA_NEW(&scratch, double, count);
  e.mode = ARENA_NEW(&scratch, double, s->n);
  if (count > FEW_OUTPUTS) {
    add_clean_modes(&e);
    add_principal_modes(&e);
  }
  for (size_t k = 0; count <= FEW_OUTPUTS && k < count; k++)
    if (remainder_of(&e, k) > 0) {
      fit_remainder(&e, k);
      share_mode(&e, k, k + 1);
    }
  ChaosIndices *indices = ARENA_NEW(arena, ChaosIndices, count);
  for (size_t k = 0; k < count; k++)
    indices[k] = conclude(&e, k, arena);
  return indices;
}

// A few of the outputs, on which bases are compared.
typedef struct {
  const ChaosSample *sample;
  const double *y;
  size_t count;
  Basis basis;
  ChaosIndices *indices;
  double error; // The geometric mean of their errors.
} BasisTrial;

static void try_basis(BasisTrial *t, Basis basis, Arena *arena) {
  if (t->indices && t->error <= 2 * EXACT)
    return;
  ChaosIndices *indices = expand(t->sample, basis, t->y, t->count, arena);
  double error = 1;
  for (size_t k = 0; k < t->count; k++)
    error *= pow(indices[k].error + EXACT, 1 / (double)t->count);
  if (!t->indices || error < t->error)
    *t = (BasisTrial){t->sample, t->y, t->count, basis, indices, error};
}

static double largest_share(const BasisTrial *t, size_t range) {
  double share = 0;
  for (size_t k = 0; k < t->count; k++)
    share = fmax(share, t->indices[k].range_shares[range]);
  return share;
}

// The ranges with little more than this share give up their candidates to the others. Returns
// whether that has cut the error to a third.
static bool try_weights(BasisTrial *t, double idle_share, Arena *arena) {
  const double before = t->error;
  double *weights = ARENA_NEW(arena, double, t->sample->nranges);
  // The more idle ranges there are, the fewer candidates each may have.
  const double least = fmin(1e-6, pow((double)t->sample->nranges, -5));
  for (size_t j = 0; j < t->sample->nranges; j++)
    weights[j] = fmax(1, -log10(fdim(largest_share(t, j), idle_share) + least) / 2);
  try_basis(t, (Basis){t->basis.scales, weights}, arena);
  return t->error < before / 3;
}

// By chance, an idle range gets a share of a few times error / n. But among many columns of Sobol'
// points, the leading digit of one is often the sum of those of two others. A product of idle
// ranges then mimics a term that the candidates lack, and gets a share as large as the error.
static void favour_active_ranges(BasisTrial *t, Arena *arena) {
  const ChaosSample *s = t->sample;
  for (bool is_better = s->nranges > FEW_RANGES; is_better;)
    is_better = try_weights(t, 16 * t->error / (double)s->n, arena) ||
                (s->nranges >= MANY_RANGES && try_weights(t, 1.5 * t->error, arena));
}

// Tries this scale for the ranges from `first` to before `end`, if that changes any polynomials.
static void try_scale(BasisTrial *t, PolynomialScale scale, size_t first, size_t end,
                      Arena *arena) {
  const ChaosSample *s = t->sample;
  PolynomialScale *scales = ARENA_NEW(arena, PolynomialScale, s->nranges);
  memcpy(scales, t->basis.scales, s->nranges * sizeof *scales);
  for (size_t j = first; j < end; j++)
    scales[j] = polynomials_differ(s->ranges[j], scale) ? scale : IN_OWN_SCALE;
  bool is_plain = true;
  for (size_t j = 0; j < s->nranges; j++)
    is_plain &= scales[j] == IN_OWN_SCALE;
  if (!is_plain && memcmp(scales, t->basis.scales, s->nranges * sizeof *scales) != 0)
    try_basis(t, (Basis){scales, t->basis.weights}, arena);
}

ChaosIndices *chaos_indices(const ChaosSample *s, const double *y, size_t count, Arena *arena) {
  const size_t npilot = MIN(count, PILOT_OUTPUTS);
  double *pilot = ARENA_NEW(arena, double, npilot * s->n);
  for (size_t i = 0; i < npilot; i++)
    memcpy(pilot + i * s->n, y + ((i + 1) * count / npilot - 1) * s->n, s->n * sizeof *y);
  BasisTrial trial = {s, pilot, .count = npilot};
  try_basis(&trial, (Basis){ARENA_NEW(arena, PolynomialScale, s->nranges), NULL}, arena);
  for (PolynomialScale scale = IN_VALUE; scale < NSCALES; scale++)
    try_scale(&trial, scale, 0, s->nranges, arena);
  for (size_t j = 0; j < s->nranges; j++)
    for (PolynomialScale scale = IN_OWN_SCALE; scale < NSCALES; scale++)
      if (largest_share(&trial, j) > NOTABLE_SHARE &&
          (scale == IN_OWN_SCALE || polynomials_differ(s->ranges[j], scale)))
        try_scale(&trial, scale, j, j + 1, arena);
  favour_active_ranges(&trial, arena);
  return count == npilot ? trial.indices : expand(s, trial.basis, y, count, arena);
}
