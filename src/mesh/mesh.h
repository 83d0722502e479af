// Triangle meshes: reading, checking and measuring.
#pragma once

#include "base/file.h"
#include "base/mat3.h"

typedef struct {
  size_t nvertices, ntriangles;
  double (*vertices)[3];
  int (*triangles)[3]; // anticlockwise from outside
  int *lines;          // where each triangle stands in its file; NULL if that has no lines
} Mesh;

// Of the solid that a closed mesh bounds.
typedef struct {
  double volume;
  Vec3 centroid;
  Mat3 second; // integral of X X^T, with X from the centroid
} MeshMoments;

// Reads OBJ or STL, by the extension of `path`, and merges points that coincide. Overwrites
// `content`. Errors start with the path, and the line if there is one.
int mesh_parse(Bytes content, const char *path, Arena *arena, Mesh *mesh, Error *err);

// Fails unless the mesh is closed and all its triangles face outwards. Cavities are allowed.
int mesh_check_solid(const Mesh *mesh, const char *path, Error *err);

void mesh_moments(const Mesh *mesh, MeshMoments *moments);

Mesh mesh_unit_cube(void); // edges of 1, about the origin; read-only
Mesh mesh_unit_sphere(int rings, Arena *arena);

INLINE Vec3 mesh_corner(const Mesh *mesh, size_t triangle, int corner) {
  return vec3_load(mesh->vertices[mesh->triangles[triangle][corner]]);
}
