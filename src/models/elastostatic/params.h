// The parameters of the elastostatic model, and the keys of its regions and obstacles.
#pragma once

#include "physics/mesh/volume.h"
#include "physics/scene/scene.h"

enum { FEM, CONDENSED, BEM };

typedef struct {
  int discretization;
  VolumeShape volume;
  const void *mesh; // a MeshFile
  double mesh_scale, initial_gap;
  double young_modulus, poisson_ratio, density, gravity[3];
  const Drive *gravity_drive;
  Scene scene;
} ElasticParams;

typedef struct {
  Selector selector;
  int fixed, measured;
  double displacement[3], displacement_gradient[9], pressure, force[3];
  const Drive *displacement_drive, *displacement_gradient_drive, *pressure_drive, *force_drive;
  double young_modulus, poisson_ratio, density;
} ElasticRegionKeys;

static inline bool region_has_material(const ElasticRegionKeys *keys) {
  return !isnan(keys->young_modulus) || !isnan(keys->poisson_ratio) || !isnan(keys->density);
}

typedef struct {
  ObstacleKeys keys;
  int measured;
} ElasticObstacle;

extern const Param elastic_params[];
extern const SceneForm elastic_scene;

int elastic_check(const void *params, const char **culprit, Error *err);

// The parameters, with the body's own in their place.
static inline const ElasticParams *body_params(const ElasticParams *params) {
  return params->scene.bodies.items[0].values;
}
