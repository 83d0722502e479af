// What the laws of plasticity at a material point share. With the equivalent plastic strain p, the
// plastic strain ep, the back stress X and the equivalent stress q of the stress less X:
//
//   flow stress = yield_stress + hardening p + Q (1 - exp(-b p))     (Voce)
//   X' = C ep' - gamma X p', along one axis                          (Armstrong and Frederick)
//   creep_viscosity p' = s0 (max(q - flow stress, 0) / s0)^n         (Perzyna, and Norton)
//
// With no viscosity, q never exceeds the flow stress. Any consistent units serve: a spring may give
// forces for stresses.
#pragma once

#include <math.h>
#include <stdbool.h>

// A member that is left at zero turns its term off.
typedef struct {
  double young_modulus, poisson_ratio;
  double yield_stress; // It is infinite in an elastic material.
  double hardening, creep_viscosity;
  double tensile_strength, compressive_strength;  // Both are positive, and may be infinite.
  double kinematic_hardening, kinematic_recovery; // C and gamma.
  double saturation_stress, saturation_rate;      // Q and b.
  double creep_exponent, creep_stress;            // n and s0. Creep is linear unless n > 1.
} Material;

// Whether the stress that resists flow is linear in p and in its rate.
static inline bool material_is_linear(const Material *m) {
  return m->kinematic_hardening == 0 && m->saturation_stress == 0 && m->creep_exponent <= 1;
}

// What Voce's term has added to the flow stress at the equivalent plastic strain p.
static inline double material_saturation(const Material *m, double p) {
  return m->saturation_stress != 0 ? -m->saturation_stress * expm1(-m->saturation_rate * p) : 0;
}

static inline double material_flow_stress(const Material *m, double p) {
  return m->yield_stress + m->hardening * p + material_saturation(m, p);
}

// The slope of the stress against p at first yield, but for softening. No later slope is
// more than twice as steep.
static inline double material_first_slope(const Material *m) {
  return m->hardening + m->kinematic_hardening + fmax(m->saturation_stress, 0) * m->saturation_rate;
}

// The back stress that a straight flow of `gain` builds up from nothing.
double material_back_stress(const Material *m, double gain);

// The overstress that a unit of p takes up in a linear material, within a step of dt by backward
// Euler. A viscous material cannot flow in no time, so this is then infinite.
static inline double material_resistance(const Material *m, double dt) {
  return m->hardening + (m->creep_viscosity > 0 ? m->creep_viscosity / dt : 0);
}

// By how much the stress must exceed the flow stress at p, for a straight flow of `gain` in dt.
double material_rise(const Material *m, double p, double gain, double dt);

// The slope of the overstress against the rate of p, at that rate or at the rate of that
// overstress, whichever is higher.
double material_viscosity(const Material *m, double rate, double overstress);

// The end of a step if nothing flowed. With the deviator s of its stress, and the product
// <A, B> = 1.5 A : B, or simply A B along one axis:
typedef struct {
  double stress;  // q, the root of <s - X, s - X>.
  double aligned; // <s - X, X>.
  double back;    // <X, X>.
} TrialStress;

// The flow of one step. Its direction is that of s - kept X. The back stress ends as kept X plus
// `built` in that direction.
typedef struct {
  double gain; // In p. It is infinite if no flow can bear a prescribed stress.
  double kept, built;
  double trial, stress; // The equivalent stress of s - kept X, and q at the end of the step.
} PlasticReturn;

PlasticReturn material_return_nonlinear(const Material *m, double p, TrialStress trial,
                                        double stiffness, double dt);

// The return mapping: backward Euler, but with hardening integrated exactly along the direction of
// flow at the end of the step. `stiffness` is the fall of q per unit of p. It is 0 if the stress is
// prescribed, and then hardening or viscosity must resist.
static inline PlasticReturn material_return(const Material *m, double p, TrialStress trial,
                                            double stiffness, double dt) {
  const double flow_stress = material_flow_stress(m, p), q = trial.stress;
  if (!(q > flow_stress))
    return (PlasticReturn){0, 1, 0, q, q};
  if (!material_is_linear(m))
    return material_return_nonlinear(m, p, trial, stiffness, dt);
  const double resistance = material_resistance(m, dt);
  const double gain = (q - flow_stress) / (stiffness + resistance);
  return (PlasticReturn){gain, 1, 0, q, gain > 0 ? flow_stress + resistance * gain : q};
}

// The share of its strength that the principal stresses use (Rankine). It breaks at 1.
static inline double material_strength_used(const Material *m, double least, double greatest) {
  return fmax(greatest / m->tensile_strength, -least / m->compressive_strength);
}
