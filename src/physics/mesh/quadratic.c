// Adds midside nodes to a linear mesh, and to its groups.
#include "physics/mesh/quadratic.h"

// A cell's Jacobian must nowhere be below this share of that of its corners alone.
#define LEAST_JACOBIAN 0.1
// Each round keeps this share of the bulges of a cell that fails that test.
#define FLATTENING 0.75
enum { JACOBIAN_SAMPLES = 4 }; // Intervals along each edge.

typedef struct {
  int other, node; // The higher of its ends, and its midside node.
  int next;        // The next edge of the lower end, counted from 1.
} EdgeLink;

// Nodes get their numbers in the order of their first use.
typedef struct {
  const Mesh *linear;
  Arena *scratch;
  int *corners; // Of each of the linear mesh's vertices, counted from 1.
  int *first_edges;
  EdgeLink *edges;
  int nedges, count;
} NodeNumbers;

// -1 if the mesh has no such edge.
static int find_midside(const NodeNumbers *n, int a, int b) {
  for (int link = n->first_edges[a < b ? a : b]; link; link = n->edges[link - 1].next)
    if (n->edges[link - 1].other == (a < b ? b : a))
      return n->edges[link - 1].node;
  return -1;
}

static int *number_corners(NodeNumbers *n, const int *corners, size_t count, Arena *arena) {
  int *nodes = ARENA_NEW(arena, int, count);
  for (size_t i = 0; i < count; i++) {
    if (!n->corners[corners[i]])
      n->corners[corners[i]] = ++n->count;
    nodes[i] = n->corners[corners[i]] - 1;
  }
  return nodes;
}

static int *number_midsides(NodeNumbers *n, const int *corners, size_t ncorners, size_t ncells,
                            Arena *arena) {
  const size_t nedges = ncorners * (ncorners - 1) / 2;
  int *nodes = ARENA_NEW(arena, int, nedges *ncells), *node = nodes;
  for (size_t cell = 0; cell < ncells; cell++, corners += ncorners)
    for (int e = 0; e < (int)nedges; e++, node++) {
      const int a = corners[tet10_end(4 + e, 0)], b = corners[tet10_end(4 + e, 1)];
      if ((*node = find_midside(n, a, b)) >= 0)
        continue;
      int *first = &n->first_edges[a < b ? a : b];
      n->edges[n->nedges++] = (EdgeLink){a < b ? b : a, *node = n->count++, *first};
      *first = n->nedges;
    }
  return nodes;
}

static void place_nodes(const NodeNumbers *n, Mesh *mesh) {
  const Mesh *linear = n->linear;
  for (size_t v = 0; v < linear->nvertices; v++) {
    const Vec3 x = vec3_load(linear->vertices[v]);
    if (n->corners[v])
      vec3_store(x, mesh->vertices[n->corners[v] - 1]);
    for (int link = n->first_edges[v]; link; link = n->edges[link - 1].next) {
      const EdgeLink *edge = &n->edges[link - 1];
      vec3_store((x + vec3_load(linear->vertices[edge->other])) / 2, mesh->vertices[edge->node]);
    }
  }
  bool *is_bent = ARENA_NEW(n->scratch, bool, mesh->nvertices);
  for (size_t i = 0; i < linear->ncurved_edges; i++) {
    const CurvedEdge *edge = &linear->curved_edges[i];
    const int node = find_midside(n, edge->ends[0], edge->ends[1]);
    if (node < 0 || is_bent[node])
      continue;
    is_bent[node] = true;
    vec3_store(vec3_load(mesh->vertices[node]) + vec3_load(edge->bulge), mesh->vertices[node]);
  }
}

static bool is_pinched(const Mesh *mesh, size_t t, const Vec3 bulges[6]) {
  const Mat3 straight = mesh_edges(mesh, mesh->tetrahedra[t]);
  for (int i = 0; i <= JACOBIAN_SAMPLES; i++)
    for (int j = 0; i + j <= JACOBIAN_SAMPLES; j++)
      for (int k = 0; i + j + k <= JACOBIAN_SAMPLES; k++) {
        const Lanes L = (Lanes){JACOBIAN_SAMPLES - i - j - k, i, j, k} / (double)JACOBIAN_SAMPLES;
        Mat3 tangents = straight;
        for (int e = 0; e < 6; e++)
          tangents = add(tangents, outer(tet10_slopes(4 + e, L), bulges[e]));
        if (det(tangents) < LEAST_JACOBIAN * det(straight))
          return det(straight) > 0;
      }
  return false;
}

// Returns whether the cell needed it.
static bool flatten_cell(Mesh *mesh, size_t t) {
  const int *corners = mesh->tetrahedra[t], *midsides = mesh->tetrahedron_midsides[t];
  Vec3 bulges[6];
  double squares = 0;
  for (int e = 0; e < 6; e++) {
    bulges[e] = quadratic_bulge(mesh, corners[tet10_end(4 + e, 0)], corners[tet10_end(4 + e, 1)],
                                midsides[e]);
    squares += dot(bulges[e], bulges[e]);
  }
  if (squares == 0 || !is_pinched(mesh, t, bulges))
    return false;
  for (int e = 0; e < 6; e++)
    vec3_store(vec3_load(mesh->vertices[midsides[e]]) - (1 - FLATTENING) * bulges[e],
               mesh->vertices[midsides[e]]);
  return true;
}

// To flatten one cell may pinch its neighbour. After so many rounds only rounding is left.
static void flatten_pinched_cells(Mesh *mesh) {
  bool has_changed = true;
  for (int round = 0; has_changed && round < 200; round++) {
    has_changed = false;
    for (size_t t = 0; t < mesh->ntetrahedra; t++)
      has_changed |= flatten_cell(mesh, t);
  }
}

static void mark_midsides(const NodeNumbers *n, const MeshGroup *group, const Mesh *mesh,
                          bool *holds) {
  for (size_t i = 0; i < group->nedges; i++) {
    const int node = find_midside(n, group->edges[i][0], group->edges[i][1]);
    if (node >= 0)
      holds[node] = true;
  }
  for (size_t i = 0; i < group->ntetrahedra; i++)
    for (int e = 0; e < 6; e++)
      holds[mesh->tetrahedron_midsides[group->tetrahedra[i]][e]] = true;
  // The side of a built-in shape names its vertices alone, and has the triangles between them. A
  // set of points has the edges between them, which those points would hold in a linear mesh.
  const bool is_bare = !group->ntetrahedra && !(group->lists_triangles && group->nedges);
  for (size_t t = 0; is_bare && t < mesh->ntriangles; t++) {
    const int *corners = mesh->triangles[t];
    for (int e = 0; e < 3; e++)
      holds[mesh->triangle_midsides[t][e]] |=
          holds[corners[e]] && holds[corners[(e + 1) % 3]] &&
          (group->lists_triangles || holds[corners[(e + 2) % 3]]);
  }
}

static MeshGroup group_with_midsides(const NodeNumbers *n, const MeshGroup *linear,
                                     const Mesh *mesh, Arena *arena) {
  SCOPED Arena scratch = {0};
  bool *holds = ARENA_NEW(&scratch, bool, mesh->nvertices);
  for (size_t i = 0; i < linear->nvertices; i++)
    if (n->corners[linear->vertices[i]])
      holds[n->corners[linear->vertices[i]] - 1] = true;
  mark_midsides(n, linear, mesh, holds);
  MeshGroup group = *linear;
  group.nvertices = group.nedges = 0;
  group.vertices = NULL;
  for (size_t v = 0; v < mesh->nvertices; v++)
    if (holds[v])
      *ARENA_PUSH(&scratch, group.vertices, group.nvertices) = (int)v;
  return mesh_group_copy(&group, arena);
}

Mesh quadratic_mesh(const Mesh *linear, Arena *arena) {
  SCOPED Arena scratch = {0};
  NodeNumbers n = {linear, &scratch, ARENA_NEW(&scratch, int, linear->nvertices),
                   .first_edges = ARENA_NEW(&scratch, int, linear->nvertices)};
  const size_t nfaces = linear->ntriangles, ncells = linear->ntetrahedra;
  n.edges = ARENA_NEW(&scratch, EdgeLink, 3 * nfaces + 6 * ncells);
  const int *faces = (const int *)linear->triangles, *cells = (const int *)linear->tetrahedra;
  Mesh mesh = {.ntriangles = nfaces, .ntetrahedra = ncells, .ninverted = linear->ninverted};
  mesh.triangles = (int(*)[3])number_corners(&n, faces, 3 * nfaces, arena);
  mesh.triangle_midsides = (int(*)[3])number_midsides(&n, faces, 3, nfaces, arena);
  mesh.tetrahedra = (int(*)[4])number_corners(&n, cells, 4 * ncells, arena);
  mesh.tetrahedron_midsides = (int(*)[6])number_midsides(&n, cells, 4, ncells, arena);
  mesh.nvertices = (size_t)n.count;
  mesh.vertices = arena_alloc(arena, mesh.nvertices, sizeof *mesh.vertices);
  place_nodes(&n, &mesh);
  if (linear->ncurved_edges)
    flatten_pinched_cells(&mesh);
  mesh.groups = ARENA_NEW(arena, MeshGroup, linear->ngroups);
  for (; mesh.ngroups < linear->ngroups; mesh.ngroups++)
    mesh.groups[mesh.ngroups] =
        group_with_midsides(&n, &linear->groups[mesh.ngroups], &mesh, arena);
  return mesh;
}

Mesh quadratic_surface(const Mesh *mesh, Arena *arena) {
  Mesh surface = {.ntriangles = 4 * mesh->ntriangles, .vertices = mesh->vertices};
  surface.triangles = arena_alloc(arena, surface.ntriangles, sizeof *surface.triangles);
  for (size_t t = 0; t < surface.ntriangles; t++) {
    int nodes[TRI6_NODES];
    quadratic_triangle_nodes(mesh, t / 4, nodes);
    for (int k = 0; k < 3; k++) {
      const int node = surface.triangles[t][k] = nodes[tri6_facet_node((int)(t % 4), k)];
      surface.nvertices = (size_t)node < surface.nvertices ? surface.nvertices : (size_t)node + 1;
    }
  }
  surface.groups = ARENA_NEW(arena, MeshGroup, surface.ngroups = mesh->ngroups);
  for (size_t g = 0; g < mesh->ngroups; g++) {
    MeshGroup *group = &surface.groups[g];
    *group = mesh->groups[g];
    while (group->nvertices && (size_t)group->vertices[group->nvertices - 1] >= surface.nvertices)
      group->nvertices--;
    group->ntetrahedra = 0;
    group->triangles = ARENA_NEW(arena, int, group->ntriangles *= 4);
    for (size_t i = 0; i < group->ntriangles; i++)
      group->triangles[i] = 4 * mesh->groups[g].triangles[i / 4] + (int)(i % 4);
  }
  return surface;
}
