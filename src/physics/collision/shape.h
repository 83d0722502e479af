// The rigid shapes that can touch each other. Each is described in its own axes. The origin of a
// body is its centre of mass, and that of an obstacle's mesh is the origin of its file.
#pragma once

#include "physics/mesh/hull.h"

typedef enum {
  SHAPE_SPHERE,
  SHAPE_CAPSULE,
  SHAPE_CYLINDER,
  SHAPE_BOX,
  SHAPE_MESH,  // A closed mesh, as a body.
  SHAPE_SHEET, // An obstacle's mesh, open or closed. It is solid from both sides.
  SHAPE_PLANE,
} ShapeKind;

typedef struct {
  ShapeKind kind;
  double radius;      // m; 0 unless it is a sphere, a capsule or a cylinder.
  double half_length; // m, along z. A capsule's caps come on top of its length.
  Vec3 normal;        // Of a plane, which passes through the origin.
  Vec3 half_sides;    // m, of the least box about the origin that holds the shape.
  double size;        // m, from the origin to the farthest point; 0 for a plane.
  double roughness;   // m. Corners of a level face may differ in height by this, through rounding.
  double thickness;   // m: twice the volume over the area. It is infinite for a plane or a sheet.

  double volume; // m3; 0 for a plane or a sheet.
  Mat3 gyration; // m2: the inertia of a uniform body, over its mass.

  // The points with which it can touch a plane, in m. Those of a sphere or a capsule are the
  // centres of balls of its radius. A cylinder has none.
  Corners corners;
  const struct ShapeMesh *mesh; // Of a box, a mesh or a sheet.
  double scale;                 // m per unit of that mesh.
} CollisionShape;

// For the rows of files. Both give a `struct ShapeMesh`, whose first member is a Mesh.
int shape_load_body(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
int shape_load_sheet(Bytes content, const char *path, Arena *arena, const void **data, Error *err);

CollisionShape shape_sphere(double radius);
CollisionShape shape_capsule(double radius, double length, Arena *arena);
CollisionShape shape_cylinder(double radius, double length);
CollisionShape shape_box(const double edges[3], Arena *arena);
CollisionShape shape_plane(const double normal[3]);
CollisionShape shape_sheet(const struct ShapeMesh *mesh, double scale);
// Unless `keeps_detail` is set, corners that stand out by less than 2e-5 of the size are left out.
// Under a law of force they are lost in the overlap, and only cost events.
CollisionShape shape_mesh(const struct ShapeMesh *mesh, double scale, bool keeps_detail,
                          Arena *arena);

// Takes a file's rounding out of the face on which a mesh stands. `up` is in its own axes.
void shape_level_base(CollisionShape *shape, const Vec3 *up);

// How far the shape reaches from its origin in this direction, which is a unit vector in its axes.
double shape_extent(const CollisionShape *shape, const Vec3 *direction);

// The triangles that pictures show, in m. A plane has none.
Mesh shape_surface(const CollisionShape *shape, Arena *arena);
