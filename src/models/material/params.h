// What a study can set.
#pragma once

#include "base/model.h"
#include "models/material/history.h"
#include "physics/material/material.h"

enum { LOADING_STRAIN, LOADING_STRESS, LOADING_CYCLE };
enum { DIMENSION_1, DIMENSION_3 };

// The load of a bar has the place after the components of a tensor.
enum { ALONG_BAR = COMPONENTS };

// One component of a load that the study gives as a number or a drive.
typedef struct {
  double value; // NaN if it is not given.
  const Drive *value_drive;
} AppliedLoad;

typedef struct {
  int dimension, loading;
  const void *history; // A HistoryFile, or NULL.
  AppliedLoad applied[QUANTITIES][COMPONENTS + 1];
  double strain_amplitude, frequency;
  double young_modulus, poisson_ratio, yield_stress, hardening, creep_viscosity;
  double saturation_stress, saturation_rate, kinematic_hardening, kinematic_recovery;
  double creep_exponent, creep_stress;
  double tensile_strength, compressive_strength;
} MaterialParams;

extern const Param material_params[];

// The law of the case. A term that can have no effect is turned off.
Material material_law(const MaterialParams *p);
// The part of the file that the case follows, or NULL if it follows none.
const LoadHistory *material_history(const MaterialParams *p);
// The applied load that the case follows, with one component for each in use; or else NULL.
const AppliedLoad *material_applied_load(const MaterialParams *p);
int material_check(const void *params, const char **culprit, Error *err);
