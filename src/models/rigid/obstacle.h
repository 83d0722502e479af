// A fixed mesh for a sphere to meet: open or closed, and facing either way.
#pragma once

#include "mesh/tree.h"
#include "mesh/weights.h"
#include "models/rigid/body.h"

#define FLATNESS 1e-6 // radii: a point that rises less above a contact's plane belongs to it

// In the mesh's own units.
typedef struct {
  Mesh mesh;
  Tree tree;
  PartWeights *weights;
  double mean_edge;
  double extent; // the farthest point from the origin
} Obstacle;

int obstacle_load(Bytes content, const char *path, Arena *arena, const void **data, Error *err);

// Of the sum in patch.c.
typedef struct Term {
  Touch touch;
  uint64_t identity;
  int weight;
} Term;

// Whether the overlap is more than the body's contacts. If so, its `terms` give the normal force.
bool patch_is_intricate(Body *body, const Motion *motion);
// The separate pieces of surface that press, less the holes in them.
int patch_count_pieces(Body *body, const Motion *motion);

// A feature is a triangle and one of its parts. A face has two sides, so that the sphere cannot
// slip through it within a step.
enum { BACK_OF_FACE = PARTS, FEATURES };

INLINE bool is_face(size_t feature) {
  return feature % FEATURES == PART_FACE || feature % FEATURES == BACK_OF_FACE;
}

INLINE const Obstacle *obstacle_of(const Body *body) {
  return body->params.obstacle;
}

INLINE Mat3 triangle_of(const Body *body, size_t feature) {
  const Mesh *mesh = &obstacle_of(body)->mesh;
  const size_t t = feature / FEATURES;
  return scaled(body->params.mesh_scale,
                mat3(mesh_corner(mesh, t, 0), mesh_corner(mesh, t, 1), mesh_corner(mesh, t, 2)));
}

INLINE Vec3 centre_of(const Body *body, const Motion *motion) {
  return motion->position + vec3(0, 0, body->datum);
}

// `first` is the triangle's first feature.
INLINE size_t nearest_feature(Mat3 triangle, size_t first, Vec3 point) {
  const int part = nearest_part(triangle, point);
  const bool is_behind =
      part == PART_FACE && dot(triangle_normal(triangle), point - triangle.row[0]) < 0;
  return first + (size_t)(is_behind ? BACK_OF_FACE : part);
}
