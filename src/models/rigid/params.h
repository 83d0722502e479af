#pragma once

#include "physics/contact/params.h"
#include "physics/scene/scene.h"

enum { RIGID_SPHERE, RIGID_BOX, RIGID_MESH, RIGID_CYLINDER, RIGID_CAPSULE };
enum { SUPPORT_PLANE, SUPPORT_MESH };
enum { STEPPING_AUTO, STEPPING_EVENTS, STEPPING_TIME };

typedef struct {
  int shape, support, stepping;
  double radius, length, edges[3];
  const void *mesh, *obstacle; // Each is a ShapeMesh.
  double mesh_scale;
  double density, mass, moment_of_inertia[3];
  double gravity[3], applied_force[3], applied_torque[3];
  const Drive *gravity_drive, *applied_force_drive, *applied_torque_drive;
  ContactParams contact;
  double initial_position[3], initial_gap;
  double initial_rotation[3], initial_velocity[3], initial_angular_velocity[3];
  int count, scatter_seed;
  double lattice_x, lattice_y, spacing[3], scatter;
  Scene scene;
} RigidParams;

// An obstacle's own material. What it does not give is NaN.
typedef struct {
  ObstacleKeys form;
  double young_modulus, poisson_ratio, stiffness, restitution;
  double static_friction, dynamic_friction, rolling_friction, spinning_friction;
} RigidObstacleKeys;

extern const Param rigid_params[], rigid_obstacle_keys[];

int rigid_check(const void *params, const char **culprit, Error *err);
