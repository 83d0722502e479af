# An oscillating couple with fixed axes makes a ball jump four times, up to 23 mm.
title: A ball jumps
model: affine
parameters:
  drive: couple
  couple_amplitude: [[-4000, 0, 0], [0, -4000, 0], [0, 0, 8000]]
  frequency: 6
  remodel_viscosity: 1000
  viscous_friction: 0
time: {range: [0, 0.64], count: 161}
outputs: [position, gap, gap_max, relaxed_shape, drive_work, energy_error]
frames: true
