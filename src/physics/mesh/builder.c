// Collects the vertices, polygons and cells that a reader or a generator gives.
#include "physics/mesh/builder.h"

#include <string.h>

enum { MAX_CONCAVE_CORNERS = 1000 };
#define MAX_COORDINATE 1e30
#define STRAIGHT 1e-9 // An edge that bulges by this share of its length is only rounded.

int builder_add_vertex(MeshBuilder *builder, const double point[3], Error *err) {
  Mesh *mesh = &builder->mesh;
  for (int i = 0; i < 3; i++)
    if (!(fabs(point[i]) <= MAX_COORDINATE))
      return error_set(err, "a vertex has the coordinate %g", point[i]);
  if (mesh->nvertices == MAX_ITEMS)
    return error_set(err, "more than %d vertices", MAX_ITEMS);
  memcpy(ARENA_PUSH(builder->arena, mesh->vertices, mesh->nvertices), point, 3 * sizeof *point);
  return 0;
}

static void add_triangle(MeshBuilder *builder, int a, int b, int c) {
  Mesh *mesh = &builder->mesh;
  if (builder->line) {
    mesh->lines = arena_grow(builder->arena, mesh->lines, mesh->ntriangles, sizeof *mesh->lines);
    mesh->lines[mesh->ntriangles] = builder->line;
  }
  memcpy(ARENA_PUSH(builder->arena, mesh->triangles, mesh->ntriangles), (int[]){a, b, c},
         sizeof *mesh->triangles);
}

// Twice the area of a triangle, along its normal.
INLINE Vec3 area_vector(const Mesh *mesh, int a, int b, int c) {
  Vec3 origin = vec3_load(mesh->vertices[a]);
  return cross(vec3_load(mesh->vertices[b]) - origin, vec3_load(mesh->vertices[c]) - origin);
}

// Negative if a, b, c run clockwise about the normal.
static double turn(const Mesh *mesh, const Vec3 *normal, int a, int b, int c) {
  return dot(area_vector(mesh, a, b, c), *normal);
}

static bool fan_covers(const Mesh *mesh, const Vec3 *normal, const int *corners, size_t count) {
  for (size_t i = 2; i < count; i++)
    if (turn(mesh, normal, corners[0], corners[i - 1], corners[i]) < -1e-9 * dot(*normal, *normal))
      return false;
  return true;
}

// A convex corner whose triangle holds no other corner; `count` if there is none.
static size_t find_ear(const Mesh *mesh, const Vec3 *normal, const int *corners, size_t count) {
  for (size_t i = 0; i < count; i++) {
    int a = corners[(i + count - 1) % count], b = corners[i], c = corners[(i + 1) % count];
    bool is_ear = turn(mesh, normal, a, b, c) > 0;
    for (size_t j = 0; is_ear && j < count; j++) {
      int p = corners[j];
      is_ear = p == a || p == b || p == c || turn(mesh, normal, a, b, p) < 0 ||
               turn(mesh, normal, b, c, p) < 0 || turn(mesh, normal, c, a, p) < 0;
    }
    if (is_ear)
      return i;
  }
  return count;
}

// A fan from the first corner would cover a concave polygon's notch twice, once reversed, so ears
// are cut off until a fan fits.
int builder_add_polygon(MeshBuilder *builder, int *corners, size_t count, Error *err) {
  const Mesh *mesh = &builder->mesh;
  if (count < 3)
    return error_set(err, "a face needs at least three corners");
  if (mesh->ntriangles + count > MAX_ITEMS)
    return error_set(err, "more than %d triangles", MAX_ITEMS);
  Vec3 normal = {0};
  for (size_t i = 2; i < count; i++)
    normal += area_vector(mesh, corners[0], corners[i - 1], corners[i]);
  while (!fan_covers(mesh, &normal, corners, count)) {
    size_t ear = count > MAX_CONCAVE_CORNERS ? count : find_ear(mesh, &normal, corners, count);
    if (ear == count)
      return error_set(err, "cannot split this face; export the mesh as triangles");
    add_triangle(builder, corners[(ear + count - 1) % count], corners[ear],
                 corners[(ear + 1) % count]);
    count--;
    memmove(corners + ear, corners + ear + 1, (count - ear) * sizeof *corners);
  }
  for (size_t i = 2; i < count; i++)
    add_triangle(builder, corners[0], corners[i - 1], corners[i]);
  return 0;
}

int builder_add_cell(MeshBuilder *builder, CellShape shape, int *corners, Error *err) {
  const size_t count = cell_corner_count(shape);
  if (shape < CELL_TRIANGLE)
    return 0;
  if (shape < CELL_TETRAHEDRON)
    return builder_add_polygon(builder, corners, count, err);
  IntList *list = &builder->solids[shape];
  for (size_t i = 0; i < count; i++)
    *ARENA_PUSH(builder->arena, list->items, list->count) = corners[i];
  return 0;
}

static void add_curved_edge(MeshBuilder *builder, int a, int b, const Vec3 *bulge) {
  Mesh *mesh = &builder->mesh;
  if (norm(*bulge) > STRAIGHT * norm(vec3_load(mesh->vertices[a]) - vec3_load(mesh->vertices[b])))
    *ARENA_PUSH(builder->arena, mesh->curved_edges, mesh->ncurved_edges) =
        (CurvedEdge){{a, b}, {(*bulge)[0], (*bulge)[1], (*bulge)[2]}};
}

// The polynomial through an edge's nodes passes through the middle one, if there is one. With two,
// it has 9/8 of their mean bulge there.
INLINE Vec3 bulge_of(const Mesh *mesh, int a, int b, const int *nodes, size_t count) {
  const Vec3 inner = vec3_load(mesh->vertices[nodes[(count - 1) / 2]]) +
                     vec3_load(mesh->vertices[nodes[count / 2]]);
  return (count == 2 ? 9.0 / 16 : 0.5) *
         (inner - vec3_load(mesh->vertices[a]) - vec3_load(mesh->vertices[b]));
}

// Splitting makes new edges, along diagonals. Serendipity elements give the middle of a face half
// the sum of the bulges round it, and that of a hexahedron a quarter.
void builder_curve_cell(MeshBuilder *builder, CellShape shape, const int *nodes, const char *edges,
                        size_t per_edge) {
  const size_t ncorners = cell_corner_count(shape);
  Vec3 bulges[MAX_CELL_CORNERS][MAX_CELL_CORNERS] = {0}, all = {0};
  bool is_edge[MAX_CELL_CORNERS][MAX_CELL_CORNERS] = {0};
  for (size_t e = 0; 3 * e < strlen(edges); e++) {
    const int i = edges[3 * e] - '0', j = edges[3 * e + 1] - '0';
    is_edge[i][j] = is_edge[j][i] = true;
    all += bulges[i][j] = bulges[j][i] =
        bulge_of(&builder->mesh, nodes[i], nodes[j], nodes + ncorners + e * per_edge, per_edge);
  }
  for (size_t i = 0; i < ncorners; i++)
    for (size_t j = 0; j < i; j++) {
      Vec3 round = {0};
      bool has_face = false;
      for (size_t k = 0; k < ncorners; k++)
        if (is_edge[i][k] && is_edge[k][j] && !(shape == CELL_PYRAMID && k == 4)) {
          round += bulges[i][k] + bulges[k][j];
          has_face = true;
        }
      if (!is_edge[i][j])
        bulges[i][j] = has_face ? round / 2 : all / 4;
      add_curved_edge(builder, nodes[i], nodes[j], &bulges[i][j]);
    }
}
