title: A ball tears through a stretched cloth
# This case ends `unconverged`, because a tear is chaotic: a change of 1e-9 in the density changes the
# later force by 1%. The time of the first break is not sensitive.
model: springs
parameters:
  edges: [0.5, 0.5, 0.5]
  node_count: [24, 24, 2]
  density: 200
  spring_stiffness: 300
  damping_time: 2e-4
  breaking_strain: 0.25
  strength_scatter: 0.2
  fracture: split                         # or remove
  law: impulse
  drag_rate: 2
scene:
  obstacles:
    ball: {shape: sphere, radius: 0.08, center: [0.02, 0.01, -0.09], velocity: [0, 0, 1]}
  regions:
    frame: {group: rim, fixed: true}
time: {range: [0, 0.36], count: 37}
outputs: [force_z, fracture_time, broken_count]
frames: true
