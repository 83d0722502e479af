// Finds which cells share an edge or a face, and which pieces they form.
#include "physics/mesh/topology.h"

#include "physics/linalg/compare.h"

#include <stdlib.h>

int indices_sort(int *indices, size_t count) {
  int sign = 1;
  for (size_t i = 1; i < count; i++)
    for (size_t j = i; j > 0 && indices[j - 1] > indices[j]; j--) {
      indices_swap(&indices[j - 1], &indices[j]);
      sign = -sign;
    }
  return sign;
}

static int compare_sides(const void *first, const void *second) {
  const Side *a = first, *b = second;
  const int order = compare_lists(a->vertices, b->vertices, 3);
  return order ? order : a->cell - b->cell;
}

// The side opposite corner k is the other corners in their order, times (-1)^k.
Sides sides_list(const int *corners, size_t ncorners, size_t ncells, Arena *arena) {
  Side *sides = ARENA_NEW(arena, Side, ncorners * ncells), *side = sides;
  for (size_t cell = 0; cell < ncells; cell++, corners += ncorners)
    for (size_t k = 0; k < ncorners; k++, side++) {
      for (size_t i = 0; i + 1 < ncorners; i++)
        side->vertices[i] = corners[i + (i >= k)];
      side->cell = (int)cell;
      side->opposite = (short)k;
      side->direction = (short)((k % 2 ? -1 : 1) * indices_sort(side->vertices, ncorners - 1));
    }
  qsort(sides, ncorners * ncells, sizeof *sides, compare_sides);
  return (Sides){sides, ncorners * ncells, ncells};
}

size_t sides_shared(const Sides *sides, size_t first) {
  const Side *all = sides->items;
  size_t end = first + 1;
  while (end < sides->count && compare_lists(all[first].vertices, all[end].vertices, 3) == 0)
    end++;
  return end - first;
}

int *sets_create(size_t count, Arena *arena) {
  int *parent = ARENA_NEW(arena, int, count);
  for (size_t i = 0; i < count; i++)
    parent[i] = (int)i;
  return parent;
}

int sets_find(int *parent, int member) {
  while (parent[member] != member)
    member = parent[member] = parent[parent[member]];
  return member;
}

void sets_join(int *parent, int first, int second) {
  int a = sets_find(parent, first), b = sets_find(parent, second);
  parent[a < b ? b : a] = a < b ? a : b;
}

// Member 2 c is cell c as it stands, and 2 c + 1 the same turned over. Two neighbours agree if they
// give their side opposite directions.
Orientation *sides_orient(const Sides *sides, Arena *arena) {
  int *parent = sets_create(2 * sides->ncells, arena);
  for (size_t i = 0, shared; i < sides->count; i += shared)
    if ((shared = sides_shared(sides, i)) == 2) {
      const Side *a = &sides->items[i], *b = a + 1;
      const int clash = a->direction == b->direction;
      sets_join(parent, 2 * a->cell, 2 * b->cell + clash);
      sets_join(parent, 2 * a->cell + 1, 2 * b->cell + !clash);
    }
  Orientation *orientations = ARENA_NEW(arena, Orientation, sides->ncells);
  for (int cell = 0; cell < (int)sides->ncells; cell++) {
    const int first = sets_find(parent, 2 * cell);
    orientations[cell] = (Orientation){first / 2, first % 2 ? -1 : 1};
  }
  return orientations;
}
