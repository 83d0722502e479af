// The pairs that may touch, and the contacts that they hold. All here works on the members as they
// were last placed.
#pragma once

#include "models/rigid/world.h"

enum { MAX_MESH_CONTACTS = 1024 }; // Of one sphere on a mesh.

// Makes a pair, in the memory of `spare` unless that is NULL.
RigidPair *contacts_pair_up(RigidWorld *world, RigidPair *spare, int first, int second);

typedef bool TouchTest(const RigidWorld *world, const RigidPair *pair, const PairPoint *point);
// Makes contacts of the points whose gap is `reach` or less, and that pass the test, if there is
// one. Sets the world's `points`. Its `memory` gets what each contact had in `memory`, or zeros.
void contacts_renew(RigidWorld *world, double reach, TouchTest *keeps, const double *memory);

// NULL, or why the contacts are too many.
Objection contacts_check(RigidWorld *world);
// Call this at the end of an event. It notes the gaps from which the guards count.
void contacts_anchor(RigidWorld *world);
// The part of the guards that all laws share. Returns the time within which none can dip unseen.
double contacts_watch(RigidWorld *world, double t, const double *y, double *guards);

// Notes each body's acceleration since the last call or event. Under impulses it also notes any
// jump of a velocity, which only a jam can cause.
void contacts_follow_velocities(RigidWorld *world, double t);

// Sets the world's `points`. Of a ball's point on the plane only the gap changes, and that is the
// height in its state. This is called at every step.
INLINE void contacts_follow(RigidWorld *w) {
  if (w->is_ball && w->contacts.count) {
    w->points.items->gap = w->motions->position[2];
    return;
  }
  FOR_EACH_PAIR (pair, w->active)
    pair_follow(PLACED(w, pair), w->points.items + pair->from);
}

// False only if the gap of two members exceeds `reach`. It judges by the spheres round them.
INLINE bool members_are_near(const RigidWorld *w, int first, int second, double reach) {
  const Vec3 offset = place_of(&w->motions[first]) - place_of(&w->motions[second]);
  const CollisionShape *other = member_shape(w, second);
  const double most = (1 + 1e-6) * (kind_of(w, first)->shape.size + other->size) + reach;
  return other->kind == SHAPE_PLANE ? dot(offset, other->normal) <= most
                                    : most > 0 && dot(offset, offset) <= most * most;
}
INLINE bool pair_is_near(const RigidWorld *w, const RigidPair *pair, double reach) {
  return members_are_near(w, pair->first, pair->second, reach);
}

INLINE double separation_at(const RigidWorld *w, const RigidPair *pair, const PairPoint *point) {
  return dot(point->normal,
             point_velocity(point, &w->motions[pair->first], &w->motions[pair->second]));
}

// The radius by which rolling friction counts: the distance from the nearer centre of a body.
INLINE double rolling_radius(const RigidWorld *w, const RigidPair *pair, const PairPoint *point) {
  const double own = dot(point->arm[0], point->arm[0]);
  return sqrt(is_body(w, pair->second) ? at_most(dot(point->arm[1], point->arm[1]), own) : own);
}

// One over the mass that a push on the pair meets. The torque per newton is about the first body.
INLINE double pair_mobility(const RigidWorld *w, const RigidPair *pair, Vec3 force, Vec3 torque) {
  const BodyMotion *a = &w->motions[pair->first], *b = &w->motions[pair->second];
  const double own = mobility(kind_of(w, pair->first), a, force, torque);
  return is_body(w, pair->second) ? own + mobility(kind_of(w, pair->second), b, force,
                                                   torque + cross(place_of(a) - place_of(b), force))
                                  : own;
}
