// Estimates the typical speed and stretch of a case, by which its tolerances are scaled.
#include "models/solid/scales.h"

// The least stretch, as a share of the smallest body. A finer tolerance would drown in rounding.
#define LEAST_STRETCH 1e-7

// Speeds and strains go together, by the speed of waves.
TypicalScales scales_choose(const Elements *e) {
  const Collider *c = &e->stage->motion.collider;
  double wave_speed = 0, modulus = 0, limit = INFINITY, pressure = 0;
  double volume = 0;
  for (int cell = 0; cell < (int)e->stage->cells.all.count; cell++) {
    volume += elements_volume(e, cell);
    for (int side = 0; e->pressures && side < 4; side++)
      pressure = fmax(pressure, fabs(e->pressures[cell][side]));
  }
  const double edge = cbrt(6 * volume / (double)e->stage->cells.all.count);
  for (size_t p = 0; p < e->patches.count; p++) {
    const SolidMaterial *material = e->patches.items[p].material;
    const Material *m = &material->law;
    const double strength =
        fmin(m->tensile_strength, material->separation_threshold / (edge * edge));
    modulus = fmax(modulus, m->young_modulus);
    wave_speed = fmax(wave_speed, sqrt(m->young_modulus / material->density));
    limit = fmin(limit, fmin(m->yield_stress, strength) / m->young_modulus);
  }
  double speed =
      fmax(stage_striking_speed(e->stage), stage_acceleration(e->stage) * c->size / wave_speed);
  speed = fmax(speed, pressure / modulus * wave_speed);
  speed = speed > 0 ? speed : 1;
  const double strain = speed / wave_speed;
  return (TypicalScales){speed, c->size * fmax(fmin(strain, limit), LEAST_STRETCH), wave_speed,
                         limit, 1};
}
