title: Magnetic microrobots in a field that turns on a cone, in step and out of it
model: near_wall
variables:
  w: {log_range: [1, 60]}                   # rad/s
  grip: {log_range: [0.3, 30]}              # the step-out frequency in open fluid, over w
  cone: {range: [-1, 1]}
  B: {log_range: [1e-4, 1e-2]}
  height: {log_range: [0.01, 4]}            # in radii
  lift: {range: [0, 2]}                     # in buoyant weights
parameters:
  inertial: [false, true]
  radius: {log_range: [0.5e-6, 100e-6]}
  density: {range: [1050, 2500]}
  viscosity: {log_range: [7e-4, 1]}
  roughness: {formula: 0.003 * radius}
  magnetic_moment_z: {formula: grip * w * 8 * pi * viscosity * radius^3 / B}
  magnetic_field: [{formula: B * sin(w * time)}, {formula: B * cone}, {formula: B * cos(w * time)}]
  applied_force_z: {formula: "if(time > 0.5, lift * (density - 1000) * 9.81 * 4.19 * radius^3, 0)"}
  initial_gap: {formula: height * radius}
  initial_rotation: [{range: [-1, 1]}, {range: [-1, 1]}, 0]
design: {random: 250}
time: {range: [0, 1], count: 21}
outputs: [position, rotation]
