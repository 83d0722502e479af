# Source: Adler's equation. The sphere keeps step with a rotating field up to the angular frequency
# wc = m B/(8 pi mu a^3), and above it turns at the mean rate w - sqrt(w^2 - wc^2).
title: A magnetic sphere falls out of step, far from the wall
model: near_wall
variables:
  ratio: [0.5, 0.99, 1.01, 1.2, 3]      # w / wc
  wc: 1
  w: {formula: ratio * wc}
  B: 1e-3
parameters:
  radius: [1e-6, 1e-4]
  density: 1000
  viscosity: 0.1
  initial_gap: {formula: 1000 * radius}
  magnetic_moment_z: {formula: wc * 8 * pi * viscosity * radius^3 / B}
  magnetic_field_x: {formula: B * sin(w * time)}
  magnetic_field_z: {formula: B * cos(w * time)}
time: [0, 2000]
outputs: [angular_velocity_y_mean]
derived:
  found: angular_velocity_y_mean
  expected: w - sqrt(max(0, w^2 - wc^2))
