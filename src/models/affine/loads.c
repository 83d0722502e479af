#include "models/affine/loads.h"

enum { POLAR_ROUNDS = 10 }; // They give all digits for stretches from 1/40 to 40.

// R of P = R U, by Newton's iteration.
INLINE Mats polar_rotation(Mats P) {
  for (int round = 0; round < POLAR_ROUNDS; round++)
    P = mats_add(mats_scaled(lanes_all(0.5), P), mats_scaled(0.5 / mats_det(P), mats_cofactor(P)));
  return P;
}

// The axial vector of the skew part of L, which a torque does work on.
INLINE Vecs spin_of(const Lanes *y) {
  return mats_axial(mats_mul(mats_load(y + Y_P_DOT), mats_inverse(mats_load(y + Y_P))));
}

INLINE void sense(const Lanes *y, unsigned senses, DriveStateLanes *state) {
  vecs_store(vecs_load(y + Y_C), state->position);
  vecs_store(vecs_load(y + Y_C_DOT), state->velocity);
  vecs_store(spin_of(y), state->angular_velocity);
  if (senses & SENSES_ROTATION)
    mats_store(polar_rotation(mats_load(y + Y_P)), state->rotation);
}

KERNEL void affine_sense(void *self, UNUSED double t, const double *y, UNUSED size_t body,
                         unsigned senses, DriveState *sensed) {
  Lanes state[Y_END];
  affine_spread(self, y, state);
  DriveStateLanes lanes = {0};
  sense(state, senses, &lanes);
  drive_state_of_first_lane(&lanes, sensed);
}

INLINE Vecs load_at(Vecs steady, const DriveLanes *drives, const Lanes *t,
                    const DriveStateLanes *state) {
  Lanes value[3];
  vecs_store(steady, value);
  if (drives->of[0] || drives->of[1] || drives->of[2] || drives->of[3])
    drive_value_lanes(drives, t, state, value);
  return vecs_load(value);
}

// The force is spread as the mass is. The torque is a skew moment, which turns without stretching.
KERNEL void loads_add(const AffinePack *pack, const Lanes *t, const Lanes *y, AffineContact *sum) {
  const AffineConstants *k = &pack->constants;
  const AffineLoads *loads = &pack->loads;
  DriveStateLanes state;
  sense(y, pack->kind.senses, &state);
  const Vecs shaking = vecs_sub(load_at(k->gravity, &loads->gravity_drive, t, NULL), k->gravity);
  const Vecs force = vecs_add(load_at(loads->force, &loads->force_drive, t, &state),
                              vecs_scaled(1 / k->per_mass, shaking));
  const Vecs torque = load_at(loads->torque, &loads->torque_drive, t, &state);
  sum->force = vecs_add(sum->force, force);
  sum->moment = mats_add(sum->moment, mats_hat(vecs_scaled(lanes_all(0.5), torque)));
  sum->power += vecs_dot(force, vecs_load(state.velocity)) +
                vecs_dot(torque, vecs_load(state.angular_velocity));
}
