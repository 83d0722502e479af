# The balls' paths are chaotic, but the load on the box is not.
# Source: Statics
# Slow: Each law takes a few seconds.
title: 200 spheres settle in a box, which then carries their weight
model: rigid
parameters:
  law: [impulse, power]
  radius: 0.02
  restitution: 0.5
  dynamic_friction: 0.3
scene:
  bodies:
    balls: {count: 200, lattice_x: 5, lattice_y: 5, initial_gap: 0.05}
  obstacles:
    floor: {}
    left: {center_x: -0.125, normal: [1, 0, 0]}
    right: {center_x: 0.125, normal: [-1, 0, 0]}
    front: {center_y: -0.125, normal: [0, 1, 0]}
    back: {center_y: 0.125, normal: [0, -1, 0]}
time: 2
outputs: [force_z_final]
derived:
  found: force_z_final
  expected: 200 * mass * 9.81
