# Source: Adler's equation, with the drag of lubrication theory. Near contact, a sphere that
# is free to roll along the wall steps out at wc = m B/(8 pi mu a^3 (Yr - 3 Yc^2/(4 Yt))).
title: A magnetic sphere falls out of step as it rolls near the wall
model: near_wall
variables:
  ratio: [0.5, 0.99, 1.01, 1.2, 3]      # w / wc
  wc: 1
  w: {formula: ratio * wc}
  B: 1e-3
  relative_gap: 1e-4
  Yt: {formula: -8 / 15 * log(relative_gap) + 0.9543}
  Yc: {formula: -2 / 15 * log(relative_gap) - 0.2573}
  Yr: {formula: -2 / 5 * log(relative_gap) + 0.3709}
  rolling_drag: {formula: Yr - 0.75 * Yc^2 / Yt}
parameters:
  radius: [1e-5, 1e-4]
  density: 1000
  viscosity: 0.1
  initial_gap: {formula: relative_gap * radius}
  magnetic_moment_z: {formula: wc * rolling_drag * 8 * pi * viscosity * radius^3 / B}
  magnetic_field_x: {formula: B * sin(w * time)}
  magnetic_field_z: {formula: B * cos(w * time)}
time: [0, 2000]
outputs: [angular_velocity_y_mean]
derived:
  found: angular_velocity_y_mean
  expected: w - sqrt(max(0, w^2 - wc^2))
