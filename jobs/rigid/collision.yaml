title: A steel ball glances off a larger one of glass
model: rigid
parameters:
  restitution: 0.9
  dynamic_friction: 0.2
scene:
  bodies:
    steel:
      radius: 0.02
      density: 7800
      young_modulus: 2.1e11
      initial_position_x: -0.2
      initial_position_y: 0.025
      initial_velocity_x: 0.6
      initial_angular_velocity_y: 30        # so that it rolls
    glass: {radius: 0.03, density: 2500, young_modulus: 7e10, poisson_ratio: 0.22}
  obstacles:
    table: {young_modulus: 1e8, restitution: 0.3}
time: {range: [0, 0.8], count: 81}
frames: true
outputs: [steel_velocity, glass_velocity, glass_force_x_max, impact_duration_first]
