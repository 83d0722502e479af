model: material
parameters:
  loading: cycle
  young_modulus: {range: [1.5e11, 2.2e11]}
  yield_stress: 3e8
design: {lhs: 2}
calibrate:
  method: least_squares
  draws: 200
  experiments: [{data: ../bar.csv, sigma: {stress: 1e6}}]
