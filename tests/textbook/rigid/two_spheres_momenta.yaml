# The scale is 1e-8, so each momentum must be kept to 1e-10 of itself.
# Source: Newton's third law
title: Two rough, spinning spheres keep both momenta
model: rigid
variables:
  miss: [0, 0.6]
parameters:
  law: [impulse, power]
  gravity: [0, 0, 0]
  young_modulus: 2e11
  restitution: 0.8
  dynamic_friction: [0, 0.3]
scene:
  bodies:
    left:
      radius: 0.01
      mass: 0.03
      initial_position: [-0.05, {formula: 0.02 + 0.03 * miss}, 0]
      initial_velocity_x: 1
      initial_angular_velocity_z: -50
    right: {radius: 0.02, mass: 0.1, initial_position_y: 0.02}
time: 0.1
outputs: [momentum_x_final, momentum_y_final, angular_momentum_z_final]
derived:
  turning: -0.03 * (0.02 + 0.03 * miss) - 0.4 * 0.03 * 0.01^2 * 50
  found: >-
    abs(momentum_x_final / 0.03 - 1) + abs(momentum_y_final / 0.03)
    + abs(angular_momentum_z_final / turning - 1)
  expected: 0
  scale: 1e-8
