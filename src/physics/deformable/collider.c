// The narrow phase of the collider: which of the pairs touch, and whether a step is clear.
#include "physics/deformable/collider.h"

#include "physics/contact/ccd.h"
#include "physics/deformable/features.h"
#include "physics/deformable/lips.h"

// Between nearly parallel edges the nearest points jump from end to end, so their energy fades out
// below this squared sine (Li and others, Incremental Potential Contact, 2020). The lips of a
// crack cross at far smaller angles, so theirs fades only once their ends are within reach too.
#define PARALLEL 1e-3
// A face meets a sphere at this share of the reach, if its vertices meet the sphere themselves.
#define BETWEEN_VERTICES 0.5

static const char collides[] = "something would pass through something else";

typedef struct {
  Collider *collider;
  double t, share;
  TouchDetail detail;
} Task;

static Objection each_chunk(const Task *task, void (*work)(const Task *, PairChunk *)) {
  const Collider *c = task->collider;
  Objection objection = collider_cover(task->collider);
  if (objection)
    return objection;
  if (c->nodes->nshares > 1) {
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < c->chunks.count; i++)
      work(task, &c->chunks.items[i]);
  }
  for (size_t i = 0; i < c->chunks.count; i++) {
    if (c->nodes->nshares == 1)
      work(task, &c->chunks.items[i]);
    objection = objection ? objection : c->chunks.items[i].objection;
  }
  return objection;
}

INLINE double travel_of(const Collider *c, const Pair *pair) {
  const int *n = pair->nodes;
  return (c->travel[n[0]] + c->travel[n[1]]) + (c->travel[n[2]] + c->travel[n[3]]);
}

// Nothing can stop a node that is held along the plane's normal.
INLINE bool is_held_towards(const Nodes *n, int node, const Plane *plane) {
  return dot(n->mobility[n->leader[node]] * plane->normal, plane->normal) == 0;
}

INLINE void meet_plane(const Task *task, PairChunk *chunk, int i, const Plane *plane, double gap) {
  const Collider *c = task->collider;
  if (gap >= (task->detail == TOUCHES_PRESSED ? c->reach : c->range) ||
      is_held_towards(c->nodes, i, plane))
    return;
  *LIST_PUSH(c->nodes->arena, chunk->touches) = (Touch){{i, i, i, i},
                                                        .count = 1,
                                                        .obstacle = plane->obstacle,
                                                        .weights = {1},
                                                        .normal = plane->normal,
                                                        .drift = plane->velocity,
                                                        .gap = gap,
                                                        .reach = c->reach,
                                                        .ease = c->nodes->portion[i]};
}

INLINE void find_on_planes(const Task *task, PairChunk *chunk) {
  const Collider *c = task->collider;
  for (size_t p = 0; p < c->planes.count; p++) {
    const Plane plane = plane_at(&c->planes.items[p], task->t);
    for (int i = (int)chunk->first; i < (int)chunk->end; i++)
      meet_plane(task, chunk, i, &plane, gap_to_plane(&plane, c->nodes->now[i].x, task->t));
  }
}

void collider_follow_plane(const Collider *c, Touch *touch, double t) {
  for (const Plane *plane = c->planes.items; plane < c->planes.items + c->planes.count; plane++)
    if (plane->driven && plane->obstacle == touch->obstacle && t > c->accepted_time)
      touch->drift = (plane_at(plane, t).point - plane_at(plane, c->accepted_time).point) /
                     (t - c->accepted_time);
}

// A small triangle rocks on a large sphere faster than steps can follow, and gains energy. So the
// vertices of a continuum bear the load, each on its tangent plane.
INLINE void find_on_spheres(const Task *task, PairChunk *chunk) {
  const Collider *c = task->collider;
  const Particle *now = c->nodes->now;
  for (size_t s = 0; s < c->spheres.count; s++) {
    const int center = c->spheres.items[s];
    const double radius = c->radius[center], farthest = radius + c->range;
    for (int i = (int)chunk->first; i < (int)chunk->end; i++) {
      const Vec3 out = now[i].x - now[center].x;
      if (dot(out, out) >= farthest * farthest || !c->surface.is_exposed[i])
        continue;
      const Plane tangent = {
          .normal = out / norm(out), .velocity = now[center].v, .obstacle = c->obstacle_of[center]};
      meet_plane(task, chunk, i, &tangent, norm(out) - radius);
    }
  }
}

INLINE void ease_parallel(const Nodes *nodes, const Vec3 x[4], bool are_lips, Touch *touch) {
  const int *n = touch->nodes;
  const Vec3 e = nodes->start[n[1]] - nodes->start[n[0]],
             f = nodes->start[n[3]] - nodes->start[n[2]];
  const Vec3 across = cross(x[1] - x[0], x[3] - x[2]);
  const double full =
      are_lips ? touch->reach * touch->reach * dot(e, e) : PARALLEL * dot(e, e) * dot(f, f);
  const double square = dot(across, across);
  if (square >= full)
    return;
  const double s = square / full;
  touch->ease = s * (2 - s);
  touch->ease_slope = 2 * (1 - s) / full;
}

// Returns the gap.
INLINE double measure(const Task *task, PairChunk *chunk, const Pair *pair) {
  const Collider *c = task->collider;
  Vec3 x[4];
  for (int k = 0; k < 4; k++)
    x[k] = c->nodes->now[pair->nodes[k]].x;
  const Lanes weights = pair_weights(chunk->kind, x);
  const Vec3 offset = pair_offset(weights, x);
  const double distance = norm(offset), gap = distance - c->radius[pair->nodes[0]];
  const int *n = pair->nodes, split = pair_split(chunk->kind);
  // Where two edges are nearest at an end, that vertex has a pair of its own.
  const bool is_repeat = chunk->kind == EDGE_EDGE && task->detail != TOUCHES_NEAR &&
                         weights[0] * weights[1] * weights[2] * weights[3] == 0;
  if (gap >= c->range || (is_repeat && !features_may_act_at_ends(c, gap)))
    return gap;
  if (lips_take_over(c, n, split, n + split, 4 - split)) {
    if (chunk->kind == VERTEX_TRIANGLE)
      lips_meet(c, pair, chunk);
    return gap;
  }
  const bool are_lips =
      c->crack_stretch > 0 && nodes_are_lips(c->nodes, n, split, n + split, 4 - split);
  const double reach = are_lips ? collider_lip_reach(c) * c->inner_reach / c->law.distance
                       : c->nodes->body[n[0]] == c->nodes->body[n[3]] ? c->inner_reach
                       : c->spheres.count && c->radius[n[0]] > 0      ? BETWEEN_VERTICES * c->reach
                                                                      : c->reach;
  if (gap >= reach && task->detail == TOUCHES_PRESSED)
    return gap;
  Touch *touch = LIST_PUSH(c->nodes->arena, chunk->touches);
  memcpy(touch->nodes, n, sizeof touch->nodes);
  touch->count = 4;
  touch->obstacle = c->obstacle_of[n[0]] | c->obstacle_of[n[3]];
  touch->is_between_edges = chunk->kind == EDGE_EDGE;
  touch->weights = weights;
  touch->normal = 1 / distance * offset;
  touch->gap = gap;
  touch->reach = reach;
  touch->ease = 1;
  touch->ease_slope = 0;
  touch->drift = lanes_all(0);
  if (chunk->kind == EDGE_EDGE)
    ease_parallel(c->nodes, x, are_lips, touch);
  return gap;
}

// The touches of one vertex follow each other.
INLINE void keep_acting(const Collider *c, PairChunk *chunk) {
  Touch *const touches = chunk->touches.items;
  uint64_t *marks = LIST_RESERVE(c->nodes->arena, chunk->marks, chunk->touches.count);
  size_t count = 0;
  for (size_t first = 0, end = 1; first < chunk->touches.count; first = end++) {
    while (chunk->kind == VERTEX_TRIANGLE && end < chunk->touches.count &&
           touches[end].nodes[0] == touches[first].nodes[0])
      end++;
    const size_t kept = chunk->kind == EDGE_EDGE
                            ? features_sift_edges(c, touches + first)
                            : features_sift_vertex(c, touches + first, end - first, marks);
    if (kept && count != first)
      memmove(touches + count, touches + first, kept * sizeof *touches);
    count += kept;
  }
  chunk->touches.count = count;
}

INLINE void press(const Task *task, Touch *touch) {
  const Collider *c = task->collider;
  const Vec3 u = touch_velocity(touch, c->nodes->now);
  touch_press(touch, &c->law, u);
  if (touch_has_friction(&c->law) && !c->looks_ahead)
    touch_rub(touch, &c->law, u, collider_slip(c, touch, task->t));
}

INLINE void finish_touches(const Task *task, PairChunk *chunk) {
  for (size_t i = 0; i < chunk->touches.count; i++)
    if (!(chunk->touches.items[i].gap > 0))
      chunk->objection = collides;
  if (chunk->objection || task->detail == TOUCHES_NEAR)
    return;
  if (chunk->kind == VERTEX_TRIANGLE || chunk->kind == EDGE_EDGE)
    keep_acting(task->collider, chunk);
  for (size_t i = 0; task->detail == TOUCHES_PRESSED && i < chunk->touches.count; i++) {
    Touch *touch = &chunk->touches.items[i];
    press(task, touch);
    for (int k = 0; k < touch->count; k++) {
      const int node = touch->nodes[k];
      chunk->lowest = node < chunk->lowest ? node : chunk->lowest;
      chunk->highest = node > chunk->highest ? node : chunk->highest;
    }
  }
}

KERNEL static void find_in_chunk(const Task *task, PairChunk *chunk) {
  const Collider *c = task->collider;
  const double range = (1 + 1e-6) * c->range, odometer = c->odometer; // beyond rounding
  chunk->objection = NULL;
  chunk->touches.count = 0;
  chunk->lowest = (int)c->nodes->nslots;
  chunk->highest = -1;
  if (chunk->kind == VERTEX_PLANE)
    find_on_planes(task, chunk);
  if (chunk->kind == VERTEX_PLANE && task->detail != TOUCHES_NEAR)
    find_on_spheres(task, chunk);
  if (chunk->kind == VERTEX_LIP)
    lips_find(c, chunk);
  for (size_t p = 0; p < chunk->pairs.count; p++) {
    if (chunk->due.items[p] > odometer)
      continue;
    Pair *pair = &chunk->pairs.items[p];
    const double travel = travel_of(c, pair);
    if (pair->credit - travel <= range)
      pair->credit = measure(task, chunk, pair) + travel;
    chunk->due.items[p] = odometer + (pair->credit - travel - range);
  }
  finish_touches(task, chunk);
}

Objection collider_find(Collider *c, double t, TouchDetail detail) {
  return each_chunk(&(Task){c, t, .detail = detail}, find_in_chunk);
}

// Held nodes may lie on a plane, or start behind it.
INLINE bool planes_are_clear(const Task *task, PairChunk *chunk) {
  const Collider *c = task->collider;
  const double least = LEAST_GAP * c->size, reach = fmax(c->reach, least);
  for (const Plane *plane = c->planes.items; plane < c->planes.items + c->planes.count; plane++) {
    const Plane now = plane_at(plane, task->t), accepted = plane_at(plane, c->accepted_time);
    for (int i = (int)chunk->first; i < (int)chunk->end; i++) {
      const double gap = gap_to_plane(&now, c->nodes->now[i].x, task->t);
      if (gap > reach)
        continue;
      const double before = gap_to_plane(&accepted, c->accepted[i].x, c->accepted_time);
      if (!is_held_towards(c->nodes, i, plane)) {
        if (!(gap > fmax(task->share * fmin(before, c->reach), least)))
          return false;
      } else if (gap < -least && before >= -least) {
        chunk->has_held_collision = true;
        chunk->held_collision = (Overlap){{{i, i}, {i, i}}, plane};
      }
    }
  }
  return true;
}

// Gives the ends of the nodes' ways, and the longest squared move as seen from the first node.
INLINE double trace_pair(const Collider *c, const Pair *pair, Vec3 from[4], Vec3 to[4]) {
  double most = 0;
  for (int k = 0; k < 4; k++) {
    from[k] = c->accepted[pair->nodes[k]].x;
    to[k] = c->nodes->now[pair->nodes[k]].x;
    const Vec3 move = (to[k] - from[k]) - (to[0] - from[0]);
    most = dot(move, move) > most ? dot(move, move) : most;
  }
  return most;
}

// Parts that move as one may touch.
INLINE bool held_pairs_collide(const Collider *c, PairChunk *chunk) {
  const double least = LEAST_GAP * c->size;
  for (size_t p = 0; !c->has_held_collision && p < chunk->held.count; p++) {
    const Pair *pair = &chunk->held.items[p];
    const int *n = pair->nodes;
    Vec3 from[4], to[4];
    if (trace_pair(c, pair, from, to) > least * least &&
        !sweep_is_clear(chunk->kind, from, to, (Clearance){c->radius[n[0]], .least = least})) {
      chunk->held_collision = (Overlap){.nodes = {{n[0], n[0]}, {n[3], n[3]}}};
      return true;
    }
  }
  return false;
}

KERNEL static void sweep_chunk(const Task *task, PairChunk *chunk) {
  const Collider *c = task->collider;
  const double kept = task->share * c->reach;
  const double latest = c->odometer + 2 * c->stride + kept - c->range;
  chunk->has_held_collision = held_pairs_collide(c, chunk);
  bool is_clear = chunk->kind != VERTEX_PLANE || planes_are_clear(task, chunk);
  if (chunk->kind == VERTEX_LIP)
    is_clear = lips_are_clear(c, chunk, task->share);
  for (size_t p = 0; is_clear && p < chunk->pairs.count; p++) {
    if (chunk->due.items[p] > latest)
      continue;
    const Pair *pair = &chunk->pairs.items[p];
    if (lips_take_over(c, pair->nodes, 1, pair->nodes + 1, 3))
      continue;
    const double spare = pair->credit - travel_of(c, pair) - kept;
    Vec3 from[4], to[4];
    const double most = trace_pair(c, pair, from, to);
    if (spare <= 0 || spare * spare <= 4 * most)
      is_clear = sweep_is_clear(
          chunk->kind, from, to,
          (Clearance){c->radius[pair->nodes[0]], task->share, c->reach, LEAST_GAP * c->size});
  }
  chunk->objection = is_clear ? NULL : collides;
}

Objection collider_sweep(Collider *c, double t, double share) {
  const Objection objection = each_chunk(&(Task){c, t, .share = share}, sweep_chunk);
  for (size_t i = 0; !objection && !c->has_held_collision && i < c->chunks.count; i++)
    if ((c->has_held_collision = c->chunks.items[i].has_held_collision))
      c->held_collision = c->chunks.items[i].held_collision;
  return objection;
}

static bool find_crossing(Collider *c, Overlap *overlap) {
  Indices found = {0};
  for (size_t e = 0; c->has_mesh_pairs && e < c->surface.edges.count; e++) {
    const int *edge = c->surface.edges.items[e].nodes;
    boxes_search(&c->face_tree, &c->edge_tree.boxes.items[e], 0, c->nodes->arena, &found);
    for (size_t f = 0; f < found.count; f++) {
      const int *face = c->surface.faces.items[found.items[f]].corners;
      const Particle *now = c->nodes->now;
      const Vec3 x[] = {now[edge[0]].x, now[edge[1]].x, now[face[0]].x, now[face[1]].x,
                        now[face[2]].x};
      *overlap = (Overlap){.nodes = {{edge[0], edge[1]}, {face[0], face[1]}}};
      if (collider_may_pair(c, edge, 2, face, 3) && !lips_take_over(c, edge, 2, face, 3) &&
          edge_pierces(x))
        return true;
    }
  }
  return false;
}

bool collider_overlaps(Collider *c, Overlap *overlap) {
  const double least = 10 * LEAST_GAP * c->size;
  for (size_t p = 0; p < c->planes.count; p++)
    for (int i = 0; i < (int)c->nodes->count; i++) {
      *overlap = (Overlap){{{i, i}, {i, i}}, &c->planes.items[p]};
      const Plane plane = plane_at(overlap->plane, c->accepted_time);
      if (!is_held_towards(c->nodes, i, &plane) &&
          gap_to_plane(&plane, c->nodes->now[i].x, c->accepted_time) <= least)
        return true;
    }
  collider_find(c, c->accepted_time, TOUCHES_NEAR);
  const Touch *touch;
  FOR_TOUCHES(touch, c) {
    const int *n = touch->nodes;
    *overlap = (Overlap){.nodes = {{n[0], n[touch->weights[1] > 0]}, {n[2], n[3]}}};
    if (touch->gap <= least)
      return true;
  }
  return find_crossing(c, overlap);
}
