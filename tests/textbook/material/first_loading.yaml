# The strain is chosen so that the first quarter of the cycle ends at a known plastic strain.
# Source: Closed form
title: The first loading of a steel with Voce's and Armstrong and Frederick's hardening
model: material
variables:
  plastic: [1e-4, 0.003, 0.1]
  peak:
    formula: 280e6 + 1e9 * plastic + 120e6 * (1 - exp(-12 * plastic)) + 200e6 * (1 - exp(-300 * plastic))
parameters:
  young_modulus: 200e9
  yield_stress: 280e6
  hardening: 1e9
  saturation_stress: 120e6
  saturation_rate: 12
  kinematic_hardening: 60e9
  kinematic_recovery: 300
  loading: cycle
  strain_amplitude: {formula: plastic + peak / young_modulus}
time: 0.25
outputs: [stress_final]
derived:
  found: stress_final
  expected: peak
