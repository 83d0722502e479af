// The loads that follow time or the motion. Those that are steady are in the nodes' `load`.
#pragma once

#include "physics/deformable/nodes.h"

// The centre of mass of a body and its velocity, at `nodes->now`.
void driven_loads_sense(const Nodes *nodes, int body, DriveState *state);
// Adds the driven loads at `nodes->now` to the forces.
void driven_loads_add(const Nodes *nodes, double t, Vec3 *forces);
// The sum of the greatest magnitudes that they take, in N. One that follows the motion counts as it
// is at the start.
double driven_loads_greatest(const Nodes *nodes);
