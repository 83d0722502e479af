// One interface to the laws of physics/material, for either dimension and either kind of load. In
// one dimension a tensor holds its xx alone.
#pragma once

#include "models/material/history.h"
#include "physics/material/j2.h"
#include "physics/material/uniaxial.h"

typedef struct {
  Material material;
  LoadQuantity quantity; // that the load prescribes
  bool is_3d;
} MaterialPoint;

INLINE Mat3 only_xx(double xx) {
  return diagonal(vec3(xx, 0, 0));
}

INLINE double magnitude(Mat3 A) {
  return sqrt(ddot(A, A));
}

INLINE Uniaxial as_uniaxial(const J2 *state) {
  return (Uniaxial){state->plastic_strain.row[0][0], state->equivalent_plastic_strain,
                    state->back_stress.row[0][0]};
}

// By how much the equivalent stress falls per unit of plastic strain, under a steady load.
INLINE double point_stiffness(const MaterialPoint *p) {
  if (p->quantity == STRESS)
    return 0;
  return p->is_3d ? 3 * j2_shear_modulus(&p->material) : p->material.young_modulus;
}

// If not, a stress above yield would make it flow without bound.
INLINE bool point_resists_flow(const MaterialPoint *p) {
  return p->quantity == STRAIN || material_first_slope(&p->material) > 0 ||
         p->material.creep_viscosity > 0;
}

// Lets the point flow for the time dt, under this stress or elastic strain. The strains of `state`
// end as their gains alone, so that those keep their digits however much has flowed before.
INLINE PlasticReturn point_flow(const MaterialPoint *p, J2 *state, Mat3 load, double dt) {
  Material m = p->material;
  m.yield_stress = material_flow_stress(&p->material, state->equivalent_plastic_strain);
  m.saturation_stress -= material_saturation(&p->material, state->equivalent_plastic_strain);
  *state = (J2){.back_stress = state->back_stress};
  if (p->is_3d)
    return j2_flow(&m, state,
                   p->quantity == STRAIN ? j2_stress_deviator(&m, state, load) : dev(load),
                   point_stiffness(p), dt);
  Uniaxial bar = as_uniaxial(state);
  const double xx = load.row[0][0];
  const PlasticReturn flow = uniaxial_flow(
      &m, &bar, p->quantity == STRAIN ? uniaxial_stress(&m, &bar, xx) : xx, point_stiffness(p), dt);
  *state = (J2){only_xx(bar.plastic_strain), flow.gain, only_xx(bar.back_stress)};
  return flow;
}

// The stress or elastic strain that has this deviator of stress.
INLINE Mat3 point_load_of(const MaterialPoint *p, Mat3 deviator) {
  const Material *m = &p->material;
  const double modulus = p->is_3d ? 2 * j2_shear_modulus(m) : m->young_modulus;
  return p->quantity == STRESS ? deviator : scaled(1 / modulus, deviator);
}

// The part of a strain that flow can take up.
INLINE Mat3 point_deviator(const MaterialPoint *p, Mat3 strain) {
  return p->is_3d ? dev(strain) : strain;
}

// Under a prescribed strain, `elastic` is the elastic part of what point_deviator gives.
INLINE Mat3 point_stress(const MaterialPoint *p, Mat3 load, Mat3 elastic) {
  const Material *m = &p->material;
  if (p->quantity == STRESS)
    return load;
  return p->is_3d ? add(scaled(2 * j2_shear_modulus(m), elastic),
                        isotropic(j2_bulk_modulus(m) * trace(load)))
                  : scaled(m->young_modulus, elastic);
}

INLINE Mat3 point_strain(const MaterialPoint *p, const J2 *state, Mat3 load) {
  const Uniaxial bar = as_uniaxial(state);
  return p->quantity == STRAIN ? load
         : p->is_3d            ? j2_strain(&p->material, state, load)
                               : only_xx(uniaxial_strain(&p->material, &bar, load.row[0][0]));
}

// The deviator of a stress, or of the stress of an elastic strain, scaled so that its magnitude is
// the equivalent stress.
INLINE Mat3 point_effort(const MaterialPoint *p, Mat3 load) {
  const Material *m = &p->material;
  if (!p->is_3d)
    return scaled(p->quantity == STRESS ? 1 : m->young_modulus, load);
  return scaled(sqrt(1.5) * (p->quantity == STRESS ? 1 : 2 * j2_shear_modulus(m)), dev(load));
}

INLINE double point_flow_stress(const MaterialPoint *p, const J2 *state) {
  return material_flow_stress(&p->material, state->equivalent_plastic_strain);
}

INLINE double point_least_strength(const MaterialPoint *p) {
  return fmin(p->material.tensile_strength, p->material.compressive_strength);
}

INLINE double point_strength_used(const MaterialPoint *p, Mat3 stress) {
  if (isinf(point_least_strength(p)))
    return 0;
  return p->is_3d ? j2_strength_used(&p->material, &stress)
                  : uniaxial_strength_used(&p->material, stress.row[0][0]);
}
