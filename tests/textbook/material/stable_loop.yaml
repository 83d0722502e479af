# After many cycles the flow stress has risen by Q, or fallen if that is negative. The back stress
# then swings by (C / gamma) tanh(gamma a) either way, where a is the amplitude of plastic strain.
# Source: Closed form
title: The cyclic stress-strain curve of a steel
model: material
variables:
  plastic: [0.001, 0.004, 0.02]
  peak: {formula: yield_stress + saturation_stress + 200e6 * tanh(300 * plastic)}
parameters:
  young_modulus: 200e9
  yield_stress: 280e6
  saturation_stress: [-80e6, 0, 120e6]
  saturation_rate: 40
  kinematic_hardening: 60e9
  kinematic_recovery: 300
  loading: cycle
  strain_amplitude: {formula: plastic + peak / young_modulus}
time: 200.25
outputs: [stress_final]
derived:
  found: stress_final
  expected: peak
