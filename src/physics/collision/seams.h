// Where the triangles of a mesh fail to join, and what can be mended there.
#pragma once

#include "physics/mesh/mesh.h"

// Of one triangle. An edge is a seam unless just one other triangle goes on from it.
typedef struct {
  int sheet;       // The first of the triangles to which it is joined, across no seam.
  bool is_seam[3]; // For each edge.
} Joins;

Joins *seams_find(const Mesh *mesh, Arena *arena);

// Drops triangles that are listed twice, closes hairline gaps, and makes exactly flat what is flat
// but for rounding or a slight mismatch. A sound mesh with exact numbers stays as it is.
void seams_mend(Mesh *mesh);
