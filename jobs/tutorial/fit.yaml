title: The rubber's properties, from twelve drops
model: rigid
parameters:
  radius: 0.02
  mass: 0.05
  poisson_ratio: 0.48
  law: hunt_crossley
  hunt_crossley_damping: {range: [0.02, 0.3]}
  young_modulus: {log_range: [20e6, 80e6]}
design: {lhs: 4}
time: 0.7
calibrate:
  experiments:
    - data: drops.csv
      sigma: {force_z_max: 10, impact_restitution_first: 0.01}
