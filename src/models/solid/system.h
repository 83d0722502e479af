// One case: a stage, and the elements of its bodies.
#pragma once

#include "models/solid/doubts.h"
#include "models/solid/params.h"

typedef struct {
  Stage stage;
  Elements elements;
  struct Fracture *fracture; // NULL if nothing can break
  double rtol;
  Doubts doubts;
  Particle *spare_state; // for the outputs
} System;

int solid_inspect(const void *params, const char **culprit, Error *err);
bool solid_is_large(const void *params);
void *solid_create(void *params, double rtol, Arena *arena, Layout *layout);
