title: Which property must be measured?
model: rigid
parameters:
  radius: {range: [0.0195, 0.0205]}
  mass: {range: [0.048, 0.052]}
  poisson_ratio: {range: [0.45, 0.5]}
  law: hunt_crossley
  hunt_crossley_damping: {range: [0.02, 0.3]}
  young_modulus: {log_range: [20e6, 80e6]}
  initial_gap: 1
design: {sobol: 128, indices: true}
time: 0.7
outputs: [force_z_max, impact_restitution_first]
