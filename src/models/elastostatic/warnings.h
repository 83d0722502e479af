// The limits of the model's validity.
#pragma once

#include "models/elastostatic/equilibrium.h"

extern const char *const elastic_warnings[];

// Returns a bit for each limit that the equilibrium at time t is beyond.
unsigned elastic_find_warnings(Statics *statics, double t);
// The same for the limits of boundary elements alone.
unsigned elastic_boundary_warnings(const Statics *statics, Equilibrium *equilibrium);
