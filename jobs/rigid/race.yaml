title: A ball, a cylinder and a tube race down a slope
model: rigid
parameters:
  law: impulse
  radius: 0.03
  mass: 0.2
  static_friction: 0.5
scene:
  bodies:
    ball: {initial_position_y: -0.1}
    cylinder: {length: 0.06, initial_rotation_x: {formula: pi / 2}}
    tube:
      length: 0.06
      moment_of_inertia: [1.5e-4, 1.5e-4, 1.8e-4]   # all of its mass is in its wall
      initial_rotation_x: {formula: pi / 2}
      initial_position_y: 0.1
  obstacles:
    ramp: {normal: [0.2, 0, 1]}
time: {range: [0, 1], count: 81}
frames: true
outputs: [ball_velocity_x, cylinder_velocity_x, tube_velocity_x]
