# Source: Closed form
title: A cylinder rolls down a slope at 2/3 of g sin
model: rigid
variables:
  slope: {formula: 20 * pi / 180}
parameters:
  shape: cylinder
  radius: [1e-3, 0.05]
  length: {formula: 3 * radius}
  law: [impulse, power]
  static_friction: 0.5
  initial_rotation_x: {formula: pi / 2}
scene:
  obstacles:
    ramp: {normal: [{formula: sin(slope)}, 0, {formula: cos(slope)}]}
time: 0.2
outputs: [velocity_x_final]
derived:
  found: velocity_x_final / cos(slope)
  expected: 2 / 3 * 9.81 * sin(slope) * 0.2
