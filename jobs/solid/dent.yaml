# The rod stays elastic up to about yield_stress / sqrt(young_modulus density) = 3.1 m/s.
# The faster cases get two warnings: their pressure is rough, and their first peak of force too brief.
title: A copper rod dents, and bounces less the faster it strikes
model: solid
variables: {speed: {log_range: [0.3, 100], count: 11}}
parameters:
  edges: [0.01, 0.01, 0.04]
  resolution: 16
  density: 8900
  young_modulus: 117e9
  poisson_ratio: 0.35
  yield_stress: 100e6
  hardening: 1e9
  self_contact: false
  initial_velocity_z: {formula: -speed}
time: {range: [0, 2e-4], count: 41}
outputs: [impact_restitution_first, impact_duration_first, peak_plastic_strain_final, plastic_work]
frames: true
