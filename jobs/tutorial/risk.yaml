title: From what height does the probe break?
model: rigid
parameters:
  radius: 0.02
  mass: 0.05
  poisson_ratio: 0.48
  law: hunt_crossley
  initial_gap: [1.4, 1.45, 1.5]
design: {from: fit.nc, draws: 1000}
time: 0.7
outputs: [force_z_max]
derived:
  breaks: force_z_max > 850
