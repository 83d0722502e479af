// The viscous, incompressible Mooney-Rivlin material and its remodelling, in lanes. Inline, so that
// the rates pay for nothing that only outputs need.
#pragma once

#include "models/affine/body.h"
#include "models/affine/products.h"

typedef struct {
  Mats G, V, B;
  Mats stress;         // te + mu dev D: all but the pressure
  Mats D;              // its deviator
  Lanes free_pressure; // where the volume is free
} AffineMaterial;

// phi, in Pa, of the isochoric part of B, which is (1 + x) (I + E) with tr E = 0. Small energies
// would be swamped by the drift of det F, and by the rounding of I1 - 3.
INLINE Lanes strain_energy(const AffineConstants *k, Mats B) {
  const Mats E = mats_scaled(3 / mats_trace(B), mats_dev(B));
  const Lanes shear = mats_ddot(E, E) / 2, lack = shear - mats_det(E);
  const Lanes root = lanes_exp(lanes_log(1 - lack) * (1.0 / 3));
  const Lanes x = lack / (root * (1 + root + root * root)); // 1 / root - 1
  return 3 * k->c1 * x + k->c2 * (3 * x * (2 + x) - shear * (1 + x) * (1 + x));
}

// te / det G. By Cayley and Hamilton, I1 B - B^2 = I2 I - cof B.
INLINE Mats elastic_stress(bool planar, const AffineConstants *k, Mats B) {
  return mats_dev(
      mats_sub(mats_scaled(2 * k->c1, B), mats_scaled(2 * k->c2, cofactors(planar, B))));
}

// G = R diag(g) R^T, where g is the exponential of the log stretch and R the rotation by spin t.
typedef struct {
  Mats G, R;
  Vecs per_g;
  Mats Z; // R^T G^-1 G' R
} Contraction;

typedef struct {
  Vecs value, rate; // Each less its mean.
} LogStretch;

INLINE Vecs less_mean(Vecs a) {
  const Lanes mean = (a.x + a.y + a.z) * (1.0 / 3);
  return (Vecs){a.x - mean, a.y - mean, a.z - mean};
}

INLINE LogStretch log_stretch_at(const AffinePack *pack, Lanes t) {
  const AffineConstants *k = &pack->constants;
  if (__builtin_expect(pack->kind.is_driven, 0)) {
    Lanes time = t, value[3], rate[3];
    drive_motion_lanes(&k->log_stretch_drive, &time, value, rate, NULL);
    return (LogStretch){less_mean(vecs_load(value)), less_mean(vecs_load(rate))};
  }
  const SinCos phase = lanes_sincos_turns(k->frequency * t);
  return (LogStretch){vecs_scaled(phase.sin, k->log_stretch),
                      vecs_scaled(2 * M_PI * k->frequency * phase.cos, k->log_stretch)};
}

INLINE Contraction contraction_at(const AffinePack *pack, Lanes t) {
  const AffineConstants *k = &pack->constants;
  const LogStretch stretch = log_stretch_at(pack, t);
  const Mats R = mats_rotation(k->spin_axis, lanes_sincos_turns(k->spin_frequency * t));
  const Lanes x = lanes_exp(stretch.value.x), z = lanes_exp(stretch.value.z), y = 1 / (x * z);
  const Vecs per_g = {y * z, x * z, x * y}, w = k->spin, rate = stretch.rate;
  const Mats Z = {{rate.x, w.z * (1 - y * per_g.x), w.y * (z * per_g.x - 1)},
                  {w.z * (x * per_g.y - 1), rate.y, w.x * (1 - z * per_g.y)},
                  {w.y * (1 - x * per_g.z), w.x * (y * per_g.z - 1), rate.z}};
  return (Contraction){mats_mirrored(mats_mul_nt(mats_scaled_columns(R, (Vecs){x, y, z}), R)), R,
                       per_g, Z};
}

// The material where G is prescribed. `elastic_L` is L - F V F^-1.
INLINE AffineMaterial prescribed_material(bool planar, const AffineConstants *k, Mats G, Mats V,
                                          Mats B, Mats elastic_L) {
  const Mats D = mats_dev(mats_sym(elastic_L));
  return (AffineMaterial){G, V,
                          B, mats_add(elastic_stress(planar, k, B), mats_scaled(k->viscosity, D)),
                          D, lanes_all(0)};
}

INLINE AffineMaterial frozen(bool planar, const AffineConstants *k, Mats P, Mats L) {
  return prescribed_material(planar, k, mats_all(isotropic(1)), (Mats){0}, product_nt(planar, P, P),
                             L);
}

// F V F^-1 = (P R) Z (P R)^-1. F lacks its last factor R^T here, which B does not feel.
INLINE AffineMaterial contracting(bool planar, const AffineConstants *k, Contraction drive, Mats P,
                                  Lanes per_det_P, Mats L) {
  const Mats PR = product(planar, P, drive.R), F = mats_scaled_columns(PR, drive.per_g);
  const Mats driven =
      mats_sym(product_nt(planar, product(planar, PR, drive.Z), cofactors(planar, PR)));
  return prescribed_material(
      planar, k, drive.G, mats_mul_nt(mats_mul_nt(drive.R, drive.Z), drive.R),
      product_nt(planar, F, F), mats_sub(mats_sym(L), mats_scaled(per_det_P, driven)));
}

// Solves D + kappa (B D C + C D B) = R for symmetric D, where C = B^-1. The operator is positive
// definite, so elimination needs no pivoting.
INLINE Mats solve_stretching(Mats B, Mats C, Lanes kappa, Mats R) {
  static const int first[6] = {0, 1, 2, 0, 0, 1}, second[6] = {0, 1, 2, 1, 2, 2};
  Lanes b[9], c[9], K[6][6], d[6] = {R.x.x, R.y.y, R.z.z, R.x.y, R.x.z, R.y.z};
  mats_store(mats_scaled(kappa, B), b);
  mats_store(C, c);
  // With the unknowns off the diagonal doubled, the matrix is symmetric.
#pragma GCC unroll 6
  for (int e = 0; e < 6; e++)
#pragma GCC unroll 6
    for (int f = e; f < 6; f++) {
      const int i = 3 * first[e], j = 3 * second[e], m = first[f], n = second[f];
      K[e][f] = b[i + m] * c[j + n] + c[i + m] * b[j + n];
      if (e >= 3)
        K[e][f] = 0.5 * (K[e][f] + (b[i + n] * c[j + m] + c[i + n] * b[j + m]));
      if (e == f)
        K[e][f] += e < 3 ? 1 : 0.5;
    }
#pragma GCC unroll 6
  for (int e = 0; e < 6; e++) {
    const Lanes per_pivot = 1 / K[e][e];
#pragma GCC unroll 6
    for (int f = e + 1; f < 6; f++) {
      const Lanes factor = K[e][f] * per_pivot;
#pragma GCC unroll 6
      for (int g = f; g < 6; g++)
        K[f][g] -= factor * K[e][g];
      d[f] -= factor * d[e];
      K[e][f] = factor;
    }
    d[e] *= per_pivot;
  }
#pragma GCC unroll 6
  for (int f = 5; f > 0; f--)
#pragma GCC unroll 6
    for (int e = 0; e < f; e++)
      d[e] -= K[e][f] * d[f];
  const Lanes xy = 0.5 * d[3], xz = 0.5 * d[4], yz = 0.5 * d[5];
  return (Mats){{d[0], xy, xz}, {xy, d[1], yz}, {xz, yz, d[2]}};
}

INLINE Mats couple_at(const AffinePack *pack, Lanes t) {
  const AffineConstants *k = &pack->constants;
  Mats offset = k->couple_offset, amplitude = k->couple_amplitude;
  if (__builtin_expect(pack->kind.is_driven, 0)) {
    Lanes time = t, values[2][9];
    mats_store(offset, values[0]);
    mats_store(amplitude, values[1]);
    drive_value_lanes(&k->couple_offset_drive, &time, NULL, values[0]);
    drive_value_lanes(&k->couple_amplitude_drive, &time, NULL, values[1]);
    offset = mats_load(values[0]);
    amplitude = mats_load(values[1]);
  }
  return mats_add(offset, mats_scaled(lanes_sincos_turns(k->frequency * t).sin, amplitude));
}

// The remodelling law, with the couple Q given. V = G' G^-1 stands on both of its sides.
INLINE AffineMaterial remodelling(const AffinePack *pack, Lanes t, Mats G, Mats P, Mats P_inverse_t,
                                  Mats L) {
  const AffineConstants *k = &pack->constants;
  const Lanes mu = k->viscosity, fluidity = 1 / k->remodel_viscosity, det_G = mats_det(G);
  const Mats Q = couple_at(pack, t);
  const Mats F = mats_mul(P, mats_inverse(G)), F_inverse = mats_mul_nt(G, P_inverse_t);
  AffineMaterial m = {.G = G, .B = mats_mul_nt(F, F)};
  const Mats te = mats_scaled(det_G, elastic_stress(false, k, m.B));
  const Mats driving = mats_add(te, mats_sym(mats_mul(mats_mul(F, Q), F_inverse)));
  m.D = solve_stretching(m.B, mats_mul_tn(F_inverse, F_inverse), 0.5 * mu * fluidity,
                         mats_dev(mats_sub(mats_sym(L), mats_scaled(fluidity, driving))));
  m.stress = mats_add(te, mats_scaled(mu, m.D));

  Lanes trace_V;
  if (pack->kind.holds_volume) {
    trace_V = -k->drift_damping * lanes_log(det_G);
  } else {
    trace_V = mats_trace(L) + k->drift_damping * lanes_log(mats_det(F));
    m.free_pressure =
        (mats_trace(Q) - k->remodel_viscosity * trace_V) / 3 - det_G * strain_energy(k, m.B);
  }
  const Mats pulled_back = mats_mul_nt(mats_mul_tn(F, m.stress), F_inverse);
  m.V = mats_shifted(mats_scaled(fluidity, mats_dev(mats_add(pulled_back, Q))), trace_V / 3);
  return m;
}
