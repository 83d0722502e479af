// The motion under the impulse law, with events.
//
// Impacts are events. Between them, the points that stay in contact are held there by the same
// solver, in the time steps of Moreau (1988). Those have an answer even where forces have none
// (Painleve's paradox), and the engine extrapolates them to high order.
#pragma once

#include "models/rigid/world.h"

Objection impulses_step(void *self, double t, double h, double *y, Stride *stride);
double impulses_guards(RigidWorld *world, double t, const double *y, double *guards);
Jump impulses_jump(RigidWorld *world, double t, double *y);
// Sets the forces of the world's `loads` to those of lasting contact. Impacts have no force.
Objection impulses_find_loads(RigidWorld *world, double t, const double *y);
