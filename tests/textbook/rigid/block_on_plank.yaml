# The floor is smooth, so the two end with the velocity of their centre of mass.
# Source: Conservation of momentum
title: A block slides on a plank until both move as one
model: rigid
parameters:
  law: [impulse, power]
  restitution: 0.3
  dynamic_friction: [0.3, 0.6]
scene:
  bodies:
    plank: {edges: [0.4, 0.1, 0.1], mass: 3}
    block:
      edges: [0.05, 0.1, 0.03]
      mass: 1
      initial_gap: 0.1
      initial_position_x: -0.1
      initial_velocity_x: 1
  obstacles:
    floor: {static_friction: 0, dynamic_friction: 0}
time: 0.5
outputs: [block_velocity_x_final]
derived:
  found: block_velocity_x_final
  expected: 1 / (1 + 3)
