// The limits of the model's validity.
#pragma once

#include "models/elastostatic/equilibrium.h"

extern const char *const elastic_warnings[];

// A bit for each that the equilibrium at time t is beyond.
unsigned elastic_find_warnings(Statics *statics, double t);
// The bits of those that concern boundary elements alone.
unsigned elastic_boundary_warnings(const Statics *statics, Equilibrium *equilibrium);
