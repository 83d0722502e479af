# Source: Mooney (1940), Rivlin (1948). Between smooth plates, a cube of side a that is squeezed to the
# stretch s bears the force 2 a^2 (1/s^2 - s) (c1 + c2/s).
title: Two plates squeeze a rubber cube
model: affine
variables:
  side: [0.01, 0.1]
  stretch: [0.9, 0.6]
parameters:
  edges: [{formula: side}, {formula: side}, {formula: side}]
  c1: 2e5
  c2: 5e4
  gravity: [0, 0, 0]
  dynamic_friction: 0
scene:
  obstacles:
    floor: {}
    press:
      normal: [0, 0, -1]
      center_z: {formula: "side * (1.01 - (1.01 - stretch) * sin(pi / 2 * min(time, 1))^2)"}
time: [0, 1.5]
outputs: [floor_force_z_final, deformation_zz_final]
derived:
  s: deformation_zz_final
  found: floor_force_z_final
  expected: 2 * side^2 * (1 / s^2 - s) * (c1 + c2 / s)
