title: How fast does it crawl?
model: affine
parameters:
  drive: contraction
  frequency: {range: [2, 8], count: 25}
  spin_y: {range: [0, 12], count: 25}
time: {range: [0, 1.44], count: 73}
outputs: [velocity_x_mean, gap_max, position_x]
