// One case of the rigid model: its constants, and the contacts of its present mode.
#pragma once

#include "contact/impulse.h"
#include "models/rigid/shape.h"
#include "models/rigid/support.h"

// The rotation is a quaternion, scalar first, of any length. The stretch of each contact's springs
// follows these.
enum { Y_POSITION = 0, Y_ROTATION = 3, Y_VELOCITY = 7, Y_SPIN = 10, Y_SPRINGS = 13 };

enum { GUARD_MEETS, GUARD_PARTS, GUARD_HOLD, GUARD_GRIP, GUARDS };

typedef struct {
  double blur;  // m: the rounding of a gap
  double graze; // m: a shallower touch may pass unseen
  double skin;  // m: under impulses, a point this near is in contact
  double still; // m/s: a point is at rest below this
  double dead;  // m/s: a slower impact does not rebound
  double rtol;
} Tolerances;

struct Body {
  RigidParams params;
  RigidShape shape;
  ContactLaw law;
  const Support *support;
  Layout *layout;
  Arena *arena;
  Vec3 gravity;
  double datum; // the height of the centre at first touch, so that small gaps keep their digits
  double speed; // typical
  Tolerances tolerance;
  size_t nsprings; // unknowns per contact

  Contact *contacts;
  size_t ncontacts, capacity;
  double floor;     // the clearance at which the mode ends: 0, but for rounding
  bool has_started; // the jump at t = 0 has been made
  bool was_resting; // the latest contact did not begin with an impact
  double approach;  // of the latest impact
  double last_time; // under impulses, of the latest step or event
  Vec3 last_velocity;

  // Room to work in, for `capacity` contacts.
  Touch *touches;
  Constraint *constraints;
  double *work;
  Contact *earlier;
  struct Candidate *candidates; // of the obstacle
  size_t ncandidates, candidate_room;
  struct Term *terms;
  size_t nterms, term_room;
  Mesh drawn;
};

void *rigid_create(void *params, double rtol, Arena *arena, Layout *layout);
void rigid_start(void *self, double *y);

// The part of the guards that all laws share. Returns the horizon.
double body_watch(Body *body, const Motion *motion, double *guards);
// Call once the contacts of a new mode are chosen.
void body_anchor(Body *body, const Motion *motion);
// As Support.find, into `touches`.
Objection body_find_touches(Body *body, const Motion *motion, double reach, size_t *count);

INLINE Motion motion_of(const double *y) {
  const double w = y[Y_ROTATION];
  const Vec3 v = vec3_load(y + Y_ROTATION + 1);
  const double squares = dot(v, v), twice = 2 / (w * w + squares);
  const Mat3 turn = add(scaled(w, hat(v)), sub(outer(v, v), isotropic(squares)));
  return (Motion){vec3_load(y + Y_POSITION), add(isotropic(1), scaled(twice, turn)),
                  vec3_load(y + Y_VELOCITY), vec3_load(y + Y_SPIN)};
}

// The same for the dynamics, to which the rotation of a uniform sphere is nothing.
INLINE Motion moving_as(const RigidShape *shape, const double *y) {
  if (shape->radius > 0 && shape->is_isotropic)
    return (Motion){vec3_load(y + Y_POSITION), isotropic(1), vec3_load(y + Y_VELOCITY),
                    vec3_load(y + Y_SPIN)};
  return motion_of(y);
}

// The rates of the position and the rotation, at this velocity and angular velocity.
INLINE void pose_rate(const double *y, const double motion[FREEDOMS], double rate[Y_VELOCITY]) {
  const Vec3 v = vec3_load(y + Y_ROTATION + 1), spin = vec3_load(motion + 3);
  vec3_store(vec3_load(motion), rate + Y_POSITION);
  rate[Y_ROTATION] = -dot(spin, v) / 2;
  vec3_store((y[Y_ROTATION] * spin + cross(spin, v)) / 2, rate + Y_ROTATION + 1);
}

// Euler's equations.
INLINE Vec3 spin_rate(const RigidShape *shape, const Motion *motion, Vec3 torque) {
  if (shape->is_isotropic)
    return shape->inverse_inertia.row[0][0] * torque;
  const Vec3 own_spin = apply_t(motion->rotation, motion->spin);
  const Vec3 own_torque =
      apply_t(motion->rotation, torque) - cross(own_spin, apply_t(shape->inertia, own_spin));
  return apply(motion->rotation, apply_t(shape->inverse_inertia, own_torque));
}
