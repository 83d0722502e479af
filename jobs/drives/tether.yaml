# The top of the cord follows the history in hand.csv. The cord pulls only while it is stretched.
title: A ball swings on an elastic cord that a swaying hand holds
model: rigid
variables:
  slack: [0.3, 0.5, 0.7]                   # m, of the slack cord
  hand: {history: hand.csv}
  dx: {formula: hand - position_x}
  dz: {formula: 1 - position_z}
  span: {formula: "hypot(dx, dz)"}
  pull: {formula: "200 * max(0, span - slack)"}
parameters:
  radius: 0.03
  mass: 0.1
  initial_gap: {formula: 1 - slack - radius - mass * 9.81 / 200}
  applied_force_x: {formula: pull * dx / span}
  applied_force_z: {formula: pull * dz / span}
time: {range: [0, 4], count: 161}
outputs: [position_x, position_z, hand, pull_max, position_x_max]
frames: true
