// Elasticity and von Mises plasticity at any strain (Simo, 1988), for four points at a time.
//
// With F = Fe Fp, J = det F and b = J^(-2/3) Fe Fe^T, the energy per volume at rest and Kirchhoff's
// stress are those of a neo-Hookean solid:
//
//   W = G (tr b - 3) / 2 + K (J^2 - 1 - 2 ln J) / 4,      tau = G dev b + K (J^2 - 1) / 2 I
//
// Plastic flow returns dev b radially to the flow stress of material.h, and keeps det b = 1. The
// terms in K have functions of their own, since an element may apply them to its mean volume.
// finite_kinematic.h adds a back stress.
#pragma once

#include "physics/material/hardening.h"
#include "physics/material/j2.h"

// The deformation at a point, in any coordinates that are fixed in the material.
typedef struct {
  Mats tangents; // The rows are the derivatives of the position by those coordinates.
  Mats duals;    // The rows are the gradients of the coordinates.
  Lanes J;
} Deformation;

typedef struct {
  Tensors metric;       // Cp^-1 in those coordinates, so that Fe Fe^T = tangents^T metric tangents.
  Lanes plastic_strain; // Equivalent, and logarithmic.
} FiniteJ2;

// b = deviator + mean I
typedef struct {
  Tensors deviator;
  Lanes mean;
  Lanes scale; // J^(-2/3)
} Distortion;

// The state that is free of stress where the coordinates have these gradients.
INLINE FiniteJ2 finite_j2_at_rest(Mats duals) {
  return (FiniteJ2){tensors_of(mats_mul_nt(duals, duals)), {0}};
}

// J^(-1/3). Near 1, a Pade approximant and one correction of fourth order reach the last bit.
INLINE Lanes finite_j2_inverse_root(Lanes J) {
  const Lanes guess = (J + 2) / (2 * J + 1), error = 1 - (J * guess) * (guess * guess);
  if (__builtin_expect(lanes_any(lanes_abs(error) > 1e-4), 0))
    return lanes_exp(-1.0 / 3 * lanes_log(J));
  return guess + (guess * error) * (1.0 / 3 + error * (2.0 / 9 + 14.0 / 81 * error));
}

// What b is if nothing flows.
INLINE Distortion finite_j2_distortion(const FiniteJ2 *state, const Deformation *F) {
  const Tensors b =
      tensors_of(mats_mul_tn(F->tangents, mats_mul(tensors_full(state->metric), F->tangents)));
  const Lanes root = finite_j2_inverse_root(F->J), scale = root * root;
  return (Distortion){tensors_scaled(scale, tensors_dev(b)), scale * (1.0 / 3 * tensors_trace(b)),
                      scale};
}

// With the invariants j2 and j3 of the deviator, det b = mean^3 - j2 mean + j3. This mean makes
// that 1, but for terms of the fifth order in the strain.
INLINE Lanes finite_j2_rough_mean(Lanes j2, Lanes j3) {
  return 1 + (j2 - j3) * (1.0 / 3);
}

// The same to the last bit, after a step of Newton's method.
INLINE Lanes finite_j2_mean(Lanes j2, Lanes j3) {
  const Lanes mean = finite_j2_rough_mean(j2, j3);
  return mean - ((mean * mean - j2) * mean + j3 - 1) / (3 * mean * mean - j2);
}

// The fall of the equivalent stress per plastic strain, over G. Plastic strain is the elastic
// energy that is lost over the equivalent stress, so this tends to 3 at small elastic strain.
INLINE Lanes finite_j2_stiffness(Lanes j2, Lanes j3) {
  const Lanes mean = finite_j2_rough_mean(j2, j3);
  return j2 * (3 * mean * mean - j2) / (mean * j2 - 1.5 * j3);
}

// Returns a trial b to the yield surface, and sets the state there. The stiffness is that of
// halfway, so that a step on a straight path is of second order.
INLINE void finite_j2_flow(const Material *m, double G, const FiniteJ2 *before,
                           const Deformation *F, Distortion *b, FiniteJ2 *after) {
  const Lanes j2 = 0.5 * tensors_ddot(b->deviator, b->deviator);
  const Lanes limit = hardening_flow_stress(m, before->plastic_strain);
  const Mask flows = 3 * G * G * j2 > limit * limit;
  if (!lanes_any(flows)) {
    *after = *before;
    return;
  }
  const Lanes j3 = tensors_det(b->deviator), q = G * lanes_sqrt(3 * j2), zero = {0};
  const Lanes half = 0.5 + 0.5 * limit / q;
  const Lanes stiffness = G * finite_j2_stiffness(half * half * j2, half * half * half * j3);
  Lanes gain, reached;
  if (m->saturation_stress == 0) {
    gain = lanes_select(flows, (q - limit) / (stiffness + m->hardening), zero);
    reached = limit + m->hardening * gain;
  } else {
    gain = hardening_gain(m, before->plastic_strain, lanes_select(flows, q - limit, zero),
                          (TrialStresses){.stress = q}, stiffness);
    reached = q - stiffness * gain;
  }
  const Lanes kept = lanes_select(flows, reached / q, zero + 1);
  const Lanes mean =
      lanes_select(flows, finite_j2_mean(kept * kept * j2, kept * kept * kept * j3), b->mean);
  const Tensors metric = tensors_mix(kept, before->metric, (mean - kept * b->mean) / b->scale,
                                     finite_j2_at_rest(F->duals).metric);
  *b = (Distortion){tensors_scaled(kept, b->deviator), mean, b->scale};
  *after = (FiniteJ2){metric, before->plastic_strain + gain};
}

// Per unit of G. Since det b = 1, this form of 3 (mean - 1) / 2 is not lost in rounding.
INLINE Lanes finite_j2_shear_energy(const Distortion *b) {
  const Lanes j2 = 0.5 * tensors_ddot(b->deviator, b->deviator);
  return 1.5 * (j2 * b->mean - tensors_det(b->deviator)) / ((b->mean + 1) * b->mean + 1);
}

// Per unit of K: Kirchhoff's mean stress, and the energy.
INLINE Lanes finite_j2_tension(Lanes J) {
  return 0.5 * (J * J - 1);
}

INLINE Lanes finite_j2_bulk_energy(Lanes J) {
  const Lanes x = J * J - 1;
  if (lanes_any(lanes_abs(x) > 0.01))
    return 0.25 * (x - lanes_log1p(x));
  return x * x * (1.0 / 8 - x * (1.0 / 12 - x * (1.0 / 16 - x * (1.0 / 20 - x * (1.0 / 24)))));
}

// The factor by which a change of volume raises K at most, with what its stress adds.
INLINE Lanes finite_j2_stiffening(Lanes J) {
  return lanes_max(J * J, lanes_all(1));
}
