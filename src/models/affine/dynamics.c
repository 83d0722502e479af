#include "models/affine/dynamics.h"

#include "models/affine/loads.h"

// Euler's equations in body axes, as P'' = P^-T (hat(w') + S). The symmetric S keeps P a rotation:
// it makes C = (P^T P - I)/2 obey C'' + 2 b C' + b^2 C = 0.
INLINE Mats rigid_acceleration(const AffineConstants *k, Mats P, Mats P_inverse_t, Mats P_dot,
                               Mats moment) {
  const Lanes b = k->drift_damping;
  const Mats spin = mats_mul_tn(P, P_dot), strain = mats_shifted(mats_mul_tn(P, P), lanes_all(-1));
  const Vecs w = mats_axial(spin), half = mats_axial(moment);
  const Vecs torque = mats_apply(mats_transpose(P), vecs_add(half, half));
  const Vecs w_dot =
      mats_apply(k->inertia_inverse, vecs_sub(torque, vecs_cross(w, mats_apply(k->inertia, w))));
  const Mats drift = mats_add(mats_scaled(2 * b, mats_sym(spin)), mats_scaled(b * b / 2, strain));
  return mats_mul(P_inverse_t,
                  mats_sub(mats_hat(w_dot), mats_add(mats_mul_tn(P_dot, P_dot), drift)));
}

// A J^-1. Only a mesh can have products of inertia.
INLINE Mats per_inertia(bool planar, const AffinePack *pack, Mats A) {
  const Mats *J_inverse = &pack->constants.J_inverse;
  if (planar || pack->kind.shape != AFFINE_MESH)
    return mats_scaled_columns(A, (Vecs){J_inverse->x.x, J_inverse->y.y, J_inverse->z.z});
  return mats_mul(A, *J_inverse);
}

// The plain floor is inlined, since most studies have nothing else.
INLINE AffineContact all_contacts(bool planar, bool is_output, const AffinePack *pack, Lanes t,
                                  const Lanes *y, Lanes det_P, Mats L) {
  if (planar || __builtin_expect(!pack->kind.has_planes, 1))
    return contact(planar, is_output, pack, y, det_P, L, body_is_sound(planar, pack, y, det_P),
                   NULL);
  AffineContact sum;
  planes_touch(pack, is_output, 0, pack->kind.nplanes, &t, y, &sum);
  return sum;
}

// P'' = (M P^T - v tau) P^-T J^-1. Unless `pressure` gives it, p is that which holds the volume,
// with its drift damped, or that of the remodelling law where the volume is free.
INLINE AffineResponse respond(bool planar, bool is_output, const AffinePack *pack, Lanes t,
                              const Lanes *y, const double *pressure) {
  const AffineConstants *k = &pack->constants;
  Contraction drive = {0};
  if (pack->kind.drive == DRIVE_CONTRACTION)
    drive = contraction_at(pack, t);
  const Mats P = mats_load(y + Y_P), P_dot = mats_load(y + Y_P_DOT);
  const Lanes det_P = determinant(planar, P), per_det_P = 1 / det_P, b = k->drift_damping;
  const Mats P_inverse_t = mats_scaled(per_det_P, cofactors(planar, P));
  const Mats L = product_nt(planar, P_dot, P_inverse_t);
  AffineResponse r;
  r.contact = all_contacts(planar, is_output, pack, t, y, det_P, L);
  if (!planar && __builtin_expect(pack->kind.has_loads, 0)) {
    AffineContact loaded = r.contact; // The copy lets the contact stay in registers.
    const Lanes time = t;
    loads_add(pack, &time, y, &loaded);
    r.contact = loaded;
  }
  if (!planar && pack->kind.drive == DRIVE_RIGID) {
    r.material = (AffineMaterial){.G = mats_all(isotropic(1))};
    r.pressure = lanes_all(0);
    r.P_ddot = rigid_acceleration(k, P, P_inverse_t, P_dot, r.contact.moment);
    return r;
  }

  if (pack->kind.drive == DRIVE_CONTRACTION)
    r.material = contracting(planar, k, drive, P, per_det_P, L);
  else if (planar || pack->kind.drive == DRIVE_FROZEN)
    r.material = frozen(planar, k, P, L);
  else
    r.material = remodelling(pack, t, mats_load(y + Y_G), P, P_inverse_t, L);

  const Mats response = per_inertia(planar, pack, P_inverse_t);
  const Mats load = mats_sub(r.contact.moment, mats_scaled(k->volume, r.material.stress));
  Lanes vp;
  if (pressure || !pack->kind.holds_volume) {
    r.pressure = pressure ? lanes_all(*pressure) : r.material.free_pressure;
    vp = k->volume * r.pressure;
  } else { // tr(P'' P^-1) = (load + v p I) : W
    const Mats W = mats_mirrored(product_nt(planar, response, P_inverse_t));
    const Lanes drift = b * (2 * mats_trace(L) + b * (det_P - 1));
    vp = (mats_trace(product(planar, L, L)) - drift - contracted(planar, load, W)) *
         (1 / mats_trace(W));
    r.pressure = vp / k->volume;
  }
  r.P_ddot = product(planar, mats_shifted(load, vp), response);
  return r;
}

INLINE void write_rates(bool planar, const AffinePack *pack, const Lanes *t, const Lanes *y,
                        const double *pressure, Lanes *restrict ydot) {
  const AffineConstants *k = &pack->constants;
  const AffineResponse r = respond(planar, false, pack, *t, y, pressure);
  vecs_store(vecs_load(y + Y_C_DOT), ydot + Y_C);
  mats_store(mats_load(y + Y_P_DOT), ydot + Y_P);
  vecs_store(vecs_add(k->gravity, vecs_scaled(k->per_mass, r.contact.force)), ydot + Y_C_DOT);
  mats_store(r.P_ddot, ydot + Y_P_DOT);
  if (!planar && pack->kind.drive == DRIVE_COUPLE)
    mats_store(mats_mul(r.material.V, mats_load(y + Y_G)), ydot + Y_G);
}

KERNEL static void planar_rates(const AffinePack *pack, const Lanes *t, const Lanes *y,
                                const double *pressure, Lanes *ydot) {
  write_rates(true, pack, t, y, pressure, ydot);
}

KERNEL static void spatial_rates(const AffinePack *pack, const Lanes *t, const Lanes *y,
                                 const double *pressure, Lanes *ydot) {
  write_rates(false, pack, t, y, pressure, ydot);
}

INLINE void rates(const AffinePack *pack, const Lanes *t, const Lanes *y, const double *pressure,
                  Lanes *ydot) {
  (pack->kind.is_planar ? planar_rates : spatial_rates)(pack, t, y, pressure, ydot);
}

void affine_lane_rate(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot) {
  rates(pack, t, y, NULL, ydot);
}

KERNEL void affine_force(const AffinePack *pack, double t, const Lanes *y, Vecs *force) {
  const Mats P = mats_load(y + Y_P), L = mats_mul(mats_load(y + Y_P_DOT), mats_inverse(P));
  *force = all_contacts(false, false, pack, lanes_all(t), y, mats_det(P), L).force;
}

Objection affine_objection(const AffineBody *body, double t, const double *y) {
  const Mat3 P = mat3_load(y + Y_P);
  if (!(det(P) > 0) || (body->nstate > Y_G && !(det(mat3_load(y + Y_G)) > 0)))
    return "the body collapsed or turned inside out";
  return affine_gap(body, t, y) > 0 ? objection_not_finite : THROUGH_THE_SUPPORT;
}

KERNEL Objection affine_respond(const AffineBody *body, double t, const double *y, Lanes *state,
                                AffineResponse *response) {
  affine_spread(body, y, state);
  *response = respond(false, true, &body->pack, lanes_all(t), state, NULL);
  return isnan(response->contact.force.z[0]) ? affine_objection(body, t, y) : NULL;
}

INLINE Objection rates_of_one(const AffineBody *body, double t, const double *y,
                              const double *pressure, double *ydot) {
  Lanes time = lanes_all(t), state[Y_END], rate[Y_END];
  affine_spread(body, y, state);
  rates(&body->pack, &time, state, pressure, rate);
  for (size_t i = 0; i < body->nstate; i++)
    ydot[i] = rate[i][0];
  return isnan(ydot[Y_C_DOT + 2]) ? affine_objection(body, t, y) : NULL;
}

KERNEL Objection affine_rate(void *self, double t, const double *y, double *ydot) {
  return rates_of_one(self, t, y, NULL, ydot);
}

void affine_multipliers(void *self, double t, const double *y, double *multipliers) {
  Lanes state[Y_END];
  AffineResponse response;
  multipliers[0] = affine_respond(self, t, y, state, &response) ? 0 : response.pressure[0];
  multipliers[1] = 0;
}

// The stabilised index-2 form (Gear, Gupta and Leimkuhler), with Z in the place of P':
//
//   P' = Z + l cof P,   Z' = A0 + p A1,   cof(P) : Z = 0,   det P = 1.
KERNEL Objection affine_residual(void *self, double t, const double *y, const double *ydot,
                                 double *r) {
  AffineBody *body = self;
  const size_t n = body->nstate;
  Objection objection = rates_of_one(body, t, y, &ydot[n], r);
  if (objection)
    return objection;
  Mat3 P = mat3_load(y + Y_P), Z = mat3_load(y + Y_P_DOT);
  mat3_store(add(Z, scaled(ydot[n + 1], cofactor(P))), r + Y_P);
  for (size_t i = 0; i < n; i++)
    r[i] = ydot[i] - r[i];
  r[n] = ddot(cofactor(P), Z);
  r[n + 1] = det(P) - 1;
  return NULL;
}
