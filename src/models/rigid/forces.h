// The motion under a law of force, with events: an ODE between the moments when a point meets or
// leaves another member, or its friction breaks loose or takes hold.
#pragma once

#include "models/rigid/world.h"

Objection forces_rate(void *self, double t, const double *y, double *ydot);
double forces_guards(RigidWorld *world, double t, const double *y, double *guards);
Jump forces_jump(RigidWorld *world, double t, double *y);
// Sets the world's `loads`.
Objection forces_find_loads(RigidWorld *world, double t, const double *y);

// NULL, or why the case must end: the contact's shapes are about to pass through each other.
Objection forces_check_depth(const RigidWorld *world, size_t contact);
