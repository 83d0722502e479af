// A rolling sphere feels very little: a step of a millionth of its radius turns it by 0.1 degrees.
// So the errors of a file are taken out of the mesh before any case meets it.
#include "physics/collision/seams.h"

#include "physics/linalg/compare.h"
#include "physics/mesh/boxes.h"
#include "physics/mesh/nearest.h"
#include "physics/mesh/rounding.h"
#include "physics/mesh/topology.h"

#include <float.h>

// Patches were meant to meet if they miss by less than both of these.
#define MISMATCH 1e-5       // of the mesh's longest side
#define LOCAL_MISMATCH 1e-3 // of a triangle's longest edge
#define FOLDED 0.999        // the cosine between two triangles that lie on one another
enum { PROJECTIONS = 8 };   // rounds, for vertices that belong to several planes

static Sides sides_of(const Mesh *mesh, Arena *arena) {
  return sides_list((const int *)mesh->triangles, 3, mesh->ntriangles, arena);
}

// Normal to the side's triangle, with a sense that depends on the edge alone.
static Vec3 normal_about(const Mesh *mesh, const Side *side) {
  return side->direction * triangle_normal(mesh_triangle(mesh, (size_t)side->cell));
}

Joins *seams_find(const Mesh *mesh, Arena *arena) {
  SCOPED Arena scratch = {0};
  Joins *joins = ARENA_NEW(arena, Joins, mesh->ntriangles);
  int *sheets = sets_create(mesh->ntriangles, &scratch);
  const Sides sides = sides_of(mesh, &scratch);
  for (size_t i = 0, shared; i < sides.count; i += shared) {
    const Side *first = &sides.items[i];
    shared = sides_shared(&sides, i);
    const Vec3 a = normal_about(mesh, first), b = normal_about(mesh, first + shared - 1);
    if (shared == 2 && dot(a, b) <= FOLDED * norm(a) * norm(b))
      sets_join(sheets, first[0].cell, first[1].cell);
    else
      for (const Side *side = first; side < first + shared; side++)
        joins[side->cell].is_seam[(side->opposite + 1) % 3] = true;
  }
  for (size_t t = 0; t < mesh->ntriangles; t++)
    joins[t].sheet = sets_find(sheets, (int)t);
  return joins;
}

static int compare_triangles(const void *a, const void *b) {
  return compare_lists(a, b, 4);
}

// Of triangles with the same corners, the first stays.
static void drop_repeats(Mesh *mesh) {
  SCOPED Arena scratch = {0};
  const size_t count = mesh->ntriangles;
  int(*keys)[4] = arena_alloc(&scratch, count, sizeof *keys); // rising corners, and the triangle
  bool *is_repeat = ARENA_NEW(&scratch, bool, count);
  for (size_t t = 0; t < count; t++) {
    indices_sort(memcpy(keys[t], mesh->triangles[t], sizeof *mesh->triangles), 3);
    keys[t][3] = (int)t;
  }
  qsort(keys, count, sizeof *keys, compare_triangles);
  for (size_t i = 1; i < count; i++)
    is_repeat[keys[i][3]] = !compare_lists(keys[i - 1], keys[i], 3);
  mesh->ntriangles = 0;
  mesh->lines = NULL;
  for (size_t t = 0; t < count; t++)
    if (!is_repeat[t])
      memmove(mesh->triangles[mesh->ntriangles++], mesh->triangles[t], sizeof *mesh->triangles);
}

typedef struct {
  Mesh *mesh;
  BoxTree tree;
  const Joins *joins;
  double rounding, mismatch; // the most that each may add to a height
  int *facets;               // sets of triangles that seem to lie in one plane
  int *welds;                // sets of vertices that become one
  const double *moves;       // the most that each vertex may be moved

  int at; // the triangle or vertex whose neighbours are being sought
  double reach;
  int nearest; // the triangle that was found, or -1
} Mending;

static double longest_edge(Mat3 triangle) {
  const Vec3 *c = triangle.row;
  return fmax(norm(c[1] - c[0]), fmax(norm(c[2] - c[1]), norm(c[0] - c[2])));
}

static double allowed_mismatch(const Mending *m, Mat3 triangle) {
  return m->rounding + fmin(m->mismatch, LOCAL_MISMATCH * longest_edge(triangle));
}

// The plane of the larger triangle is the better known, though less so far outside it.
static void join_if_coplanar(Mending *m, int first, int second) {
  Mat3 large = mesh_triangle(m->mesh, (size_t)first),
       small = mesh_triangle(m->mesh, (size_t)second);
  if (norm(triangle_normal(small)) > norm(triangle_normal(large))) {
    large = small;
    small = mesh_triangle(m->mesh, (size_t)first);
  }
  const Vec3 normal = triangle_normal(large);
  const double per_width = longest_edge(large) / norm(normal);
  const bool is_joined = m->joins[first].sheet == m->joins[second].sheet;
  const double allowed = is_joined ? m->rounding : allowed_mismatch(m, small);
  for (int k = 0; k < 3; k++) {
    const Vec3 offset = small.row[k] - nearest_on_triangle(large, small.row[k]);
    if (!(fabs(dot(normal, offset)) / norm(normal) <=
          allowed + m->rounding * norm(offset) * per_width))
      return;
  }
  sets_join(m->facets, first, second);
}

static double visit_other_sheet(void *mending, int triangle) {
  Mending *m = mending;
  if (m->joins[triangle].sheet != m->joins[m->at].sheet &&
      sets_find(m->facets, triangle) != sets_find(m->facets, m->at))
    join_if_coplanar(m, m->at, triangle);
  return m->reach;
}

static void find_facets(Mending *m, Arena *arena) {
  const Mesh *mesh = m->mesh;
  const Sides sides = sides_of(mesh, arena);
  m->facets = sets_create(mesh->ntriangles, arena);
  for (size_t i = 0, shared; i < sides.count; i += shared) {
    shared = sides_shared(&sides, i);
    for (size_t k = 1; k < shared; k++)
      join_if_coplanar(m, sides.items[i].cell, sides.items[i + k].cell);
  }
  m->reach = m->rounding + m->mismatch;
  bool has_sheets = false;
  for (size_t t = 0; t < mesh->ntriangles; t++)
    has_sheets |= m->joins[t].sheet > 0;
  for (size_t t = 0; has_sheets && t < mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++) {
      const Vec3 corner = mesh_corner(mesh, t, k);
      m->at = (int)t;
      boxes_visit(&m->tree, &corner, m->reach, visit_other_sheet, m);
    }
}

typedef struct {
  Vec3 normal;
  double level;     // along the normal
  double allowed;   // the farthest that a vertex may be moved
  double deviation; // of the farthest vertex
  size_t count;     // of triangles
} Facet;

// A facet passes through the middle of one of its triangles. The one nearest to the origin is
// taken, so that a floor at z = 0 stays there.
static Facet *fit_planes(Mending *m, Arena *arena) {
  const Mesh *mesh = m->mesh;
  Facet *facets = ARENA_NEW(arena, Facet, mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const int first = m->facets[t] = sets_find(m->facets, (int)t);
    Facet *f = &facets[first];
    const Vec3 normal = triangle_normal(mesh_triangle(mesh, t));
    const bool spans_sheets = m->joins[t].sheet != m->joins[first].sheet;
    f->normal += copysign(1, dot(normal, f->normal)) * normal;
    f->allowed = fmax(f->allowed, 2 * (m->rounding + spans_sheets * m->mismatch));
    f->level = INFINITY;
    f->count++;
  }
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    Facet *f = &facets[m->facets[t]];
    if (m->facets[t] == (int)t)
      f->normal /= norm(f->normal);
    const double level = dot(apply(mesh_triangle(mesh, t), f->normal), vec3(1, 1, 1)) / 3;
    f->level = fabs(level) < fabs(f->level) ? level : f->level;
  }
  for (size_t i = 0; i < 3 * mesh->ntriangles; i++) {
    Facet *f = &facets[m->facets[i / 3]];
    const double height = dot(f->normal, mesh_corner(mesh, i / 3, (int)(i % 3))) - f->level;
    f->deviation = fmax(f->deviation, isnan(height) ? INFINITY : fabs(height));
  }
  return facets;
}

// A finely curved surface also makes a facet, but it strays too far from the plane.
static void flatten(const Mending *m, const Facet *facets) {
  const Mesh *mesh = m->mesh;
  for (int round = 0; round < PROJECTIONS; round++)
    for (size_t t = 0; t < mesh->ntriangles; t++) {
      const Facet *f = &facets[m->facets[t]];
      for (int k = 0; f->count > 1 && f->deviation <= f->allowed && k < 3; k++) {
        const Vec3 point = mesh_corner(mesh, t, k);
        const double height = dot(f->normal, point) - f->level;
        if (fabs(height) > 4 * DBL_EPSILON * norm(f->normal * point))
          vec3_store(point - height * f->normal, mesh->vertices[mesh->triangles[t][k]]);
      }
    }
}

static double visit_across_gap(void *mending, int triangle) {
  Mending *m = mending;
  const int *corners = m->mesh->triangles[triangle];
  if (corners[0] == m->at || corners[1] == m->at || corners[2] == m->at)
    return m->reach;
  const Vec3 point = vec3_load(m->mesh->vertices[m->at]);
  const double gap =
      norm(point - nearest_on_triangle(mesh_triangle(m->mesh, (size_t)triangle), point));
  if (gap < m->reach) {
    m->reach = gap;
    m->nearest = triangle;
  }
  return m->reach;
}

// How far each vertex may move: not at all unless it is on a seam, and never across its triangles.
static double *allowed_moves(const Mending *m, Arena *arena) {
  const Mesh *mesh = m->mesh;
  double *moves = ARENA_NEW(arena, double, mesh->nvertices);
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++)
      if (m->joins[t].is_seam[k])
        moves[mesh->triangles[t][k]] = moves[mesh->triangles[t][(k + 1) % 3]] = INFINITY;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const Mat3 triangle = mesh_triangle(mesh, t);
    const double width = norm(triangle_normal(triangle)) / longest_edge(triangle);
    const double most = fmin(allowed_mismatch(m, triangle), width / 4);
    for (int k = 0; k < 3; k++)
      moves[mesh->triangles[t][k]] = fmin(moves[mesh->triangles[t][k]], most);
  }
  return moves;
}

static double visit_to_weld(void *mending, int triangle) {
  Mending *m = mending;
  const Vec3 point = vec3_load(m->mesh->vertices[m->at]);
  for (int k = 0; k < 3; k++) {
    const int other = m->mesh->triangles[triangle][k];
    if (norm(vec3_load(m->mesh->vertices[other]) - point) < fmin(m->reach, m->moves[other]))
      sets_join(m->welds, m->at, other);
  }
  return m->reach;
}

// Makes one vertex of those that nearly coincide.
static void weld(Mending *m, Arena *arena) {
  const Mesh *mesh = m->mesh;
  m->welds = sets_create(mesh->nvertices, arena);
  for (m->at = 0; m->at < (int)mesh->nvertices; m->at++) {
    const Vec3 point = vec3_load(mesh->vertices[m->at]);
    m->reach = m->moves[m->at];
    if (m->reach > 0)
      boxes_visit(&m->tree, &point, m->reach, visit_to_weld, m);
  }
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++)
      mesh->triangles[t][k] = sets_find(m->welds, mesh->triangles[t][k]);
}

// Moves each hanging vertex onto the triangle beside it.
static void close_gaps(Mending *m) {
  const Mesh *mesh = m->mesh;
  for (m->at = 0; m->at < (int)mesh->nvertices; m->at++) {
    const Vec3 point = vec3_load(mesh->vertices[m->at]);
    m->reach = m->moves[m->at];
    m->nearest = -1;
    if (m->reach > 0 && sets_find(m->welds, m->at) == m->at)
      boxes_visit(&m->tree, &point, m->reach, visit_across_gap, m);
    if (m->nearest >= 0 && m->reach > 4 * DBL_EPSILON * norm(point))
      vec3_store(nearest_on_triangle(mesh_triangle(mesh, (size_t)m->nearest), point),
                 mesh->vertices[m->at]);
  }
}

void seams_mend(Mesh *mesh) {
  SCOPED Arena scratch = {0};
  drop_repeats(mesh);
  const double side = mesh_longest_side(mesh);
  Mending m = {mesh, boxes_of_triangles(mesh, &scratch), seams_find(mesh, &scratch),
               .rounding = ROUNDING_SPREAD * (mesh_rounding(mesh) + DBL_EPSILON * side),
               .mismatch = MISMATCH * side};
  find_facets(&m, &scratch);
  const Facet *facets = fit_planes(&m, &scratch);
  m.moves = allowed_moves(&m, &scratch);
  weld(&m, &scratch);
  close_gaps(&m);
  flatten(&m, facets);
  drop_repeats(mesh);
}
