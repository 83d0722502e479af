title: A ball's impact, as a Python function
model: {python: ball.py, function: impact}
variables:
  speed: {range: [0.5, 4], count: 8}
  damping: [0, 0.1, 0.3]
time: 0.003
outputs: [restitution, force, force_max]
