title: A ball on a vibrating table finds an orbit of one bounce in each period
model: rigid
variables:
  frequency: 5                              # Hz
  drive: 1.3                                # the table's greatest acceleration over g
parameters:
  law: impulse
  radius: 0.02
  restitution: 0.5
  initial_gap: 0.065
scene:
  obstacles:
    table:
      center_z:
        formula: -drive * 9.81 / (2 * pi * frequency)^2 * sin(2 * pi * frequency * time + 0.6)
time: {range: [0, 2], count: 161}
frames: true
outputs: [position_z, table_position_z, impact_speed]
