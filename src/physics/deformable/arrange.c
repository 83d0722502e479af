// Sets the collider up for a surface. When cracks or tears change that, the pairs far from the
// change are kept, with their bounds.
#include "physics/deformable/collider.h"

#include "base/hash.h"
#include "physics/deformable/lips.h"

// The nodes in a chunk. Chunks of edges have fewer, since each node starts about three edges.
enum { CHUNK_SIZE = 128, EDGE_CHUNK_SIZE = 48 };
#define SKIN_SHARE 0.25 // The skin is this share of the mean edge.

// What is needed to renew the pairs after a split. Each array has an entry per slot.
typedef struct Renewal {
  // The place of each original node, in an order that keeps neighbours together.
  int *place;
  uint64_t *signature; // A hash of the faces round the node.
  bool *has_changed, *is_stale, *had_ball;
} Renewal;

static void allocate(Collider *c) {
  const Nodes *n = c->nodes;
  c->accepted = ARENA_NEW(n->arena, Particle, n->nslots);
  c->center = ARENA_NEW(n->arena, Vec3, n->nslots);
  c->seen = ARENA_NEW(n->arena, Vec3, n->nslots);
  c->leeway = ARENA_NEW(n->arena, double, n->nslots);
  c->travel = ARENA_NEW(n->arena, double, n->nslots);
  for (size_t i = 0; i < n->nslots; i++)
    c->center[i] = n->now[i].x;
  c->has_mesh_pairs = n->nbodies > 1 || c->touches_self[0] || c->obstacle_faces.count;
  c->has_pairs = c->has_mesh_pairs || n->nobstacle_nodes;
}

static double mean_edge(const Collider *c) {
  const Nodes *n = c->nodes;
  const int count = c->surface.first_edge[n->count];
  double length = 0;
  for (const Edge *e = c->surface.edges.items; e != c->surface.edges.items + count; e++)
    length += norm(n->start[e->nodes[1]] - n->start[e->nodes[0]]);
  return length / count;
}

// Other nodes within solids meet nothing but planes.
static void list_movers(Collider *c) {
  const Nodes *n = c->nodes;
  c->movers.count = 0;
  for (size_t i = 0; i < n->capacity + n->nobstacle_nodes; i++)
    if (i < n->capacity ? c->surface.is_exposed[i] : n->is_driven[i])
      *LIST_PUSH(n->arena, c->movers) = (int)i;
}

// A chunk that was there before keeps its pairs.
static void add_chunks(Collider *c, PairKind kind, size_t from, size_t to, const PairChunk *old,
                       size_t nold) {
  const size_t size = kind == EDGE_EDGE ? EDGE_CHUNK_SIZE : CHUNK_SIZE;
  for (size_t first = from, o = 0; first < to; first += size) {
    while (o < nold && (old[o].kind != kind || old[o].first < first))
      o++;
    PairChunk *chunk = LIST_PUSH(c->nodes->arena, c->chunks);
    *chunk = o < nold && old[o].first == first ? old[o] : (PairChunk){kind, .first = first};
    chunk->end = first + size < to ? first + size : to;
    chunk->touches.count = 0;
  }
}

static void list_chunks(Collider *c, const Cells *cells) {
  const Nodes *n = c->nodes;
  const size_t nold = c->chunks.count, nmeshed = c->has_mesh_pairs ? n->count : 0;
  SCOPED Arena scratch = {0};
  PairChunk *old = ARENA_NEW(&scratch, PairChunk, nold);
  for (size_t i = 0; i < nold; i++)
    old[i] = c->chunks.items[i];
  c->chunks.count = 0;
  add_chunks(c, VERTEX_PLANE, 0, c->planes.count || c->spheres.count ? n->count : 0, old, nold);
  add_chunks(c, VERTEX_TRIANGLE, 0, nmeshed, old, nold);
  add_chunks(c, VERTEX_TRIANGLE, n->capacity, n->capacity + n->nobstacle_nodes, old, nold);
  add_chunks(c, EDGE_EDGE, 0, nmeshed, old, nold);
  add_chunks(c, VERTEX_LIP, 0, c->has_pairs ? lips_arrange(c, cells) : 0, old, nold);
}

static Renewal *create_renewal(const Nodes *n) {
  Renewal *r = ARENA_NEW(n->arena, Renewal, 1);
  *r = (Renewal){ARENA_NEW(n->arena, int, n->nslots), ARENA_NEW(n->arena, uint64_t, n->nslots),
                 ARENA_NEW(n->arena, bool, n->nslots), ARENA_NEW(n->arena, bool, n->nslots),
                 ARENA_NEW(n->arena, bool, n->nslots)};
  SCOPED Arena scratch = {0};
  int *order = ARENA_NEW(&scratch, int, n->nslots);
  size_t count = 0;
  for (size_t i = 0; i < n->capacity + n->nobstacle_nodes; i++)
    if (i < n->count || i >= n->capacity)
      order[count++] = (int)i;
  box_order_points(n->start, order, count);
  for (size_t k = 0; k < count; k++)
    r->place[order[k]] = (int)k;
  return r;
}

static void find_changes(Collider *c) {
  const Nodes *n = c->nodes;
  const Renewal *r = c->renewal;
  for (int i = 0; i < (int)n->count; i++) {
    uint64_t signature = 0;
    const int *k;
    FOR_FAN(k, &c->surface, i)
    signature += hash_random((uint64_t)k[0] << 32 | (uint64_t)k[1], (uint64_t)k[2]);
    r->has_changed[i] = signature != r->signature[i];
    r->signature[i] = signature;
  }
}

// A node that has come to the surface gets a ball where it is.
static void give_balls(Collider *c) {
  const Particle *now = c->nodes->now;
  for (size_t m = 0; m < c->movers.count; m++) {
    const int i = c->movers.items[m];
    if (!c->renewal->had_ball[i] && c->has_searched) {
      c->center[i] = c->seen[i] = now[i].x - (double)c->rides * (now[c->rider].x - c->anchor);
      c->leeway[i] = (1 - BALL_LEAD) * c->skin;
      c->travel[i] = 0;
    }
  }
  memset(c->renewal->had_ball, 0, c->nodes->count * sizeof(bool));
  for (size_t m = 0; m < c->movers.count; m++)
    c->renewal->had_ball[c->movers.items[m]] = true;
}

// Orders a tree by the places of its items' first nodes, which is far quicker than sorting it.
static void reorder_tree(Collider *c, BoxTree *tree, const int *nodes, size_t stride,
                         size_t count) {
  const Nodes *n = c->nodes;
  const size_t nplaces = n->count + n->nobstacle_nodes;
  const int *place = c->renewal->place;
  SCOPED Arena scratch = {0};
  int *next = ARENA_NEW(&scratch, int, nplaces + 1);
  for (size_t i = 0; i < count; i++)
    next[place[n->origin[nodes[stride * i]]] + 1]++;
  for (size_t k = 0; k < nplaces; k++)
    next[k + 1] += next[k];
  int *order = boxes_resize(tree, count, n->arena);
  for (size_t i = 0; i < count; i++)
    order[next[place[n->origin[nodes[stride * i]]]]++] = (int)i;
}

static bool any_has_changed(const Renewal *r, const int *nodes, int count) {
  bool has_changed = false;
  for (int k = 0; k < count; k++)
    has_changed |= r->has_changed[nodes[k]];
  return has_changed;
}

// Marks the nodes whose pairs may have gone, and all that could meet a changed face. Spheres belong
// to no face, so they are always marked.
static void find_stale_nodes(Collider *c) {
  const Nodes *n = c->nodes;
  const ContactSurface *s = &c->surface;
  const Renewal *r = c->renewal;
  for (size_t i = 0; i < n->nslots; i++)
    r->is_stale[i] = r->has_changed[i] || c->radius[i] > 0;
  for (const PairChunk *k = c->chunks.items; k < c->chunks.items + c->chunks.count; k++)
    for (size_t p = 0; p < k->pairs.count + k->held.count; p++) {
      const Pair *pair =
          p < k->pairs.count ? &k->pairs.items[p] : &k->held.items[p - k->pairs.count];
      r->is_stale[pair->nodes[0]] |= any_has_changed(r, pair->nodes, 4);
    }
  SCOPED Arena scratch = {0};
  Indices found = {0};
  for (size_t f = 0; f < s->nbody_faces; f++) {
    if (!any_has_changed(r, s->faces.items[f].corners, 3))
      continue;
    const BoundingBox box = c->face_tree.boxes.items[f];
    boxes_search(&c->face_tree, &(BoundingBox){box.low - c->range, box.high + c->range}, 0,
                 &scratch, &found);
    for (size_t i = 0; i < 3 * found.count; i++)
      r->is_stale[s->faces.items[found.items[i / 3]].corners[i % 3]] = true;
  }
}

static void renew_pairs(Collider *c) {
  const ContactSurface *s = &c->surface;
  if (!c->renewal) {
    c->renewal = create_renewal(c->nodes);
    c->has_searched = false;
  }
  find_changes(c);
  give_balls(c);
  reorder_tree(c, &c->face_tree, (const int *)s->faces.items, 3, s->faces.count);
  reorder_tree(c, &c->edge_tree, (const int *)s->edges.items, 2,
               c->has_mesh_pairs ? s->edges.count : 0);
  if (!c->has_searched)
    return;
  collider_fit_tree(c, VERTEX_TRIANGLE);
  collider_fit_tree(c, EDGE_EDGE);
  find_stale_nodes(c);
#pragma omp parallel for schedule(dynamic) if (c->nodes->nshares > 1)
  for (size_t i = 0; i < c->chunks.count; i++)
    collider_search_chunk(c, &c->chunks.items[i], c->renewal->is_stale);
}

void collider_arrange(Collider *c, const Cells *cells, double t) {
  const Nodes *n = c->nodes;
  const bool is_first = !c->accepted;
  if (is_first)
    allocate(c);
  memcpy(c->accepted, n->now, n->nslots * sizeof *n->now);
  c->accepted_time = t;
  surface_arrange(&c->surface, n, cells, c->obstacle_faces.items, c->obstacle_faces.count,
                  c->watches_inside);
  list_chunks(c, cells);
  list_movers(c);
  if (is_first)
    c->skin = SKIN_SHARE * mean_edge(c);
  else if (c->has_pairs)
    renew_pairs(c);
}
