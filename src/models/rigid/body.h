// One rigid body: its constants, its part of the state, and its motion without contacts.
#pragma once

#include "base/lane_algebra.h"
#include "models/rigid/params.h"
#include "physics/collision/pair.h"
#include "physics/contact/impulse.h"

// A body's unknowns. The rotation is a quaternion, scalar first, of any length, followed by a turn
// about the body's `roll_axis`.
enum { Y_POSITION = 0, Y_ROTATION = 3, Y_ROLL = 7, Y_VELOCITY = 8, Y_SPIN = 11, Y_BODY = 14 };

// What gravity and the applied loads do, in m s-2 and N m.
typedef struct {
  Vec3 acceleration, torque;
} FreeLoad;

// A body of the scene as the study lists it. It stands for `params.count` equal bodies.
typedef struct {
  RigidParams params; // With the automatic values filled in.
  const SceneItem *item;
  size_t first; // The index of the first of those bodies.

  CollisionShape shape; // About the centre of mass.
  double mass;
  Mat3 inertia, inverse_inertia;
  bool is_isotropic;      // Whether the inertia is.
  bool is_uniform_sphere; // The rotation of such a body has no effect on its motion.
  double swing;           // m: the farthest point that a turn can bring nearer to anything.

  FreeLoad load; // At the start, and for ever unless it `is_driven`.
  bool is_driven;
  double most_pull; // m s-2: a bound on the acceleration, as far as that is known beforehand.

  bool has_height; // Whether `initial_gap` has placed it.
  Mesh drawn;
} BodyKind;

// See flight.c.
typedef struct {
  Vec3 precession, twirl; // rad/s
  bool turns;             // Whether the quaternion changes.
} RigidFlight;

typedef struct {
  const BodyKind *kind;
  // A uniform sphere's turn about this axis is kept as an angle, so that rolling needs no steps for
  // each revolution. It is 0 for any other body.
  Vec3 roll_axis;
  Vec3 residue[2]; // What rounding has left of the accelerations of a start in equilibrium.
  RigidFlight flight;
  size_t ncontacts;

  // Of the latest accepted step.
  Vec3 last_velocity, last_acceleration;
  Vec3 jam_impulse; // N s, of a jam that the next event must report.
} RigidBody;

// Makes the shape and the inertia. `load` and `most_pull` lack what depends on the motion.
void body_kind_create(BodyKind *kind, const SceneItem *item, Arena *arena);

void body_sense(const BodyMotion *motion, DriveState *state);
// The motion must have its true rotation.
void body_find_load(const BodyKind *kind, double t, const BodyMotion *motion, FreeLoad *load);

INLINE Vec3 place_of(const BodyMotion *motion) {
  return motion->datum + motion->position;
}

INLINE Mat3 quaternion_rotation(const double *y) {
  const double w = y[Y_ROTATION];
  const Vec3 v = vec3_load(y + Y_ROTATION + 1);
  const double squares = dot(v, v), twice = 2 / (w * w + squares);
  const Mat3 turn = add(scaled(w, hat(v)), sub(outer(v, v), isotropic(squares)));
  return add(isotropic(1), scaled(twice, turn));
}

// With the roll, which only outputs and the formulas of loads need.
INLINE Mat3 true_rotation(const RigidBody *body, const double *y) {
  const Mat3 turn = quaternion_rotation(y);
  return y[Y_ROLL] != 0 ? mul(rotation(y[Y_ROLL] * body->roll_axis), turn) : turn;
}

// Leaves the datum as it is, and so too the rotation of a uniform sphere.
INLINE void body_unpack(const BodyKind *kind, const double *y, BodyMotion *motion) {
  motion->position = vec3_load(y + Y_POSITION);
  motion->velocity = vec3_load(y + Y_VELOCITY);
  motion->spin = vec3_load(y + Y_SPIN);
  if (!kind->is_uniform_sphere)
    motion->rotation = quaternion_rotation(y);
}

// `motion` is what `body_unpack` has made of y.
INLINE FreeLoad free_load(const RigidBody *body, double t, const double *y,
                          const BodyMotion *motion) {
  if (!body->kind->is_driven)
    return body->kind->load;
  BodyMotion seen = *motion;
  FreeLoad load;
  if (body->kind->is_uniform_sphere)
    seen.rotation = true_rotation(body, y);
  body_find_load(body->kind, t, &seen, &load);
  return load;
}

// The rates of the position and the rotation, at this velocity and angular velocity. The quaternion
// follows what the roll leaves of the spin, as seen before the roll.
INLINE void pose_rates(Vecs roll_axis, const Lanes *y, Vecs velocity, Vecs spin,
                       Lanes rate[Y_VELOCITY]) {
  const Lanes w = y[Y_ROTATION], roll = y[Y_ROLL], roll_rate = vecs_dot(spin, roll_axis);
  const Vecs v = vecs_load(y + Y_ROTATION + 1);
  spin = vecs_sub(spin, vecs_scaled(roll_rate, roll_axis));
  const Mask is_turned = (roll != 0) & (vecs_dot(spin, spin) > 0);
  if (lanes_any(is_turned)) {
    const SinCos angle = lanes_sincos_turns(roll * (-0.5 / M_PI));
    spin = vecs_select(is_turned, vecs_mix(angle.cos, spin, angle.sin, vecs_cross(roll_axis, spin)),
                       spin);
  }
  vecs_store(velocity, rate + Y_POSITION);
  rate[Y_ROLL] = roll_rate;
  rate[Y_ROTATION] = -0.5 * vecs_dot(spin, v);
  vecs_store(vecs_scaled(lanes_all(0.5), vecs_add(vecs_scaled(w, spin), vecs_cross(spin, v))),
             rate + Y_ROTATION + 1);
}

// Shifts and turns the body by a share of the way, to first order.
INLINE void pose_move(const RigidBody *body, double *y, const Vec3 way[2], double share) {
  Lanes pose[Y_VELOCITY], rate[Y_VELOCITY];
#pragma GCC unroll 8
  for (int i = 0; i < Y_VELOCITY; i++)
    pose[i] = lanes_all(y[i]);
  pose_rates(vecs_all(body->roll_axis), pose, vecs_all(way[0]), vecs_all(way[1]), rate);
#pragma GCC unroll 8
  for (int i = 0; i < Y_VELOCITY; i++)
    y[i] += share * rate[i][0];
}

// A tensor of the body's own axes, such as its inertia, in the world's.
INLINE Mat3 in_world(const BodyKind *kind, const BodyMotion *motion, Mat3 own) {
  return kind->is_isotropic ? own : mul_nt(mul(motion->rotation, own), motion->rotation);
}

// One over the mass that a push meets, which has this force and torque per newton.
INLINE double mobility(const BodyKind *kind, const BodyMotion *motion, Vec3 force, Vec3 torque) {
  const Vec3 own_torque = apply_t(motion->rotation, torque);
  return dot(force, force) / kind->mass + dot(own_torque, apply(kind->inverse_inertia, own_torque));
}

// Euler's equations.
INLINE Vec3 spin_rate(const BodyKind *kind, const BodyMotion *motion, Vec3 torque) {
  if (kind->is_isotropic)
    return kind->inverse_inertia.row[0][0] * torque;
  const Vec3 own_spin = apply_t(motion->rotation, motion->spin);
  const Vec3 own_torque =
      apply_t(motion->rotation, torque) - cross(own_spin, apply_t(kind->inertia, own_spin));
  return apply(motion->rotation, apply_t(kind->inverse_inertia, own_torque));
}
