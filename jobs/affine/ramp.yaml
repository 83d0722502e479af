# The ball starts on the ramp, which it meets first as it is lowered.
title: A soft ball rolls down a ramp and into a wall
model: affine
parameters:
  c1: 3e4
  viscosity: 60
  dynamic_friction: [0.05, 0.5]
  initial_position_x: -0.3
scene:
  obstacles:
    ramp: {normal: [0.5, 0, 1]}
    floor: {}
    wall: {center: [0.3, 0, 0], normal: [-1, 0, 0]}
time: {range: [0, 1.2], count: 121}
outputs: [position, angular_velocity_y, floor_force_z, wall_force_x_integral]
frames: true
