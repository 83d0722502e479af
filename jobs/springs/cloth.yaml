title: A pinned cloth drapes over a ball
# This case ends `unconverged`, because the folds are chaotic: a change of 1e-9 in the density changes
# the later forces by several percent. The centre of mass repeats to about 0.1%.
model: springs
variables: {n: 32}
parameters:
  edges: [1, 1, 1]
  node_count_x: {formula: n}
  node_count_y: {formula: n}
  drag_rate: 1
  self_contact: false
  density: 200
  thickness: 1e-3
  spring_stiffness: 1000
  shear_stiffness: 100
  bending_stiffness: 10
  damping_time: 1e-3
  contact_distance: 2e-3
  contact_stiffness: 1000
  static_friction: 0.3
  dynamic_friction: 0.3
  static_speed: 0.01
scene:
  bodies:
    cloth: {initial_position: [0, 0, 0.3]}
  obstacles:
    ball: {shape: sphere, radius: 0.25, center: [0.05, 0.03, 0]}
  regions:
    front_pin: {near: [-0.5, -0.5, 0.3], fixed: true}
    back_pin: {near: [-0.5, 0.5, 0.3], fixed: true}
time: {range: [0, 1], count: 51}
outputs: [position, gap, force]
frames: true
