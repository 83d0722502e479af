# The hardening of jobs/material/loop.yaml spreads the flow, and makes the dent shallower.
# The default mesh gives the peak force to about 6%. The block then leaves the ball within two output
# times, so a slight delay changes the force at one of them greatly, and the check reports that
# error for the whole series. For the shape of the curve, set `resolution` to 10 or more.
title: A block of steel strikes a rigid ball and is dented
model: solid
parameters:
  edges: [0.02, 0.02, 0.01]
  density: 7800
  young_modulus: 200e9
  yield_stress: 280e6
  kinematic_hardening: 60e9
  kinematic_recovery: 300
  saturation_stress: 120e6
  saturation_rate: 12
  gravity: [0, 0, 0]
  initial_position: [0, 0, -0.0052]
  initial_velocity_z: 60
scene:
  obstacles:
    ball: {shape: sphere, center: [0, 0, 0.008], radius: 0.008}
time: {range: [0, 8e-5], count: 41}
outputs: [ball_force_z, ball_force_z_min, velocity_z, plastic_work, peak_plastic_strain_final]
frames: true
