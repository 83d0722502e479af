// Stresses and plastic strains at the nodes. Each element extrapolates them from its points, and a
// node takes the mean of its elements. It has one for each material, since they jump where two
// meet.
#pragma once

#include "models/solid/elements.h"

typedef struct {
  Mat3 stress; // Cauchy's.
  double plastic_strain;
} NodeStress;

// With the elements observed. What follows holds until their spare slots are used again.
void stresses_extrapolate(Elements *elements);
// The same for the outputs at time t, which leave out the ringing of the mesh (ringing.h).
void stresses_read(Elements *elements, double t);
// In one material; or for NULL, in that with the greatest von Mises stress.
void stresses_at(const Elements *elements, int node, const SolidMaterial *material,
                 NodeStress *value);

typedef struct {
  double von_mises, principal, plastic_strain;
} SolidPeaks;

#define NO_SOLID_PEAKS ((SolidPeaks){0, -INFINITY, 0})
// Takes in a node, in one material or for NULL in all.
void stresses_raise_peaks(const Elements *elements, int node, const SolidMaterial *material,
                          SolidPeaks *peaks);

// Of the linear field through the points of four elements.
INLINE Tensors stresses_at_corner(const BatchStresses *own, int corner) {
  const Tensors *s = own->stress;
  const double other = tet10_extrapolation(0, 1);
  return tensors_mix(lanes_all(other),
                     tensors_add(tensors_add(s[0], s[1]), tensors_add(s[2], s[3])),
                     lanes_all(tet10_extrapolation(0, 0) - other), s[corner]);
}
