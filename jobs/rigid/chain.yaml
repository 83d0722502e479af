title: A pulse runs along a chain of steel balls
model: rigid
parameters:
  radius: 0.01
  density: 7800
  young_modulus: 2e11
  gravity: [0, 0, 0]
scene:
  bodies:
    first: {initial_position_x: -0.07, initial_velocity_x: 1}
    middle: {count: 3, lattice_x: 3, spacing_x: 0.02}
    last: {initial_position_x: 0.04}
time: {range: [0, 0.08], count: 81}
frames: true
outputs: [first_velocity_x, middle_velocity_x, last_velocity_x, last_force_x_max]
