// The sphere's orientation as a quaternion, with a case in each lane.
#pragma once

#include "base/lane_algebra.h"

typedef struct {
  Lanes scalar;
  Vecs vector;
} Orientations;

// The rotation from the sphere's axes to the world's. The quaternion may have any length, so the
// solver's drift in that length does no harm.
INLINE Mats orientation_matrix(Orientations q) {
  const Lanes squares = vecs_dot(q.vector, q.vector);
  const Vecs v = vecs_scaled(2 / (q.scalar * q.scalar + squares), q.vector);
  return mats_shifted(mats_add(mats_outer(v, q.vector), mats_hat(vecs_scaled(q.scalar, v))),
                      1 - vecs_dot(v, q.vector));
}

// q' = (0, W) q / 2, for the spin W in the world's axes.
INLINE Orientations orientation_rate(Orientations q, Vecs spin) {
  const Vecs half = vecs_scaled(lanes_all(0.5), spin);
  return (Orientations){-vecs_dot(half, q.vector),
                        vecs_add(vecs_scaled(q.scalar, half), vecs_cross(half, q.vector))};
}
