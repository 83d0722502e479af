# 8,192 cases, a few core-minutes. The ranges lie within a smooth region of crawl_map.yaml.
title: What sets the crawl's speed?
model: affine
variables:
  stretch: {range: [0.15, 0.22]}
parameters:
  drive: contraction
  log_stretch: [{formula: stretch}, 0, {formula: -stretch}]
  frequency: {range: [5, 6.5]}
  spin_y: {range: [5, 9]}
  viscous_friction: {log_range: [10, 100]}
  viscosity: {range: [150, 300]}
  c1: {range: [6000, 10000], group: stiffness}
  c2: {range: [1500, 2500], group: stiffness}
design: {saltelli: 1024}
time: {range: [0, 1.2], count: 61}
outputs: [velocity_x_mean, position_x]
