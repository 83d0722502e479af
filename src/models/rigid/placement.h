// Where the bodies start, and whether that makes sense.
#pragma once

#include "models/rigid/world.h"

// Fills in the world's `start` and the bodies' motions, and the kinds' automatic parameters.
void placement_make(RigidWorld *world);

// How far the body can fall from its start before it lands on, or is past, the obstacles of that
// shape. It is 0 if there are none.
double placement_height(const RigidWorld *world, int body, ShapeKind shape);

// Refuses a start at which two members overlap.
int rigid_inspect(const void *params, const char **culprit, Error *err);

// For the start of a lone body on the parameter `obstacle`, which is not refused: whether this
// overlap is one that the user cannot have meant.
bool placement_throws(const RigidWorld *world, const RigidPair *pair, double overlap);
// Whether a lone body has never touched a lone mesh, and now never can.
bool placement_has_missed(const RigidWorld *world);
