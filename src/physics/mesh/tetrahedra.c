// Splits solid cells into tetrahedra, orients those, and finds their boundary.
#include "physics/mesh/tetrahedra.h"

#include "physics/linalg/compare.h"
#include "physics/mesh/topology.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PIECES = 12 };

typedef struct {
  int count;
  int corners[6][4]; // anticlockwise from outside; a triangle repeats its last
} Faces;

static const Faces faces_of[NCELL_SHAPES] = {
    [CELL_TETRAHEDRON] = {4, {{0, 2, 1, 1}, {0, 1, 3, 3}, {1, 2, 3, 3}, {2, 0, 3, 3}}},
    [CELL_PYRAMID] = {5, {{0, 3, 2, 1}, {0, 1, 4, 4}, {1, 2, 4, 4}, {2, 3, 4, 4}, {3, 0, 4, 4}}},
    [CELL_WEDGE] = {5, {{0, 2, 1, 1}, {3, 4, 5, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
    [CELL_HEXAHEDRON] =
        {6, {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}},
};

static size_t lowest_of(const int *vertices, size_t count) {
  size_t lowest = 0;
  for (size_t i = 1; i < count; i++)
    if (vertices[i] < vertices[lowest])
      lowest = i;
  return lowest;
}

// Each face is cut from its lowest-numbered vertex, as its neighbour's is, and joined to the cell's
// lowest. So the pieces fit, with no new points. Those that repeat a vertex are left out: they lie
// on the faces at the apex, or in the collapsed part of a cell.
static size_t split_cell(CellShape shape, const int *corners, int pieces[MAX_PIECES][4]) {
  size_t count = 0;
  const int apex = corners[lowest_of(corners, cell_corner_count(shape))];
  for (int f = 0; f < faces_of[shape].count; f++) {
    int face[4];
    for (int i = 0; i < 4; i++)
      face[i] = corners[faces_of[shape].corners[f][i]];
    const size_t first = lowest_of(face, 4);
    for (size_t i = first + 1; i < first + 3; i++) {
      const int a = face[first], b = face[i % 4], c = face[(i + 1) % 4];
      if (a != apex && a != b && b != c && c != a)
        memcpy(pieces[count++], (int[]){apex, a, b, c}, sizeof *pieces);
    }
  }
  return count;
}

// split_cell puts the two lowest vertices first, so a repeat can differ only by swapping the
// others.
static int compare_tetrahedra(const void *first, const void *second) {
  const int *a = first, *b = second;
  return compare_lists((int[]){a[0], a[1], a[2] + a[3], abs(a[2] - a[3])},
                       (int[]){b[0], b[1], b[2] + b[3], abs(b[2] - b[3])}, 4);
}

// The signs that make neighbours agree, and the volume of each piece positive. Unlike a
// tetrahedron's own volume, they are also right where it is flat or pushed through its neighbours.
static const Orientation *orient(const Mesh *mesh, const Sides *faces, Arena *arena) {
  Orientation *orientations = sides_orient(faces, arena);
  double *volumes = ARENA_NEW(arena, double, mesh->ntetrahedra);
  for (size_t t = 0; t < mesh->ntetrahedra; t++)
    volumes[orientations[t].piece] +=
        orientations[t].sign * det(mesh_edges(mesh, mesh->tetrahedra[t]));
  for (size_t t = 0; t < mesh->ntetrahedra; t++)
    orientations[t].sign *= volumes[orientations[t].piece] < 0 ? -1 : 1;
  return orientations;
}

static int find_boundary(Mesh *mesh, const Sides *faces, const Orientation *orientations,
                         Arena *arena, Error *err) {
  for (size_t i = 0, shared; i < faces->count; i += shared) {
    const Side *face = &faces->items[i];
    if ((shared = sides_shared(faces, i)) > 2) {
      const double *point = mesh->vertices[face->vertices[0]];
      return error_set(err, "cells overlap: %zu share a face at the point (%g, %g, %g)", shared,
                       point[0], point[1], point[2]);
    }
    if (shared == 2)
      continue;
    int *triangle = *ARENA_PUSH(arena, mesh->triangles, mesh->ntriangles);
    memcpy(triangle, face->vertices, sizeof face->vertices);
    if (face->direction != orientations[face->cell].sign)
      indices_swap(&triangle[1], &triangle[2]);
  }
  return 0;
}

int tetrahedra_from_cells(const IntList *solids, Mesh *mesh, Arena *arena, Error *err) {
  for (CellShape shape = CELL_TETRAHEDRON; shape < NCELL_SHAPES; shape++)
    for (size_t i = 0; i < solids[shape].count; i += cell_corner_count(shape)) {
      int pieces[MAX_PIECES][4];
      for (size_t k = split_cell(shape, solids[shape].items + i, pieces), p = 0; p < k; p++)
        memcpy(ARENA_PUSH(arena, mesh->tetrahedra, mesh->ntetrahedra), pieces[p], sizeof *pieces);
    }
  if (!mesh->ntetrahedra)
    return error_set(err, "all its cells have collapsed: their corners coincide");
  if (mesh->ntetrahedra > MAX_ITEMS)
    return error_set(err, "more than %d tetrahedra", MAX_ITEMS);
  mesh->ntetrahedra = sort_unique(mesh->tetrahedra, mesh->ntetrahedra, sizeof *mesh->tetrahedra,
                                  compare_tetrahedra);
  const Sides faces = sides_list(*mesh->tetrahedra, 4, mesh->ntetrahedra, arena);
  const Orientation *orientations = orient(mesh, &faces, arena);
  if (find_boundary(mesh, &faces, orientations, arena, err))
    return -1;
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    const double volume = det(mesh_edges(mesh, mesh->tetrahedra[t]));
    // The order of its corners does not matter: only which side of its neighbours it lies on.
    mesh->ninverted += orientations[t].sign * volume <= 0;
    if (volume < 0)
      indices_swap(&mesh->tetrahedra[t][2], &mesh->tetrahedra[t][3]);
  }
  return 0;
}

void tetrahedra_of_cell(const Mesh *mesh, CellShape shape, const int *corners, MeshGroup *group,
                        Arena *arena) {
  int pieces[MAX_PIECES][4];
  for (size_t count = split_cell(shape, corners, pieces), p = 0; p < count; p++) {
    int(*found)[4] =
        bsearch(pieces[p], mesh->tetrahedra, mesh->ntetrahedra, sizeof *pieces, compare_tetrahedra);
    if (found)
      *ARENA_PUSH(arena, group->tetrahedra, group->ntetrahedra) = (int)(found - mesh->tetrahedra);
  }
}
