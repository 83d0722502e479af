// The forces of the contacts under a law of force, at the world's `points` and `motions`.
#pragma once

#include "models/rigid/world.h"
#include "physics/contact/dashpots.h"

// Where the law is evaluated, beside the points.
typedef struct {
  double t;
  const double *springs; // The world's `width` numbers for each contact.
  double *rates;         // Gets the rates of those, unless it is NULL.
  double step;           // As in ContactPoints.
} LawMoment;

// Sets the world's `pressed`.
Objection loads_press(RigidWorld *world, const LawMoment *moment);
// Sets that, and then the world's `loads`.
Objection loads_find(RigidWorld *world, const LawMoment *moment);
// After `loads_press`: the normal force of the pair over that of its contacts. See pair_terms.
double loads_share(RigidWorld *world, const RigidPair *pair);

// All that the law must know of a point, but for its springs.
void loads_place_point(const RigidWorld *world, const RigidPair *pair, const PairPoint *at,
                       ContactPoint *point);

// The pair's contacts as one mass on one spring.
Encounter loads_encounter(const RigidWorld *world, const RigidPair *pair, double t,
                          const double *y);
