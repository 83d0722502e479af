// Built-in solids, as lattices of cubes that are cut into tetrahedra and then bent.
#pragma once

#include "physics/mesh/volume.h"

enum { MAX_KNOTS = 32, MAX_FOCI = 8 };

// Along an axis of a box, the lattice is evenly spaced between one knot and the next.
typedef struct {
  double index; // The lattice's coordinate. The cubes' diagonals point away from 0.
  double at;    // In m.
} LatticeKnot;

// Cells shrink towards a segment. At a distance d they are `slope` times d across, but no smaller
// than at d = least. Beyond d = most they grow about as fast as cells can that are to fit.
typedef struct {
  double from[3], to[3];
  double least, most, slope;
} LatticeFocus;

// Where the points of a lattice lie.
typedef struct {
  // They rise from face to face. A sphere has its radii in the first row.
  LatticeKnot knots[3][MAX_KNOTS];
  size_t nknots[3];
  double turn[3]; // A rotation vector, for spheres.
} LatticeForm;

// It has no padding, so that its bytes can be hashed.
typedef struct {
  int shape;
  int half;   // Of spheres: the cells along an eighth of the equator.
  int layers; // Of spheres: the cells across the wall round the cavity or the core.
  int nfoci;
  // Whether each cube of a box is the mirror image of its neighbours. A plate of wide cells then
  // bends without locking, since quadratics on that pattern can have a continuous slope.
  int64_t alternates;
  LatticeFocus foci[MAX_FOCI];
  // The cells are cut in the first form, and then take the second. So meshes that share the first
  // have the same cells, and their nodes move smoothly with the second.
  LatticeForm cut, placed;
} LatticePlan;

// As the shape's own resolution and focus ask.
LatticePlan lattice_plan(const VolumeShape *shape, int resolution);

// Gives a sphere a shell of nodes at each radius. They rise from that of its cavity, if it has one,
// to its own.
void lattice_set_radii(LatticePlan *plan, const double *radii, size_t count);

// Fails if it would have too many tetrahedra.
int lattice_create(const LatticePlan *plan, Arena *arena, Mesh *mesh, Error *err);
