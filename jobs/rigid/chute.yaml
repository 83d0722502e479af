title: A box slides down a meshed chute, and onto the floor
model: rigid
parameters:
  edges: [0.1, 0.06, 0.03]
  restitution: 0.3
  dynamic_friction: 0.3
  initial_rotation_y: {formula: atan(0.75)}
scene:
  obstacles:
    chute: {mesh: chute.obj}
    floor: {center_z: -0.95, dynamic_friction: 0.8}
time: {range: [0, 1.6], count: 81}
frames: true
outputs: [position, velocity, chute_force_z, floor_force_z_max]
