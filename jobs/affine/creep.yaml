# With no couple to hold it, a ball creeps under its own weight, to 60% of its height in 4 s.
title: A resting ball flattens
model: affine
parameters:
  drive: couple
  remodel_viscosity: 2000
  viscous_friction: 20
time: {range: [0, 4], count: 81}
outputs: [position, gap, deformation, relaxed_shape]
frames: true
