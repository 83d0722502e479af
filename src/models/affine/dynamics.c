#include "models/affine/dynamics.h"

// f = integral of q, and M = integral of q X^T. The velocity of the surface, u = c' + W U, is
// linear in U, so both follow from the moments of the powers of s.
INLINE bool contact(const Body *body, const double *y, Mat3 P, Mat3 P_dot, Response *out) {
  const TractionLaw *law = &body->law;
  Moments m[MAX_POWERS];
  if (!shape_integrate(&body->shape, y[Y_C + 2], P, body->params.rest_gap, &law->powers, m))
    return false;
  Vec3 f = {0};
  Mat3 M = isotropic(0);
  for (int i = 0; i < law->nnormal; i++) {
    f += vec3(0, 0, law->coefficient[i] * m[i].m0);
    M.row[2] += law->coefficient[i] * m[i].m1;
  }
  out->contact_loss = 0;
  if (law->powers.count > law->nnormal) {
    Vec3 v = vec3_load(y + Y_C_DOT);
    Mat3 W = scaled_columns(P_dot, body->shape.stretch), drag_moment;
    double drag[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
      const Moments *of = &m[i < 2 ? law->friction_power : law->damping_power];
      double eta = i < 2 ? law->friction : law->damping;
      drag[i] = eta * (of->m0 * v[i] + dot(W.row[i], of->m1));
      drag_moment.row[i] = eta * (v[i] * of->m1 + apply_t(of->m2, W.row[i]));
    }
    f -= vec3_load(drag);
    M = sub(M, drag_moment);
    out->contact_loss = dot(vec3_load(drag), v) + ddot(drag_moment, W);
  }
  out->force = f;
  out->moment = scaled_columns(M, body->shape.stretch);
  return true;
}

// Euler's equations in body axes, as P'' = P^-T (hat(w') + S). The symmetric S keeps P a rotation:
// it makes C = (P^T P - I)/2 obey C'' + 2 b C' + b^2 C = 0.
INLINE Mat3 rigid_acceleration(const Body *body, Mat3 P, Mat3 P_inverse_t, Mat3 P_dot, Mat3 M) {
  const double b = body->drift_damping;
  Mat3 spin = mul_tn(P, P_dot);
  Vec3 w = axial(spin), torque = 2 * axial(mul_tn(P, M));
  Vec3 w_dot = apply_t(body->inertia_inverse, torque - cross(w, apply_t(body->inertia, w)));
  Mat3 drift = add(scaled(2 * b, sym(spin)), scaled(b * b / 2, sub(mul_tn(P, P), isotropic(1))));
  return mul(P_inverse_t, sub(hat(w_dot), add(mul_tn(P_dot, P_dot), drift)));
}

// P'' = A0 + p A1. Unless `pressure` gives it, p is that which holds the volume, with its drift
// damped, or that of the remodelling law where the volume is free.
INLINE Objection respond(Body *body, double t, const double *y, const double *pressure,
                         Response *out) {
  Mat3 P = mat3_load(y + Y_P), P_dot = mat3_load(y + Y_P_DOT), cof_P = cofactor(P);
  double det_P = dot(P.row[0], cof_P.row[0]);
  if (!(det_P > 0) || (body->nstate > Y_G && !(det(mat3_load(y + Y_G)) > 0)))
    return "the body collapsed or turned inside out";
  if (!contact(body, y, P, P_dot, out))
    return THROUGH_THE_SUPPORT;
  Mat3 P_inverse_t = scaled(1 / det_P, cof_P), P_inverse = transpose(P_inverse_t);
  if (body->params.drive == DRIVE_RIGID) {
    out->material = (Material){.G = isotropic(1), .F = P};
    out->pressure = 0;
    out->P_ddot = rigid_acceleration(body, P, P_inverse_t, P_dot, out->moment);
    return NULL;
  }

  const double b = body->drift_damping, volume = body->shape.volume;
  Mat3 L = mul(P_dot, P_inverse);
  out->material = material_at(body, t, y, P, P_inverse, L);
  Mat3 A1 = scaled(volume, mul(P_inverse_t, body->J_inverse));
  Mat3 A0 = sub(mul(out->moment, body->J_inverse), mul(out->material.stress, A1));
  if (pressure) {
    out->pressure = *pressure;
  } else if (body->holds_volume) {
    double drift = 2 * b * trace(L) + b * b * (det_P - 1);
    out->pressure =
        (ddot(L, transpose(L)) - drift - ddot(P_inverse_t, A0)) * (1 / ddot(P_inverse_t, A1));
  } else {
    out->pressure = out->material.free_pressure;
  }
  out->P_ddot = add(A0, scaled(out->pressure, A1));
  return NULL;
}

INLINE Objection rates(Body *body, double t, const double *y, const double *pressure,
                       double *ydot) {
  Response response;
  Objection objection = respond(body, t, y, pressure, &response);
  if (objection)
    return objection;
  memcpy(ydot, y + Y_C_DOT, Y_C_DOT * sizeof *y);
  vec3_store(vec3_load(body->params.gravity) + response.force * (1 / body->mass), ydot + Y_C_DOT);
  mat3_store(response.P_ddot, ydot + Y_P_DOT);
  if (body->nstate > Y_G)
    mat3_store(response.material.G_dot, ydot + Y_G);
  return NULL;
}

KERNEL Objection affine_respond(Body *body, double t, const double *y, Response *response) {
  return respond(body, t, y, NULL, response);
}

KERNEL Objection affine_rate(void *self, double t, const double *y, double *ydot) {
  return rates(self, t, y, NULL, ydot);
}

void affine_multipliers(void *self, double t, const double *y, double *multipliers) {
  Response response;
  multipliers[0] = affine_respond(self, t, y, &response) ? 0 : response.pressure;
  multipliers[1] = 0;
}

// The stabilised index-2 form (Gear, Gupta and Leimkuhler), with Z in the place of P':
//
//   P' = Z + l cof P,   Z' = A0 + p A1,   cof(P) : Z = 0,   det P = 1.
KERNEL Objection affine_residual(void *self, double t, const double *y, const double *ydot,
                                 double *r) {
  Body *body = self;
  const size_t n = body->nstate;
  Objection objection = rates(body, t, y, &ydot[n], r);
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
