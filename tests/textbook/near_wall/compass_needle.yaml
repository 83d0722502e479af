# Source: closed form. A moment that starts across a steady field turns towards it, and its part
# along the field grows as tanh(t m B/(8 pi mu a^3)).
title: A magnetic sphere aligns with a field
model: near_wall
parameters:
  radius: [1e-6, 1e-4]
  density: 1000
  viscosity: 0.1
  initial_gap: {formula: 1000 * radius}
  magnetic_field: [0, 3e-3, 4e-3]
  magnetic_moment_x: {formula: 8 * pi * viscosity * radius^3 / 5e-3}
time: [0, 1]
outputs: [rotation_zx_final]
derived:
  found: rotation_zx_final
  expected: 0.8 * tanh(1)
