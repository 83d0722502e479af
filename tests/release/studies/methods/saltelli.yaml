model: material
parameters:
  loading: cycle
  young_modulus: {range: [1e11, 2e11]}
  strain_amplitude: {range: [2e-4, 8e-4]}
time: 0.25
outputs: [stress_final]
design: {saltelli: 16}
