# The field's frequency rises steadily to 30 Hz. The microrobot rolls ever faster until about 15 Hz,
# and then only wobbles.
title: A magnetic microrobot rolls, and falls out of step
model: near_wall
variables:
  phase: {formula: 2 * pi * 30 * time^2}
parameters:
  radius: 5e-6
  density: 1500
  roughness: 2e-8
  initial_gap: 0
  magnetic_moment_z: 3e-13
  magnetic_field: [{formula: 2e-3 * sin(phase)}, 0, {formula: 2e-3 * cos(phase)}]
time: {range: [0, 0.5], count: 201}
outputs: [position_x, angular_velocity_y, rotation_zz]
frames: true
