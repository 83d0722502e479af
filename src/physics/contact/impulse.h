// The impulses on rigid bodies at several points at once: none pulls, none acts at a point that
// then separates, and friction obeys Coulomb's law at the velocities that result.
//
// There are two solvers. Newton's method (impulse.c) is exact, and suits a few bodies. Sweeps over
// the contacts (impulse_sweeps.c) are approximate, and their cost grows only with their number.
#pragma once

#include "base/list.h"
#include "physics/contact/law.h"

// Rigid contacts leave their shares open when there are more of them than the bodies have freedoms,
// yet the torque of friction depends on the shares. So under Newton's method each point yields a
// little, as a very stiff damper. This is the speed at which it creeps, over its impulse per mass.
#define CONTACT_GIVE 1e-8

// A motion is a velocity and then an angular velocity. All is in the world's axes.
typedef struct {
  double mass;
  Mat3 inertia, inverse_inertia;
  Vec3 motion[2];
  // The change of the motion without the impulses, and the result with them. They are kept apart
  // from the motion, so that a contact at rest has no large terms to cancel.
  Vec3 unhindered[2], change[2];
  int slot; // For the solvers.
} ImpulseBody;

// The friction of one channel.
typedef struct {
  double holding, slipping; // The coefficients of static and of sliding friction.
  double coefficient;       // The one that applies.
  bool was_at_rest;         // Where both sticking and slipping obey the laws, it then sticks.
  Vec3 impulse;             // The result, in N s. Sweeps start from it.

  // For the solvers.
  bool slips;
  Vec3 before, direction;
  double turning; // kg: the impulse across the direction, per speed across it.
} Disc;

// A point of contact. Its impulses act on the first body, and their opposites on the second.
typedef struct {
  ImpulseBody *bodies[2]; // The second is NULL for an obstacle.
  Vec3 normal, arm[2];    // Towards the first body; from the centres of mass to the point.
  Vec3 drift;             // The velocity of an obstacle.
  double weight;          // Of its dampers, at most 1.
  double slack;           // m/s: it may approach this fast, because it has a gap.
  double preload;         // N s: a normal impulse that acts in any case.
  double impulse;         // The result: the normal impulse, with the preload. Sweeps start from it.
  Disc discs[CHANNELS];
  double rolling_arm, spinning_arm; // m: see `constraint_lever`.

  // For impacts.
  const void *pair; // The points of one pair of shapes follow each other, and strike together.
  double restitution;
  bool is_struck; // Whether its pair approaches, in the present round.
  Vec3 total;     // N s: the sum of the impulses that have been applied.

  // For the solvers.
  double before, separation, mass, slip_mass;
  Vec3 response; // The change of the point's velocity per normal impulse.
  bool presses;
  Vec3 gains[CHANNELS], trends[CHANNELS]; // See impulse_sweeps.c.
} Constraint;

typedef LIST(Constraint *) ConstraintGroup;

// The bodies that constraints refer to, and the room in which the solvers work.
typedef struct {
  Arena *arena;
  ImpulseBody *bodies;
  size_t nbodies;
  double tolerance;   // m/s. If it is 0, Newton's method is used; else sweeps end at this residual.
  int more_sweeps;    // They may be so many more than usual.
  bool has_converged; // Whether the latest sweeps have gone far below it.

  ConstraintGroup island;
  LIST(ImpulseBody *) members;
  LIST(double) system;
  LIST(int) sets;
} ImpulseSolver;

// Finds the impulses of the group, and the `change` of every body. False if none were found.
bool impulses_solve(ImpulseSolver *solver, const ConstraintGroup *group);
// The same by sweeps. `impulses_solve` calls it if the solver has a tolerance. The result is
// its `has_converged`.
bool impulses_sweep(Constraint *const *constraints, size_t count, double tolerance, int more);

// Sets each `change` to the least move and turn that opens each constraint by its `slack`, which is
// here a length. It is right to four digits.
void impulses_close_gaps(ImpulseSolver *solver, const ConstraintGroup *group);

INLINE Vec3 tangential(Vec3 a, Vec3 normal) {
  return a - dot(a, normal) * normal;
}

// Makes a speed of rolling from an angular velocity, or a torque from a force of rolling friction.
INLINE Vec3 constraint_lever(const Constraint *c, Vec3 a) {
  return c->rolling_arm * a + (c->spinning_arm - c->rolling_arm) * dot(a, c->normal) * c->normal;
}

// The velocity of the point on the first body over the second, and likewise the angular velocity.
// They are those of the bodies' motions, or of their changes.
INLINE void constraint_relate(const Constraint *c, bool of_change, Vec3 relative[2]) {
  const Vec3 *own = of_change ? c->bodies[0]->change : c->bodies[0]->motion;
  relative[0] = own[0] + cross(own[1], c->arm[0]);
  relative[1] = own[1];
  if (c->bodies[1]) {
    const Vec3 *other = of_change ? c->bodies[1]->change : c->bodies[1]->motion;
    relative[0] -= other[0] + cross(other[1], c->arm[1]);
    relative[1] -= other[1];
  } else if (!of_change) {
    relative[0] -= c->drift;
  }
}

typedef struct {
  double separation;
  Vec3 slip[CHANNELS];
} ContactSpeeds;

INLINE ContactSpeeds constraint_speeds(const Constraint *c, bool of_change) {
  Vec3 relative[2];
  constraint_relate(c, of_change, relative);
  const double separation = dot(c->normal, relative[0]);
  return (ContactSpeeds){
      separation,
      {relative[0] - separation * c->normal,
       c->discs[ROLLING].holding > 0 ? constraint_lever(c, relative[1]) : vec3(0, 0, 0)}};
}

// Notes the speeds of the bodies' motions, to which a solver adds those of the changes.
INLINE void constraint_start(Constraint *c) {
  const ContactSpeeds speeds = constraint_speeds(c, false);
  c->before = speeds.separation + c->slack;
  for (Channel channel = 0; channel < CHANNELS; channel++)
    c->discs[channel].before = speeds.slip[channel];
}
