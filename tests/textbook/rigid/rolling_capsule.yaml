# The tube has 3/5 of the mass, and the caps 2/5. So I / (m r^2) = 3/5 * 1/2 + 2/5 * 2/5 = 0.46.
# Source: Closed form
title: A capsule rolls down a slope
model: rigid
parameters:
  law: [impulse, power]
  shape: capsule
  radius: 0.05
  length: 0.1
  initial_rotation_x: {formula: pi / 2}
  gravity: [{formula: 9.81 * sin(0.3)}, 0, {formula: -9.81 * cos(0.3)}]
  static_friction: 0.5
time: 0.8
outputs: [velocity_x_final]
derived:
  found: velocity_x_final
  expected: gravity_x * 0.8 / 1.46
