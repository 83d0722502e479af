// Limits the bulk modulus at the integration points of each cell, against volumetric locking.
//
// In a thin bonded layer the pressure changes greatly along each cell, which its mean cannot hold.
// To be squeezed along, such a cell must shear across its thickness. That resists with
// G (length / thickness)^2, so the points can bear as much. The flat cells of a free sheet lock in
// bending instead, so they bear less than compact ones.
#include "physics/mesh/flatness.h"

#include "physics/element/tet10.h"
#include "physics/linalg/sparse.h"
#include "physics/mesh/volume.h"

#define FACING_COSINE 0.6
#define SHEET_FLATNESS 20.0 // From this (length / thickness)^2 on, a free cell bears less.

// Whether a vertex lies on a triangle that faces along an axis, either way.
INLINE bool faces_along(const Mesh *mesh, const Incidence *fans, int vertex, Vec3 axis) {
  bool faces = false;
  for (size_t i = fans->starts[vertex]; i < fans->starts[vertex + 1]; i++) {
    const Mat3 x = mesh_triangle(mesh, (size_t)fans->places[i] / 3);
    const Vec3 normal = cross(x.row[1] - x.row[0], x.row[2] - x.row[0]);
    faces |= fabs(dot(normal, axis)) > FACING_COSINE * norm(normal) * norm(axis);
  }
  return faces;
}

KERNEL static double point_bulk_of(const Mesh *mesh, const Incidence *fans, const bool *is_clamped,
                                   size_t cell) {
  const int *corners = mesh->tetrahedra[cell];
  Vec3 gradients[4], across = {0};
  double length = 0;
  volume_gradients(mesh, cell, gradients);
  for (int a = 0; a < 4; a++) {
    if (norm(gradients[a]) > norm(across))
      across = gradients[a];
    for (int b = 0; b < a; b++)
      length = fmax(length, norm(vec3_load(mesh->vertices[corners[a]]) -
                                 vec3_load(mesh->vertices[corners[b]])));
  }
  const double flatness = length * length * dot(across, across),
               compact = tet10_pointwise_bulk(INFINITY, 1);
  for (int a = 0; a < 4; a++)
    if (faces_along(mesh, fans, corners[a], across) && !is_clamped[corners[a]])
      return fmax(LEAST_POINT_BULK, compact * fmin(1, SHEET_FLATNESS / flatness));
  return fmax(compact, flatness);
}

double *flatness_point_bulks(const Mesh *mesh, const bool *is_clamped, Arena *arena) {
  SCOPED Arena scratch = {0};
  const Incidence fans =
      incidence_list(mesh->nvertices, *mesh->triangles, 3 * mesh->ntriangles, &scratch);
  double *bulks = ARENA_NEW(arena, double, mesh->ntetrahedra);
  for (size_t cell = 0; cell < mesh->ntetrahedra; cell++)
    bulks[cell] = point_bulk_of(mesh, &fans, is_clamped, cell);
  return bulks;
}
