# Source: closed form. On a table that moves by A sin(w t), the least force on a body is
# m (g - A w^2). So the body lifts off when A w^2 reaches g.
title: A ball on a vibrating table lifts off at A w^2 = g
model: affine
variables:
  shaking: [0.5, 0.9, 1.1]        # A w^2 / g
  w: 10
parameters:
  drive: rigid
  dynamic_friction: 0.3
  initial_velocity_z: {formula: shaking * 9.81 / w}
scene:
  obstacles:
    table: {center_z: {formula: shaking * 9.81 / w^2 * sin(w * time)}}
time: [0, 0.25]
outputs: [table_force_z_min]
derived:
  scale: 1000 * 4 / 3 * pi * 0.05^3 * 9.81
  found: table_force_z_min
  expected: scale * max(0, 1 - shaking)
