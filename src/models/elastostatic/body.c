// Builds the body's mesh, and measures its cells, faces and nodes once for all cases.
#include "models/elastostatic/body.h"

#include "base/cache.h"
#include "base/hash.h"
#include "models/elastostatic/outline.h"
#include "physics/mesh/quadratic.h"

#define STRAIGHT 1e-12 // A bulge below this share of an edge is rounding.
enum { CELLS_PER_BLOCK = 1024 };

bool body_has_cavity(const ElasticParams *p) {
  return p->volume.shape == VOLUME_MESH ? ((const MeshFile *)p->mesh)->has_cavity
                                        : p->volume.shape == VOLUME_HOLLOW_SPHERE;
}

INLINE bool is_curved(const Vec3 x[TET10_NODES]) {
  bool curved = false;
  for (int a = 4; a < TET10_NODES; a++) {
    const Vec3 chord = x[tet10_end(a, 1)] - x[tet10_end(a, 0)],
               bulge = x[a] - x[tet10_end(a, 0)] - chord / 2;
    curved |= dot(bulge, bulge) > STRAIGHT * STRAIGHT * dot(chord, chord);
  }
  return curved;
}

// Four points miss the mean gradients of a curved cell slightly, so that an even pressure would
// distort it, and rubber greatly. The exact means follow from its faces, by Gauss's theorem.
INLINE void correct_means(const Vec3 x[TET10_NODES], Tet10 *element) {
  Vec3 integrals[TET10_NODES] = {0};
  double volume = 0;
  for (int face = 0; face < 4; face++) {
    Vec3 y[TRI6_NODES], areas[TRI6_NODES];
    for (int k = 0; k < TRI6_NODES; k++)
      y[k] = x[tet10_face_node(face, k)] - x[0];
    tri6_vector_areas(y, areas);
    for (int k = 0; k < TRI6_NODES; k++) {
      integrals[tet10_face_node(face, k)] += areas[k];
      volume += dot(y[k], areas[k]) / 3;
    }
  }
  double *w = element->volumes;
  const double scale = volume / (w[0] + w[1] + w[2] + w[3]);
  for (int p = 0; p < TET10_POINTS; p++)
    w[p] *= scale;
  for (int a = 0; a < TET10_NODES; a++) {
    for (int p = 0; p < TET10_POINTS; p++)
      integrals[a] -= w[p] * element->gradients[p][a];
    for (int p = 0; p < TET10_POINTS; p++)
      element->gradients[p][a] += integrals[a] / volume;
  }
}

KERNEL void body_measure_cell(const ElasticBody *body, size_t cell, Tet10 *element) {
  Vec3 x[TET10_NODES];
  for (int a = 0; a < TET10_NODES; a++)
    x[a] = vec_at(*body->mesh.vertices, body->cells[cell][a]);
  tet10_measure(x, element);
  if (is_curved(x))
    correct_means(x, element);
}

static void measure_volumes(void *context, size_t first, size_t count) {
  ElasticBody *body = context;
  for (size_t e = first; e < first + count; e++) {
    Tet10 element;
    quadratic_nodes(&body->mesh, e, body->cells[e]);
    body_measure_cell(body, e, &element);
#pragma GCC unroll 10
    for (int a = 0; a < TET10_NODES; a++)
      body->shape_volumes[e][a] = tet10_shape_volume(&element, a);
  }
}

static void list_cells(ElasticBody *body, Arena *arena) {
  body->cells = arena_alloc(arena, body->ncells, sizeof *body->cells);
  body->shape_volumes = arena_alloc(arena, body->ncells, sizeof *body->shape_volumes);
  cache_spread(body->ncells, CELLS_PER_BLOCK, measure_volumes, body);
  body->stars = incidence_list(body->nvertices, *body->cells, TET10_NODES * body->ncells, arena);
}

// The cell behind a face is the one that has both its first midside node and the opposite corner.
static size_t cell_behind(const ElasticBody *body, const ElasticFace *face) {
  const size_t *span = body->stars.starts + face->nodes[3];
  for (size_t i = span[0]; i < span[1]; i++) {
    const size_t cell = (size_t)body->stars.places[i] / TET10_NODES;
    for (int a = 0; a < 4; a++)
      if (body->cells[cell][a] == face->nodes[2])
        return cell;
  }
  return 0;
}

INLINE void measure_facet(ElasticBody *body, size_t t, const Vec3 x[TRI6_NODES]) {
  ElasticFacet *facet = &body->facets[t];
  for (int k = 0; k < 3; k++)
    while (facet_face(body, t)->nodes[facet->places[k]] != body->surface.triangles[t][k])
      facet->places[k]++;
  const Mat3 corners = facet_corners(body, t);
#pragma GCC unroll 6
  for (int p = 0; p < TRI6_POINTS; p++) {
    const Vec3 area =
        tri6_weight(p) / FACETS_PER_FACE * tri6_normal(x, apply_t(corners, tri6_point(p)));
    facet->hat_areas += norm(area) * tri6_point(p);
    facet->vector_area += area;
  }
}

KERNEL static void measure_faces(void *context, size_t first, size_t count) {
  ElasticBody *body = context;
  for (size_t f = first; f < first + count; f++) {
    ElasticFace *face = &body->faces[f];
    Vec3 x[TRI6_NODES];
    quadratic_triangle_nodes(&body->mesh, f, face->nodes);
    face_values(face, *body->mesh.vertices, x);
    face->cell = cell_behind(body, face);
    face->area = tri6_areas(x, face->areas);
    tri6_vector_areas(x, face->vector_areas);
    for (size_t k = 0; k < FACETS_PER_FACE; k++)
      measure_facet(body, FACETS_PER_FACE * f + k, x);
  }
}

// By Gauss's theorem, about a node, so that a mesh far from the origin loses no digits.
KERNEL static void measure_moments(ElasticBody *body) {
  MeshMoments *m = &body->moments;
  Vec3 first = {0};
  for (const ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++) {
    Vec3 x[TRI6_NODES];
    for (int a = 0; a < TRI6_NODES; a++)
      x[a] = vec_at(*body->mesh.vertices, face->nodes[a]) - body_vertex(body, 0);
    for (int p = 0; p < TRI6_POINTS; p++) {
      const Vec3 y = tri6_interpolate(x, tri6_point(p));
      const double cone = tri6_weight(p) * dot(y, tri6_normal(x, tri6_point(p)));
      m->volume += cone / 3;
      first += cone / 4 * y;
      m->second = add(m->second, outer(cone / 5 * y, y));
    }
  }
  m->centroid = body_vertex(body, 0) + first / m->volume;
  m->second = sub(m->second, outer(first / m->volume, first));
  body->bottom = INFINITY;
  for (size_t v = 0; v < body->nnodes; v++) {
    body->size = fmax(body->size, norm(body_vertex(body, v) - m->centroid));
    body->bottom = fmin(body->bottom, body->mesh.vertices[v][2]);
  }
}

// Numbers the sectors of each node from 0, by the normal of the first face of each.
KERNEL static void find_sectors(ElasticBody *body) {
  SCOPED Arena scratch = {0};
  Vec3 **firsts = ARENA_NEW(&scratch, Vec3 *, body->nnodes);
  size_t *counts = body->first_sectors + 1;
  for (ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++) {
    Vec3 x[TRI6_NODES];
    face_values(face, *body->mesh.vertices, x);
    for (int a = 0; a < TRI6_NODES; a++) {
      const int v = face->nodes[a];
      const Vec3 normal = tri6_normal(x, tri6_node(a)), n = normal / norm(normal);
      while (face->sectors[a] < counts[v] && dot(firsts[v][face->sectors[a]], n) < SHARP_COSINE)
        face->sectors[a]++;
      if (face->sectors[a] == counts[v])
        *ARENA_PUSH(&scratch, firsts[v], counts[v]) = n;
    }
  }
  for (size_t v = 0; v < body->nnodes; v++)
    body->first_sectors[v + 1] += body->first_sectors[v];
  for (ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++)
    for (int a = 0; a < TRI6_NODES; a++)
      face->sectors[a] += body->first_sectors[face->nodes[a]];
}

static void measure_sectors(ElasticBody *body, Arena *arena) {
  body->first_sectors = ARENA_NEW(arena, size_t, body->nnodes + 1);
  find_sectors(body);
  body->sectors = ARENA_NEW(arena, NodeSector, body->first_sectors[body->nnodes]);
  body->node_areas = ARENA_NEW(arena, double, body->nnodes);
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (int k = 0; k < 3; k++) {
      NodeSector *sector = &body->sectors[facet_sector(body, t, k)];
      sector->node = (size_t)body->surface.triangles[t][k];
      sector->area += body->facets[t].hat_areas[k];
      sector->normal += body->facets[t].vector_area;
      const Vec3 away =
          row_sum(mesh_triangle(&body->surface, t)) / 3 - body_vertex(body, sector->node);
      sector->offset += body->facets[t].hat_areas[k] / norm(away) * away;
      body->node_areas[sector->node] += body->facets[t].hat_areas[k];
    }
  for (NodeSector *sector = body->sectors;
       sector < body->sectors + body->first_sectors[body->nnodes]; sector++) {
    sector->normal /= norm(sector->normal);
    sector->offset /= sector->area;
  }
}

typedef struct {
  MeshPlan plan;
  bool has_cells;
  uint64_t key;
} BodyRecipe;

static void *build(const void *context, Arena *arena, double *bytes, Error *err) {
  const BodyRecipe *recipe = context;
  ElasticBody *body = ARENA_NEW(arena, ElasticBody, 1);
  const Mesh *mesh = &body->mesh;
  body->key = recipe->key;
  if (mesh_plan_build(&recipe->plan, arena, &body->mesh, err))
    return NULL;
  body->surface = quadratic_surface(mesh, arena);
  body->nnodes = volume_surface_vertices(mesh);
  body->ndofs = 3 * body->nnodes;
  body->ncells = recipe->has_cells ? mesh->ntetrahedra : 0;
  body->nvertices = body->ncells ? mesh->nvertices : body->nnodes;
  list_cells(body, arena);
  body->faces = ARENA_NEW(arena, ElasticFace, mesh->ntriangles);
  body->facets = ARENA_NEW(arena, ElasticFacet, body->surface.ntriangles);
  cache_spread(mesh->ntriangles, CELLS_PER_BLOCK, measure_faces, body);
  measure_moments(body);
  measure_sectors(body, arena);
  *bytes = (double)arena_size(arena);
  return body;
}

const ElasticBody *body_get(const ElasticParams *params, Error *err) {
  BodyRecipe recipe = {elastic_mesh_plan(params), .has_cells = params->discretization != BEM};
  const uint64_t file = recipe.plan.file ? ((const MeshFile *)params->mesh)->hash : 0;
  recipe.key = hash_random(recipe.plan.key, file + recipe.has_cells);
  return cache_get(LEVEL_BODY, (CacheRecipe){recipe.key, .build = build, .context = &recipe}, err);
}

size_t sector_against(const ElasticBody *body, size_t node, const Vec3 *direction) {
  size_t best = body->first_sectors[node];
  for (size_t i = best + 1; i < body->first_sectors[node + 1]; i++)
    if (dot(body->sectors[i].normal - body->sectors[best].normal, *direction) < 0)
      best = i;
  return best;
}
