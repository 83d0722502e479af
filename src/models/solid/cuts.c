// Chooses the faces along which a crack passes through a node, and splits the node there.
#include "models/solid/cuts.h"

#include "models/solid/cohesion.h"

enum { SMOOTHING_SWEEPS = 4 };
#define MOST_LEAN 0.5 // The sine of the angle by which a cell may lie on the wrong side.
// A face counts as at most so many times as tough as the node's weakest cell, so that costs stay
// finite.
#define MOST_TOUGHNESS 100

// The cell beyond a whole face that has the cell's node `own`; or -1.
static int cell_beyond(const Cells *cells, int index, int own, int side) {
  const Cell *cell = &cells->all.items[index];
  return side == tet10_end(own, 0) || side == tet10_end(own, 1) ||
                 cell_is_exposed(cells, cell, side)
             ? -1
             : cell->neighbours[side];
}

static double toughness_between(const Elements *e, int cell, int other) {
  return fmin(elements_material(e, cell)->fracture_energy,
              elements_material(e, other)->fracture_energy);
}

// The sine of the angle at which the cell's centre stands over the plane.
INLINE double lean_of(const Cell *cell, const Particle *now, const CutPlane *plane) {
  Vec3 sum = {0};
  for (int k = 0; k < 4; k++)
    sum += now[cell->corners[k]].x - now[plane->node].x;
  return dot(sum, plane->normal) / norm(sum);
}

// The energy of the new faces that would be saved, were the cell on the other side.
INLINE double saving_of(const Elements *e, int node, int index, const bool *sides, double most) {
  const Cells *cells = &e->stage->cells;
  const Cell *cell = &cells->all.items[index];
  double saving = 0, whole = 0;
  for (int side = 0; side < 4; side++) {
    const int other = cell_beyond(cells, index, cell_node_of(cell, node), side);
    if (other < 0)
      continue;
    const double cost = fmin(toughness_between(e, index, other), most) *
                        norm(cell_face_area(cell, side, e->stage->motion.nodes.now));
    saving += sides[other] != sides[index] ? cost : -cost;
    whole += cost;
  }
  return saving - 1e-3 * whole; // Strain must not decide between equal cuts.
}

// Cells near the plane change sides if that makes the cut cheaper. So it has fewer teeth, and joins
// the crack behind it rather than peel a sliver off that.
INLINE void smooth(const Elements *e, const CutPlane *plane, bool *sides) {
  const IndexRange span = e->stars[plane->node];
  const int *star = e->cells_of + span.first;
  double most = INFINITY;
  for (int i = 0; i < span.count; i++)
    most = fmin(most, MOST_TOUGHNESS * elements_material(e, star[i])->fracture_energy);
  bool has_changed = true;
  for (int sweep = 0; sweep < SMOOTHING_SWEEPS && has_changed; sweep++) {
    has_changed = false;
    for (int i = 0; i < span.count; i++) {
      const Cell *cell = &e->stage->cells.all.items[star[i]];
      if (fabs(lean_of(cell, e->stage->motion.nodes.now, plane)) < MOST_LEAN &&
          saving_of(e, plane->node, star[i], sides, most) > 0) {
        sides[star[i]] = !sides[star[i]];
        has_changed = true;
      }
    }
  }
}

KERNEL bool cut_plan(const Elements *e, const CutPlane *plane, bool *sides) {
  const Cells *cells = &e->stage->cells;
  const IndexRange span = e->stars[plane->node];
  const int *star = e->cells_of + span.first;
  for (int i = 0; i < span.count; i++)
    sides[star[i]] = lean_of(&cells->all.items[star[i]], e->stage->motion.nodes.now, plane) > 0;
  if (plane->is_smoothed)
    smooth(e, plane, sides);
  double toughest = -1;
  for (int i = 0; i < span.count; i++)
    for (int side = 0; sides[star[i]] && side < 4; side++) {
      const int own = cell_node_of(&cells->all.items[star[i]], plane->node);
      const int other = cell_beyond(cells, star[i], own, side);
      if (other >= 0 && !sides[other])
        toughest = fmax(toughest, toughness_between(e, star[i], other));
    }
  return toughest >= 0 && isfinite(toughest);
}

// Brings to the front of the star all cells that whole faces join to its first, without changing
// sides if there are any. Returns how many they are.
static int gather_piece(const Cells *cells, int node, const bool *sides, int *star, int count) {
  int size = 1;
  for (int next = 0; next < size; next++) {
    const int own = cell_node_of(&cells->all.items[star[next]], node);
    for (int side = 0; side < 4; side++) {
      const int other = cell_beyond(cells, star[next], own, side);
      if (other < 0 || (sides && sides[other] != sides[star[next]]))
        continue;
      for (int i = size; i < count; i++)
        if (star[i] == other) {
          star[i] = star[size];
          star[size++] = other;
          break;
        }
    }
  }
  return size;
}

static double mass_of(const Elements *e, IndexRange star) {
  double mass = 0;
  for (const int *c = e->cells_of + star.first; c < e->cells_of + star.first + star.count; c++)
    mass += elements_material(e, *c)->density * elements_volume(e, *c);
  return mass;
}

// Gives each piece of the node's star a node of its own.
static void divide(Elements *e, int node, const bool *sides, Particle *state) {
  Cells *cells = &e->stage->cells;
  IndexRange *rest = &e->stars[node];
  for (;;) {
    const IndexRange piece = {
        rest->first, gather_piece(cells, node, sides, e->cells_of + rest->first, rest->count)};
    if (piece.count == rest->count)
      return;
    const double share = mass_of(e, piece) / mass_of(e, *rest);
    const int twin = nodes_split(&e->stage->motion.nodes, node, share, state);
    for (int i = piece.first; i < piece.first + piece.count; i++) {
      Cell *cell = &cells->all.items[e->cells_of[i]];
      cell->nodes[cell_node_of(cell, node)] = twin;
    }
    e->stars[twin] = piece;
    *rest = (IndexRange){rest->first + piece.count, rest->count - piece.count};
  }
}

void cut_make(Elements *e, const CutPlane *plane, const bool *sides, const bool *tied,
              Particle *state) {
  const Cells *cells = &e->stage->cells;
  const IndexRange span = e->stars[plane->node];
  SCOPED Arena scratch = {0};
  Indices round = {0}; // The other nodes of the faces that are cut.
  for (const int *c = e->cells_of + span.first; c < e->cells_of + span.first + span.count; c++)
    for (int side = 0; sides[*c] && side < 4; side++) {
      const Cell *cell = &cells->all.items[*c];
      const int other = cell_beyond(cells, *c, cell_node_of(cell, plane->node), side);
      if (other < 0 || sides[other])
        continue;
      cohesion_add(e->cohesion, *c, side, &plane->normal);
      for (int k = 0; k < 6; k++)
        *LIST_PUSH(&scratch, round) = cell->nodes[tet10_face_node(side, k)];
    }
  divide(e, plane->node, sides, state);
  for (size_t i = 0; i < round.count; i++)
    if (round.items[i] != plane->node && !tied[round.items[i]])
      divide(e, round.items[i], NULL, state);
}
