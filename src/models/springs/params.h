// The parameters of the springs model.
#pragma once

#include "physics/deformable/keys.h"

enum { SPRINGS_SHEET, SPRINGS_BOX, SPRINGS_CHAIN, SPRINGS_MESH };
enum { FRACTURE_REMOVE, FRACTURE_SPLIT };

typedef struct {
  StageParams common;

  int shape, node_count[3];
  double edges[3], ripple_height, ripple_wavenumber[3];
  const void *mesh; // a Mesh
  double mesh_scale, density, thickness, mass;

  double spring_stiffness, shear_stiffness, bending_stiffness, damping_time;
  double yield_strain, hardening_ratio, creep_time;
  double breaking_strain, crushing_strain, strength_scatter;
  int fracture;
} SpringsParams;

extern const Param springs_params[];
extern const SceneForm springs_scene;

static inline bool body_can_break(const SpringsParams *body) {
  return !isnan(body->breaking_strain) || !isnan(body->crushing_strain);
}

double body_count_nodes(const SpringsParams *body);
int springs_check(const void *params, const char **culprit, Error *err);
bool springs_is_large(const void *params);
