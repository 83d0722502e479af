// Merges coincident points, which it finds through a hashed grid.
#include "physics/mesh/merge.h"

#include "base/hash.h"

#include <stdint.h>

// Points are merged within this share of the bounding box's diagonal.
#define TOLERANCE 1e-8
// A cell of the grid is so many tolerances wide, so that most points need look in one cell only.
#define CELL 64

static int64_t cell_at(const PointGrid *grid, const double *point, int axis, int shift) {
  return (int64_t)floor(((point[axis] - grid->box.low[axis]) / grid->tolerance + shift) / CELL +
                        0.5);
}

static int *bucket(const PointGrid *grid, int64_t x, int64_t y, int64_t z) {
  uint64_t hash = hash_random(hash_random(hash_random(0, (uint64_t)x), (uint64_t)y), (uint64_t)z);
  return &grid->first[hash % grid->nbuckets];
}

int merge_find(const PointGrid *grid, int vertex) {
  const Mesh *mesh = grid->mesh;
  const double *point = mesh->vertices[vertex];
  for (int axis = 0; axis < 3; axis++) // far outside, the number of its cell would overflow
    if (fmax(grid->box.low[axis] - point[axis], point[axis] - grid->box.high[axis]) >
        grid->tolerance)
      return -1;
  for (int64_t x = cell_at(grid, point, 0, -1); x <= cell_at(grid, point, 0, 1); x++)
    for (int64_t y = cell_at(grid, point, 1, -1); y <= cell_at(grid, point, 1, 1); y++)
      for (int64_t z = cell_at(grid, point, 2, -1); z <= cell_at(grid, point, 2, 1); z++)
        for (int link = *bucket(grid, x, y, z); link; link = grid->next[link - 1])
          if (norm(vec3_load(mesh->vertices[link - 1]) - vec3_load(point)) <= grid->tolerance)
            return link - 1;
  return -1;
}

static int find_or_add(PointGrid *grid, int vertex) {
  const int kept = merge_find(grid, vertex);
  if (kept >= 0)
    return kept;
  const double *point = grid->mesh->vertices[vertex];
  int *head = bucket(grid, cell_at(grid, point, 0, 0), cell_at(grid, point, 1, 0),
                     cell_at(grid, point, 2, 0));
  grid->next[vertex] = *head;
  *head = vertex + 1;
  return vertex;
}

PointGrid merge_points(const Mesh *mesh, const IntList *lists, size_t nlists, Arena *arena) {
  PointGrid grid = {mesh, box_empty(), .nbuckets = 2 * mesh->nvertices + 1};
  grid.first = ARENA_NEW(arena, int, grid.nbuckets);
  grid.next = ARENA_NEW(arena, int, mesh->nvertices);
  for (const IntList *list = lists; list < lists + nlists; list++)
    for (size_t i = 0; i < list->count; i++)
      grid.box = box_with(grid.box, vec3_load(mesh->vertices[list->items[i]]));
  grid.tolerance = fmax(TOLERANCE * norm(grid.box.high - grid.box.low), 1e-100);
  for (const IntList *list = lists; list < lists + nlists; list++)
    for (size_t i = 0; i < list->count; i++)
      list->items[i] = find_or_add(&grid, list->items[i]);
  return grid;
}
