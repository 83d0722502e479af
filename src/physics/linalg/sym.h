// Symmetric 3 x 3 matrices.
#pragma once

#include "base/mat3.h"

// The diagonal holds xx, yy and zz, and `off` holds xy, yz and zx.
typedef struct {
  Vec3 diagonal, off;
} SymMat3;

INLINE void sym_add_outer(SymMat3 *A, double along, Vec3 n, double everywhere) {
  const Vec3 scaled_n = along * n;
  A->diagonal += scaled_n * n + everywhere;
  A->off += scaled_n * vec3_cycle(n);
}

INLINE void sym_add(SymMat3 *A, const SymMat3 *B) {
  A->diagonal += B->diagonal;
  A->off += B->off;
}

INLINE Vec3 sym_apply(const SymMat3 *A, Vec3 x) {
  return A->diagonal * x + A->off * vec3_cycle(x) + vec3_cycle(vec3_cycle(A->off * x));
}

INLINE Mat3 sym_matrix(const SymMat3 *A) {
  const Vec3 d = A->diagonal, o = A->off;
  return mat3(vec3(d[0], o[0], o[2]), vec3(o[0], d[1], o[1]), vec3(o[2], o[1], d[2]));
}

INLINE SymMat3 sym_of(Mat3 A) {
  return (SymMat3){vec3(A.row[0][0], A.row[1][1], A.row[2][2]),
                   vec3(A.row[0][1], A.row[1][2], A.row[2][0])};
}

INLINE SymMat3 sym_inverse(const SymMat3 *A) {
  const Vec3 d = A->diagonal, o = A->off, d1 = vec3_cycle(d), o1 = vec3_cycle(o);
  const Vec3 d2 = vec3_cycle(d1), o2 = vec3_cycle(o1);
  const Vec3 diagonal = d1 * d2 - o1 * o1, off = o1 * o2 - o * d2;
  const double s = 1 / (d[0] * diagonal[0] + o[0] * off[0] + o[2] * off[2]);
  return (SymMat3){vec3(s, s, s) * diagonal, vec3(s, s, s) * off};
}

// The eigenvalues in falling order, from the roots of the cubic. Two that are equal keep only half
// their digits.
INLINE Vec3 sym_eigenvalues(const SymMat3 *A) {
  const Vec3 o = A->off;
  const double mean = (A->diagonal[0] + A->diagonal[1] + A->diagonal[2]) / 3;
  const Vec3 d = A->diagonal - mean;
  const double p = sqrt((dot(d, d) + 2 * dot(o, o)) / 6);
  const double half_det = (d[0] * d[1] * d[2] + 2 * o[0] * o[1] * o[2] - d[0] * o[1] * o[1] -
                           d[1] * o[2] * o[2] - d[2] * o[0] * o[0]) /
                          (2 * p * p * p);
  const double c = cos(acos(fmax(-1, fmin(half_det, 1))) / 3), s = sqrt(3 * (1 - c * c));
  return vec3(mean + 2 * p * c, mean - p * (c - s), mean - p * (c + s));
}

// A unit vector. Where the eigenvalue is double, rounding picks a direction in its plane.
INLINE Vec3 sym_eigenvector(const SymMat3 *A, double value) {
  const Mat3 B = sub(sym_matrix(A), isotropic(value)), tries = cofactor(B);
  Vec3 best = {0};
  for (int k = 0; k < 3; k++)
    if (dot(tries.row[k], tries.row[k]) > dot(best, best))
      best = tries.row[k];
  if (norm(best) > 1e-12 * ddot(B, B))
    return best / norm(best);
  const Vec3 d = sym_of(B).diagonal;
  const int most = d[2] < fmin(d[0], d[1]) ? 2 : d[1] < d[0];
  best = cross(B.row[most], isotropic(1).row[(most + 1) % 3]);
  if (norm(best) > 0)
    return best / norm(best);
  return vec3(0, 0, 1);
}
