// The viscous, incompressible Mooney-Rivlin material and its remodelling. Inline, for dynamics.c.
#pragma once

#include "models/affine/body.h"

typedef struct {
  Mat3 G, F;
  Mat3 stress; // te + mu dev D: all but the pressure
  Mat3 D;      // its deviator
  Mat3 G_dot;
  double free_pressure; // where the volume is free
} Material;

// phi, in Pa, of the isochoric part of B, which is (1 + x) (I + E) with tr E = 0. Small energies
// would be swamped by the drift of det F, and by the rounding of I1 - 3.
INLINE double strain_energy(const AffineParams *p, Mat3 F) {
  const Mat3 B = mul_nt(F, F), E = scaled(3 / trace(B), dev(B));
  const double shear = ddot(E, E) / 2, root = cbrt(1 - shear + det(E));
  const double x = (shear - det(E)) / (root * (1 + root + root * root)); // 1 / root - 1
  return 3 * p->c1 * x + p->c2 * (3 * x * (2 + x) - shear * (1 + x) * (1 + x));
}

// te / det G
INLINE Mat3 elastic_stress(const AffineParams *p, Mat3 B) {
  return dev(mul(sub(isotropic(2 * (p->c1 + p->c2 * trace(B))), scaled(2 * p->c2, B)), B));
}

// G = R diag(exp(a sin wt)) R^T, with R the rotation by spin t.
INLINE void prescribe_contraction(Body *body, double t, double omega) {
  Vec3 spin = vec3_load(body->params.spin), a = body->log_stretch;
  double x = exp(a[0] * sin(omega * t)), z = exp(a[2] * sin(omega * t));
  Vec3 stretch = {x, 1 / (x * z), z, 1};
  Mat3 R = rotation(t * spin), R_t = transpose(R);
  Mat3 G = mul(scaled_columns(R, stretch), R_t), WG = mul(hat(spin), G);
  Mat3 stretching = mul(scaled_columns(R, omega * cos(omega * t) * a * stretch), R_t);
  body->drive.G = G;
  body->drive.G_inverse = mul(scaled_columns(R, 1 / stretch), R_t);
  body->drive.G_dot = add(stretching, add(WG, transpose(WG)));
}

INLINE const Drive *drive_at(Body *body, double t) {
  const AffineParams *p = &body->params;
  if (body->drive.t == t)
    return &body->drive;
  body->drive.t = t;
  double omega = 2 * M_PI * p->frequency;
  if (p->drive == DRIVE_CONTRACTION)
    prescribe_contraction(body, t, omega);
  else
    body->drive.Q =
        add(mat3_load(p->couple_offset), scaled(sin(omega * t), mat3_load(p->couple_amplitude)));
  return &body->drive;
}

// Solves D + kappa (B D C + C D B) = R for symmetric D, where C = B^-1. The operator is positive
// definite, so elimination needs no pivoting.
INLINE Mat3 solve_stretching(Mat3 B, Mat3 C, double kappa, Mat3 R) {
  static const int first[6] = {0, 1, 2, 0, 0, 1}, second[6] = {0, 1, 2, 1, 2, 2};
  double K[6][7];
#pragma GCC unroll 6
  for (int e = 0; e < 6; e++) {
    Vec3 Bi = B.row[first[e]], Bj = B.row[second[e]], Ci = C.row[first[e]], Cj = C.row[second[e]];
    Mat3 T = scaled(kappa, add(outer(Bi, Cj), outer(Ci, Bj)));
#pragma GCC unroll 6
    for (int f = 0; f < 6; f++)
      K[e][f] = (e == f) + T.row[first[f]][second[f]] + (f < 3 ? 0 : T.row[second[f]][first[f]]);
    K[e][6] = R.row[first[e]][second[e]];
  }
#pragma GCC unroll 6
  for (int e = 0; e < 6; e++) {
    double per_pivot = 1 / K[e][e];
    for (int f = e + 1; f < 7; f++) {
      K[e][f] *= per_pivot;
      for (int other = 0; other < 6; other++)
        K[other][f] -= other == e ? 0 : K[other][e] * K[e][f];
    }
  }
  return mat3(vec3(K[0][6], K[3][6], K[4][6]), vec3(K[3][6], K[1][6], K[5][6]),
              vec3(K[4][6], K[5][6], K[2][6]));
}

// The remodelling law, with the couple Q given. V = G' G^-1 stands on both of its sides.
INLINE Material remodel(const Body *body, Mat3 Q, Mat3 G, Mat3 P, Mat3 P_inverse, Mat3 L) {
  const AffineParams *p = &body->params;
  const double mu = p->viscosity, mu_g = p->remodel_viscosity, det_G = det(G);
  Material m = {.G = G, .F = mul(P, inverse(G))};
  Mat3 F_inverse = mul(G, P_inverse), B = mul_nt(m.F, m.F);
  Mat3 te = scaled(det_G, elastic_stress(p, B));
  Mat3 driving = scaled(1 / mu_g, add(te, mul(mul(m.F, Q), F_inverse)));
  m.D =
      solve_stretching(B, mul_tn(F_inverse, F_inverse), mu / (2 * mu_g), dev(sym(sub(L, driving))));
  m.stress = add(te, scaled(mu, m.D));

  double trace_V = -body->drift_damping * log(det_G);
  if (p->volume == VOLUME_FREE) {
    trace_V = trace(L) + body->drift_damping * log(det(m.F));
    m.free_pressure = (trace(Q) - mu_g * trace_V) / 3 - det_G * strain_energy(p, m.F);
  }
  Mat3 dev_V = scaled(1 / mu_g, dev(add(mul_nt(mul_tn(m.F, m.stress), F_inverse), Q)));
  m.G_dot = mul(add(dev_V, isotropic(trace_V / 3)), G);
  return m;
}

// For every drive but `rigid`. L = P' P^-1.
INLINE Material material_at(Body *body, double t, const double *y, Mat3 P, Mat3 P_inverse, Mat3 L) {
  const AffineParams *p = &body->params;
  if (p->drive == DRIVE_COUPLE)
    return remodel(body, drive_at(body, t)->Q, mat3_load(y + Y_G), P, P_inverse, L);
  Material m = {.G = isotropic(1), .F = P};
  if (p->drive == DRIVE_CONTRACTION) {
    const Drive *drive = drive_at(body, t);
    m = (Material){.G = drive->G, .F = mul(P, drive->G_inverse), .G_dot = drive->G_dot};
    L = sub(L, mul(mul(m.F, drive->G_dot), P_inverse));
  }
  m.D = dev(sym(L));
  m.stress = add(elastic_stress(p, mul_nt(m.F, m.F)), scaled(p->viscosity, m.D));
  return m;
}
