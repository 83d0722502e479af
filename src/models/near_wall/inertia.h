// Estimates of how far steady Stokes drag errs, because it leaves out the fluid's inertia. Each is
// a share of the motion.
#pragma once

#include "models/near_wall/dynamics.h"

// Of the response to the built-in oscillating loads, at the present place.
double oscillation_error(const StokesSphere *sphere, const SphereMotion *m);
// The same for loads of any course, from how they have swung so far. It must see each step in turn.
double swing_error(StokesSphere *sphere, const SphereMotion *m, double t);
// Of a sphere with inertia that starts in this motion, at the worst of the times that are stored.
double start_up_error(const StokesSphere *sphere, const SphereMotion *m);
// Of the present motion, from its Reynolds numbers.
double convection_error(const StokesSphere *sphere, const SphereMotion *m);
