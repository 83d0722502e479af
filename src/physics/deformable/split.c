// Splits a node of a spring mesh in two.
//
// Sheets and chains have no inside, so their collisions can be found only between things that start
// apart. The halves of a node are prised open, by a move that leaves the edges out of each other's
// reach, and so adds no energy.
#include "physics/deformable/split.h"

#include "physics/contact/ccd.h"
#include "physics/linalg/compare.h"
#include "physics/mesh/topology.h"

enum { DIRECTIONS = 64, WIDENINGS = 3 };
// The first opening that is tried, in reaches of the lips. It is doubled if no direction will do.
#define FIRST_WIDTH 4.0
// An opening must leave this share of the gap of any existing contact.
#define KEPT_GAP 0.75
#define GOLDEN_ANGLE 2.399963229728653

// A corner, edge or face of a cell. Its nodes rise, and the last is repeated to fill the three.
typedef struct {
  int size, nodes[3];
} Feature;

// Two features on different lips, which must stay `least_gap` apart; or, if they have five nodes,
// an edge that must not pierce a face.
typedef struct {
  int size, nodes[5];
  PairKind kind;
  double least_gap;
} LipPair;

typedef struct {
  Collider *collider;
  Nodes *nodes;
  Arena scratch;
  int node, twin;
  double share; // of the mass, that the twin gets
  LIST(Feature) features;
  LIST(LipPair) probes;
} Cut;

static bool holds(const int *nodes, int count, int node) {
  for (int k = 0; k < count; k++)
    if (nodes[k] == node)
      return true;
  return false;
}

static int compare_features(const void *first, const void *second) {
  const Feature *a = first, *b = second;
  const int order = compare_lists(a->nodes, b->nodes, 3);
  return order ? order : a->size - b->size;
}

static void add_feature(Cut *cut, const Cell *cell, unsigned corners, int size) {
  Feature *feature = LIST_PUSH(&cut->scratch, cut->features);
  int count = 0;
  for (int k = 0; k < cell->size; k++)
    if (corners >> k & 1)
      feature->nodes[count++] = cell->corners[k];
  indices_sort(feature->nodes, (size_t)count);
  for (feature->size = size; count < 3; count++)
    feature->nodes[count] = feature->nodes[count - 1];
}

// Of all cells that were ever joined to those round the node.
static void list_features(Cut *cut, const Cells *cells) {
  const int *origin = cut->nodes->origin;
  const Cell *const end = cells->all.items + cells->all.count;
  bool *is_near = ARENA_NEW(&cut->scratch, bool, cut->nodes->count);
  for (const Cell *cell = cells->all.items; cell < end; cell++)
    if (cell_corner_of(cell, cut->node) >= 0 || cell_corner_of(cell, cut->twin) >= 0)
      for (int k = 0; k < cell->size; k++)
        is_near[origin[cell->corners[k]]] = true;
  for (const Cell *cell = cells->all.items; cell < end; cell++) {
    bool matters = false;
    for (int k = 0; k < cell->size; k++)
      matters |= is_near[origin[cell->corners[k]]];
    for (unsigned corners = 1; matters && corners < 1U << cell->size; corners++)
      add_feature(cut, cell, corners, __builtin_popcount(corners));
    if (matters && cell->size == 2) // as on the surface, a segment stands in for a face
      add_feature(cut, cell, 3, 3);
  }
  cut->features.count =
      sort_unique(cut->features.items, cut->features.count, sizeof(Feature), compare_features);
}

// For an edge and a face, 0 or -1.
static double probe_gap(const LipPair *probe, const Particle *now) {
  Vec3 x[5] = {0};
  for (int k = 0; k < probe->size; k++)
    x[k] = now[probe->nodes[k]].x;
  if (probe->size == 5)
    return edge_pierces(x) ? -1 : 0;
  return norm(pair_offset(pair_weights(probe->kind, x), x));
}

static void add_probe(Cut *cut, const Feature *a, const Feature *b) {
  const int size = a->size + b->size;
  if ((size != 4 && size != 5) || !nodes_are_lips(cut->nodes, a->nodes, a->size, b->nodes, b->size))
    return;
  LipPair probe = {size, .kind = a->size == 1 ? VERTEX_TRIANGLE : EDGE_EDGE};
  memcpy(probe.nodes, a->nodes, (size_t)a->size * sizeof(int));
  memcpy(probe.nodes + a->size, b->nodes, (size_t)b->size * sizeof(int));
  if (!collider_may_pair(cut->collider, a->nodes, a->size, b->nodes, b->size))
    return;
  if (size == 4) {
    const bool is_new = holds(probe.nodes, 4, cut->node) && holds(probe.nodes, 4, cut->twin);
    probe.least_gap = fmin(collider_lip_reach(cut->collider),
                           is_new ? INFINITY : KEPT_GAP * probe_gap(&probe, cut->nodes->now));
  }
  *LIST_PUSH(&cut->scratch, cut->probes) = probe;
}

static void list_probes(Cut *cut) {
  const Feature *const end = cut->features.items + cut->features.count;
  for (const Feature *a = cut->features.items; a < end; a++)
    if (holds(a->nodes, 3, cut->node) || holds(a->nodes, 3, cut->twin))
      for (const Feature *b = cut->features.items; b < end; b++)
        add_probe(cut, a->size < b->size ? a : b, a->size < b->size ? b : a);
}

// The probes see to the lips. Whatever else is in contact lies behind a plane, at its gap.
static bool spares_contacts(const Cut *cut, const Vec3 *move) {
  const int *origin = cut->nodes->origin;
  const Touch *touch;
  FOR_TOUCHES(touch, cut->collider)
  for (int k = 0; k < touch->count && touch->reach >= cut->collider->reach; k++)
    if (origin[touch->nodes[k]] == origin[cut->node] &&
        fmax(cut->share, 1 - cut->share) * fabs(dot(*move, touch->normal)) >
            (1 - KEPT_GAP) * touch->gap)
      return false;
  return true;
}

static bool lips_are_apart(Cut *cut) {
  for (LipPair *probe = cut->probes.items; probe < cut->probes.items + cut->probes.count; probe++)
    if (probe_gap(probe, cut->nodes->now) < probe->least_gap) {
      const LipPair failed = *probe; // it is likely to fail the next try too
      *probe = cut->probes.items[0];
      cut->probes.items[0] = failed;
      return false;
    }
  return true;
}

// Tries a spiral over the half sphere round `direction`, from there outwards.
static bool find_move(Cut *cut, const Vec3 *direction, Vec3 *move) {
  Particle *now = cut->nodes->now;
  const Vec3 x = now[cut->node].x, ahead = *direction / norm(*direction);
  const Vec3 aside = cross(ahead, fabs(ahead[0]) < 0.5 ? vec3(1, 0, 0) : vec3(0, 1, 0));
  const Vec3 e = aside / norm(aside), f = cross(ahead, e);
  bool is_found = false;
  for (int i = 0; i < WIDENINGS * DIRECTIONS && !is_found; i++) {
    const double width = ldexp(FIRST_WIDTH * collider_lip_reach(cut->collider), i / DIRECTIONS);
    const double along = 1 - (double)(i % DIRECTIONS) / DIRECTIONS, turn = GOLDEN_ANGLE * i;
    *move = width * (along * ahead + sqrt(1 - along * along) * (cos(turn) * e + sin(turn) * f));
    now[cut->node].x = x - cut->share * *move;
    now[cut->twin].x = x + (1 - cut->share) * *move;
    is_found = lips_are_apart(cut) && spares_contacts(cut, move);
  }
  now[cut->node].x = x;
  return is_found;
}

static bool find_opening(Cut *cut, const Cells *cells, const Vec3 *direction, Vec3 *move) {
  Nodes *n = cut->nodes;
  n->now[cut->twin] = n->now[cut->node];
  n->origin[cut->twin] = n->origin[cut->node];
  n->body[cut->twin] = n->body[cut->node];
  list_features(cut, cells);
  list_probes(cut);
  const bool is_found = !collider_find(cut->collider, cut->collider->accepted_time, TOUCHES_NEAR) &&
                        find_move(cut, direction, move);
  arena_free(&cut->scratch);
  return is_found;
}

static void rename_corner(Cell *cell, int from, int to) {
  for (int k = 0; k < cell->size; k++)
    cell->corners[k] = cell->corners[k] == from ? to : cell->corners[k];
}

int split_node(Collider *collider, Cells *cells, int node, const Vec3 *direction, Particle *state,
               unsigned char *sides) {
  Nodes *n = collider->nodes;
  const int twin = (int)n->count;
  Cell *const end = cells->all.items + cells->all.count;
  if (nodes_is_held(n, node))
    return SPLIT_IMPOSSIBLE;
  int counts[2] = {0};
  bool is_prised = collider->touches_self[n->body[node]];
  n->inverse_mass[twin] = n->inverse_mass[node]; // it must not pass for held
  memset(sides, 0, n->count + 1);
  for (Cell *cell = cells->all.items; cell < end; cell++) {
    if (cell_corner_of(cell, node) < 0)
      continue;
    const bool moves = cell_lies_ahead(cell, n, node, direction);
    counts[moves]++;
    is_prised &= cell->size < 4;
    rename_corner(cell, node, moves ? twin : node);
    for (int k = 0; k < cell->size; k++)
      sides[cell->corners[k]] |= moves ? SIDE_NEW : SIDE_OLD;
  }
  Cut cut = {collider, n, .node = node, .twin = twin};
  Vec3 move = {0};
  cut.share = counts[1] ? (double)counts[1] / (counts[0] + counts[1]) : 0;
  if (!counts[0] || !counts[1] || (is_prised && !find_opening(&cut, cells, direction, &move))) {
    for (Cell *cell = cells->all.items; cell < end; cell++)
      rename_corner(cell, twin, node);
    return counts[0] && counts[1] ? SPLIT_BLOCKED : SPLIT_IMPOSSIBLE;
  }
  nodes_split(n, node, cut.share, state);
  n->is_on_crack[node] = n->is_on_crack[twin] = !is_prised;
  state[node].x = n->now[node].x -= cut.share * move;
  state[twin].x = n->now[twin].x += (1 - cut.share) * move;
  return twin;
}
