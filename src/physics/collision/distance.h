// The distance of a point from a shape, and what it tells of deep overlaps.
#pragma once

#include "physics/collision/pair.h"

typedef struct {
  Vec3 normal;     // The direction in which the distance grows.
  double distance; // m; negative within a solid. A sheet has no inside.
} SurfaceDistance;

// The point and the normal are in the shape's axes.
SurfaceDistance shape_distance(const CollisionShape *shape, const Vec3 *point);

// A lower bound on the depth, in m, to which two bounded shapes overlap. It is positive at least if
// the depth is a quarter of the thinner one's thickness.
double shapes_deep_overlap(const CollisionShape *first, const BodyMotion *a,
                           const CollisionShape *second, const BodyMotion *b);
