# Needs CalculiX, whose program is ccx.
title: Three constants of a steel, from a CalculiX model of a tensile test
model:
  command: [./bar.sh]
  templates: {bar.inp: bar.tmpl}
  series: history.csv
variables:
  young_modulus: {range: [150000, 250000]}
  yield_stress: {range: [200, 450]}
  hardening: {range: [500, 8000]}
  flow_stress: {formula: yield_stress + 0.1 * hardening}
time: 1
outputs: [force, force_max]
calibrate:
  experiments:
    - {data: bar.csv, sigma: {force: 2}}
