// The equations of motion. They are written for four cases at once, and a single case fills all
// lanes.
#pragma once

#include "models/near_wall/sphere.h"

WallGaps sphere_gaps(const StokesSphere *sphere, const double *y);
void sphere_move(const StokesSphere *sphere, double t, const double *y, SphereMotion *motion);
// The same, but it remembers the latest state, which guards, monitor and outputs all ask about.
const SphereMotion *sphere_look(StokesSphere *sphere, double t, const double *y);
// From the sphere's axes to the world's.
void sphere_rotation(const StokesSphere *sphere, const double *y, Mat3 *turned);
void near_wall_sense(void *self, double t, const double *y, size_t body, unsigned senses,
                     DriveState *sensed);
Objection near_wall_rate(void *self, double t, const double *y, double *ydot);

uint64_t near_wall_kind(const void *self);
void near_wall_load(void *pack, int lane, const void *self);
void near_wall_pack_rate(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot);
