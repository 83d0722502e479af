// The hardening of material.h for four points at a time, where the rate of flow does not matter.
#pragma once

#include "physics/material/material.h"
#include "physics/material/tensors.h"

// What an exponential decay at some rate has done after a plastic strain p.
typedef struct {
  Lanes lost;     // 1 - exp(-rate p)
  Lanes integral; // That of exp(-rate p), from 0 to p.
} Decay;

INLINE Decay hardening_decay(double rate, Lanes p) {
  if (rate == 0)
    return (Decay){{0}, p};
  const Lanes lost = -lanes_expm1(lanes_max(-rate * p, lanes_all(-700)));
  return (Decay){lost, lost * (1 / rate)};
}

// The integral of decay.integral. Its series serves where the closed form would cancel.
INLINE Lanes hardening_second_integral(double rate, Lanes p, Decay decay) {
  const Lanes x = rate * p;
  return lanes_select(x < 1e-3, p * p * (0.5 - x * (1.0 / 6 - x * (1.0 / 24))),
                      (p - decay.integral) * (1 / rate));
}

INLINE Lanes hardening_flow_stress(const Material *m, Lanes p) {
  const Lanes linear = m->yield_stress + m->hardening * p;
  if (m->saturation_stress == 0)
    return linear;
  return linear + m->saturation_stress * hardening_decay(m->saturation_rate, p).lost;
}

// The slope of the flow stress against p.
INLINE Lanes hardening_slope(const Material *m, Lanes p) {
  const double b = m->saturation_rate;
  return m->hardening + m->saturation_stress * b * (1 - hardening_decay(b, p).lost);
}

// The integral of the flow stress over p, which is work per volume.
INLINE Lanes hardening_work(const Material *m, Lanes p) {
  const Lanes linear = p * (m->yield_stress + m->hardening / 2 * p);
  if (m->saturation_stress == 0)
    return linear;
  return linear + m->saturation_stress * (p - hardening_decay(m->saturation_rate, p).integral);
}

// As TrialStress.
typedef struct {
  Lanes stress, aligned, back;
} TrialStresses;

// The gain in p that takes up `overstress`, which is 0 at points that do not flow. This is the
// iteration of material_return. It stops once the error is about 1e-12 of the strain of saturation.
INLINE Lanes hardening_gain(const Material *m, Lanes p, Lanes overstress, TrialStresses t,
                            Lanes stiffness) {
  enum { MAX_ITERATIONS = 50 };
  const double C = m->kinematic_hardening, gamma = m->kinematic_recovery, b = m->saturation_rate;
  const Lanes linear = stiffness + m->hardening, voce = hardening_slope(m, p) - m->hardening;
  const Lanes zero = {0};
  const Mask flows = overstress > 0;
  Lanes step = overstress / (linear + voce + C - gamma * t.aligned / t.stress);
  Lanes gain = step = lanes_select(flows, step, zero);
  for (int i = 0; i < MAX_ITERATIONS && lanes_any(fmax(gamma, b) * lanes_abs(step) > 1e-6); i++) {
    const Decay recovery = hardening_decay(gamma, gain), saturation = hardening_decay(b, gain);
    const Lanes lost = recovery.lost;
    const Lanes q = lanes_sqrt(t.stress * t.stress + lost * (2 * t.aligned + lost * t.back));
    const Lanes left = overstress + (q - t.stress) - linear * gain - C * recovery.integral -
                       voce * saturation.integral;
    const Lanes slope = linear + voce * (1 - saturation.lost) +
                        (C - gamma * (t.aligned + lost * t.back) / q) * (1 - lost);
    gain += step = lanes_select(flows, left / slope, zero);
  }
  return gain;
}
