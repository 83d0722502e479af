// What can be observed of the body.
#pragma once

#include "base/model.h"

typedef struct {
  double position[3], velocity[3], gap, force[3], kinetic_energy;
  double rotation[9], angular_velocity[3];
  double deformation[9], deformation_rate[9], relaxed_shape[9], pressure, couple[9];
  double elastic_energy, drive_work, dissipation, energy_error;
} AffineSignals;

enum { INTEGRAL_DRIVE, INTEGRAL_LOSS, INTEGRAL_AREA, AFFINE_INTEGRALS };

extern const Signal affine_signals[];
extern const SceneForm affine_scene;

Objection affine_integrands(void *self, double t, const double *y, double *rates);
Objection affine_observe(void *self, double t, const double *y, const double *integrals,
                         unsigned needs, double *signals);
Objection affine_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                              unsigned needs, double *signals);
Frame affine_frame(void *self, Arena *arena);
void affine_place_nodes(void *self, double t, const double *y, double *positions);
void affine_place_relaxed_nodes(void *self, double t, const double *y, double *positions);
