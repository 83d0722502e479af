// The equations of motion under a law of force, in lanes. In loads.c the lanes hold four contacts
// of one case, and in pack.c they hold four cases.
#pragma once

#include "models/rigid/world.h"
#include "physics/contact/law_lanes.h"

typedef struct {
  Vecs acceleration, roll_axis, residue[2];
  Lanes per_mass;
} RateConstants;

INLINE RateConstants rate_constants(const RigidBody *body, Vec3 free_acceleration) {
  return (RateConstants){vecs_all(free_acceleration),
                         vecs_all(body->roll_axis),
                         {vecs_all(body->residue[0]), vecs_all(body->residue[1])},
                         lanes_all(1 / body->kind->mass)};
}

INLINE Vecs tangentials(Vecs a, Vecs normal) {
  return vecs_sub(a, vecs_scaled(vecs_dot(a, normal), normal));
}

// Makes a speed of rolling from an angular velocity, or a torque from a force of rolling friction.
INLINE Vecs levered(const ContactLaw *law, Lanes radius, Vecs normal, Vecs a) {
  return vecs_mix(radius * law->rolling_share, a,
                  radius * (law->spinning_share - law->rolling_share) * vecs_dot(a, normal),
                  normal);
}

// The velocity is that of the first body's point over the second.
INLINE void place_points(Vecs normal, Lanes gap, Vecs velocity, ContactPoints *points) {
  points->overlap = -gap;
  points->separation = vecs_dot(normal, velocity);
  points->normal = normal;
  points->speed[SLIDING] = tangentials(velocity, normal);
  points->speed[ROLLING] = (Vecs){0};
}

// The rates of one body's unknowns. `spin_rate` is what Euler's equations make of the torque.
INLINE void body_rates(const RateConstants *body, const Lanes *y, Vecs force, Vecs spin_rate,
                       Lanes *ydot) {
  const Vecs acceleration = vecs_add(body->acceleration, vecs_scaled(body->per_mass, force));
  pose_rates(body->roll_axis, y, vecs_load(y + Y_VELOCITY), vecs_load(y + Y_SPIN), ydot);
  vecs_store(vecs_sub(acceleration, body->residue[0]), ydot + Y_VELOCITY);
  vecs_store(vecs_sub(spin_rate, body->residue[1]), ydot + Y_SPIN);
}
