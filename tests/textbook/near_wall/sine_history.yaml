# Far from the wall, Stokes' drag turns a force F sin(w t) into the displacement
# F (1 - cos(w t)) / (6 pi viscosity radius w). The history has 100 rows to a period.
# Source: Closed form
title: A sine, as a formula or as a history, moves a sphere as the built-in one does
model: near_wall
variables:
  way: [0, 1, 2]
  wave: {history: sine_history.csv}
parameters:
  radius: 1e-6
  viscosity: 1e-3
  gravity_z: 0
  initial_gap: 1
  frequency: 1
  force_amplitude_x: {formula: 1e-12 * (way < 1)}
  applied_force_x: {formula: "1e-12 * if(way < 1, 0, if(way < 2, sin(2 * pi * time), wave))"}
time: 1.4
outputs: [position_x_final]
derived:
  found: position_x_final
  expected: 1e-12 * (1 - cos(2 * pi * 1.4)) / (6 * pi * viscosity * radius * 2 * pi)
