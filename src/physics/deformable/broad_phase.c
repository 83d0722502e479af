// The broad phase of the collider: which pairs could touch.
#include "physics/deformable/collider.h"

#include "physics/deformable/lips.h"
#include "physics/linalg/compare.h"

#include <stdlib.h>

// A node may move so many skins in a step. Beyond that, a wild trial state would pair everything
// with everything.
#define MAX_SKINS 8.0

// Bounds on the motion of some of the movers.
typedef struct MoverBounds {
  double stride;    // The greatest squared distance from the accepted state.
  double way;       // The greatest distance from where one was last seen.
  bool has_strayed; // Whether one has left its ball.
} MoverBounds;

INLINE BoundingBox box_of(const Collider *c, const int *nodes, int count, double margin) {
  BoundingBox box = box_around(c->center[nodes[0]], c->leeway[nodes[0]] + margin);
  for (int k = 1; k < count; k++)
    box = box_union(box, box_around(c->center[nodes[k]], c->leeway[nodes[k]] + margin));
  return box;
}

KERNEL void collider_fit_tree(Collider *c, PairKind kind) {
  const ContactSurface *s = &c->surface;
  BoxTree *tree = kind == EDGE_EDGE ? &c->edge_tree : &c->face_tree;
  const size_t count = kind != EDGE_EDGE ? s->faces.count : c->has_mesh_pairs ? s->edges.count : 0;
  LIST_RESERVE(c->nodes->arena, tree->boxes, count);
  tree->boxes.count = count;
  for (size_t i = 0; i < count; i++)
    tree->boxes.items[i] = kind == EDGE_EDGE ? box_of(c, s->edges.items[i].nodes, 2, 0)
                                             : box_of(c, s->faces.items[i].corners, 3, 0);
  if (tree->order.count != count)
    boxes_sort(tree, c->nodes->arena);
  boxes_fit(tree);
}

INLINE bool are_excluded(const Collider *c, const int *first, int nfirst, const int *second,
                         int nsecond) {
  const Nodes *n = c->nodes;
  const int body = n->body[first[0]];
  bool is_excluded =
      body == n->body[second[0]] && (body == OBSTACLE_BODY || !c->touches_self[body]);
  for (int a = 0; a < nfirst; a++)
    for (int b = 0; b < nsecond; b++)
      is_excluded |= n->is_on_crack[first[a]] ? n->origin[first[a]] == n->origin[second[b]]
                                              : first[a] == second[b];
  return is_excluded;
}

INLINE bool are_held(const Nodes *n, const int *nodes, int count) {
  for (int k = 0; k < count; k++)
    if (!nodes_is_held(n, nodes[k]))
      return false;
  return true;
}

bool collider_may_pair(const Collider *c, const int *first, int nfirst, const int *second,
                       int nsecond) {
  return !are_excluded(c, first, nfirst, second, nsecond) &&
         !(are_held(c->nodes, first, nfirst) && are_held(c->nodes, second, nsecond));
}

INLINE void consider(const Collider *c, PairChunk *chunk, PairKind kind, Pair pair) {
  const int split = pair_split(kind);
  if (are_excluded(c, pair.nodes, split, pair.nodes + split, 4 - split) ||
      (kind == EDGE_EDGE && lips_take_over(c, pair.nodes, 2, pair.nodes + 2, 2)))
    return;
  const bool is_held = are_held(c->nodes, pair.nodes, 4);
  if (is_held && c->nodes->body[pair.nodes[0]] == c->nodes->body[pair.nodes[3]])
    return;
  Vec3 x[4];
  double leeway[2] = {0};
  for (int k = 0; k < 4; k++) {
    const double own = c->leeway[pair.nodes[k]];
    x[k] = c->center[pair.nodes[k]];
    leeway[k >= split] = own > leeway[k >= split] ? own : leeway[k >= split];
  }
  pair.credit = norm(pair_offset(pair_weights(kind, x), x)) - c->radius[pair.nodes[0]];
  if (pair.credit > c->range + leeway[0] + leeway[1])
    return;
  if (is_held)
    *LIST_PUSH(c->nodes->arena, chunk->held) = pair;
  else
    *LIST_PUSH(c->nodes->arena, chunk->pairs) = pair;
}

INLINE void search_from(const Collider *c, PairChunk *chunk, int node) {
  const ContactSurface *s = &c->surface;
  Indices *found = &chunk->found;
  const bool is_alone = c->nodes->nbodies == 1 && !c->obstacle_faces.count;
  if (chunk->kind == VERTEX_TRIANGLE && s->is_exposed[node]) {
    const BoundingBox box = box_of(c, &node, 1, c->range + c->radius[node]);
    boxes_search(&c->face_tree, &box, 0, c->nodes->arena, found);
    for (size_t f = 0; f < found->count; f++) {
      const int *face = s->faces.items[found->items[f]].corners;
      consider(c, chunk, VERTEX_TRIANGLE, (Pair){.nodes = {node, face[0], face[1], face[2]}});
    }
  }
  for (int i = s->first_edge[node]; chunk->kind == EDGE_EDGE && i < s->first_edge[node + 1]; i++) {
    const int *edge = s->edges.items[i].nodes;
    if (is_alone && lips_take_over(c, edge, 1, edge + 1, 1))
      continue;
    const BoundingBox box = box_of(c, edge, 2, c->range);
    boxes_search(&c->edge_tree, &box, s->first_edge[node + 1], c->nodes->arena, found);
    for (size_t e = 0; e < found->count; e++) {
      const int *other = s->edges.items[found->items[e]].nodes;
      consider(c, chunk, EDGE_EDGE, (Pair){.nodes = {edge[0], edge[1], other[0], other[1]}});
    }
  }
}

static int compare_pairs(const void *first, const void *second) {
  return compare_lists(((const Pair *)first)->nodes, ((const Pair *)second)->nodes, 4);
}

// Once the surface has changed, pairs that were kept stand beside fresh ones. They are then sorted,
// so that their order does not depend on when the searches were.
KERNEL void collider_search_chunk(const Collider *c, PairChunk *chunk, const bool *stale) {
  if (chunk->kind != VERTEX_TRIANGLE && chunk->kind != EDGE_EDGE)
    return;
  Arena *arena = c->nodes->arena;
  const size_t nold = stale ? chunk->pairs.count : 0, nheld = stale ? chunk->held.count : 0;
  if (nold)
    memcpy(LIST_RESERVE(arena, chunk->spare, nold), chunk->pairs.items, nold * sizeof(Pair));
  chunk->pairs.count = chunk->held.count = 0;
  for (size_t p = 0; p < nheld; p++)
    if (!stale[chunk->held.items[p].nodes[0]])
      chunk->held.items[chunk->held.count++] = chunk->held.items[p];
  for (size_t i = chunk->first, old = 0; i < chunk->end; i++) {
    const size_t first = chunk->pairs.count;
    for (; old < nold && chunk->spare.items[old].nodes[0] == (int)i; old++)
      if (!stale[i])
        *LIST_PUSH(arena, chunk->pairs) = chunk->spare.items[old];
    if (stale && !stale[i])
      continue;
    search_from(c, chunk, (int)i);
    if (c->renewal && chunk->pairs.count > first + 1)
      qsort(chunk->pairs.items + first, chunk->pairs.count - first, sizeof(Pair), compare_pairs);
  }
  LIST_RESERVE(arena, chunk->due, chunk->pairs.count);
  for (size_t p = 0; p < chunk->pairs.count; p++)
    chunk->due.items[p] = stale ? 0 : chunk->pairs.items[p].credit - c->range;
}

// The largest of the movers' velocities or steps, as seen from the first of them or from rest.
KERNEL static double largest(const Collider *c, bool of_steps, bool rides) {
  const Particle *now = c->nodes->now;
  Vec3 base = lanes_all(0);
  double most = 0;
  for (size_t m = 0; m < c->movers.count; m++) {
    const int i = c->movers.items[m];
    Vec3 own = now[i].v;
    if (of_steps)
      own = now[i].x - c->accepted[i].x;
    if (rides && !m)
      base = own;
    const double square = dot(own - base, own - base);
    most = square > most ? square : most;
  }
  return sqrt(most);
}

// Each ball holds its node's step, and leans the way that the node is going.
static void place_balls(Collider *c) {
  const Particle *now = c->nodes->now;
  const int first = c->rider = c->movers.items[0];
  c->rides = !c->nodes->nobstacle_nodes && largest(c, false, true) < 0.5 * largest(c, false, false);
  c->anchor = now[first].x;
  const double fastest = largest(c, false, c->rides);
  const double lead_time = fastest > 1e-100 ? BALL_LEAD * c->skin / fastest : 0, share = c->rides;
  const Vec3 carried = share * (now[first].x - c->accepted[first].x);
  c->odometer = 0;
  for (size_t m = 0; m < c->movers.count; m++) {
    const int i = c->movers.items[m];
    const Vec3 half_step = 0.5 * (now[i].x - c->accepted[i].x - carried);
    const Vec3 ahead = lead_time * (now[i].v - share * now[first].v) - half_step;
    c->center[i] = c->seen[i] = now[i].x + ahead;
    c->leeway[i] = fmax(norm(ahead), norm(ahead + 2 * half_step)) + (1 - BALL_LEAD) * c->skin;
    c->travel[i] = 0;
  }
}

static void search(Collider *c) {
  place_balls(c);
  c->has_searched = true;
#pragma omp parallel if (c->nodes->nshares > 1)
  {
#pragma omp for schedule(dynamic)
    for (int kind = VERTEX_TRIANGLE; kind <= EDGE_EDGE; kind++)
      collider_fit_tree(c, (PairKind)kind);
#pragma omp for schedule(dynamic)
    for (size_t i = 0; i < c->chunks.count; i++)
      collider_search_chunk(c, &c->chunks.items[i], NULL);
  }
}

KERNEL static void survey_share(void *collider, const Share *share) {
  const Collider *c = collider;
  const Particle *now = c->nodes->now;
  const size_t count = c->movers.count, nshares = c->nodes->nshares;
  const Vec3 shift = (double)c->rides * (now[c->rider].x - c->anchor);
  MoverBounds all = {0};
  for (size_t m = count * share->index / nshares; m < count * (share->index + 1) / nshares; m++) {
    const int i = c->movers.items[m];
    const Vec3 x = now[i].x, offset = x - shift - c->center[i], step = x - c->accepted[i].x;
    const double stride = dot(step, step), way = norm(x - c->seen[i]);
    c->seen[i] = x;
    c->travel[i] += way;
    all.stride = stride > all.stride ? stride : all.stride;
    all.way = way > all.way ? way : all.way;
    all.has_strayed |= !(dot(offset, offset) <= c->leeway[i] * c->leeway[i]);
  }
  c->surveys[share->index] = all;
}

// Adds the travel up to now. Returns whether all are within their balls.
static bool survey(Collider *c) {
  MoverBounds all = {0};
  if (!c->surveys)
    c->surveys = ARENA_NEW(c->nodes->arena, MoverBounds, c->nodes->nshares);
  nodes_each(c->nodes, survey_share, c);
  for (const MoverBounds *s = c->surveys; s < c->surveys + c->nodes->nshares; s++)
    all = (MoverBounds){fmax(all.stride, s->stride), fmax(all.way, s->way),
                        all.has_strayed || s->has_strayed};
  c->stride = sqrt(all.stride);
  c->odometer += 2 * all.way;
  return c->has_searched && !all.has_strayed;
}

Objection collider_cover(Collider *c) {
  if (!c->has_pairs)
    return NULL;
  const bool is_covered = survey(c);
  if (c->stride > MAX_SKINS * c->skin &&
      (c->nodes->nobstacle_nodes || largest(c, true, true) > MAX_SKINS * c->skin))
    return "nodes move too far to look for their contacts";
  if (!is_covered) {
    search(c);
    survey(c);
  }
  return NULL;
}

void collider_accept(Collider *c, double t) {
  const Nodes *n = c->nodes;
  nodes_copy(n, n->now, c->accepted);
  for (size_t h = 0; h < n->driven.count; h++)
    c->accepted[n->driven.items[h].node] = n->now[n->driven.items[h].node];
  c->accepted_time = t;
  lips_accept(c);
  c->has_searched = c->has_pairs && survey(c);
}
