# Source: closed form. A ball that is laid on a moving belt comes to roll, and the belt then carries
# it at 2/7 of its own speed, as the sliding sphere shows when it is seen from the belt.
title: A belt carries a ball along
model: affine
variables:
  speed: [0.1, 1]
parameters:
  drive: rigid
  dynamic_friction: 0.4
scene:
  obstacles:
    belt: {velocity: [0, {formula: speed}, 0]}
time: [0, 0.1]
outputs: [velocity_y_final]
derived:
  found: velocity_y_final
  expected: 2 / 7 * speed
