// Yield, hardening, creep and fracture in three dimensions: von Mises' criterion at small strain,
// by radial return. Tensors are symmetric.
//
// An update advances a state over dt, so try a step on a copy. It is stable for any step, and of
// first order. It is exact if there is no creep and the deviator of the stress keeps its direction.
#pragma once

#include "base/mat3.h"
#include "physics/material/material.h"

// All members start at zero.
typedef struct {
  Mat3 plastic_strain;
  double equivalent_plastic_strain;
  Mat3 back_stress; // A deviator, which follows X' = 2/3 C ep' - gamma X p'.
} J2;

INLINE double j2_shear_modulus(const Material *m) {
  return m->young_modulus / (2 * (1 + m->poisson_ratio));
}

INLINE double j2_bulk_modulus(const Material *m) {
  return m->young_modulus / (3 * (1 - 2 * m->poisson_ratio));
}

INLINE double j2_equivalent_stress(Mat3 stress) {
  return sqrt(1.5 * ddot(dev(stress), dev(stress)));
}

INLINE Mat3 j2_stress_deviator(const Material *m, const J2 *state, Mat3 strain) {
  return scaled(2 * j2_shear_modulus(m), sub(dev(strain), state->plastic_strain));
}

INLINE Mat3 j2_stress(const Material *m, const J2 *state, Mat3 strain) {
  return add(j2_stress_deviator(m, state, strain), isotropic(j2_bulk_modulus(m) * trace(strain)));
}

// This one holds for a Poisson's ratio of 0.5 too.
INLINE Mat3 j2_strain(const Material *m, const J2 *state, Mat3 stress) {
  const double E = m->young_modulus, nu = m->poisson_ratio;
  return add(state->plastic_strain,
             sub(scaled((1 + nu) / E, stress), isotropic(nu / E * trace(stress))));
}

INLINE PlasticReturn j2_flow(const Material *m, J2 *state, Mat3 trial_deviator, double stiffness,
                             double dt) {
  const Mat3 X = state->back_stress, relative = sub(trial_deviator, X);
  const TrialStress trial = {j2_equivalent_stress(relative), 1.5 * ddot(relative, X),
                             1.5 * ddot(X, X)};
  const PlasticReturn flow =
      material_return(m, state->equivalent_plastic_strain, trial, stiffness, dt);
  if (flow.gain > 0) {
    const Mat3 direction = sub(trial_deviator, scaled(flow.kept, X));
    state->plastic_strain =
        add(state->plastic_strain, scaled(1.5 * flow.gain / flow.trial, direction));
    state->back_stress = add(scaled(flow.kept, X), scaled(flow.built / flow.trial, direction));
    state->equivalent_plastic_strain += flow.gain;
  }
  return flow;
}

// Returns the stress.
INLINE Mat3 j2_apply_strain(const Material *m, J2 *state, Mat3 strain, double dt) {
  j2_flow(m, state, j2_stress_deviator(m, state, strain), 3 * j2_shear_modulus(m), dt);
  return j2_stress(m, state, strain);
}

// Above the flow stress, this needs hardening or creep.
INLINE void j2_apply_stress(const Material *m, J2 *state, Mat3 stress, double dt) {
  j2_flow(m, state, dev(stress), 0, dt);
}

// The shares of a change of the trial deviator that the return takes: along it, and across it.
typedef struct {
  double along, across;
} J2Softening;

// In a linear material, for a trial stress q that lies `overstress` beyond the flow stress.
INLINE J2Softening j2_softening(const Material *m, double q, double overstress, double dt) {
  const double G = j2_shear_modulus(m), along = 3 * G / (3 * G + material_resistance(m, dt));
  return (J2Softening){along, along * overstress / q};
}

double j2_strength_used(const Material *m, const Mat3 *stress);
