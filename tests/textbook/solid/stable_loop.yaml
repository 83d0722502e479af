# The block lies between rollers, so two thirds of its strain change its shape, against the modulus
# 3 G. Its back stress soon swings by (C / gamma) tanh(gamma a), for the plastic amplitude a.
# Source: Closed form
# Slow: the check of the mesh.
title: The stable loop of a block of steel with kinematic hardening
model: solid
variables:
  plastic: 0.004
  peak: {formula: 280e6 + 200e6 * tanh(300 * plastic)}
  strain: {formula: 1.5 * (plastic + peak * 2.6 / (3 * 200e9))}
parameters:
  edges: [0.01, 0.01, 0.01]
  density: 7800
  young_modulus: 200e9
  poisson_ratio: 0.3
  yield_stress: 280e6
  kinematic_hardening: 60e9
  kinematic_recovery: 300
  gravity: [0, 0, 0]
scene:
  regions:
    grip: {group: top, displacement_amplitude_z: {formula: 0.01 * strain}, frequency: 1}
    base: {group: bottom, fixed: true}
    left: {group: left, displacement_x: 0}
    right: {group: right, displacement_x: 0}
    front: {group: front, displacement_y: 0}
    back: {group: back, displacement_y: 0}
time: 1.25
outputs: [stress_zz_final, stress_xx_final]
derived:
  found: (stress_zz_final - stress_xx_final) * (1 + strain)
  expected: peak
  bound: 0.005
