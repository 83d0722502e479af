#include "models/material/scales.h"

#define LEAST_STRAIN 1e-100 // The scale of the elastic strain until there is a load.

static double peak_load(const Specimen *s) {
  const LoadHistory *history = material_history(s->params);
  return s->applied ? s->typical.peak : history ? history->peak : fabs(s->params->strain_amplitude);
}

double strain_scale(const Specimen *s) {
  const Material *m = &s->point.material;
  const double peak = peak_load(s), slope = material_first_slope(m);
  const double modulus = s->point.quantity == STRESS ? m->young_modulus : 1;
  const double elastic = fmin(m->yield_stress / m->young_modulus, peak / modulus);
  const bool hardening_alone_resists =
      s->point.quantity == STRESS && slope > 0 && m->creep_viscosity == 0;
  const double noisy = peak / (hardening_alone_resists ? slope : modulus);
  return peak > 0 ? fmax(elastic, 1e-3 * noisy) : 1;
}

double flow_scale(const Specimen *s, double last_time) {
  const MaterialPoint *p = &s->point;
  const Material *m = &p->material;
  const double strain = strain_scale(s);
  if (m->creep_viscosity == 0 || !(m->creep_exponent > 1))
    return strain;
  const Mat3 load = only_xx(peak_load(s));
  const double used = point_strength_used(p, point_stress(p, load, point_deviator(p, load)));
  const TrialStress peak = {.stress = magnitude(point_effort(p, load)) / fmax(used, 1)};
  const double flow = material_return(m, 0, peak, point_stiffness(p), last_time).gain;
  const double least = strain * fmax(pow(1e-3, m->creep_exponent - 1), 1e-15);
  return flow > 0 ? fmin(fmax(flow, least), strain) : strain;
}

double rounding_scale(AppliedScales typical, double last_time) {
  if (typical.duration == 0)
    return LEAST_STRAIN;
  return typical.peak * fmin(fmax(1e-4 * last_time / typical.duration, 1e-3), 10);
}
