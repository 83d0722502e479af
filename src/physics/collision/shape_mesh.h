// A mesh that is ready for contact. Lengths are in its own units. Threads can share it.
#pragma once

#include "physics/collision/seams.h"
#include "physics/collision/shape.h"
#include "physics/mesh/boxes.h"
#include "physics/mesh/weights.h"

// The parts of a surface that can touch. Only a cylinder has rims.
typedef enum {
  FEATURE_CORNER,
  FEATURE_RIM,
  FEATURE_RIDGE,
  FEATURE_FACE,
  FEATURE_KINDS
} FeatureKind;

// A vertex that stands out in some direction. Its slopes are unit vectors along its edges, and one
// that points into the material between them.
typedef struct {
  int vertex;
  double weight;
  size_t first_slope, nslopes;
} SharpCorner;

// A convex edge. Its slopes are at right angles to it: along its two faces, and between them.
typedef struct {
  int ends[2];
  Vec3 direction, slopes[3];
  double weight; // The angle by which the surface bends there over a right angle, but at most 1.
  bool is_seam;  // Other triangles may meet it without sharing its vertices.
} SharpRidge;

typedef struct ShapeMesh {
  Mesh mesh;
  bool is_solid;
  // A box belongs to one case, and few of its pairs need what follows. Until one does, this is the
  // arena for it.
  Arena *pending;
  BoundingBox bounds;
  double extent; // The farthest point from the origin.
  double mean_edge;
  Vec3 rounding; // The greatest error that a file has left in a corner, along each axis.
  Joins *joins;
  PartWeights *weights;

  Vec3 *normals; // Of the triangles.
  LIST(SharpCorner) corners;
  LIST(Vec3) slopes;
  LIST(SharpRidge) ridges;
  BoxTree trees[FEATURE_KINDS];

  // Of a body's file alone.
  MeshMoments moments;
  double area;
  Corners hull, coarse_hull;
  double centroid_error; // That follows from the rounding.
} ShapeMesh;

// Given the mesh and `is_solid`, fills in all that any mesh has. `hull_weights` is NULL, or has the
// weight of each vertex that is a corner of the convex hull, and 0 for the others.
void shape_mesh_prepare(ShapeMesh *mesh, const double *hull_weights, Arena *arena);

// Prepares the mesh of a box, if that is still pending.
void shape_prepare_features(const CollisionShape *shape);

// Gives a seam the slopes that it has at this point, with all the triangles that meet there.
// Returns false if it is then no ridge, as where two patches of one floor meet.
bool seam_is_sharp_at(const ShapeMesh *mesh, const Vec3 *point, SharpRidge *seam);
