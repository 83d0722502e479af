// The parts of a shape that can touch: corners, rims, ridges and faces.
//
//   Shape      Corners              Rims   Ridges                  Faces
//   capsule    two, with a radius          its axis, with a radius
//   cylinder                        two    its axis, with a radius two discs
//   mesh, box  sharp vertices              convex edges            triangles
//   plane                                                          one
#pragma once

#include "physics/collision/shape_mesh.h"

// Vectors are in the world's axes, and points are measured from the origin of the pair's first
// shape.
typedef struct {
  const CollisionShape *shape;
  Mat3 rotation;
  Vec3 origin;
} PlacedShape;

typedef struct {
  const PlacedShape *owner;
  FeatureKind kind;
  int index;
  int npoints;
  Vec3 points[3]; // A corner, the ends of a ridge, a triangle, or the centre of a rim or a disc.
  Vec3 axis;      // The direction of a ridge, or the outward normal of a rim or a face.
  double radius;  // m, by which a corner or a ridge is swollen.
} ShapeFeature;

void feature_place(const PlacedShape *owner, FeatureKind kind, int index, ShapeFeature *feature);

// Visits the indices of at least the features of this kind that lie within `reach` of the point. As
// in boxes_visit, the visitor returns the reach for the rest, but in m.
void features_visit(const PlacedShape *owner, FeatureKind kind, Vec3 point, double reach,
                    BoxVisitor *visit, void *context);

// A ball that holds the feature.
Vec3 feature_middle(const ShapeFeature *feature);
double feature_span(const ShapeFeature *feature);

// The greatest product of this unit vector with a point of the feature.
double feature_extent(const ShapeFeature *feature, Vec3 direction);

// The point that is nearest to this one on the feature's whole line, circle or plane.
Vec3 feature_nearest(const ShapeFeature *feature, Vec3 point);
// How far such a point lies beyond the feature's bounds, in m.
double feature_excess(const ShapeFeature *feature, Vec3 point);

// The sine of the steepest angle at which the surface rises from this point of the feature, in the
// direction of a unit vector. It is 0 or less if that direction is one of the normals there, and
// infinite if the point is on a seam that is no ridge.
double feature_rise(const ShapeFeature *feature, Vec3 point, Vec3 direction);

// That of a mesh's corner or ridge, and else 1.
double feature_weight(const ShapeFeature *feature);

// Of the unit vectors at right angles to the axis, the one that is nearest to this direction. If
// the direction is along the axis, any of them serves.
INLINE Vec3 perpendicular_towards(Vec3 axis, Vec3 direction) {
  Vec3 across = cross(axis, cross(direction, axis));
  if (!(dot(across, across) > 0))
    across = cross(axis, fabs(axis[0]) < 0.6 ? vec3(1, 0, 0) : vec3(0, 1, 0));
  return across / norm(across);
}
