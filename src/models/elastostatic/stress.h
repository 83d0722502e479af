// Stresses at the vertices. A vertex has one for each material round it, since the stress jumps
// where materials meet.
#pragma once

#include "models/elastostatic/fem.h"
#include "models/elastostatic/peaks.h"

typedef struct {
  size_t *starts; // [nvertices + 1], of each vertex's values
  int *materials;
  Mat3 *values;
} NodalStress;

// The values are zero.
NodalStress stress_create(const ElasticSetup *setup, Arena *arena);
// Gives each vertex the mean of what its cells have there.
void stress_average(const ElasticSetup *setup, const CellStress *cells, const NodalStress *stress);

// The energy of the differences from those means, as a share of the whole.
double stress_roughness(const ElasticSetup *setup, const CellStress *cells,
                        const NodalStress *stress);

enum { ANY_MATERIAL = -1 };
// In one material; or for any, in that with the greatest von Mises stress.
const Mat3 *stress_at(const NodalStress *stress, int vertex, int material);
