// The equations of motion. They are written once, in lanes; a single case fills all four.
#pragma once

#include "models/affine/contact.h"
#include "models/affine/material.h"
#include "models/affine/planes.h"

#define THROUGH_THE_SUPPORT "the body passed through the support"

// All that follows from one state.
typedef struct {
  AffineContact contact; // With the applied loads.
  AffineMaterial material;
  Lanes pressure; // p
  Mats P_ddot;
} AffineResponse;

void affine_lane_rate(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot);
// The force of all planes together.
void affine_force(const AffinePack *pack, double t, const Lanes *y, Vecs *force);

// Why the force at this state is NaN.
Objection affine_objection(const AffineBody *body, double t, const double *y);
// Also fills in `state`, which is y in every lane.
Objection affine_respond(const AffineBody *body, double t, const double *y, Lanes *state,
                         AffineResponse *response);

Objection affine_rate(void *self, double t, const double *y, double *ydot);
void affine_multipliers(void *self, double t, const double *y, double *multipliers);
Objection affine_residual(void *self, double t, const double *y, const double *ydot, double *r);
