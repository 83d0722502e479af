# The ball lands once in each period T, at g T / 2. The table makes up its loss, which fixes the phase
# of the impacts. The ball starts 2% too high, and has found the orbit after 40 periods.
# Source: Closed form
title: A ball bounces once in each period of a vibrating table
model: rigid
variables:
  drive: [1.15, 1.35]                       # A w^2 / g
  w: {formula: 2 * pi * 20}
  amplitude: {formula: drive * 9.81 / w^2}
  phase: {formula: acos(pi * (1 - restitution) / (1 + restitution) / drive)}
  apex: {formula: amplitude * sin(phase) + 9.81 / 20^2 / 8}
parameters:
  law: [impulse, power]
  radius: 0.002
  density: 7800
  young_modulus: 2e11
  restitution: 0.5
  initial_gap: {formula: 1.02 * apex}
scene:
  obstacles:
    table: {center_z: {formula: -amplitude * sin(w * time + phase)}}
time: [2, 2.1]
outputs: [position_z_max]
derived:
  found: position_z_max - radius
  expected: apex
