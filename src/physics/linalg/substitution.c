// Forward and backward substitution with a supernodal Cholesky factor.
//
// BLAS would read the whole factor twice for each vector, or else give bits that may depend on
// which vectors go together. Here each has a lane to itself.
#include "physics/linalg/factor.h"

enum { WIDE = SPARSE_BATCH / LANES };
enum { STRIP = 4 }; // columns that are taken at once

// Here and below, a row has m sets of lanes.
INLINE void copy(size_t m, Lanes *to, const Lanes *from) {
  for (size_t p = 0; p < m; p++)
    to[p] = from[p];
}

INLINE void subtract(size_t m, Lanes *from, double factor, const Lanes *x) {
  for (size_t p = 0; p < m; p++)
    from[p] -= factor * x[p];
}

INLINE void divide(size_t m, Lanes *x, double divisor) {
  for (size_t p = 0; p < m; p++)
    x[p] /= divisor;
}

INLINE void forward_strip(size_t m, Supernode s, size_t first, size_t width, Lanes *w) {
  const double *L = s.values + first * s.nrows;
  Lanes x[STRIP][WIDE], row[WIDE];
  for (size_t j = 0; j < width; j++) {
    copy(m, x[j], w + m * (first + j));
    for (size_t k = 0; k < j; k++)
      subtract(m, x[j], L[k * s.nrows + first + j], x[k]);
    divide(m, x[j], L[j * s.nrows + first + j]);
    copy(m, w + m * (first + j), x[j]);
  }
  for (size_t i = first + width; i < s.nrows; i++) {
    copy(m, row, w + m * i);
    for (size_t j = 0; j < width; j++)
      subtract(m, row, L[j * s.nrows + i], x[j]);
    copy(m, w + m * i, row);
  }
}

// From the last row up, so that memory is read in one direction throughout.
INLINE void backward_strip(size_t m, Supernode s, size_t first, size_t width, Lanes *w) {
  const double *L = s.values + first * s.nrows;
  Lanes x[STRIP][WIDE];
  for (size_t j = 0; j < width; j++)
    copy(m, x[j], w + m * (first + j));
  for (size_t i = s.nrows; i-- > first + width;)
    for (size_t j = 0; j < width; j++)
      subtract(m, x[j], L[j * s.nrows + i], w + m * i);
  for (size_t j = width; j--;) {
    for (size_t k = j + 1; k < width; k++)
      subtract(m, x[j], L[j * s.nrows + first + k], x[k]);
    divide(m, x[j], L[j * s.nrows + first + j]);
    copy(m, w + m * (first + j), x[j]);
  }
}

INLINE bool is_zero(const Lanes *x, size_t count) {
  for (const Lanes *end = x + count; x < end; x++)
    if ((*x)[0] != 0 || (*x)[1] != 0 || (*x)[2] != 0 || (*x)[3] != 0)
      return false;
  return true;
}

// w has room for the rows of any supernode.
INLINE void forward(size_t m, Supernode s, Lanes *b, Lanes *w) {
  if (is_zero(b + m * (size_t)s.rows[0], m * s.ncolumns)) // as most are, for forces on a few nodes
    return;
  for (size_t i = 0; i < s.nrows; i++)
    copy(m, w + m * i, b + m * (size_t)s.rows[i]);
  size_t j = 0;
  for (; j + STRIP <= s.ncolumns; j += STRIP)
    forward_strip(m, s, j, STRIP, w);
  for (; j < s.ncolumns; j++)
    forward_strip(m, s, j, 1, w);
  for (size_t i = 0; i < s.nrows; i++)
    copy(m, b + m * (size_t)s.rows[i], w + m * i);
}

INLINE void backward(size_t m, Supernode s, Lanes *b, Lanes *w) {
  for (size_t i = 0; i < s.nrows; i++)
    copy(m, w + m * i, b + m * (size_t)s.rows[i]);
  size_t j = s.ncolumns;
  for (; j >= STRIP; j -= STRIP)
    backward_strip(m, s, j - STRIP, STRIP, w);
  while (j--)
    backward_strip(m, s, j, 1, w);
  copy(m * s.ncolumns, b + m * (size_t)s.rows[0], w);
}

INLINE void both_ways(size_t m, const SparseFactor *L, Lanes *b, Lanes *w) {
  for (size_t s = 0; s < L->nsupernodes; s++)
    forward(m, L->supernodes[s], b, w);
  for (size_t s = L->nsupernodes; s--;)
    backward(m, L->supernodes[s], b, w);
}

KERNEL void factor_substitute(const SparseFactor *L, size_t nlanes, Lanes *b, Arena *scratch) {
  size_t most = 0;
  for (size_t s = 0; s < L->nsupernodes; s++)
    most = L->supernodes[s].nrows > most ? L->supernodes[s].nrows : most;
  Lanes *w = ARENA_NEW(scratch, Lanes, most * nlanes);
  if (nlanes == 1) // a constant keeps the rows in registers
    both_ways(1, L, b, w);
  else
    both_ways(WIDE, L, b, w);
}
