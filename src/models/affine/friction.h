// Coulomb's friction, in lanes and in the axes of one plane. The traction is
//
//   -mu p u / sqrt(<u.u> + creep^2),
//
// where p is the pressure, u the velocity of slip, and <u.u> the mean square of u over a small cell
// of the surface, weighted by p. That is Coulomb's law wherever the slip varies little within a
// cell, and unlike a sum over points it stays smooth while a place that sticks moves across the
// contact. A box or mesh has many cells. The contact of an ellipsoid is small, and is one cell.
#pragma once

#include "models/affine/traction.h"

// The slip of a rolling body is a small difference of its velocities, and rounding would swamp it
// below this share of them.
#define LEAST_SLIP_SHARE 1e-5

// The square of the creep speed. `own` is the centre's velocity relative to the plane.
INLINE Lanes creep_squared(const AffineConstants *k, Vecs of_plane, Vecs own) {
  return k->creep_share * k->creep_share *
             (k->usual_speed * k->usual_speed + vecs_dot(of_plane, of_plane)) +
         LEAST_SLIP_SHARE * LEAST_SLIP_SHARE * vecs_dot(own, own);
}

// The integrals of s^nu times the direction of slip, along the plane's two axes.
typedef struct {
  Traction x, y;
} SlipDirection;

// The mean and the covariance of the place r on a contact, weighted as its moments are.
typedef struct {
  Vecs middle;
  Mats spread;
} PatchShape;

INLINE PatchShape patch_shape(LaneMoments m) {
  const Lanes per_m0 = lanes_select(m.m0 > DBL_MIN, 1 / m.m0, lanes_all(0));
  const Vecs middle = vecs_scaled(per_m0, m.m1);
  return (PatchShape){middle, mats_sub(mats_scaled(per_m0, m.m2), mats_outer(middle, middle))};
}

// The mean of (v + W.r)^2. Its two parts are found apart, since a plain sum cancels in rolling.
INLINE Lanes mean_square(PatchShape patch, Lanes v, Vecs W) {
  const Lanes mean = v + vecs_dot(W, patch.middle);
  return mean * mean + lanes_max(vecs_dot(W, mats_apply(patch.spread, W)), lanes_all(0));
}

// The width and the curve of an ellipsoid's contact come from the gap, and would brake a rolling
// ball by 1% a second. So it is damped as a point, and rubs as a flat patch.
INLINE LaneMoments as_point(LaneMoments m) {
  return (LaneMoments){m.m0, m.m1, mats_outer(m.m1, patch_shape(m).middle)};
}

// The surface has the velocity v + W r, and m has the moments of r. `flatten` takes from an offset
// of r its part along the plane's normal.
INLINE SlipDirection slip_of_patch(LaneMoments m, Mats flatten, Vecs v, Mats W, Lanes creep2) {
  PatchShape patch = patch_shape(m);
  patch.spread = mats_mul_nt(mats_mul(flatten, patch.spread), flatten);
  m.m2 = mats_add(mats_outer(m.m1, patch.middle), mats_scaled(m.m0, patch.spread));
  const Lanes eta =
      -1 / lanes_sqrt(mean_square(patch, v.x, W.x) + mean_square(patch, v.y, W.y) + creep2);
  return (SlipDirection){drag(false, m, eta, v.x, W.x), drag(false, m, eta, v.y, W.y)};
}

// A body rings on the repulsion for hundreds of cycles, and would slip down a slope at each dip of
// its load. This damping settles it. It fades out above the calm speed, and so spares impacts. A
// contact that has a width would resist rolling, so there the speed along the plane counts too.
INLINE Traction calming(const AffinePack *pack, LaneMoments m, Vecs v, Mats W) {
  const AffineConstants *k = &pack->constants;
  Lanes squares = v.z * v.z + mean_square(patch_shape(m), v.z, W.z);
  if (pack->kind.shape != AFFINE_ELLIPSOID)
    squares += v.x * v.x + v.y * v.y;
  const Lanes fade = 1 + squares / (k->calm_speed * k->calm_speed);
  return drag(false, m, k->calm_damping / (fade * fade), v.z, W.z);
}

// Adds friction to a contact whose repulsion and adhesion together are `elastic`, in N. m has the
// moments of s^nu_r. The load is repulsion and damping, spread as repulsion is, and so the impulse
// of friction in an impact is mu times the normal one.
INLINE AffineContact add_friction(const AffinePack *pack, AffineContact contact, Vecs v, Mats W,
                                  Lanes elastic, LaneMoments m, SlipDirection slip) {
  const AffineConstants *k = &pack->constants;
  const Traction calm = calming(pack, m, v, W);
  const Lanes load = k->coefficient[0] * m.m0 + (contact.force.z - elastic) + calm.force;
  const Lanes grip =
      lanes_select((load > 0) & (m.m0 > DBL_MIN), -k->coulomb * load / m.m0, lanes_all(0));
  const Vecs force = {grip * slip.x.force, grip * slip.y.force, calm.force};
  const Mats moment = {vecs_scaled(grip, slip.x.moment), vecs_scaled(grip, slip.y.moment),
                       calm.moment};
  contact.force = vecs_add(contact.force, force);
  contact.moment = mats_add(contact.moment, moment);
  contact.loss -= vecs_dot(force, v) + mats_ddot(moment, W);
  return contact;
}
