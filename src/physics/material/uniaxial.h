// Yield, hardening, creep and fracture along one axis, as in a bar or a spring.
//
// An update advances a state over dt, so try a step on a copy. Without creep it is exact for any
// step in which the load does not reverse; with creep it is of first order, and stable for any dt.
#pragma once

#include "physics/material/material.h"

// All members start at zero.
typedef struct {
  double plastic_strain, equivalent_plastic_strain, back_stress;
} Uniaxial;

typedef struct {
  double stress;
  double tangent; // Its derivative by the strain, if the material is linear.
} UniaxialResponse;

static inline double uniaxial_stress(const Material *m, const Uniaxial *state, double strain) {
  return m->young_modulus * (strain - state->plastic_strain);
}

static inline double uniaxial_strain(const Material *m, const Uniaxial *state, double stress) {
  return state->plastic_strain + stress / m->young_modulus;
}

static inline PlasticReturn uniaxial_flow(const Material *m, Uniaxial *state, double trial_stress,
                                          double stiffness, double dt) {
  const double X = state->back_stress, relative = trial_stress - X;
  const PlasticReturn flow =
      material_return(m, state->equivalent_plastic_strain,
                      (TrialStress){fabs(relative), relative * X, X * X}, stiffness, dt);
  state->plastic_strain += copysign(flow.gain, relative);
  state->equivalent_plastic_strain += flow.gain;
  state->back_stress = flow.kept * X + copysign(flow.built, relative);
  return flow;
}

static inline UniaxialResponse uniaxial_apply_strain(const Material *m, Uniaxial *state,
                                                     double strain, double dt) {
  const double E = m->young_modulus;
  const bool flows = uniaxial_flow(m, state, uniaxial_stress(m, state, strain), E, dt).gain > 0;
  return (UniaxialResponse){uniaxial_stress(m, state, strain),
                            flows ? E - E * E / (E + material_resistance(m, dt)) : E};
}

// Above the flow stress, this needs hardening or creep.
static inline void uniaxial_apply_stress(const Material *m, Uniaxial *state, double stress,
                                         double dt) {
  uniaxial_flow(m, state, stress, 0, dt);
}

static inline double uniaxial_strength_used(const Material *m, double stress) {
  return material_strength_used(m, stress, stress);
}
