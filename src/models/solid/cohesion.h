// What still holds the faces of a new crack together. Parting them takes the energy of fracture.
//
// A bond joins each pair of midside nodes of a cracked face, since an even traction loads no
// corner. Its force rises steeply with the opening, and then falls linearly to 0. It unloads along
// a straight line to the origin. So the work to break it is the same along any path.
#pragma once

#include "models/solid/elements.h"

typedef struct Cohesion Cohesion;

Cohesion *cohesion_create(Elements *elements);

// The greatest traction of a crack between cells of that volume, in Pa.
double cohesion_strength(const SolidMaterial *material, double volume);

// Bonds a face that a crack across the unit vector `normal` is about to cut.
void cohesion_add(Cohesion *cohesion, int cell, int side, const Vec3 *normal);
// After nodes have split.
void cohesion_arrange(Cohesion *cohesion);
// Marks the corners at which a crack would grow.
void cohesion_find_fronts(const Cohesion *cohesion, bool *is_on_front);

// The parts of the elements' Interior.
void cohesion_commit(Cohesion *cohesion);
void cohesion_linearise(const Cohesion *cohesion, const Share *share, const Linearisation *chosen);
// Adds `factor` times the secant stiffness times x, which has `stride` vectors per node. For the
// positions and -1, those are the forces.
void cohesion_multiply(const Cohesion *cohesion, const Share *share, double factor, const Vec3 *x,
                       size_t stride, Vec3 *sum);
double cohesion_rate(const Cohesion *cohesion); // What bonds may add to K / M, in 1/s2.

typedef struct {
  double area;         // Of the cracks, as far as they have parted, in m2.
  double work, energy; // What that has taken, and what the bonds would give back, in J.
} CrackTotals;

// At `nodes->now`.
CrackTotals cohesion_totals(const Cohesion *cohesion);
// The sets of cells that whole faces or bonds join, if there are any.
size_t cohesion_count_pieces(const Elements *elements);
