// The equations of motion.
#pragma once

#include "models/affine/material.h"

#define THROUGH_THE_SUPPORT "the body passed through the support"

// All that follows from one state.
typedef struct {
  Vec3 force;          // f
  Mat3 moment;         // M
  double contact_loss; // W, by damping and friction
  Material material;
  double pressure; // p
  Mat3 P_ddot;
} Response;

Objection affine_respond(Body *body, double t, const double *y, Response *response);

Objection affine_rate(void *self, double t, const double *y, double *ydot);
void affine_multipliers(void *self, double t, const double *y, double *multipliers);
Objection affine_residual(void *self, double t, const double *y, const double *ydot, double *r);
