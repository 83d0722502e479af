# The field turns about y. The microrobot's speed rises with the frequency until the magnetic torque
# can no longer keep it in step, and then falls.
title: A magnetic microrobot falls out of step
model: near_wall
variables:
  f: {range: [2, 60], count: 30}      # Hz
  B: [2e-3, 4e-3]                     # T
parameters:
  radius: 5e-6
  density: 1500
  roughness: 2e-8
  initial_gap: 0
  magnetic_moment_z: 3e-13            # A m2
  magnetic_field_x: {formula: B * sin(2 * pi * f * time)}
  magnetic_field_z: {formula: B * cos(2 * pi * f * time)}
time: [0, 2]
outputs: [velocity_x_mean, angular_velocity_y_mean]
