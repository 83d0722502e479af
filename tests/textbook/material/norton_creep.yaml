# The overstress s falls as the metal hardens: s' = -hardening p', where p' follows a power of s.
# Source: Closed form
title: Primary creep by a power law, under a held stress
model: material
parameters:
  young_modulus: 160e9
  yield_stress: 20e6
  hardening: 2e9
  creep_viscosity: 1e15
  creep_stress: 100e6
  creep_exponent: [1.5, 5, 20, 100]
  applied_stress: [130e6, 200e6]
time: 3.6e6
outputs: [plastic_strain_final]
derived:
  start: (applied_stress - yield_stress) / creep_stress
  power: 1 - creep_exponent
  end: (start^power - power * hardening * 3.6e6 / creep_viscosity)^(1 / power)
  found: plastic_strain_final
  expected: creep_stress * (start - end) / hardening
