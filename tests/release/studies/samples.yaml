variables:
  a: {range: [1, 2]}
  b: {log_range: [1, 100]}
  c: {normal: {mean: 1, sd: 0.1}, limits: [0.8, 2]}
  d: {lognormal: {median: 1, sigma: 0.1}, limits: [0.5, 2]}
  e: {triangular: [0, 1, 3]}
seed: 7
derived: {y: a + b * c + d * e}
