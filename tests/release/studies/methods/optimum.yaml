model: material
parameters:
  loading: cycle
  young_modulus: {range: [1e11, 2e11]}
  strain_amplitude: {range: [2e-4, 8e-4]}
time: 0.25
outputs: [stress_final]
optimize: {maximize: stress_final, subject_to: [strain_amplitude < 6e-4], cases: 120}
