// 3 x 3 algebra by value. A Vec3 takes +, - and * directly; its fourth lane is never read.
#pragma once

#include "base/simd.h"

typedef Lanes Vec3;

typedef struct {
  Vec3 row[3];
} Mat3;

INLINE Vec3 vec3(double x, double y, double z) {
  return (Vec3){x, y, z, 0};
}
INLINE Vec3 vec3_load(const double *from) {
  return vec3(from[0], from[1], from[2]);
}

INLINE void vec3_store(Vec3 a, double *to) {
  to[0] = a[0];
  to[1] = a[1];
  to[2] = a[2];
}

INLINE double dot(Vec3 a, Vec3 b) {
  Vec3 product = a * b;
  return product[0] + product[1] + product[2];
}

INLINE double norm(Vec3 a) {
  return sqrt(dot(a, a));
}
INLINE Vec3 vec3_cycle(Vec3 a) {
  return (Vec3){a[1], a[2], a[0], a[3]};
}
INLINE Vec3 cross(Vec3 a, Vec3 b) {
  return vec3_cycle(a * vec3_cycle(b) - vec3_cycle(a) * b);
}

INLINE Mat3 mat3(Vec3 x, Vec3 y, Vec3 z) {
  return (Mat3){{x, y, z}};
}

// Nine numbers, by rows.
INLINE Mat3 mat3_load(const double *from) {
  return mat3(vec3_load(from), vec3_load(from + 3), vec3_load(from + 6));
}

INLINE void mat3_store(Mat3 A, double *to) {
  vec3_store(A.row[0], to);
  vec3_store(A.row[1], to + 3);
  vec3_store(A.row[2], to + 6);
}

INLINE Mat3 diagonal(Vec3 a) {
  return mat3(vec3(a[0], 0, 0), vec3(0, a[1], 0), vec3(0, 0, a[2]));
}
INLINE Mat3 isotropic(double s) {
  return diagonal(vec3(s, s, s));
}
INLINE Mat3 outer(Vec3 a, Vec3 b) {
  return mat3(a[0] * b, a[1] * b, a[2] * b);
}

// The matrix W with W y = w x y, and its inverse map on the skew part of any matrix.
INLINE Mat3 hat(Vec3 w) {
  return mat3(vec3(0, -w[2], w[1]), vec3(w[2], 0, -w[0]), vec3(-w[1], w[0], 0));
}

INLINE Vec3 axial(Mat3 A) {
  return 0.5 *
         vec3(A.row[2][1] - A.row[1][2], A.row[0][2] - A.row[2][0], A.row[1][0] - A.row[0][1]);
}

INLINE Mat3 add(Mat3 A, Mat3 B) {
  return mat3(A.row[0] + B.row[0], A.row[1] + B.row[1], A.row[2] + B.row[2]);
}

INLINE Mat3 sub(Mat3 A, Mat3 B) {
  return mat3(A.row[0] - B.row[0], A.row[1] - B.row[1], A.row[2] - B.row[2]);
}

INLINE Mat3 scaled(double s, Mat3 A) {
  return mat3(s * A.row[0], s * A.row[1], s * A.row[2]);
}

// A diag(s)
INLINE Mat3 scaled_columns(Mat3 A, Vec3 s) {
  return mat3(A.row[0] * s, A.row[1] * s, A.row[2] * s);
}

INLINE Vec3 column(Mat3 A, int j) {
  return vec3(A.row[0][j], A.row[1][j], A.row[2][j]);
}
INLINE Mat3 transpose(Mat3 A) {
  return mat3(column(A, 0), column(A, 1), column(A, 2));
}

// A^T x, and A x
INLINE Vec3 apply_t(Mat3 A, Vec3 x) {
  return x[0] * A.row[0] + x[1] * A.row[1] + x[2] * A.row[2];
}
INLINE Vec3 apply(Mat3 A, Vec3 x) {
  return apply_t(transpose(A), x);
}

// A B, A^T B and A B^T
INLINE Mat3 mul(Mat3 A, Mat3 B) {
  return mat3(apply_t(B, A.row[0]), apply_t(B, A.row[1]), apply_t(B, A.row[2]));
}

INLINE Mat3 mul_tn(Mat3 A, Mat3 B) {
  return mat3(apply_t(B, column(A, 0)), apply_t(B, column(A, 1)), apply_t(B, column(A, 2)));
}

INLINE Mat3 mul_nt(Mat3 A, Mat3 B) {
  return mul(A, transpose(B));
}

INLINE double trace(Mat3 A) {
  return A.row[0][0] + A.row[1][1] + A.row[2][2];
}

// A : B, the sum of the products of the entries
INLINE double ddot(Mat3 A, Mat3 B) {
  Vec3 sum = A.row[0] * B.row[0] + A.row[1] * B.row[1] + A.row[2] * B.row[2];
  return sum[0] + sum[1] + sum[2];
}

INLINE Mat3 sym(Mat3 A) {
  return scaled(0.5, add(A, transpose(A)));
}
INLINE Mat3 dev(Mat3 A) {
  return sub(A, isotropic(trace(A) * (1.0 / 3)));
}

// det(A) A^-T
INLINE Mat3 cofactor(Mat3 A) {
  return mat3(cross(A.row[1], A.row[2]), cross(A.row[2], A.row[0]), cross(A.row[0], A.row[1]));
}

INLINE double det(Mat3 A) {
  return dot(A.row[0], cross(A.row[1], A.row[2]));
}
INLINE Mat3 inverse(Mat3 A) {
  return scaled(1 / det(A), transpose(cofactor(A)));
}

// The right-handed rotation by the angle |w| about w (Rodrigues).
INLINE Mat3 rotation(Vec3 w) {
  double angle = norm(w);
  if (angle == 0)
    return isotropic(1);
  Mat3 K = hat(w / angle);
  return add(isotropic(1), add(scaled(sin(angle), K), scaled(1 - cos(angle), mul(K, K))));
}
