// Loads, as the equations take them.
#pragma once

#include "models/elastostatic/setup.h"

typedef struct {
  double *forces;        // on each vertex. They do the same work as the loads
  double *displacements; // of the held dofs, or NULL
  bool has_weight;       // so that inner vertices may have forces

  // Boundary elements alone. Without tractions, each force is spread over its hat.
  Mat3 *tractions;   // at the corners of each facet, as rows
  Vec3 weight;       // per volume, which the forces leave out
  double *reactions; // the part of the forces that the supports exert, or NULL
} ElasticLoad;

ElasticLoad load_create(const ElasticSetup *setup, const double *amounts, Arena *arena);
// Gives such a load other amounts.
void load_renew(const ElasticSetup *setup, const double *amounts, ElasticLoad *load);
// A unit force along a component on one sector of a node. Its number is 3 sector + component.
ElasticLoad load_unit(const ElasticSetup *setup, size_t number, Arena *arena);

typedef struct {
  RigidMode wrench;
  double scale; // the sum of the sizes of the forces
} Resultant;

Resultant load_resultant(const ElasticSetup *setup, const ElasticLoad *load);
