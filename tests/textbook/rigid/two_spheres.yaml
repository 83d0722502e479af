# Smooth spheres exchange momentum along the line of their centres alone.
# Source: Closed form
title: Two unequal spheres collide, in line and obliquely
model: rigid
variables:
  miss: [0, 0.6]                            # the sine of the angle between that line and the path
parameters:
  law: [impulse, power]
  gravity: [0, 0, 0]
  young_modulus: 2e11
  restitution: [0.6, 1]
scene:
  bodies:
    left:
      radius: 0.01
      mass: 0.03
      initial_position: [-0.05, {formula: 0.03 * miss}, 0]
      initial_velocity_x: 1
    right: {radius: 0.02, mass: 0.1}
time: 0.1
outputs: [right_velocity_x_final]
derived:
  found: right_velocity_x_final
  expected: (1 + restitution) * 0.03 / (0.03 + 0.1) * (1 - miss^2)
