#pragma once

#include "base/model.h"

typedef struct {
  double position[3], velocity[3], gap, penetration, force[3], kinetic_energy;
  double rotation[9], angular_velocity[3];
} RigidSignals;

extern const Signal rigid_signals[];

Objection rigid_observe(void *self, double t, const double *y, const double *integrals,
                        unsigned needs, double *signals);
Frame rigid_frame(void *self, Arena *arena);
void rigid_place_nodes(void *self, double t, const double *y, double *positions);
