// Loads that a study gives as numbers or drives. Each array has the components that are in use.
#pragma once

#include "models/material/params.h"

typedef struct {
  double peak;     // The greatest magnitude of a component.
  double duration; // About the time in which the load first gets that far; 0 if it is constant.
} AppliedScales;

// A component that is not given is zero.
void applied_values(const AppliedLoad *loads, int count, double t, double values[COMPONENTS]);
AppliedScales applied_scales(const AppliedLoad *loads, int count, double last_time);
