#include "physics/material/material.h"

#include <float.h>

enum { MAX_ITERATIONS = 100 };
// Newton's method stops after a relative step of this size, which leaves an error of its square.
#define LAST_STEP 1e-9

double material_back_stress(const Material *m, double gain) {
  const double gamma = m->kinematic_recovery;
  return m->kinematic_hardening * (gamma > 0 ? -expm1(-gamma * gain) / gamma : gain);
}

// The overstress that drives this rate of p.
static double creep_overstress(const Material *m, double rate) {
  const double linear = m->creep_viscosity > 0 ? m->creep_viscosity * rate : 0;
  return m->creep_exponent > 1
             ? m->creep_stress * pow(linear / m->creep_stress, 1 / m->creep_exponent)
             : linear;
}

double material_rise(const Material *m, double p, double gain, double dt) {
  if (material_is_linear(m))
    return material_resistance(m, dt) * gain;
  return material_flow_stress(m, p + gain) - material_flow_stress(m, p) +
         material_back_stress(m, gain) + creep_overstress(m, gain / dt);
}

double material_viscosity(const Material *m, double rate, double overstress) {
  const double n = m->creep_exponent;
  if (n <= 1)
    return m->creep_viscosity;
  const double greater = fmax(overstress, creep_overstress(m, rate));
  return m->creep_viscosity / (n * pow(greater / m->creep_stress, n - 1));
}

typedef struct {
  double gain, overstress;
} CreepStep;

// Solves  slope gain + overstress = excess,  where the overstress drives that gain in the time dt.
// The unknown is the overstress, whose equation is convex. Each of the two terms alone bounds it,
// and from the lesser bound Newton's method takes a few steps for any exponent.
static CreepStep share_with_creep(const Material *m, double excess, double slope, double dt) {
  const CreepStep unbounded = {INFINITY, 0};
  const double n = m->creep_exponent, s0 = m->creep_stress;
  const double drag = m->creep_viscosity > 0 ? m->creep_viscosity / dt : 0;
  if (isinf(drag) || (excess <= 0 && slope >= 0))
    return (CreepStep){0, excess};
  if (!(excess > 0))
    return unbounded;
  if (n <= 1 || drag == 0)
    return slope + drag > 0 ? (CreepStep){excess / (slope + drag), excess * drag / (slope + drag)}
                            : unbounded;
  double v = slope > 0 ? fmin(excess, creep_overstress(m, excess / slope / dt)) : excess;
  for (int i = 0; i < MAX_ITERATIONS; i++) {
    const double gain = s0 / drag * pow(v / s0, n), derivative = 1 + n * slope * gain / v;
    if (!(derivative > 0))
      break;
    const double step = (excess - slope * gain - v) / derivative;
    if (n * fabs(step) <= LAST_STEP * v)
      return (CreepStep){gain * (1 + n * step / v), v + step};
    v += step;
  }
  return unbounded;
}

// After a gain, the share `lost` of the back stress has gone.
static double shifted_trial(TrialStress t, double lost) {
  return sqrt(fmax(t.stress * t.stress + lost * (2 * t.aligned + lost * t.back), 0));
}

// Each iteration replaces hardening by its tangent at the latest gain. What is left of the
// overstress is convex in the gain, unless the material softens, so the gains rise to the answer.
PlasticReturn material_return_nonlinear(const Material *m, double p, TrialStress trial,
                                        double stiffness, double dt) {
  const double C = m->kinematic_hardening, gamma = C > 0 ? m->kinematic_recovery : 0;
  const double b = m->saturation_stress != 0 ? m->saturation_rate : 0;
  const double unsaturated = m->saturation_stress * exp(-b * p);
  const double overstress = trial.stress - material_flow_stress(m, p);
  const double linear = stiffness + m->hardening;
  CreepStep flow = {0};
  for (int i = 0; i < MAX_ITERATIONS && isfinite(flow.gain); i++) {
    const double gain = flow.gain, lost = -expm1(-gamma * gain), saturated = -expm1(-b * gain);
    const double q = shifted_trial(trial, lost);
    const double along = q > 0 ? (trial.aligned + lost * trial.back) / q : 0;
    const double left = overstress + (q - trial.stress) - linear * gain -
                        material_back_stress(m, gain) - unsaturated * saturated;
    const double slope =
        linear + (C - gamma * along) * (1 - lost) + unsaturated * b * (1 - saturated);
    flow = share_with_creep(m, left + slope * gain, slope, dt);
    const double step = fabs(flow.gain - gain); // Near a limit load, rounding blurs it.
    if (fmax(gamma, b) * step <= LAST_STEP || fabs(slope) * step < 8 * DBL_EPSILON * q) {
      const double all_lost = -expm1(-gamma * flow.gain);
      return (PlasticReturn){flow.gain, 1 - all_lost, material_back_stress(m, flow.gain),
                             shifted_trial(trial, all_lost),
                             material_flow_stress(m, p + flow.gain) + flow.overstress};
    }
  }
  return (PlasticReturn){INFINITY, 1, 0, trial.stress, trial.stress};
}
