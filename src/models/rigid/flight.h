// The motion between contacts, in closed form.
#pragma once

#include "models/rigid/world.h"

// Call at each event. Tells whether the mode that begins in this state has a closed form.
bool rigid_take_off(RigidWorld *world, const double *y);
void rigid_fly(void *self, const double *start, double elapsed, double *y);
