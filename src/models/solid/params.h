// The parameters of the solid model, and the keys of its regions.
#pragma once

#include "physics/deformable/keys.h"
#include "physics/mesh/volume.h"

// Of a body, or of a region, where what is NaN stays as the body has it.
typedef union {
  struct {
    double density, young_modulus, poisson_ratio, viscosity, yield_stress, hardening;
    double kinematic_hardening, kinematic_recovery, saturation_stress, saturation_rate;
    double tensile_strength, fracture_energy, separation_threshold;
  };
  double all[13];
} SolidKeys;

typedef struct {
  StageParams common;
  VolumeShape volume;
  const void *mesh; // a Mesh
  double mesh_scale;
  int refine_contact;
  SolidKeys material;
} SolidParams;

typedef struct {
  StageRegion common;
  double pressure;
  const Drive *pressure_drive;
  SolidKeys material;
} SolidRegion;

bool solid_keys_are_given(const SolidKeys *keys); // Whether any is.
// Whether the material yields and saturates, but has no saturation_rate.
bool solid_keys_lack_rate(const SolidKeys *keys);

extern const Param solid_params[];
extern const SceneForm solid_scene;

int solid_check(const void *params, const char **culprit, Error *err);
