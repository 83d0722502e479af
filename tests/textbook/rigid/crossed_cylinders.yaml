# Equal cylinders that cross at right angles touch as a sphere of their radius touches a plane.
# Source: Johnson, Contact Mechanics (1985), sections 4.2 and 11.4
title: Two crossed rods collide with Hertz's overlap
model: rigid
parameters:
  shape: [cylinder, capsule]
  radius: 0.01
  length: 0.1
  mass: 0.25
  young_modulus: 2e11
  poisson_ratio: 0.3
  gravity: [0, 0, 0]
scene:
  bodies:
    upright: {initial_position: [0, 0, 0]}
    level:
      initial_position: [0.03, 0, 0]
      initial_rotation_x: {formula: pi / 2}
      initial_velocity_x: -1
time: 0.02
outputs: [penetration_max]
derived:
  found: penetration_max
  expected: (15 * (mass / 2) / (16 * sqrt(radius) * young_modulus / (2 * (1 - 0.3^2))))^0.4
