# The stress swings between 420 and -330 MPa, so the back stress swings between `high` and `low`.
# The first loading is followed by five cycles, each of which adds the same plastic strain.
# Source: Closed form
title: Ratcheting under cycles of stress with a mean
model: material
parameters:
  young_modulus: 200e9
  yield_stress: 280e6
  kinematic_hardening: 60e9
  kinematic_recovery: [30, 300, 425]
  loading: stress
  history: uneven_cycles.csv
time: 11
outputs: [plastic_strain_final]
derived:
  most: kinematic_hardening / kinematic_recovery
  high: 420e6 - yield_stress
  low: yield_stress - 330e6
  found: plastic_strain_final
  expected: (5 * log((most^2 - low^2) / (most^2 - high^2)) - log(1 - high / most)) / kinematic_recovery
