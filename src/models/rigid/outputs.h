#pragma once

#include "base/model.h"

// Of all bodies, of those of one item, or of an obstacle.
typedef struct {
  double position[3], velocity[3], gap, penetration, force[3], kinetic_energy;
  double rotation[9], angular_velocity[3], momentum[3], angular_momentum[3];
} RigidSignals;
enum { RIGID_SIGNALS = sizeof(RigidSignals) / sizeof(double) };

extern const Signal rigid_signals[], rigid_body_signals[], rigid_obstacle_signals[];

Objection rigid_observe(void *self, double t, const double *y, const double *integrals,
                        unsigned needs, double *signals);
Objection rigid_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                             unsigned needs, double *signals);
void rigid_sense(void *self, double t, const double *y, size_t item, unsigned senses,
                 DriveState *state);
Frame rigid_frame(void *self, Arena *arena);
void rigid_place_nodes(void *self, double t, const double *y, double *positions);
