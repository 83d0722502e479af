// What a study can set.
#pragma once

#include "base/drive/drive.h"

#define ATOMIC_GAP 1.65e-10 // m: surfaces in molecular contact
#define NODE_STIFFNESS 1e-6 // N/m: the default of MIME's node
#define DEEPEST_OVERLAP 0.1 // radii

enum { DRAG_EXACT, DRAG_FIRST_ORDER };
enum { CHANNEL_NONE, CHANNEL_SLIT, CHANNEL_TUBE };

typedef struct {
  double radius, density, viscosity, fluid_density;
  int drag, inertial;

  double wall_position;
  int wall_normal_axis, wall_side, channel;
  double channel_width;

  double contact_stiffness, contact_smoothing, roughness;
  double hamaker_constant, sphere_potential, wall_potential;
  double salt_concentration, relative_permittivity, temperature;

  double gravity[3], applied_force[3], applied_torque[3];
  double force_amplitude[3], torque_amplitude[3], frequency, shear_rate[3];
  double magnetic_moment[3], magnetic_field[3];
  const Drive *gravity_drive, *applied_force_drive, *applied_torque_drive;
  const Drive *force_amplitude_drive, *torque_amplitude_drive, *shear_rate_drive;
  const Drive *magnetic_moment_drive, *magnetic_field_drive;

  double initial_gap, initial_position[3], initial_rotation[3];
  double initial_velocity[3], initial_angular_velocity[3];
} NearWallParams;

extern const Param near_wall_params[];

// The vectors that a study may drive. The first three push the sphere, and the next two turn it.
typedef enum {
  SPHERE_GRAVITY,
  SPHERE_FORCE,
  SPHERE_FORCE_AMPLITUDE,
  SPHERE_TORQUE,
  SPHERE_TORQUE_AMPLITUDE,
  SPHERE_SHEAR,
  SPHERE_MOMENT,
  SPHERE_FIELD,
  NSPHERE_LOADS
} SphereLoadName;

typedef struct {
  const char *names[3];
  const double *values; // At time 0.
  const Drive *drive;
} SphereLoad;

static inline bool near_wall_load_turns(SphereLoadName name) {
  return name == SPHERE_TORQUE || name == SPHERE_TORQUE_AMPLITUDE;
}

SphereLoad near_wall_load_of(const NearWallParams *p, SphereLoadName name);
// Returns a bit for each component of that load that is not always zero.
unsigned near_wall_components(const NearWallParams *p, SphereLoadName name);
// Returns a bit for each axis about which the sphere may spin, unless it is magnetic.
unsigned near_wall_spin_axes(const NearWallParams *p);

int near_wall_check(const void *params, const char **culprit, Error *err);

// To the first wall, from whichever parameter gives it.
double near_wall_initial_gap(const NearWallParams *p);

// The gap at which the wall is solid: 0, or less if the contact is a spring, or minus infinity.
double near_wall_least_gap(const NearWallParams *p);
