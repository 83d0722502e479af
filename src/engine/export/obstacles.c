#include "engine/export/obstacles.h"

#include "engine/case/scenery.h"
#include "physics/mesh/mesh.h"

enum { SPHERE_RINGS = 23 };
#define MARGIN 0.1 // A plane reaches beyond the bodies by this share of their range.

typedef struct {
  ObstacleSurfaces *surfaces;
  size_t obstacle, nowners;
  Arena *arena;
} SurfaceBuilder;

static void add_vertex(SurfaceBuilder *b, Vec3 offset) {
  vec3_store(offset, *ARENA_PUSH(b->arena, b->surfaces->offsets, b->surfaces->nvertices));
  *ARENA_PUSH(b->arena, b->surfaces->owners, b->nowners) = (double)b->obstacle;
}

static Vec3 center_of(const ObstacleSurfaces *s, size_t obstacle, size_t time) {
  return vec3_load(s->centers + 3 * (time * s->nobstacles + obstacle));
}

static void add_plane(SurfaceBuilder *b, Vec3 normal, const double *nodes, size_t ntimes,
                      size_t nnodes) {
  const Vec3 side = cross(fabs(normal[1]) < 0.9 ? vec3(0, 1, 0) : vec3(0, 0, 1), normal);
  const Vec3 axes[] = {side / norm(side), cross(normal, side / norm(side))};
  double ends[2][2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
  for (size_t i = 0; i < ntimes * nnodes; i++) {
    const Vec3 x = vec3_load(nodes + 3 * i) - center_of(b->surfaces, b->obstacle, i / nnodes);
    for (int a = 0; a < 2; a++) { // These skip the NaN of the padding.
      ends[a][0] = fmin(ends[a][0], dot(x, axes[a]));
      ends[a][1] = fmax(ends[a][1], dot(x, axes[a]));
    }
  }
  const double margin = MARGIN * fmax(ends[0][1] - ends[0][0], ends[1][1] - ends[1][0]);
  static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
  for (int c = 0; c < 6; c++) {
    Vec3 offset = {0};
    for (int a = 0; a < 2; a++)
      offset += (ends[a][corners[c][a]] + (corners[c][a] ? margin : -margin)) * axes[a];
    add_vertex(b, offset);
  }
}

static void add_sphere(SurfaceBuilder *b, double radius) {
  const Mesh sphere = mesh_unit_sphere(SPHERE_RINGS, b->arena);
  for (size_t i = 0; i < 3 * sphere.ntriangles; i++)
    add_vertex(b, radius * mesh_corner(&sphere, i / 3, (int)(i % 3)));
}

enum { CENTER, DIRECTION, RADIUS, TRIANGLES, OFFSET, NVARIABLES };

int obstacle_surfaces_read(const Result *result, size_t row, const double *nodes, size_t ntimes,
                           size_t nnodes, Arena *arena, ObstacleSurfaces *surfaces, Error *err) {
  static const char *const names[NVARIABLES] = {
      SCENERY_PREFIX "_center", SCENERY_PREFIX "_normal", SCENERY_PREFIX "_radius",
      SCENERY_PREFIX "_triangles", SCENERY_PREFIX "_offset"};
  double *values[NVARIABLES];
  size_t widths[NVARIABLES];
  *surfaces = (ObstacleSurfaces){0};
  for (int i = 0; i < NVARIABLES; i++) {
    ResultVariable *v = result_find(result, names[i]);
    widths[i] = v && v->role == ROLE_FRAME ? v->width : 0;
    values[i] = ARENA_NEW(arena, double, widths[i]);
    if (widths[i] && result_read(result, v, row, 1, values[i], err))
      return -1;
  }
  const size_t count = widths[RADIUS];
  // The user may have saved the file again without some of them.
  if (widths[CENTER] != 3 * count * ntimes || widths[DIRECTION] != 3 * count ||
      widths[TRIANGLES] != count)
    return 0;
  *surfaces = (ObstacleSurfaces){count, .centers = values[CENTER]};
  SurfaceBuilder b = {surfaces, .arena = arena};
  for (size_t next = 0; b.obstacle < count; b.obstacle++) {
    if (!isnan(values[DIRECTION][3 * b.obstacle]))
      add_plane(&b, vec3_load(values[DIRECTION] + 3 * b.obstacle), nodes, ntimes, nnodes);
    if (!isnan(values[RADIUS][b.obstacle]))
      add_sphere(&b, values[RADIUS][b.obstacle]);
    for (size_t i = 0; (double)i < 3 * values[TRIANGLES][b.obstacle] && next < widths[OFFSET] / 3;
         i++)
      add_vertex(&b, vec3_load(values[OFFSET] + 3 * next++));
  }
  return 0;
}

void obstacle_surfaces_place(const ObstacleSurfaces *s, size_t time, double *positions) {
  for (size_t v = 0; v < s->nvertices; v++)
    vec3_store(center_of(s, (size_t)s->owners[v], time) + vec3_load(s->offsets[v]),
               positions + 3 * v);
}
