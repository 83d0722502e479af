# Source: Closed form
title: A bolt relaxes by a power law, from a second to thirty years
model: material
parameters:
  young_modulus: 160e9
  yield_stress: 0
  creep_viscosity: 1e17
  creep_stress: 100e6
  creep_exponent: [1.5, 5, 20, 100]
  applied_strain: 0.002
time: [1, 1e3, 1e6, 1e9]
outputs: [stress]
derived:
  start: young_modulus * applied_strain / creep_stress
  power: 1 - creep_exponent
  found: stress
  scale: young_modulus * applied_strain
  expected: creep_stress * (start^power - power * young_modulus * time / creep_viscosity)^(1 / power)
