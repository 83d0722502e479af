title: How hard does the probe land?
model: rigid
parameters:
  radius: 0.02
  mass: 0.05
  poisson_ratio: 0.48
  law: hunt_crossley
  hunt_crossley_damping: 0.1
  young_modulus: [20e6, 40e6, 80e6]
  initial_gap: {range: [0.1, 2], count: 20}
time: 0.7
outputs: [force_z_max]
