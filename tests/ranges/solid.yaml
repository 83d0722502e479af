title: Blocks and balls from rubber to steel, thrown at a floor
model: solid
variables:
  size: {log_range: [1e-3, 1]}
  strain: {log_range: [3e-3, 0.1]}          # the speed over that of waves
  yield_ratio: {log_range: [0.1, 10]}       # the strain at yield over that
  damping_ratio: {log_range: [1e-3, 0.3]}
  tilt_x: {range: [-1.5, 1.5]}
  tilt_y: {range: [-1.5, 1.5]}
  slide: {range: [-1, 1]}
  friction: {range: [0, 1]}
  wave_speed: {formula: 300 * size}         # so that one span of time suits all
  saturation_share: {range: [-2, 2]}        # Half of the cases have none,
  kinematic_share: {range: [-1, 1]}         # and half no back stress.
parameters:
  shape: [box, sphere]
  law: [barrier, impulse]
  edges: [{formula: size}, {formula: size}, {formula: size}]
  radius: {formula: size / 2}
  resolution: 2
  density: {log_range: [100, 20000]}
  young_modulus: {formula: density * wave_speed^2}
  poisson_ratio: {range: [0, 0.495]}
  viscosity: {formula: damping_ratio * density * wave_speed * size / 4}
  yield_stress: {formula: yield_ratio * strain * young_modulus}
  hardening: {formula: young_modulus / 50}
  saturation_stress: {formula: "max(saturation_share, 0) * yield_stress"}
  saturation_rate: {formula: 0.05 / (yield_ratio * strain)}
  kinematic_hardening: {formula: "max(kinematic_share, 0) * young_modulus"}
  # The back stress stays below yield_stress, or a reversal could give plastic work back.
  kinematic_recovery: {formula: 1 / (yield_ratio * strain)}
  gravity: [0, 0, 0]
  static_friction: {formula: friction}
  dynamic_friction: {formula: friction}
  initial_rotation: [{formula: tilt_x}, {formula: tilt_y}, 0]
  initial_velocity: [{formula: slide * strain * wave_speed}, 0, {formula: -strain * wave_speed}]
design: {random: 500}
time: {range: [0, 0.04], count: 9}
outputs: [kinetic_energy, elastic_energy, plastic_work, gap_min]
