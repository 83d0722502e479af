// The applied force and torque, a gravity that varies, and the motion that their formulas may read.
#pragma once

#include "models/affine/traction.h"

// Adds those loads to the contact's, and their power too. The value of gravity at time 0 is left
// out, since it has a potential.
void loads_add(const AffinePack *pack, const Lanes *t, const Lanes *y, AffineContact *sum);

// Fills in all parts of the state.
void affine_sense(void *self, double t, const double *y, size_t body, unsigned senses,
                  DriveState *sensed);
