// Merging of points that exporters wrote more than once, with rounding errors.
#include "base/hash.h"
#include "mesh/builder.h"

#include <stdint.h>

#define TOLERANCE 1e-8 // of the bounding box's diagonal
#define CELL 64        // tolerances; so wide that most points need look in one cell only

// The points kept so far, in a hashed grid.
typedef struct {
  Mesh *mesh;
  double low[3], tolerance;
  size_t nbuckets;
  int *first, *next; // chains of vertex numbers + 1
} Grid;

static int64_t cell_at(const Grid *grid, const double *point, int axis, int shift) {
  return (int64_t)floor(((point[axis] - grid->low[axis]) / grid->tolerance + shift) / CELL + 0.5);
}

static int *bucket(const Grid *grid, int64_t x, int64_t y, int64_t z) {
  uint64_t hash = hash_random(hash_random(hash_random(0, (uint64_t)x), (uint64_t)y), (uint64_t)z);
  return &grid->first[hash % grid->nbuckets];
}

static int find_or_add(Grid *grid, const double *point) {
  Mesh *mesh = grid->mesh;
  for (int64_t x = cell_at(grid, point, 0, -1); x <= cell_at(grid, point, 0, 1); x++)
    for (int64_t y = cell_at(grid, point, 1, -1); y <= cell_at(grid, point, 1, 1); y++)
      for (int64_t z = cell_at(grid, point, 2, -1); z <= cell_at(grid, point, 2, 1); z++)
        for (int link = *bucket(grid, x, y, z); link; link = grid->next[link - 1])
          if (norm(vec3_load(mesh->vertices[link - 1]) - vec3_load(point)) <= grid->tolerance)
            return link - 1;
  int vertex = (int)mesh->nvertices++;
  memcpy(mesh->vertices[vertex], point, sizeof *mesh->vertices);
  int *head = bucket(grid, cell_at(grid, point, 0, 0), cell_at(grid, point, 1, 0),
                     cell_at(grid, point, 2, 0));
  grid->next[vertex] = *head;
  *head = vertex + 1;
  return vertex;
}

static void fit_grid(Grid *grid, const Mesh *raw) {
  double extent[3];
  for (int axis = 0; axis < 3; axis++) {
    double low = INFINITY, high = -INFINITY;
    for (size_t t = 0; t < raw->ntriangles; t++)
      for (int corner = 0; corner < 3; corner++) {
        low = fmin(low, mesh_corner(raw, t, corner)[axis]);
        high = fmax(high, mesh_corner(raw, t, corner)[axis]);
      }
    grid->low[axis] = low;
    extent[axis] = high - low;
  }
  grid->tolerance = fmax(TOLERANCE * norm(vec3_load(extent)), 1e-100);
}

Mesh mesh_merge_points(const Mesh *raw, Arena *arena) {
  Mesh mesh = {
      .vertices = arena_alloc(arena, raw->nvertices, sizeof *mesh.vertices),
      .triangles = arena_alloc(arena, raw->ntriangles, sizeof *mesh.triangles),
      .lines = raw->lines ? ARENA_NEW(arena, int, raw->ntriangles) : NULL,
  };
  Arena scratch = {0};
  Grid grid = {.mesh = &mesh, .nbuckets = 2 * raw->nvertices + 1};
  grid.first = ARENA_NEW(&scratch, int, grid.nbuckets);
  grid.next = ARENA_NEW(&scratch, int, raw->nvertices);
  fit_grid(&grid, raw);
  for (size_t t = 0; t < raw->ntriangles; t++) {
    int *corners = mesh.triangles[mesh.ntriangles];
    for (int c = 0; c < 3; c++)
      corners[c] = find_or_add(&grid, raw->vertices[raw->triangles[t][c]]);
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
      continue;
    if (mesh.lines && raw->lines)
      mesh.lines[mesh.ntriangles] = raw->lines[t];
    mesh.ntriangles++;
  }
  arena_free(&scratch);
  // Collapsed triangles may have left points behind that no other uses.
  return mesh.ntriangles < raw->ntriangles ? mesh_merge_points(&mesh, arena) : mesh;
}
