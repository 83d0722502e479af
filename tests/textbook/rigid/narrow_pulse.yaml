# A force F exp(-((t - t0) / w)^2) has the impulse F w sqrt(pi), however long the body has waited.
# Source: Closed form
title: A narrow pulse after a long rest gives its whole impulse
model: rigid
variables:
  width: [1e-6, 1e-4, 1e-2]
parameters:
  mass: 2
  applied_force_x: {formula: exp(-((time - 73) / width)^2) / width}
time: 100
outputs: [velocity_x_final]
derived:
  found: velocity_x_final
  expected: sqrt(pi) / mass
