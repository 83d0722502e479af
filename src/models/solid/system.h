// One case: a stage, and the elements of its bodies.
#pragma once

#include "models/solid/elements.h"
#include "models/solid/params.h"

enum {
  WARN_LARGE_STRAIN = 4,
  WARN_INCOMPRESSIBLE = 8,
  WARN_COARSE_CONTACT = 16,
  WARN_COARSE_MESH = 32,
  WARN_NARROW_START = 64
};

typedef struct {
  Stage stage;
  Elements elements;
  struct Fracture *fracture; // NULL if nothing can break
  double rtol;
  size_t widest_contact; // the most nodes that have borne a load at once, while they are few
  Particle *spare_state; // for the outputs
} System;

int solid_inspect(const void *params, const char **culprit, Error *err);
bool solid_is_large(const void *params);
void *solid_create(void *params, double rtol, Arena *arena, Layout *layout);
