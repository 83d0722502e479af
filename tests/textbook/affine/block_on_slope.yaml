# Source: Coulomb's law. A block stays put below the friction angle, which is 0.46 rad here, and
# slides at g (sin(slope) - friction cos(slope)) above it.
title: A block holds or slides on a tilted plane
model: affine
variables:
  slope: [0.3, 0.45, 0.6]
parameters:
  drive: rigid
  edges: [0.1, 0.1, 0.04]
  initial_rotation_y: {formula: slope}
  dynamic_friction: 0.5
scene:
  obstacles:
    ramp: {normal: [{formula: sin(slope)}, 0, {formula: cos(slope)}]}
time: [0, 1]
outputs: [velocity_x_mean]
derived:
  found: velocity_x_mean / cos(slope)
  expected: 9.81 / 2 * max(0, sin(slope) - dynamic_friction * cos(slope))
  scale: max(expected, 0.002)     # So a block that holds may move 0.02 mm as it settles.
