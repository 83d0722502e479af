// Solid bodies: built-in shapes of tetrahedra, and what elements need to know of any mesh.
#pragma once

#include "base/rows.h"
#include "physics/mesh/mesh.h"

enum { VOLUME_BOX, VOLUME_SPHERE, VOLUME_HOLLOW_SPHERE, VOLUME_MESH }; // The last is not built in.

// All are centred on the origin, and have nodes on the three planes of symmetry. The groups of a
// box are left and right (x), front and back (y), bottom and top; those of spheres outer and inner.
typedef struct {
  int shape;
  int resolution; // cells along the longest edge or a quarter of the equator; made even
  double edges[3], radius, inner_radius;
  // If the radius is not 0, cells shrink towards the focus, so that `resolution` of them or more
  // span each ball about it, down to that radius.
  double focus[3], focus_radius;
} VolumeShape;

// The rows for a `VolumeShape volume` in the struct T.
#define IF_BUILT_IN_VOLUME .used_when = "shape=box|sphere|hollow_sphere"
// clang-format off
#define VOLUME_PARAMS(T) \
  {MEMBER_IN(T, volume, shape), PARAM_CHOICE, SCALAR, "1", "box", "box|sphere|hollow_sphere|mesh", \
   .doc = "Shape of the body"}, \
  {MEMBER_IN(T, volume, edges), PARAM_REAL, VECTOR, "m", "0.1", POSITIVE, \
   .doc = "Edges of the box", .used_when = "shape=box"}, \
  {MEMBER_IN(T, volume, radius), PARAM_REAL, SCALAR, "m", "0.05", POSITIVE, \
   .doc = "Outer radius", .used_when = "shape=sphere|hollow_sphere"}, \
  {MEMBER_IN(T, volume, inner_radius), PARAM_REAL, SCALAR, "m", "0.025", POSITIVE, \
   .doc = "Radius of the cavity", .used_when = "shape=hollow_sphere"}, \
  {MEMBER_IN(T, volume, resolution), PARAM_INTEGER, SCALAR, "1", "0", "[0, 1000]", \
   .doc = "Cells along the longest edge, or a quarter of the equator; 0: cells that fit the problem", \
   IF_BUILT_IN_VOLUME}, \
  {MEMBER_IN(T, volume, focus), PARAM_REAL, VECTOR, "m", "0", \
   .doc = "Point, from the body's centre, towards which cells shrink", IF_BUILT_IN_VOLUME}, \
  {MEMBER_IN(T, volume, focus_radius), PARAM_REAL, SCALAR, "m", "0", NOT_NEGATIVE, \
   .doc = "Radius of the ball of smallest cells about the focus; 0: no focus", IF_BUILT_IN_VOLUME}
// clang-format on

// On failure *culprit names the member at fault.
int volume_check(const VolumeShape *shape, const char **culprit, Error *err);
// Fails if any tetrahedron is inverted or flat.
int volume_check_cells(const Mesh *mesh, const char *path, Error *err);

// Fails if it would have too many tetrahedra.
int volume_create(const VolumeShape *shape, Arena *arena, Mesh *mesh, Error *err);

typedef struct {
  size_t nsolids;   // that share no face with each other
  size_t ncavities; // closed surfaces that face inwards
} VolumePieces;

VolumePieces volume_pieces(const Mesh *mesh); // of a closed mesh, with or without tetrahedra

// Fails if a triangle lies flat on a neighbour, as where parts touch but their cells do not match.
int volume_check_seams(const Mesh *mesh, const char *path, Error *err);

size_t volume_surface_vertices(const Mesh *mesh); // how many; they come first

// The gradients of the four linear shape functions of a tetrahedron. Returns its volume.
INLINE double volume_gradients(const Mesh *mesh, size_t tetrahedron, Vec3 gradients[4]) {
  const Mat3 edges = mesh_edges(mesh, mesh->tetrahedra[tetrahedron]);
  const double determinant = det(edges);
  const Mat3 dual = scaled(1 / determinant, cofactor(edges));
  gradients[0] = -(dual.row[0] + dual.row[1] + dual.row[2]);
  for (int k = 0; k < 3; k++)
    gradients[k + 1] = dual.row[k];
  return determinant / 6;
}
