// Symmetric tensors of four material points at a time, one in each lane.
#pragma once

#include "base/lane_algebra.h"

typedef struct {
  Lanes xx, yy, zz, xy, yz, zx;
} Tensors;

// Of a matrix that is symmetric already. The compiler drops the work on its other half.
INLINE Tensors tensors_of(Mats A) {
  return (Tensors){A.x.x, A.y.y, A.z.z, A.x.y, A.y.z, A.z.x};
}

INLINE Mats tensors_full(Tensors A) {
  return (Mats){{A.xx, A.xy, A.zx}, {A.xy, A.yy, A.yz}, {A.zx, A.yz, A.zz}};
}

INLINE Mat3 tensors_lane(const Tensors *A, int lane) {
  return mats_lane(tensors_full(*A), lane);
}

INLINE Tensors tensors_scaled(Lanes s, Tensors A) {
  return (Tensors){s * A.xx, s * A.yy, s * A.zz, s * A.xy, s * A.yz, s * A.zx};
}

INLINE Tensors tensors_add(Tensors A, Tensors B) {
  return (Tensors){A.xx + B.xx, A.yy + B.yy, A.zz + B.zz, A.xy + B.xy, A.yz + B.yz, A.zx + B.zx};
}

// s A + t B
INLINE Tensors tensors_mix(Lanes s, Tensors A, Lanes t, Tensors B) {
  return tensors_add(tensors_scaled(s, A), tensors_scaled(t, B));
}

INLINE Tensors tensors_sub(Tensors A, Tensors B) {
  return (Tensors){A.xx - B.xx, A.yy - B.yy, A.zz - B.zz, A.xy - B.xy, A.yz - B.yz, A.zx - B.zx};
}

INLINE Tensors tensors_select(Mask mask, Tensors yes, Tensors no) {
  return tensors_of(mats_select(mask, tensors_full(yes), tensors_full(no)));
}

// M A M^T
INLINE Tensors tensors_transformed(Mats M, Tensors A) {
  return tensors_of(mats_mul_nt(mats_mul(M, tensors_full(A)), M));
}

// A + s I
INLINE Tensors tensors_shifted(Tensors A, Lanes s) {
  return (Tensors){A.xx + s, A.yy + s, A.zz + s, A.xy, A.yz, A.zx};
}

INLINE Lanes tensors_trace(Tensors A) {
  return A.xx + A.yy + A.zz;
}

INLINE Tensors tensors_dev(Tensors A) {
  return tensors_shifted(A, -1.0 / 3 * tensors_trace(A));
}

INLINE Lanes tensors_ddot(Tensors A, Tensors B) {
  return (A.xx * B.xx + A.yy * B.yy + A.zz * B.zz) + 2 * (A.xy * B.xy + A.yz * B.yz + A.zx * B.zx);
}

INLINE Lanes tensors_det(Tensors A) {
  return mats_det(tensors_full(A));
}

INLINE Lanes tensors_von_mises(Tensors A) {
  return lanes_sqrt(1.5 * tensors_ddot(tensors_dev(A), tensors_dev(A)));
}

// No eigenvalue is greater. It is exact if the two least are equal.
INLINE Lanes tensors_bound(Tensors A) {
  return (tensors_trace(A) + 2 * tensors_von_mises(A)) * (1.0 / 3);
}
