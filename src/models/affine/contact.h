// The tractions of the plane z = 0, in lanes. They are inline, for the speed of the rates.
//
// `creep2` is the square of the creep speed of Coulomb's friction, or NULL if there is none.
#pragma once

#include "models/affine/friction.h"

// The surface has the velocity v + W r, and the moments are those of r. That is either P X or U.
INLINE AffineContact add_tractions(bool planar, const AffineConstants *k, Vecs v, Mats W,
                                   Traction normal, LaneMoments friction, LaneMoments damping) {
  const Traction along_x = drag(planar, friction, k->friction, v.x, W.x);
  Traction along_y = drag(planar, friction, k->friction, v.y, W.y);
  if (planar)
    along_y = (Traction){.moment.y = -k->friction * W.y.y * friction.m2.y.y};
  const Traction across = drag(planar, damping, k->damping, v.z, W.z);
  return (AffineContact){{along_x.force, along_y.force, across.force + normal.force},
                         {along_x.moment, along_y.moment, vecs_add(across.moment, normal.moment)},
                         -vecs_dot((Vecs){along_x.force, along_y.force, across.force}, v) -
                             mats_ddot((Mats){along_x.moment, along_y.moment, across.moment}, W),
                         {0}};
}

INLINE Radial radial_of(const TractionLaw *law, int power, const Series *series, Lanes s,
                        Lanes coefficient) {
  return series_radial(series, law->factors[power],
                       coefficient * lanes_power(s, law->powers.power[power].exponent));
}

// `holds` tells where the body is clear of the plane and the series meets the tolerance. For the
// motion, that is a share of the usual load. An output needs its digits even if it is tiny, as in
// flight, so there it is a share of the traction itself.
INLINE AffineContact contact_by_series(bool planar, bool is_output, const AffinePack *pack,
                                       const Lanes *y, Lanes det_P, Mats L, const Lanes *creep2,
                                       Mask *holds) {
  const AffineConstants *k = &pack->constants;
  const TractionLaw *law = &pack->kind.law;
  const Mats P = mats_load(y + Y_P);
  const Series series =
      series_expand(planar, product_nt(planar, mats_scaled_columns(P, k->stretch_squared), P),
                    det_P * k->stretch_volume, y[Y_C + 2]);
  const Lanes s = k->rest_gap / series.gap;
  Radial normal = radial_of(law, 0, &series, s, k->coefficient[0]);
  const Lanes allowed = k->tolerance * ((is_output ? 0.0 : 1.0) * k->usual_load + normal.of[0]);
  Lanes error = series_error(&series, normal);
  for (int i = 1; i < law->nnormal; i++) {
    const Radial adhesion = radial_of(law, i, &series, s, k->coefficient[i]);
    for (int j = 0; j < SERIES_TERMS; j++)
      normal.of[j] += adhesion.of[j];
    error += lanes_abs(series_error(&series, adhesion));
  }
  const LaneMoments pressure = series_moments(planar, &series, normal);

  Radial radial = radial_of(law, law->friction_power, &series, s, lanes_all(1));
  const LaneMoments friction = series_moments(planar, &series, radial);
  Lanes drag_error = k->friction * series_error(&series, radial);
  LaneMoments damping = friction;
  if (law->damping_power != law->friction_power) {
    radial = radial_of(law, law->damping_power, &series, s, lanes_all(1));
    damping = series_moments(planar, &series, radial);
  }
  drag_error += k->damping * series_error(&series, radial);
  *holds = (series.gap > 0) & (error + k->usual_speed * drag_error <= allowed);
  const Vecs v = vecs_load(y + Y_C_DOT);
  const Traction elastic = {pressure.m0, pressure.m1};
  if (!creep2)
    return add_tractions(planar, k, v, L, elastic, friction, damping);
  const LaneMoments patch =
      series_moments(planar, &series, radial_of(law, 0, &series, s, lanes_all(1)));
  return add_friction(pack, add_tractions(planar, k, v, L, elastic, friction, as_point(damping)), v,
                      L, elastic.force, as_point(patch),
                      slip_of_patch(patch, mats_all(diagonal(vec3(1, 1, 0))), v, L, *creep2));
}

// By rings or facets, in the lanes that are wanted. The others keep what they have.
void affine_contact_by_quadrature(const AffinePack *pack, const Lanes *y, const Lanes *creep2,
                                  const Mask *wanted, AffineContact *contact);

// Tells the lanes in which neither the body nor its relaxed shape is inside out.
INLINE Mask body_is_sound(bool planar, const AffinePack *pack, const Lanes *y, Lanes det_P) {
  Mask is_sound = det_P > 0;
  if (!planar && pack->kind.drive == DRIVE_COUPLE)
    is_sound &= mats_det(mats_load(y + Y_G)) > 0;
  return is_sound;
}

// Each lane chooses its method by its own state, so that its bits do not depend on the others.
INLINE AffineContact contact(bool planar, bool is_output, const AffinePack *pack, const Lanes *y,
                             Lanes det_P, Mats L, Mask is_sound, const Lanes *creep2) {
  Mask holds = {0};
  AffineContact result = {0};
  if (pack->kind.law.has_series)
    result = contact_by_series(planar, is_output, pack, y, det_P, L, creep2, &holds);
  if (__builtin_expect(lanes_any(~(is_sound & holds)), 0)) {
    const Mask wanted = is_sound & ~holds;
    AffineContact mended = result; // The copy lets `result` stay in registers.
    affine_contact_by_quadrature(pack, y, creep2, &wanted, &mended);
    result = mended;
    result.force.z = lanes_select(is_sound, result.force.z, lanes_all(NAN));
  }
  return result;
}
