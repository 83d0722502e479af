title: Polymers to steels, cycled to ten times their yield strain
model: material
variables:
  yield_strain: {log_range: [5e-4, 0.03]}
  reach: {log_range: [0.3, 10]}
  hardening_share: {range: [0, 0.2]}
  relaxation_time: {log_range: [1e-4, 10]}
  creeps: [0, 1]
  strength: {log_range: [0.8, 5]}
  saturation_share: {range: [-0.5, 2]}
  saturation_strain: {log_range: [5, 100]}  # in yield strains
  kinematic_share: {range: [-1, 1]}         # Half of the cases have none,
  exponent: {range: [-30, 30]}              # and half creep linearly.
  recovery_strain: {log_range: [0.3, 100]}
parameters:
  dimension: 3
  loading: cycle
  young_modulus: {log_range: [1e8, 4e11]}
  poisson_ratio: {range: [0, 0.49]}
  yield_stress: {formula: yield_strain * young_modulus}
  strain_amplitude: {formula: reach * yield_strain}
  frequency: {log_range: [0.3, 10]}
  hardening: {formula: hardening_share * young_modulus}
  creep_viscosity: {formula: creeps * relaxation_time * young_modulus}
  creep_exponent: {formula: "max(exponent, 1)"}
  creep_stress: {formula: yield_stress}
  saturation_stress: {formula: saturation_share * yield_stress}
  saturation_rate: {formula: 1 / (saturation_strain * yield_strain)}
  kinematic_hardening: {formula: "max(kinematic_share, 0) * young_modulus"}
  kinematic_recovery: {formula: 1 / (recovery_strain * yield_strain)}
  tensile_strength: {formula: strength * yield_stress}
  compressive_strength: {formula: 2 * tensile_strength}
design: {random: 1000}
time: {range: [0, 1], count: 41}
outputs: [stress, back_stress, flow_stress, equivalent_plastic_strain]
