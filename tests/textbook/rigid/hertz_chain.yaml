# The pulse spreads a little, so the first ball rebounds. The result depends on no size or material.
# Source: An independent solve with scipy's DOP853, which tests/models/rigid/test_scenes.py repeats
title: The first of five touching balls strikes the others
model: rigid
parameters:
  radius: [1e-3, 0.02]
  density: 7800
  young_modulus: 2e11
  gravity: [0, 0, 0]
scene:
  bodies:
    first: {initial_position_x: {formula: -4 * radius}, initial_velocity_x: 1}
    middle: {count: 3, lattice_x: 3, spacing_x: {formula: 2 * radius}}
    last: {initial_position_x: {formula: 4 * radius}}
time: 0.01
outputs: [first_velocity_x_final, last_velocity_x_final]
derived:
  found: first_velocity_x_final / last_velocity_x_final
  expected: -0.0710850 / 0.9887774
