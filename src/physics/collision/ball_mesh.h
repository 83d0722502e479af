// A sphere against a mesh, which may be open or closed, and may face either way.
#pragma once

#include "physics/collision/method.h"
#include "physics/collision/shape_mesh.h"

#define BALL_FLATNESS                                                                              \
  1e-8 // In radii. A point that rises less above a contact's plane belongs to it.

// Here a feature is a triangle and one of its parts. A face has two sides, so that the sphere
// cannot slip through it within a step.
enum { BACK_OF_FACE = PARTS, BALL_PARTS };

typedef struct {
  Vec3 normal; // Towards the sphere.
  double gap;
  size_t feature;
} BallTouch;

// Of the sum in ball_patch.c.
typedef struct {
  BallTouch touch;
  uint64_t identity;
  int weight;
} BallTerm;

// Vectors are in m, and in the mesh's axes.
typedef struct BallOnMesh {
  const ShapeMesh *mesh;
  double scale, radius;
  Vec3 centre;
  size_t nheld;
  const PairTolerances *tolerance;

  Arena *arena;
  LIST(struct NearTriangle) candidates;
  LIST(BallTouch) touches;
  LIST(BallTerm) terms;
  struct BallPasses *passes;
} BallOnMesh;

// Follows the feature smoothly, even beyond its bounds.
BallTouch ball_touch(const BallOnMesh *ball, size_t feature);

// Whether the overlap is more than the held contacts. If so, the `terms` give the normal force.
bool ball_is_intricate(BallOnMesh *ball);
// Whether the overlap is a wide ring round a hole.
bool ball_is_seated(BallOnMesh *ball);
// Replaces the `terms` by ones that hold where the overlap has a hole or a seam.
void ball_find_passes(BallOnMesh *ball);

INLINE bool is_face(size_t feature) {
  return feature % BALL_PARTS == PART_FACE || feature % BALL_PARTS == BACK_OF_FACE;
}

// The part of an offset along which the distance from that feature changes.
INLINE Vec3 across_feature(Mat3 triangle, size_t feature, Vec3 offset) {
  const int part = is_face(feature) ? PART_FACE : (int)(feature % BALL_PARTS);
  const Vec3 from = triangle.row[part == PART_FACE ? 0 : (part - PART_EDGE) % 3];
  return offset - nearest_on_part(sub(triangle, mat3(from, from, from)), part, offset);
}

INLINE Mat3 triangle_of(const BallOnMesh *ball, size_t feature) {
  return scaled(ball->scale, mesh_triangle(&ball->mesh->mesh, feature / BALL_PARTS));
}

// The same for a part in each of its triangles.
INLINE uint64_t feature_identity(const BallOnMesh *ball, size_t feature) {
  const int *corners = ball->mesh->mesh.triangles[feature / BALL_PARTS];
  const size_t part = feature % BALL_PARTS;
  if (is_face(feature))
    return ~(uint64_t)feature;
  const uint64_t a = (uint64_t)corners[(part - PART_EDGE) % 3];
  const uint64_t b = part >= PART_CORNER ? a : (uint64_t)corners[part % 3];
  return a < b ? a << 32 | b : b << 32 | a;
}

// `first` is the triangle's first feature.
INLINE size_t nearest_feature(Mat3 triangle, size_t first, Vec3 point) {
  const int part = nearest_part(triangle, point);
  const bool is_behind =
      part == PART_FACE && dot(triangle_normal(triangle), point - triangle.row[0]) < 0;
  return first + (size_t)(is_behind ? BACK_OF_FACE : part);
}
