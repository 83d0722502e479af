// The body's mesh, in its own coordinates. Cases share it through the cache.
#pragma once

#include "models/elastostatic/mesh_file.h"
#include "models/elastostatic/params.h"
#include "physics/element/tet10.h"
#include "physics/element/tri6.h"
#include "physics/linalg/sparse.h"
#include "physics/mesh/nearest.h"

// The levels of the cache. Each depends on those before it.
enum { LEVEL_BODY, LEVEL_OPERATOR, LEVEL_RESTRAINTS, LEVEL_RESPONSES };

enum { FACETS_PER_FACE = 4 };
// An edge is sharp if the cosine between the normals of its faces is below this.
#define SHARP_COSINE 0.6

// A six-node triangle of the surface.
typedef struct {
  int nodes[TRI6_NODES];
  size_t sectors[TRI6_NODES];
  size_t cell; // The cell that it bounds, if there are cells.
  double area;
  double areas[TRI6_NODES];      // The integrals of the shape functions.
  Vec3 vector_areas[TRI6_NODES]; // The same integrals, times the normal.
} ElasticFace;

// A facet is a quarter of a face, between three of its nodes. Boundary elements take tractions to
// be linear on each facet. The hat function of a node is linear there too: it is 1 at that node and
// 0 at all others.
typedef struct {
  int places[3]; // Which of the face's six nodes its corners are.
  Vec3 hat_areas;
  Vec3 vector_area;
} ElasticFacet;

// Sharp edges divide the surface round a node into sectors, each with its own normal. Contact
// presses on one of them.
typedef struct {
  size_t node;
  double area; // The integral of the hat function over it.
  Vec3 normal;
  Vec3 offset; // The mean direction from the node to its facets.
} NodeSector;

// In this model, a "node" is a vertex of the surface. A "dof" is a degree of freedom of a node, and
// has the number 3 node + component.
typedef struct {
  uint64_t key;
  Mesh mesh;    // It has its midside nodes.
  Mesh surface; // Its triangles are the facets.
  size_t nnodes, ndofs;
  ElasticFace *faces;
  ElasticFacet *facets;
  double *node_areas; // The integral of each hat function.
  NodeSector *sectors;
  size_t *first_sectors; // Where each node's sectors start, and then where they end.
  MeshMoments moments;
  // The greatest distance of a node from the centroid, and the least z.
  double size, bottom;

  // Boundary elements have no cells, and no vertices but the nodes.
  size_t ncells, nvertices;
  int (*cells)[TET10_NODES];
  double (*shape_volumes)[TET10_NODES]; // The integrals of the shape functions.
  Incidence stars;                      // Where each vertex stands in `cells`.
} ElasticBody;

bool body_has_cavity(const ElasticParams *params);
const ElasticBody *body_get(const ElasticParams *params, Error *err);

// The volumes and gradients at the points of a cell.
void body_measure_cell(const ElasticBody *body, size_t cell, Tet10 *element);

INLINE Vec3 body_vertex(const ElasticBody *body, size_t vertex) {
  return vec3_load(body->mesh.vertices[vertex]);
}
INLINE Vec3 dof_direction(size_t dof) {
  return vec3(dof % 3 == 0, dof % 3 == 1, dof % 3 == 2);
}

INLINE Vec3 vec_at(const double *values, int vertex) {
  return vec3_load(values + 3 * (size_t)vertex);
}
INLINE void vec_add_at(double *values, int vertex, Vec3 addend) {
  vec3_store(vec_at(values, vertex) + addend, values + 3 * (size_t)vertex);
}

// Gathers the values at a face's nodes from a field that has three for each vertex, such as
// `*mesh.vertices`.
INLINE void face_values(const ElasticFace *face, const double *values, Vec3 out[TRI6_NODES]) {
  for (int a = 0; a < TRI6_NODES; a++)
    out[a] = vec_at(values, face->nodes[a]);
}
INLINE Mat3 facet_values(const ElasticBody *body, size_t facet, const double *values) {
  const int *corners = body->surface.triangles[facet];
  return mat3(vec_at(values, corners[0]), vec_at(values, corners[1]), vec_at(values, corners[2]));
}

INLINE const ElasticFace *facet_face(const ElasticBody *body, size_t facet) {
  return &body->faces[facet / FACETS_PER_FACE];
}
INLINE size_t facet_sector(const ElasticBody *body, size_t facet, int corner) {
  return facet_face(body, facet)->sectors[body->facets[facet].places[corner]];
}

// Its rows are the barycentric coordinates of the facet's corners in the face.
INLINE Mat3 facet_corners(const ElasticBody *body, size_t facet) {
  const int *places = body->facets[facet].places;
  return mat3(tri6_node(places[0]), tri6_node(places[1]), tri6_node(places[2]));
}

// Unlike fmax, it keeps a NaN.
INLINE double greater(double a, double b) {
  return b > a || isnan(b) ? b : a;
}

// The sum of the rows.
INLINE Vec3 row_sum(Mat3 A) {
  return A.row[0] + A.row[1] + A.row[2];
}

// The sector of a node that best faces against a direction.
size_t sector_against(const ElasticBody *body, size_t node, const Vec3 *direction);
