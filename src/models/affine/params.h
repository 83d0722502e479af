// What a study can set.
#pragma once

#include "physics/scene/scene.h"

enum { AFFINE_ELLIPSOID, AFFINE_BOX, AFFINE_MESH };
enum { DRIVE_FROZEN, DRIVE_COUPLE, DRIVE_CONTRACTION, DRIVE_RIGID };
enum { VOLUME_FIXED, VOLUME_FREE };
enum { AFFINE_VISCOUS, AFFINE_COULOMB, AFFINE_BOTH };

typedef struct {
  int shape;
  double semi_axes[3], edges[3];
  const void *mesh; // a Solid
  double mesh_scale;

  double density, c1, c2, viscosity, remodel_viscosity;

  int drive;
  double frequency, log_stretch[3], spin[3];
  double couple_offset[9], couple_amplitude[9];
  int volume;

  double gravity[3], applied_force[3], applied_torque[3];
  double rest_gap, repulsion_pressure, gap_damping, viscous_friction, dynamic_friction;
  int friction_law;
  double adhesion_pressure, adhesion_gap, impact_threshold;
  int repulsion_exponent, gap_damping_exponent, viscous_friction_exponent, adhesion_exponent;

  double initial_gap, initial_position[3], initial_rotation[3];
  double initial_velocity[3], initial_angular_velocity[3];

  const Drive *log_stretch_drive, *couple_offset_drive, *couple_amplitude_drive;
  const Drive *gravity_drive, *applied_force_drive, *applied_torque_drive;
  Scene scene;
} AffineParams;

extern const Param affine_params[], affine_plane_keys[];

// The parameters of the one body, with the values that a scene gives it.
static inline const AffineParams *affine_body_params(const AffineParams *params) {
  return params->scene.bodies.items[0].values;
}

int affine_check(const void *params, const char **culprit, Error *err);
