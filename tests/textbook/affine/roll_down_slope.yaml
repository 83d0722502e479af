# Source: closed form. A ball rolls at 5/7 g sin(slope) while tan(slope) < 7/2 of the coefficient of
# friction, and slides at g (sin(slope) - friction cos(slope)) on a steeper plane.
title: A ball rolls or slides down a tilted plane
model: affine
variables:
  radius: [1e-3, 0.05, 1]
  slope: [0.2, 0.6, 1]
parameters:
  drive: rigid
  semi_axes: [{formula: radius}, {formula: radius}, {formula: radius}]
  dynamic_friction: 0.25
scene:
  obstacles:
    ramp: {normal: [{formula: sin(slope)}, 0, {formula: cos(slope)}]}
time: [0, 0.5]
outputs: [velocity_x_final]
derived:
  found: velocity_x_final / cos(slope)
  expected: 9.81 * 0.5 * max(5 / 7 * sin(slope), sin(slope) - dynamic_friction * cos(slope))
