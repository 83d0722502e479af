# The relaxed shape oscillates while its axes turn, and the ball rolls and hops towards -x.
title: A ball crawls
model: affine
parameters:
  drive: contraction
  log_stretch: [0.2, 0, -0.2]
  frequency: 5
  spin: [0, 9, 0]
  viscous_friction: 40
time: {range: [0, 1.44], count: 145}
outputs: [position, gap, force, relaxed_shape]
frames: true
