// The motion of many bodies, by time steps of second order that pass over touches without locating
// them. The cost of a step grows about as the number of bodies does.
#pragma once

#include "models/rigid/world.h"
#include "physics/collision/neighbours.h"

typedef struct RigidMarch {
  BroadPhase phase;
  CollisionShape *shapes; // Of the members.
  RigidPairs spare, kept;
  RigidPairs costly; // Those of the world's pairs that are not searched at every step.
  double thickness;  // m: half the least width of any body.
  double margin;     // m: the world's pairs were all within this of touching.
  double travel;     // m: no point has moved farther since then.

  double refinement;   // Of the steps. It is 1 at the default tolerance.
  double speed, pull;  // m/s and m s-2: the greatest of any point, and of any body's loads.
  double step;         // s: the next.
  double stable_step;  // s: the longest that the springs and dashpots of the contacts allow.
  double *frequencies; // Room for two numbers for each member.
  double inertia;      // The least mass per stiffness of any pair, in SI units.
  double exponent;     // Of the overlap in that stiffness.
  double slowest;      // m/s: the least speed of impact for which steps are chosen.
  double routine_stiffness, damping; // Of the power law that stands for a routine; over critical.
  size_t steps;
  bool has_calm; // Whether contacts are still critically damped since the start.

  // The forces of the contacts on each member, at the start and the end of the latest step.
  double from, to;
  Vec3 *forces[2];
  Vec3 (*kicks)[2]; // Under a law of force, the accelerations of each body at the end.
  ContactMemory rates;
  Vec3 *blows; // Under impulses, those of the impacts within the step, which a jump reports.
  bool has_blows;
  bool is_unforeseen; // No step has looked ahead to this one: it is the first, or a drive switched.
} RigidMarch;

// Sets up the world and its layout for time steps.
void march_prepare(RigidWorld *world);
void march_commit(void *self, double t, const double *y);
Objection march_step(void *self, double t, double *h, double *y);
Jump march_jump(RigidWorld *world, double t, double *y);
// Sets the forces of the world's `loads`, at a time within the latest step.
void march_find_loads(RigidWorld *world, double t);

// Renews the contacts of the members as they were last placed. `elapsed` is the time since it last
// did.
void march_renew(RigidWorld *world, double reach, double elapsed);

// Each law has a file for the rest.
void march_fit_routine(RigidWorld *world);
double march_forces_pace(RigidWorld *world);
// Sets `forces[1]` and `kicks` for this state, whose springs lag by `lag`, in s.
Objection march_forces_press(RigidWorld *world, double t, double lag, const double *y);
Objection march_forces_step(RigidWorld *world, double t, double h, double *y);
void march_impulses_step(RigidWorld *world, double t, double h, double *y);

// Under impulses, points are looked at this many steps before they could touch.
#define MARCH_FORESIGHT 3.0
#define MARCH_GROWTH 1.05 // The most by which a step exceeds the one before.

// Turns a quaternion by this rotation vector, with an error of its seventh power.
INLINE void march_turn(double *y, Vec3 turn) {
  const double squares = dot(turn, turn), w = y[Y_ROTATION];
  const Vec3 half = (0.5 + squares * (1.0 / 24 + squares * (1.0 / 240))) * turn;
  const Vec3 v = vec3_load(y + Y_ROTATION + 1), next = v + w * half + cross(half, v);
  const double first = w - dot(half, v), per_length = 1 / sqrt(first * first + dot(next, next));
  y[Y_ROTATION] = per_length * first;
  vec3_store(per_length * next, y + Y_ROTATION + 1);
}

// Lets a body move freely for a time, by the midpoint rule. It keeps its angular momentum exactly.
INLINE void march_drift(const BodyKind *kind, double h, double *y) {
  Vec3 spin = vec3_load(y + Y_SPIN);
  vec3_store(vec3_load(y + Y_POSITION) + h * vec3_load(y + Y_VELOCITY), y + Y_POSITION);
  if (kind->is_isotropic) {
    march_turn(y, h * spin);
    return;
  }
  double start[4];
  memcpy(start, y + Y_ROTATION, sizeof start);
  Mat3 R = quaternion_rotation(y);
  const Vec3 momentum = apply(R, apply_t(kind->inertia, apply_t(R, spin)));
  for (int halves = 1; halves <= 2; halves++) {
    memcpy(y + Y_ROTATION, start, sizeof start);
    march_turn(y, 0.5 * halves * h * spin);
    R = quaternion_rotation(y);
    spin = apply(R, apply_t(kind->inverse_inertia, apply_t(R, momentum)));
  }
  vec3_store(spin, y + Y_SPIN);
}

// What a torque does to the angular velocity. The drift has the rest of Euler's equations.
INLINE Vec3 march_twist(const BodyKind *kind, const BodyMotion *motion, Vec3 torque) {
  if (kind->is_isotropic)
    return kind->inverse_inertia.row[0][0] * torque;
  return apply(motion->rotation, apply_t(kind->inverse_inertia, apply_t(motion->rotation, torque)));
}
