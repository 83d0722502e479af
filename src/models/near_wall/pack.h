// What the equations of motion need of a case, with one case in each lane.
//
// Vectors are in the wall's axes: x is the axis of its normal, and y and z follow in cyclic order.
#pragma once

#include "base/lane_algebra.h"
#include "models/near_wall/channel.h"
#include "models/near_wall/surface.h"

// What the cases of a pack have in common.
typedef struct {
  int axis, nwalls, channel;
  int gap_index[2]; // in the state
  bool is_exact, inertial, is_smoothed, has_flow, oscillates, is_magnetic;
  int scalar_index; // Of the quaternion's scalar part in the state, or 0 if there is no quaternion.
  unsigned driven;  // A bit for each SphereLoadName that follows a drive.
  unsigned senses;  // The parts of the motion that those drives read.
} SphereKind;

// Of each wall. They stand in for tests of the gap, so that no step has a kink in it.
typedef struct {
  Mask is_cut_off[2], overlaps[2], rests;
} WallModes;

// The names are those of StokesSphere and of its parameters.
typedef struct {
  Lanes side; // of the first wall's normal: 1 along its axis, and -1 against it
  Lanes radius, per_radius, per_width, film, knee;
  Lanes drag, spin_drag, per_drag, per_spin_drag, per_virtual_mass, per_inertia;
  Lanes contact_stiffness, contact_smoothing, frequency;
  Lanes buoyant_mass;
  Vecs origin; // The centre of a sphere that has touched the wall without moving along it.
  Vecs load[NSPHERE_LOADS];
  DriveLanes drive[NSPHERE_LOADS];
  Resistance at_cut_off; // of one wall
  SurfaceForce surface;
  FluidChannel channel;
} SphereNumbers;

typedef struct {
  SphereKind kind;
  WallModes modes;
  SphereNumbers numbers;
} SpherePack;
