# The data are synthetic: they are two loops of the steel of loop.yaml, from its closed form, with
# noise of 3 MPa.
title: Six constants of a steel, from two noisy loops
model: material
parameters:
  loading: cycle
  young_modulus: {range: [150e9, 250e9]}
  yield_stress: {range: [100e6, 500e6]}
  kinematic_hardening: {log_range: [5e9, 500e9]}
  kinematic_recovery: {log_range: [20, 2000]}
  saturation_stress: {range: [0, 400e6]}
  saturation_rate: {log_range: [1, 100]}
calibrate:
  experiments:
    - {data: narrow_loop.csv, set: {strain_amplitude: 0.004}}
    - {data: wide_loop.csv, set: {strain_amplitude: 0.01}}
