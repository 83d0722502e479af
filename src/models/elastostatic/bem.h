// Boundary elements, collocated at the nodes: H u = G t. The surface and its displacement are
// quadratic on each face, and the traction is linear on each facet.
#pragma once

#include "models/elastostatic/load.h"

// Fills two dense matrices of the dofs. A column of G is that of a unit force spread over a hat.
void bem_assemble(const ElasticBody *body, double nu, double *H, double *G);
// Adds the right-hand side of a load's tractions and weight.
void bem_add_load(const ElasticBody *body, double nu, const ElasticLoad *load, double *sums);

// A solution.
typedef struct {
  const ElasticBody *body;
  double nu;
  const double *u;
  const Mat3 *tractions; // at the corners of each facet, as rows
  Vec3 weight;
} BemState;

// Gives each node the mean of what its facets have there.
void bem_stresses(const BemState *state, Mat3 *stresses);
// The energy of the differences from those means on the surface, as a share of the whole.
double bem_roughness(const BemState *state, const Mat3 *means);
// The greatest von Mises stress beneath a sector, down to about the radius of a patch of contact.
double bem_stress_beneath(const BemState *state, const NodeSector *sector, double radius);
// Half the work of the tractions and of the weight.
double bem_energy(const BemState *state);
