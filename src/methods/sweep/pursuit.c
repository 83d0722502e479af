// Each step adds the column that lowers the squared residual most. The selection itself is repeated
// without each eighth of the rows, since leaving rows out only afterwards flatters the fit.
//
// With the chosen columns A = Q R, a selection keeps Q'c for every candidate c. It extends that
// from the candidates' inner products, which all nine selections share. So a step's cost does not
// grow with the rows.
#include "methods/sweep/pursuit.h"

#include "base/simd.h"

#include <sys/param.h>

enum { NFOLDS = 8, WHOLE = NFOLDS, NSELECTIONS, MOST_SELECTED = 200 };
enum { PATIENCE = 20 };  // The most steps past the best length.
#define DEPENDENT 1e-8   // The share of a column's square that must be new.
#define NEGLIGIBLE 1e-13 // A mean squared error that is only rounding.

typedef struct {
  size_t first, nheld; // The rows that it leaves out.
  size_t length, chosen[MOST_SELECTED];
  double *projections;         // [length][m + nheld]: Q'c, and then Q at the rows left out.
  double *norms, *dots;        // Per candidate, less its projection: c'c and c'y.
  double steps[MOST_SELECTED]; // Q'y
} Selection;

struct Pursuit {
  double *matrix;
  const double *penalties;
  size_t n, m, longest, most_columns;
  Arena *arena;
  double *squares;   // [NSELECTIONS][m]: c'c over each selection's rows.
  double **products; // Per column: likewise, its products with the candidates. NULL until needed.
  double **spare;    // Room for the products, of which the first `nused` are taken.
  size_t nused;
  double *dots; // [NSELECTIONS][m]
  Selection selections[NSELECTIONS];
  double *column, *predictions, *best_predictions; // Per row.
};

// sum += weights' rows, for `count` rows of this width. Four at a time spare loads and stores.
KERNEL static void add_rows(double *restrict sum, const double *restrict rows, size_t width,
                            const double *weights, size_t count) {
  for (; count >= 4; count -= 4, rows += 4 * width, weights += 4) {
    const double a = weights[0], b = weights[1], c = weights[2], d = weights[3];
#pragma omp simd
    for (size_t i = 0; i < width; i++)
      sum[i] +=
          (a * rows[i] + b * rows[width + i]) + (c * rows[2 * width + i] + d * rows[3 * width + i]);
  }
  for (; count; count--, rows += width, weights++)
#pragma omp simd
    for (size_t i = 0; i < width; i++)
      sum[i] += *weights * rows[i];
}

// Turns sums over each fold's own rows into sums over all the others, and over all.
KERNEL static void complement(double *sums, size_t m) {
  add_rows(sums + WHOLE * m, sums, m, (double[NFOLDS]){1, 1, 1, 1, 1, 1, 1, 1}, NFOLDS);
  for (size_t f = 0; f < NFOLDS; f++)
#pragma omp simd
    for (size_t c = 0; c < m; c++)
      sums[f * m + c] = sums[WHOLE * m + c] - sums[f * m + c];
}

// Fills and returns `sums`, which is [NSELECTIONS][m].
static double *multiply(const Pursuit *p, const double *y, double *sums) {
  memset(sums, 0, NSELECTIONS * p->m * sizeof *sums);
  for (const Selection *s = p->selections; s < p->selections + NFOLDS; s++)
    add_rows(sums + (size_t)(s - p->selections) * p->m, p->matrix + s->first * p->m, p->m,
             y + s->first, s->nheld);
  complement(sums, p->m);
  return sums;
}

static const double *products_of(Pursuit *p, size_t column) {
  if (p->products[column])
    return p->products[column];
  for (size_t row = 0; row < p->n; row++)
    p->column[row] = p->matrix[row * p->m + column];
  if (!p->spare[p->nused])
    p->spare[p->nused] = arena_alloc(p->arena, NSELECTIONS * p->most_columns, sizeof(double));
  return p->products[column] = multiply(p, p->column, p->spare[p->nused++]);
}

static size_t longest_for(size_t n, size_t m) {
  return MIN(MIN(n / 2, m), MOST_SELECTED);
}

static double *new_values(size_t count, Arena *arena) {
  return ARENA_NEW(arena, double, count);
}

Pursuit *pursuit_create(size_t n, size_t m, Arena *arena) {
  Pursuit *p = ARENA_NEW(arena, Pursuit, 1);
  *p = (Pursuit){new_values(n * m, arena), .most_columns = m, .arena = arena};
  p->squares = new_values(NSELECTIONS * m, arena);
  p->dots = new_values(NSELECTIONS * m, arena);
  p->products = ARENA_NEW(arena, double *, m);
  p->spare = ARENA_NEW(arena, double *, m);
  p->column = new_values(n, arena);
  p->predictions = new_values(n, arena);
  p->best_predictions = new_values(n, arena);
  for (Selection *s = p->selections; s < p->selections + NSELECTIONS; s++) {
    s->projections = new_values(longest_for(n, m) * (m + n / NFOLDS + 1), arena);
    s->norms = new_values(m, arena);
  }
  return p;
}

double *pursuit_matrix(Pursuit *p) {
  return p->matrix;
}

void pursuit_begin(Pursuit *p, size_t n, size_t m, const double *penalties) {
  p->n = n;
  p->m = m;
  p->penalties = penalties;
  p->longest = longest_for(n, m);
  p->nused = 0;
  memset((void *)p->products, 0, m * sizeof *p->products);
  memset(p->squares, 0, NSELECTIONS * m * sizeof *p->squares);
  for (size_t f = 0; f < NSELECTIONS; f++) {
    Selection *s = &p->selections[f];
    s->first = f * n / NFOLDS;
    s->nheld = f < NFOLDS ? (f + 1) * n / NFOLDS - s->first : 0;
    for (size_t row = s->first; row < s->first + s->nheld; row++)
#pragma omp simd
      for (size_t c = 0; c < m; c++)
        p->squares[f * m + c] += p->matrix[row * m + c] * p->matrix[row * m + c];
  }
  complement(p->squares, m);
}

// Gives m if no column is left.
static size_t choose_column(const Pursuit *p, const Selection *s, const double *squares) {
  size_t best = p->m;
  double gain = -1;
  for (size_t c = 0; c < p->m; c++)
    if (s->dots[c] * s->dots[c] > gain * s->norms[c] * p->penalties[c] &&
        s->norms[c] > DEPENDENT * squares[c]) {
      gain = s->dots[c] * s->dots[c] / (s->norms[c] * p->penalties[c]);
      best = c;
    }
  return best;
}

KERNEL static void step(Pursuit *p, size_t fold) {
  Selection *s = &p->selections[fold];
  const size_t m = p->m, width = m + s->nheld;
  const size_t k = s->length ? choose_column(p, s, p->squares + fold * m) : 0;
  if (k == m)
    return;
  double *q = s->projections + s->length * width, weights[MOST_SELECTED] = {0};
  memcpy(q, products_of(p, k) + fold * m, m * sizeof *q);
  for (size_t i = 0; i < s->nheld; i++)
    q[m + i] = p->matrix[(s->first + i) * m + k];
  for (size_t j = 0; j < s->length; j++)
    weights[j] = -s->projections[j * width + k];
  add_rows(q, s->projections, width, weights, s->length);
  const double scale = 1 / sqrt(s->norms[k]), along = s->dots[k] * scale;
  double *restrict norms = s->norms, *restrict dots = s->dots;
#pragma omp simd
  for (size_t c = 0; c < m; c++) {
    q[c] *= scale;
    norms[c] -= q[c] * q[c];
    dots[c] -= along * q[c];
  }
  for (size_t i = 0; i < s->nheld; i++)
    p->predictions[s->first + i] += along * (q[m + i] *= scale);
  norms[k] = 0;
  s->steps[s->length] = along;
  s->chosen[s->length++] = k;
}

// Solves R x = x for the first columns of a selection.
static void substitute(const Pursuit *p, const Selection *s, size_t length, double *x) {
  for (size_t i = length; i-- > 0;) {
    const double *row = s->projections + i * (p->m + s->nheld);
    for (size_t j = i + 1; j < length; j++)
      x[i] -= row[s->chosen[j]] * x[j];
    x[i] /= row[s->chosen[i]];
  }
}

// What the latest column adds to the trace of the inverse of A'A.
static double added_leverage(const Pursuit *p) {
  const size_t length = p->selections[WHOLE].length;
  double x[MOST_SELECTED] = {0}, sum = 0;
  x[length - 1] = 1;
  substitute(p, &p->selections[WHOLE], length, x);
  for (size_t i = 0; i < length; i++)
    sum += x[i] * x[i];
  return sum;
}

// The columns are orthonormal in the population. Where they are far from that in the sample, the
// fit errs more than any row can show, by a share that is this trace (Chapelle and others, 2002).
// The rows left out show twice as much as an even sample would have.
static double unseen_share(const Pursuit *p, double trace) {
  const double length = (double)p->selections[WHOLE].length;
  return fdim(trace, 2 * length / ((double)p->n - length));
}

// Which columns are chosen is partly chance, and the mean of the nine fits errs less than any one.
// The coefficients take the place of `dots`.
static const double *average_fits(Pursuit *p, size_t length) {
  memset(p->dots, 0, p->m * sizeof *p->dots);
  for (Selection *s = p->selections; s < p->selections + NSELECTIONS; s++) {
    substitute(p, s, MIN(length, s->length), s->steps);
    for (size_t i = 0; i < MIN(length, s->length); i++)
      p->dots[s->chosen[i]] += s->steps[i] / NSELECTIONS;
  }
  return p->dots;
}

void pursuit_fit(Pursuit *p, const double *y, SparseFit *fit) {
  const Selection *whole = &p->selections[WHOLE];
  double *dots = multiply(p, y, p->dots), least = INFINITY, trace = 0;
  for (size_t f = 0; f < NSELECTIONS; f++) {
    p->selections[f].length = 0;
    p->selections[f].dots = dots + f * p->m;
    memcpy(p->selections[f].norms, p->squares + f * p->m, p->m * sizeof *dots);
  }
  memset(p->predictions, 0, p->n * sizeof *y);
  size_t best = 0;
  const size_t patience = MIN(PATIENCE, 4 + p->n / 10);
  *fit = (SparseFit){.predictions = p->best_predictions};
  for (size_t length = 1; length <= MIN(p->longest, best + patience) && least > NEGLIGIBLE;
       length++) {
    for (size_t f = 0; f < NSELECTIONS; f++)
      step(p, f);
    if (whole->length < length)
      break;
    double error = 0;
    for (size_t row = 0; row < p->n; row++)
      error += (y[row] - p->predictions[row]) * (y[row] - p->predictions[row]) / (double)p->n;
    trace += added_leverage(p);
    const double unseen = error * unseen_share(p, trace);
    if (!(error + unseen < least))
      continue;
    least = error + unseen;
    best = length;
    fit->unseen_error = unseen;
    memcpy(p->best_predictions, p->predictions, p->n * sizeof *y);
  }
  fit->coefficients = average_fits(p, best);
}
