# Each reversal yields early, which is Bauschinger's effect, and the loop grows until it saturates.
title: The hysteresis loop of a steel
model: material
parameters:
  loading: cycle
  strain_amplitude: [0.003, 0.006, 0.01]
  young_modulus: 200e9
  yield_stress: 280e6
  kinematic_hardening: 60e9               # C
  kinematic_recovery: 300                 # gamma; the back stress saturates at C / gamma
  saturation_stress: 120e6                # Q
  saturation_rate: 12                     # b
time: {range: [0, 5.25], count: 841}
outputs: [strain, stress, back_stress, stress_max]
