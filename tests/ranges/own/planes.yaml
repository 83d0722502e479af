title: Gels to rubbers under Coulomb's friction, between a shaken slope and a wall
model: affine
variables:
  size: {log_range: [0.005, 0.15]}
  slender_y: {range: [0.6, 1.5]}
  slender_z: {range: [0.6, 1.5]}
  sag: {log_range: [1e-3, 0.1]}             # weight per area, over c1
  damping_ratio: {log_range: [0.05, 2]}
  fall: {log_range: [0.002, 0.5]}           # in sizes
  stretch: {range: [0, 0.2]}
  slope: {range: [0, 0.7]}
  shaking: {range: [0, 1.5]}                # in g
  w: {range: [10, 100]}
  pull: {range: [-0.5, 0.5]}                # in weights
  weight: {formula: 1000 * 9.81 * 4 * size^3}
parameters:
  shape: [ellipsoid, box]
  drive: [frozen, contraction, rigid]
  semi_axes: [{formula: size}, {formula: size * slender_y}, {formula: size * slender_z}]
  edges: [{formula: 2 * size}, {formula: 2 * size * slender_y}, {formula: 2 * size * slender_z}]
  c1: {formula: 1000 * 9.81 * size / sag}
  c2: {formula: c1 / 4}
  viscosity: {formula: damping_ratio * size * sqrt(1000 * c1)}
  log_stretch: [{formula: stretch * sin(w * time / 3)^2}, 0, 0]
  gap_damping: {log_range: [0.05, 5]}
  dynamic_friction: {range: [0.05, 1.2]}
  applied_force_y: {formula: weight * (pull - position_y / size)}
  applied_torque_z: {formula: pull * weight * size / 5}
  initial_gap: {formula: fall * size}
  initial_rotation: [{range: [-1, 1]}, {range: [-1, 1]}, 0]
  initial_velocity_x: {range: [0, 0.5]}
scene:
  obstacles:
    table:
      normal: [{formula: sin(slope)}, 0, {formula: cos(slope)}]
      center_z: {formula: shaking * 9.81 / w^2 * (1 - cos(w * time))}
    wall: {center_x: {formula: 2.5 * size}, normal: [-1, 0, 0]}
design: {random: 15}
time: {range: [0, 0.25], count: 11}
outputs: [position, gap_min, energy_error, kinetic_energy_max, drive_work, dissipation]
