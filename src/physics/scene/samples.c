// Finds the quadrature weights of a mean over a volume, a face, a line or a set of nodes.
#include "physics/scene/samples.h"

#include "physics/element/tet10.h"
#include "physics/element/tri6.h"
#include "physics/mesh/quadratic.h"
#include "physics/mesh/volume.h"

typedef struct {
  const Mesh *mesh;
  const bool *nodes;
  RegionSamples samples;
  Arena *arena;
} RegionSampler;

static void add_sample(RegionSampler *s, RegionSample sample) {
  *ARENA_PUSH(s->arena, s->samples.items, s->samples.count) = sample;
  s->samples.total += sample.weight;
}

KERNEL static void sample_cell(RegionSampler *s, size_t t) {
  int nodes[TET10_NODES];
  Vec3 x[TET10_NODES];
  Tet10 element;
  quadratic_nodes(s->mesh, t, nodes);
  for (int a = 0; a < TET10_NODES; a++)
    x[a] = vec3_load(s->mesh->vertices[nodes[a]]);
  tet10_measure(x, &element);
  for (int a = 0; a < TET10_NODES; a++)
    add_sample(s, (RegionSample){nodes[a], (int)t, -1, tet10_shape_volume(&element, a)});
}

KERNEL static void sample_face(RegionSampler *s, const int nodes[TRI6_NODES], int cell,
                               int triangle) {
  Vec3 x[TRI6_NODES];
  double areas[TRI6_NODES];
  for (int a = 0; a < TRI6_NODES; a++)
    x[a] = vec3_load(s->mesh->vertices[nodes[a]]);
  tri6_areas(x, areas);
  for (int a = 0; a < TRI6_NODES; a++)
    add_sample(s, (RegionSample){nodes[a], cell, triangle, areas[a]});
}

// A cut is made of the faces of cells, each of which counts from both sides.
static void sample_cut(RegionSampler *s) {
  for (size_t t = 0; t < s->mesh->ntetrahedra; t++) {
    int cell[TET10_NODES], nodes[TRI6_NODES];
    quadratic_nodes(s->mesh, t, cell);
    for (int face = 0; face < 4; face++) {
      int count = 0;
      while (count < TRI6_NODES && s->nodes[nodes[count] = cell[tet10_face_node(face, count)]])
        count++;
      if (count == TRI6_NODES)
        sample_face(s, nodes, (int)t, -1);
    }
  }
}

// Simpson's rule serves on a whole edge, and the trapezoidal rule on a half.
static void measure_edge(const RegionSampler *s, const int ends[2], int middle, double *lengths) {
  const double end_share = s->nodes[ends[0]] && s->nodes[ends[1]] ? 1.0 / 3 : 0.5;
  for (const int *end = ends; s->nodes[middle] && end < ends + 2; end++) {
    const double half = s->nodes[*end] * norm(vec3_load(s->mesh->vertices[*end]) -
                                              vec3_load(s->mesh->vertices[middle]));
    lengths[*end] += end_share * half;
    lengths[middle] += (1 - end_share) * half;
  }
}

static void sample_nodes(RegionSampler *s) {
  const Mesh *mesh = s->mesh;
  double *lengths = ARENA_NEW(s->arena, double, mesh->nvertices);
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++)
      measure_edge(s, (const int[]){mesh->triangles[t][k], mesh->triangles[t][(k + 1) % 3]},
                   mesh->triangle_midsides[t][k], lengths);
  bool are_joined = true;
  for (size_t v = 0; v < mesh->nvertices; v++)
    are_joined &= !s->nodes[v] || lengths[v] > 0;
  for (size_t v = 0; v < mesh->nvertices; v++)
    if (s->nodes[v])
      add_sample(s, (RegionSample){(int)v, -1, -1, are_joined ? lengths[v] : 1});
}

static bool has_inner_nodes(const RegionSampler *s) {
  const size_t first = volume_surface_vertices(s->mesh);
  return memchr(s->nodes + first, true, s->mesh->nvertices - first);
}

RegionSamples region_samples(const Mesh *mesh, RegionParts parts, Arena *arena) {
  RegionSampler s = {mesh, parts.nodes, .arena = arena};
  for (size_t t = 0; parts.cells && t < mesh->ntetrahedra; t++)
    if (parts.cells[t])
      sample_cell(&s, t);
  const bool has_cells = s.samples.count;
  for (size_t t = 0; !has_cells && t < mesh->ntriangles; t++)
    if (parts.faces[t]) {
      int nodes[TRI6_NODES];
      quadratic_triangle_nodes(mesh, t, nodes);
      sample_face(&s, nodes, -1, (int)t);
    }
  if (!s.samples.count && has_inner_nodes(&s))
    sample_cut(&s);
  if (!s.samples.count)
    sample_nodes(&s);
  return s.samples;
}
