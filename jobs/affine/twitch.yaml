# The relaxed shape follows a table: here four synthetic twitches a second, each of which rises fast
# and relaxes slowly. A measured signal goes in its place.
title: A crawler under a recorded signal
model: affine
parameters:
  log_stretch: {history: twitch.csv}
  spin_y: [3, 6, 9]
  dynamic_friction: 0.6
time: {range: [0, 1.5], count: 151}
outputs: [position_x, gap, velocity_x_mean]
frames: true
