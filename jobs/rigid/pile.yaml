# The path of each ball is chaotic, so the study asks only for what the pile does as a whole.
title: 200 spheres settle in a box
model: rigid
parameters:
  radius: 0.02
  restitution: 0.5
  dynamic_friction: 0.3
scene:
  bodies:
    balls: {count: 200, lattice_x: 5, lattice_y: 5, initial_gap: 0.05}
  obstacles:
    floor: {}
    left: {center_x: -0.125, normal: [1, 0, 0]}
    right: {center_x: 0.125, normal: [-1, 0, 0]}
    front: {center_y: -0.125, normal: [0, 1, 0]}
    back: {center_y: 0.125, normal: [0, -1, 0]}
time: {range: [0, 1], count: 51}
frames: true
outputs: [position_z, kinetic_energy, force_z_mean]
