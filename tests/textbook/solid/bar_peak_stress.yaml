# A steel bar lands flat. Behind the front its stress is its density times the speed of waves times
# its own speed.
# Source: the wave in a bar, which is exact for a Poisson ratio of 0
# Slow: the check of the mesh solves each case several times.
title: The peak stress of a bar
model: solid
parameters:
  edges: [0.01, 0.01, 0.1]
  density: 7800
  young_modulus: 200e9
  poisson_ratio: 0
  gravity: [0, 0, 0]
  initial_velocity_z: -1
time: 8e-5
outputs: [peak_von_mises_stress_max]
derived:
  found: peak_von_mises_stress_max
  expected: -initial_velocity_z * sqrt(density * young_modulus)
  bound: 0.1
