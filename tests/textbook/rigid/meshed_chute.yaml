# The chute falls by 3 in 4, and the box crosses the edges of a dozen of its triangles.
# Source: Coulomb's law
title: A box slides down a meshed chute as on a plane
model: rigid
parameters:
  edges: [0.1, 0.06, 0.03]
  law: [impulse, power]
  dynamic_friction: [0.1, 0.5]
  initial_rotation_y: {formula: atan(0.75)}
scene:
  obstacles:
    chute: {mesh: chute.obj}
time: 0.6
outputs: [velocity_x_final]
derived:
  found: velocity_x_final / 0.8
  expected: 9.81 * (0.6 - 0.8 * dynamic_friction) * 0.6
