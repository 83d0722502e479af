# The table shakes along a slant, as a vibrating conveyor does. It presses on the block while it
# moves it forwards, and slips back beneath it.
title: A vibrating table conveys a block
model: affine
variables:
  shaking: [0.3, 0.6, 0.9]        # The table's greatest acceleration along z, over g.
  w: 60                           # rad/s
  stroke: {formula: shaking * 9.81 / w^2 * (1 - cos(w * time))}
parameters:
  drive: rigid
  edges: [0.04, 0.04, 0.015]
  dynamic_friction: 0.4
scene:
  obstacles:
    table: {center: [{formula: 1.5 * stroke}, 0, {formula: stroke}]}
time: {range: [0, 1], count: 101}
outputs: [position_x, table_force_z, velocity_x_mean]
frames: true
