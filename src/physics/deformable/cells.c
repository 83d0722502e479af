// Connects the cells of the bodies, and keeps track of their surface as they break.
#include "physics/deformable/cells.h"

#include "physics/element/tri6.h"
#include "physics/mesh/topology.h"

// Anticlockwise from outside, by the size of the cell.
static const int face_corners[][4][3] = {
    [2] = {{0, 1, 1}}, [3] = {{0, 1, 2}}, [4] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};

Face cell_face(const Cell *cell, int side) {
  const int *k = face_corners[cell->size][side];
  return (Face){{cell->corners[k[0]], cell->corners[k[1]], cell->corners[k[2]]}};
}

Face cell_facet(const Cells *cells, const Cell *cell, int side, int facet) {
  Face face = cell_face(cell, side);
  for (int k = 0; cells->has_midsides && k < 3; k++)
    face.corners[k] = cell->nodes[tet10_face_node(side, tri6_facet_node(facet, k))];
  return face;
}

void cells_add(Cells *cells, const int *nodes, int count, int offset) {
  Cell *cell = LIST_PUSH(cells->arena, cells->all);
  cells->has_midsides = count == TET10_NODES;
  *cell = (Cell){cells->has_midsides ? 4 : count, .neighbours = {-1, -1, -1, -1},
                 .shown = {-1, -1, -1, -1}};
  for (int k = 0; k < count; k++)
    cell->nodes[k] = offset + nodes[k];
}

void cells_connect(Cells *cells) {
  SCOPED Arena scratch = {0};
  int *solids = ARENA_NEW(&scratch, int, cells->all.count); // The cells that are tetrahedra.
  int *corners = ARENA_NEW(&scratch, int, 4 * cells->all.count);
  size_t count = 0;
  for (size_t c = 0; c < cells->all.count; c++)
    if (cells->all.items[c].size == 4) {
      memcpy(corners + 4 * count, cells->all.items[c].corners, 4 * sizeof *corners);
      solids[count++] = (int)c;
    }
  const Sides sides = sides_list(corners, 4, count, &scratch);
  for (const Side *s = sides.items; s + 1 < sides.items + sides.count; s++)
    if (memcmp(s[0].vertices, s[1].vertices, sizeof s->vertices) == 0) {
      cells->all.items[solids[s[0].cell]].neighbours[s[0].opposite] = solids[s[1].cell];
      cells->all.items[solids[s[1].cell]].neighbours[s[1].opposite] = solids[s[0].cell];
    }
}

bool cell_is_exposed(const Cells *cells, const Cell *cell, int side) {
  if (cell->size < 4)
    return cell->size && side == 0;
  if (cell->neighbours[side] < 0)
    return true;
  const Cell *neighbour = &cells->all.items[cell->neighbours[side]];
  for (int k = 0; k < 4; k++)
    if (k != side && cell_corner_of(neighbour, cell->corners[k]) < 0)
      return true;
  return false;
}

static void find_face(Cells *cells, Cell *cell, int side, double t) {
  const int count = cells_count_facets(cells);
  const bool is_exposed = cell_is_exposed(cells, cell, side);
  int *shown = &cell->shown[side];
  Face facets[4];
  for (int f = 0; is_exposed && f < count; f++)
    *LIST_PUSH(cells->arena, cells->surface) = facets[f] = cell_facet(cells, cell, side, f);
  if (*shown >= 0 && is_exposed &&
      memcmp(facets, &cells->history.items[*shown], (size_t)count * sizeof *facets) == 0)
    return;
  for (int f = 0; *shown >= 0 && f < count; f++)
    cells->ends.items[*shown + f] = t;
  *shown = is_exposed ? (int)cells->history.count : -1;
  for (int f = 0; is_exposed && f < count; f++) {
    *LIST_PUSH(cells->arena, cells->history) = facets[f];
    *LIST_PUSH(cells->arena, cells->starts) = t;
    *LIST_PUSH(cells->arena, cells->ends) = INFINITY;
  }
}

void cells_find_surface(Cells *cells, double t) {
  cells->surface.count = 0;
  for (Cell *cell = cells->all.items; cell < cells->all.items + cells->all.count; cell++)
    for (int side = 0; side < 4; side++)
      find_face(cells, cell, side, t);
}

bool cells_cut(Cells *cells, int a, int b, int least_size) {
  bool has_cut = false;
  for (Cell *cell = cells->all.items; cell < cells->all.items + cells->all.count; cell++)
    if (cell->size >= least_size && cell_corner_of(cell, a) >= 0 && cell_corner_of(cell, b) >= 0) {
      cell->size = 0;
      has_cut = true;
    }
  return has_cut;
}

INLINE double volume_of(const Cell *cell, const Vec3 *x, size_t stride) {
  Mat3 sides;
  for (int k = 0; k < 3; k++)
    sides.row[k] = x[stride * (size_t)cell->corners[k + 1]] - x[stride * (size_t)cell->corners[0]];
  return det(sides);
}

KERNEL bool cells_have_inverted(const Cells *cells, const Particle *now, const Vec3 *start) {
  for (const Cell *cell = cells->all.items; cell < cells->all.items + cells->all.count; cell++)
    if (cell->size == 4 && volume_of(cell, &now->x, 2) < 0 && volume_of(cell, start, 1) > 0)
      return true;
  return false;
}

int cells_find_enclosing(const Cells *cells, const Nodes *nodes, int node) {
  for (const Cell *cell = cells->all.items; cell < cells->all.items + cells->all.count; cell++) {
    const int body = nodes->body[cell->corners[0]];
    bool encloses = cell->size == 4 && body != nodes->body[node];
    for (int k = 0; encloses && k < 4; k++) {
      Cell part = *cell;
      part.corners[k] = node;
      const double whole = volume_of(cell, nodes->start, 1);
      encloses = whole != 0 && volume_of(&part, nodes->start, 1) / whole > -1e-12;
    }
    if (encloses)
      return body;
  }
  return -1;
}
