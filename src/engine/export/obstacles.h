// The obstacles in the frames of one case, as triangles. A plane becomes a rectangle that reaches a
// little beyond the bodies' motion.
#pragma once

#include "engine/netcdf/result.h"

typedef struct {
  size_t nobstacles, nvertices; // Each triangle has three vertices of its own.
  double *centers;              // [time][obstacle][axis]
  double (*offsets)[3];         // [vertex], from the center of its obstacle
  double *owners;               // [vertex]: the number of that obstacle
} ObstacleSurfaces;

// `nodes` are the bodies' positions, [ntimes][nnodes][3]. A result without obstacles gives no
// vertices.
int obstacle_surfaces_read(const Result *result, size_t row, const double *nodes, size_t ntimes,
                           size_t nnodes, Arena *arena, ObstacleSurfaces *surfaces, Error *err);

// Writes where each vertex is at the time with this index.
void obstacle_surfaces_place(const ObstacleSurfaces *surfaces, size_t time, double *positions);
