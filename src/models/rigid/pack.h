// Lone uniform spheres that touch the plane z = 0 under a built-in law of force and steady loads,
// one case in each lane.
#pragma once

#include "models/rigid/rates.h"

typedef struct {
  ContactLaw law;
  RateConstants constants;
  Lanes radius, per_inertia;
  Mask slips[CHANNELS];
} RigidPack;

// For Layout.zeros, in the mode that begins in this state.
uint64_t rigid_zeros(const RigidWorld *world, const double *y);
uint64_t rigid_kind(const void *self);
void rigid_load(void *pack, int lane, const void *self);
void rigid_pack_rate(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot);
