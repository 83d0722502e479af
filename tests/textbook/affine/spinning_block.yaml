# Source: closed form. Friction resists the spin of a square block of side a with the torque
# friction m g a (sqrt(2) + asinh(1))/6, and its moment of inertia is m a^2/6.
title: Friction slows a spinning block
model: affine
parameters:
  drive: rigid
  edges: [0.1, 0.1, 0.03]
  dynamic_friction: 0.3
  initial_angular_velocity_z: 20
time: [0, 0.2]
outputs: [angular_velocity_z_final]
derived:
  found: (initial_angular_velocity_z - angular_velocity_z_final) / 0.2
  expected: dynamic_friction * 9.81 / edges_x * (sqrt(2) + log(1 + sqrt(2)))
