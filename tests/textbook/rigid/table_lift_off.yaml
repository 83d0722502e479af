# The ball presses with m (g - A w^2) at the top of the table's swing, and flies if that is negative.
# Source: Closed form
title: A ball lifts off a vibrating table at A w^2 = g
model: rigid
variables:
  drive: [0.5, 0.99, 1.01, 1.5]             # A w^2 / g
  w: {formula: 2 * pi * 10}
parameters:
  law: [impulse, power]
  radius: 0.005
  restitution: 0.5
scene:
  obstacles:
    table: {center_z: {formula: drive * 9.81 / w^2 * (1 - cos(w * time))}}
time: 0.055
outputs: [table_force_z_min, gap_max]
derived:
  found: table_force_z_min / (mass * 9.81) - (gap_max > 1e-8)
  expected: if(drive < 1, 1 - drive, -1)
  scale: 1
