// What can be observed of the sphere.
#pragma once

#include "base/model.h"

typedef struct {
  double position[3], velocity[3], angular_velocity[3], rotation[9], gap, gap_distance;
  double force[3], surface_force[3], kinetic_energy;
  double wall_correction_perp, wall_correction_par;
  double wall_correction_twist, wall_correction_roll, wall_coupling;
} NearWallSignals;

extern const Signal near_wall_signals[];

Objection near_wall_observe(void *self, double t, const double *y, const double *integrals,
                            unsigned needs, double *signals);
Frame near_wall_frame(void *self, Arena *arena);
void near_wall_place_nodes(void *self, double t, const double *y, double *positions);
