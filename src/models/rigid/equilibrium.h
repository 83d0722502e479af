// The start of bodies that are set down, which touch with no normal speed.
#pragma once

#include "models/rigid/world.h"

// Takes a state in which they just touch, and sinks them in until the springs of their contacts
// carry the loads. They may slide, roll or tip from there, but do not vibrate. Sets the world's
// contacts and their `memory`. A pair that has a normal speed, or that nothing presses, stays as it
// is.
void equilibrium_find(RigidWorld *world, double *y);

// For the jump at t = 0, once it has renewed the contacts: whether the pair's are critically
// damped.
bool equilibrium_is_calm(const RigidWorld *world, const RigidPair *pair);
