# The modulus, the radius and the mass are the reduced ones of the pair.
# Source: Hertz's theory
title: A steel ball strikes a larger one of glass
model: rigid
variables:
  speed: [0.01, 1]
parameters: {gravity: [0, 0, 0]}
scene:
  bodies:
    steel:
      radius: 0.01
      mass: 0.033
      young_modulus: 2.1e11
      initial_position_x: -0.031
      initial_velocity_x: {formula: speed}
    glass: {radius: 0.02, mass: 0.084, young_modulus: 7e10, poisson_ratio: 0.22}
time: 0.2
outputs: [impact_duration_first]
derived:
  modulus: 1 / ((1 - 0.3^2) / 2.1e11 + (1 - 0.22^2) / 7e10)
  reduced_mass: 1 / (1 / 0.033 + 1 / 0.084)
  found: impact_duration_first
  expected: 2.8683 * (reduced_mass^2 * (1 / 0.01 + 1 / 0.02) / modulus^2 / speed)^0.2
