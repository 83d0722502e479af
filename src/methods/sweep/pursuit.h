// Orthogonal matching pursuit: sparse least squares by forward selection of columns. The number of
// columns is chosen by cross-validation.
#pragma once

#include "base/arena.h"

typedef struct Pursuit Pursuit;

// Room for up to n rows and m columns. It serves many problems, since fresh memory costs as much
// time as a small fit does.
Pursuit *pursuit_create(size_t n, size_t m, Arena *arena);

// The caller fills this matrix, [n][m], whose first column must be the constant.
double *pursuit_matrix(Pursuit *pursuit);
// Call this once the matrix is filled, and it then serves many fits. A column's gain is divided by
// its penalty. The penalties must outlive the fits.
void pursuit_begin(Pursuit *pursuit, size_t n, size_t m, const double *penalties);

typedef struct {
  const double *coefficients; // Per column. These two are valid until the next fit.
  const double *predictions;  // The prediction of each row by a fit that has not seen it.
  // What to add to their mean squared error for the regions that the sample has missed.
  double unseen_error;
} SparseFit;

// The n values of y must have a mean square of 1.
void pursuit_fit(Pursuit *pursuit, const double *y, SparseFit *fit);
