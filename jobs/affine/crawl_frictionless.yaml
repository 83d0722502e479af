# The crawl without friction: the centre stays on a vertical line. It is chaotic by 1.5 s.
title: Without friction the ball goes nowhere
model: affine
parameters:
  drive: contraction
  log_stretch: [0.2, 0, -0.2]
  frequency: 5
  spin: [0, 9, 0]
  viscous_friction: 0
time: {range: [0, 0.56], count: 113}
outputs: [position, gap, force, relaxed_shape]
frames: true
