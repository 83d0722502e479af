// The law of contact between two members, which follows from the materials of both.
#pragma once

#include "models/rigid/world.h"

// Sets the world's `law` and its default stiffness. The bodies must be at their start.
void material_prepare(RigidWorld *world);
// The first member is a body.
RigidInterface *material_interface(RigidWorld *world, int first, int second);
// Fills in the automatic values that a result stores: those of the first body's first pair.
void material_report(RigidWorld *world, ContactParams *reported);
