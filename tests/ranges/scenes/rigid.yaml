title: Two bodies and a ball, dropped onto each other in a trough
model: rigid
variables:
  size: {log_range: [0.003, 0.1]}
  slender: {range: [0.5, 2]}
  heavier: {log_range: [0.1, 10]}
  aim: {range: [-0.5, 0.5]}
  grip: {range: [0, 0.8]}
  lift: {range: [0, 0.5]}                   # share of the ball's weight
  turn: {range: [-1.5, 1.5]}
parameters:
  shape: [sphere, box, cylinder, capsule]
  law: [power, impulse]
  stepping: [auto, time]
  radius: {formula: size}
  length: {formula: 2 * size * slender}
  edges: [{formula: 2 * size}, {formula: 2 * size * slender}, {formula: 1.5 * size}]
  mass: {formula: 1e4 * size^3}
  young_modulus: {log_range: [1e8, 1e10]}
  restitution: {range: [0, 0.8]}
  dynamic_friction: {range: [0, 0.8]}
  rolling_friction: {range: [0, 0.02]}
  spinning_friction: {range: [0, 0.02]}
  initial_rotation: [{formula: turn}, {range: [-1.5, 1.5]}, 0]
scene:
  bodies:
    pair:
      count: 2
      lattice_x: 1
      lattice_y: 1
      scatter: {formula: size / 2}
      initial_gap: {formula: 2 * size}
    ball:
      shape: sphere
      mass: {formula: heavier * mass}
      initial_position: [{formula: aim * size}, 0, {formula: 17 * size}]
      applied_force_z: {formula: lift * heavier * mass * 9.81}
  obstacles:
    left: {normal: [0.3, 0, 1], dynamic_friction: {formula: grip}, young_modulus: 1e9}
    right: {normal: [-0.3, 0, 1], restitution: 0.3}
design: {random: 8}
time: {range: [0, 0.7], count: 15}
outputs: [pair_position_z, ball_position_z, kinetic_energy, penetration_max]
