// Recovers the curved surface that the flat facets of a mesh approximate.
//
// A quadric is fitted to the vertices round each edge, by weighted least squares. With z along a
// facet's normal, and the origin at the middle of the edge, it is
//
//   z = c0 + c1 x + c2 y + c3 x^2 + c4 x y + c5 y^2 + c6 x z + c7 y z + c8 z^2.
//
// Unlike normals that are averaged at the vertices, that is also right where a surface ends, as on
// a plane of symmetry.
#include "physics/mesh/facets.h"

#include "physics/mesh/nearest.h"
#include "physics/mesh/topology.h"

#define SHARP 0.75         // The cosine between two facets that meet in a real edge: 41 degrees.
#define COPLANAR 1e-4      // In rad.
#define RIDGE 1e-7         // Keeps the terms that too few vertices leave open near 0.
#define GREATEST_BULGE 0.1 // Of the edge's length. That is an arc of 45 degrees.
enum { TERMS = 9, NEARBY_FACETS = 32 };

typedef struct {
  const Mesh *mesh;
  Vec3 *normals;
  int (*neighbours)[3]; // Across the edge opposite each corner, unless that is sharp; else -1.
  bool *is_flat;        // Whether a facet is part of a real plane.
} FacetSurface;

static void join_facets(FacetSurface *s, const Sides *edges, Arena *arena) {
  const Mesh *mesh = s->mesh;
  int *planes = sets_create(mesh->ntriangles, arena);
  bool *is_on_kink = ARENA_NEW(arena, bool, mesh->nvertices);
  memset(s->neighbours, -1, mesh->ntriangles * sizeof *s->neighbours);
  for (size_t i = 0, shared; i < edges->count; i += shared) {
    const Side *a = &edges->items[i], *b = a + (shared = sides_shared(edges, i)) - 1;
    const bool is_smooth = shared == 2 && dot(s->normals[a->cell], s->normals[b->cell]) > SHARP;
    if (is_smooth) {
      s->neighbours[a->cell][a->opposite] = b->cell;
      s->neighbours[b->cell][b->opposite] = a->cell;
    }
    if (is_smooth && norm(s->normals[a->cell] - s->normals[b->cell]) < COPLANAR)
      sets_join(planes, a->cell, b->cell);
    else
      is_on_kink[a->vertices[0]] = is_on_kink[a->vertices[1]] = true;
  }
  // A plane is real if it has a vertex of its own. A facet of a cylinder has none.
  for (int t = 0; t < (int)mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++)
      s->is_flat[sets_find(planes, t)] |= !is_on_kink[mesh->triangles[t][k]];
  for (int t = 0; t < (int)mesh->ntriangles; t++)
    s->is_flat[t] = s->is_flat[sets_find(planes, t)];
}

static size_t list_nearby(const FacetSurface *s, int facet, int nearby[NEARBY_FACETS]) {
  size_t count = 0;
  nearby[count++] = facet;
  for (size_t i = 0; i < count; i++)
    for (int k = 0; k < 3 && count < NEARBY_FACETS; k++) {
      const int next = s->neighbours[nearby[i]][k];
      bool is_new = next >= 0 && !s->is_flat[next];
      for (size_t j = 0; is_new && j < count; j++)
        is_new = nearby[j] != next;
      if (is_new)
        nearby[count++] = next;
    }
  return count;
}

// The last column of the normal equations is their right side. Returns the first unknown.
static double first_unknown(double A[TERMS][TERMS + 1]) {
  for (int k = TERMS - 1; k > 0; k--)
    for (int i = 0; i < k; i++) {
      const double factor = A[i][k] / A[k][k];
      for (int j = 0; j <= TERMS; j++)
        A[i][j] -= factor * A[k][j];
    }
  return A[0][TERMS] / A[0][0];
}

// Of the surface over the middle of an edge, along the normal of that edge's facet.
static double height_over(const FacetSurface *s, const Side *edge) {
  if (s->is_flat[edge->cell])
    return 0;
  const Vec3 a = vec3_load(s->mesh->vertices[edge->vertices[0]]),
             b = vec3_load(s->mesh->vertices[edge->vertices[1]]), n = s->normals[edge->cell];
  const double length = norm(b - a);
  const Mat3 frame = scaled(1 / length, mat3((b - a) / length, cross(n, b - a) / length, n));
  double A[TERMS][TERMS + 1] = {0};
  for (int i = 1; i < TERMS; i++)
    A[i][i] = RIDGE;
  int nearby[NEARBY_FACETS];
  for (size_t i = 3 * list_nearby(s, edge->cell, nearby); i-- > 0;) {
    const Vec3 p =
        apply(frame, mesh_corner(s->mesh, (size_t)nearby[i / 3], (int)(i % 3)) - (a + b) / 2);
    const double x = p[0], y = p[1], z = p[2], weight = pow(0.75 + dot(p, p), -3);
    const double row[TERMS + 1] = {1, x, y, x * x, x * y, y * y, x * z, y * z, z * z, z};
    for (int j = 0; j < TERMS; j++)
      for (int k = 0; k <= TERMS; k++)
        A[j][k] += weight * row[j] * row[k];
  }
  const double height = first_unknown(A);
  return fabs(height) > 1e-9 && fabs(height) < GREATEST_BULGE ? height * length : 0;
}

// A sharp edge must stay on both its surfaces.
static void curve_edge(const FacetSurface *s, const Side *a, const Side *b, Mesh *mesh,
                       Arena *arena) {
  const Vec3 m = s->normals[a->cell], n = s->normals[b->cell];
  const double cosine = dot(m, n);
  if (cosine < -SHARP || (cosine > SHARP && (s->is_flat[a->cell] || s->is_flat[b->cell])))
    return;
  const double g = height_over(s, a), h = height_over(s, b);
  Vec3 bulge = (g + h) / 2 / (1 + cosine) * (m + n);
  if (cosine <= SHARP)
    bulge += (g - h) / 2 / (1 - cosine) * (m - n);
  if (norm(bulge) > 0)
    *ARENA_PUSH(arena, mesh->curved_edges, mesh->ncurved_edges) =
        (CurvedEdge){{a->vertices[0], a->vertices[1]}, {bulge[0], bulge[1], bulge[2]}};
}

void mesh_round_facets(Mesh *mesh, const bool *settled, Arena *arena) {
  SCOPED Arena scratch = {0};
  FacetSurface s = {mesh, ARENA_NEW(&scratch, Vec3, mesh->ntriangles),
                    arena_alloc(&scratch, mesh->ntriangles, sizeof *s.neighbours),
                    ARENA_NEW(&scratch, bool, mesh->ntriangles)};
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const Vec3 normal = triangle_normal(mesh_triangle(mesh, t));
    s.normals[t] = normal / norm(normal);
  }
  const Sides edges = sides_list(*mesh->triangles, 3, mesh->ntriangles, &scratch);
  join_facets(&s, &edges, &scratch);
  const Mesh given = *mesh;
  mesh->curved_edges = NULL;
  mesh->ncurved_edges = 0;
  for (size_t i = 0, shared; i < edges.count; i += shared) {
    const Side *edge = &edges.items[i];
    if ((shared = sides_shared(&edges, i)) == 2 &&
        !(settled && settled[edge->vertices[0]] && settled[edge->vertices[1]]))
      curve_edge(&s, edge, edge + 1, mesh, arena);
  }
  for (size_t e = 0; e < given.ncurved_edges; e++)
    *ARENA_PUSH(arena, mesh->curved_edges, mesh->ncurved_edges) = given.curved_edges[e];
}
