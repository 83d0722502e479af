// Dense factorisations through LAPACK, in blocks that our own threads share.
#include "physics/linalg/dense.h"

#include "base/cache.h"
#include "base/simd.h"
#include "physics/linalg/blas.h"

enum { BLOCK = 256 }; // columns that a thread takes at once

// Columns that have just been factored.
typedef struct {
  const DenseLu *lu;
  size_t first, count;
} Panel;

// Swaps the rows of other columns as the panel's were, and eliminates it from those to its right.
static void apply_panel(void *panel, size_t first, size_t count) {
  const Panel *p = panel;
  const size_t n = p->lu->n;
  const int size = (int)n, width = (int)count, depth = (int)p->count, from = (int)p->first + 1,
            to = from + depth - 1, below = size - to;
  double *columns = p->lu->values + first * n, *top = columns + p->first;
  const double *corner = p->lu->values + p->first * (n + 1), one = 1;
  const BlasGuard guard = blas_enter();
  if (first != p->first)
    dlaswp_(&width, columns, &size, &from, &to, p->lu->pivots, &(int){1});
  if (first > p->first) {
    dtrsm_("L", "L", "N", "U", &depth, &width, &one, corner, &size, top, &size, 1, 1, 1, 1);
    dgemm_("N", "N", &below, &width, &depth, &(double){-1}, corner + depth, &size, top, &size, &one,
           top + depth, &size, 1, 1);
  }
  blas_leave(guard);
}

// By panels, so that our threads can share the work although BLAS has none.
bool dense_factor(DenseLu *lu, size_t n, double *matrix, Arena *arena) {
  *lu = (DenseLu){n, matrix, ARENA_NEW(arena, int, n)};
  int info = 0;
  for (size_t first = 0; first < n && info == 0; first += BLOCK) {
    Panel panel = {lu, first, n - first < BLOCK ? n - first : BLOCK};
    const BlasGuard guard = blas_enter();
    dgetrf_(&(int){(int)(n - first)}, &(int){(int)panel.count}, matrix + first * (n + 1),
            &(int){(int)n}, lu->pivots + first, &info);
    blas_leave(guard);
    for (size_t j = first; j < first + panel.count; j++)
      lu->pivots[j] += (int)first;
    cache_spread(n, BLOCK, apply_panel, &panel);
  }
  return info == 0;
}

typedef struct {
  const DenseLu *lu;
  double *columns;
} Solve;

static void solve_block(void *solve, size_t first, size_t count) {
  const Solve *s = solve;
  const int size = (int)s->lu->n, width = (int)count;
  int info;
  const BlasGuard guard = blas_enter();
  dgetrs_("N", &size, &width, s->lu->values, &size, s->lu->pivots, s->columns + first * s->lu->n,
          &size, &info, 1);
  blas_leave(guard);
}

void dense_solve(const DenseLu *lu, size_t count, double *columns) {
  cache_spread(lu->n ? count : 0, BLOCK, solve_block, &(Solve){lu, columns});
}

bool dense_invert(size_t n, double *matrix) {
  const int size = (int)n;
  int info;
  const BlasGuard guard = blas_enter();
  dpotrf_("L", &size, matrix, &size, &info, 1);
  if (info == 0)
    dpotri_("L", &size, matrix, &size, &info, 1);
  blas_leave(guard);
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < j; i++)
      matrix[j * n + i] = matrix[i * n + j];
  return info == 0;
}

KERNEL void dense_add(size_t n, double factor, const double *x, double *y) {
#pragma omp simd
  for (size_t i = 0; i < n; i++)
    y[i] += factor * x[i];
}

void dense_multiply_add(size_t n, size_t count, const double *A, const double *x, double *y) {
  for (size_t j = 0; j < count; j++)
    if (x[j] != 0)
      dense_add(n, x[j], A + j * n, y);
}
