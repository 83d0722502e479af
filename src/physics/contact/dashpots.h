// The damping that the study leaves to the law. It follows the mass, the speed and the number of
// points of each impact.
#pragma once

#include "physics/contact/law.h"

// The contact of two shapes, as one mass on one spring.
typedef struct {
  double mass;           // kg: what each point must stop, at a weight of 1
  double speed, overlap; // m/s and m, of the fastest and of the deepest point
  double gravity, pull;  // m/s2: all that acts on the bodies, and the part that presses
  double tolerance;
} Encounter;

// Whether it has too little energy to do more than shake a body that its weight holds down.
bool encounter_is_gentle(const ContactParams *params, const Encounter *encounter);

// For a contact at rest: takes the load that its overlap shows for its weight, if that is greater.
void encounter_bear_load(const ContactParams *params, Encounter *encounter);

// Call at every event. It sets the dashpots of friction.
void dashpots_follow(ContactLaw *law, const Encounter *encounter);
// Call when a point arrives. It sets the damping for `restitution`, unless a damping is given.
void dashpots_meet(ContactLaw *law, const Encounter *encounter);
