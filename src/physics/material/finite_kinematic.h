// Armstrong and Frederick's back stress at any strain, as an addition to finite_j2.h.
//
// The back stress turns with the rotation R of the polar decomposition F = R U (Green and Naghdi).
// So no rigid motion changes it, it follows the law of material.h in true stress and logarithmic
// strain along any fixed axes, and it does not swing in a long simple shear, as Jaumann's would.
#pragma once

#include "physics/material/finite_j2.h"

typedef struct {
  Mats rest_duals; // The duals of the Deformation at rest. They never change.
  Tensors stress;  // R^T X R, where X is a deviator of Kirchhoff's stress.
  Lanes work;      // The integral of X : ep', per volume at rest.
} BackStress;

// R, by Newton's iteration R <- (R + R^-T) / 2. From its first step on no singular value is below
// 1, so the sum of their squares tells the error.
INLINE Mats finite_kinematic_rotation(const BackStress *back, const Deformation *F) {
  enum { MAX_ITERATIONS = 40 };
  Mats R = mats_mul_tn(F->tangents, back->rest_duals);
  for (int i = 0; i < MAX_ITERATIONS; i++) {
    R = mats_add(mats_scaled(lanes_all(0.5), R), mats_scaled(0.5 / mats_det(R), mats_cofactor(R)));
    if (!lanes_any(mats_ddot(R, R) > 3 + 1e-10))
      break;
  }
  return R;
}

// X, in space.
INLINE Tensors finite_kinematic_stress(const BackStress *back, const Deformation *F) {
  return tensors_transformed(finite_kinematic_rotation(back, F), back->stress);
}

// The fall of the equivalent stress per plastic strain in the direction n, over G. It follows from
// b' = -3 p' n b, where 1.5 n : n = 1.
INLINE Lanes finite_kinematic_stiffness(Tensors deviator, Tensors n) {
  const Tensors square = tensors_of(mats_mul(tensors_full(n), tensors_full(n)));
  return 3 + 0.5 * tensors_ddot(deviator, deviator) + 4.5 * tensors_ddot(square, deviator);
}

// As finite_j2_flow, for a yield surface whose centre is the back stress.
INLINE void finite_kinematic_flow(const Material *m, double G, const FiniteJ2 *before,
                                  const BackStress *back, const Deformation *F, Distortion *b,
                                  FiniteJ2 *after, BackStress *back_after) {
  const Mats R = finite_kinematic_rotation(back, F);
  const Tensors X = tensors_transformed(R, back->stress);
  const Tensors relative = tensors_sub(tensors_scaled(lanes_all(G), b->deviator), X);
  const Lanes p = before->plastic_strain, limit = hardening_flow_stress(m, p), zero = {0};
  const Lanes square = 1.5 * tensors_ddot(relative, relative);
  const Mask flows = square > limit * limit;
  if (!lanes_any(flows)) {
    *after = *before;
    back_after->stress = back->stress;
    back_after->work = back->work;
    return;
  }
  const Lanes q = lanes_sqrt(square), overstress = lanes_select(flows, q - limit, zero);
  const Tensors outward = tensors_scaled(lanes_select(flows, 1 / q, zero), relative);
  const Tensors halfway = tensors_mix(zero + 1, b->deviator, overstress * (-0.5 / G), outward);
  const Lanes stiffness = G * finite_kinematic_stiffness(halfway, outward);
  const TrialStresses trial = {q, 1.5 * tensors_ddot(relative, X), 1.5 * tensors_ddot(X, X)};
  const Lanes gain = hardening_gain(m, p, overstress, trial, stiffness);

  const double C = m->kinematic_hardening, gamma = m->kinematic_recovery;
  const Decay recovery = hardening_decay(gamma, gain);
  const Tensors along = tensors_mix(zero + 1, relative, recovery.lost, X);
  const Tensors n = tensors_scaled(
      lanes_select(flows, 1 / lanes_sqrt(1.5 * tensors_ddot(along, along)), zero), along);
  back_after->work = back->work + 1.5 * tensors_ddot(n, X) * recovery.integral +
                     C * hardening_second_integral(gamma, gain, recovery);
  back_after->stress = tensors_mix(1 - recovery.lost, back->stress, C * recovery.integral,
                                   tensors_transformed(mats_transpose(R), n));

  b->deviator = tensors_mix(zero + 1, b->deviator, stiffness * gain * (-1 / G), n);
  const Lanes j2 = 0.5 * tensors_ddot(b->deviator, b->deviator);
  b->mean = lanes_select(flows, finite_j2_mean(j2, tensors_det(b->deviator)), b->mean);
  const Tensors elastic = tensors_scaled(1 / b->scale, tensors_shifted(b->deviator, b->mean));
  *after = (FiniteJ2){tensors_select(flows, tensors_transformed(F->duals, elastic), before->metric),
                      p + gain};
}
