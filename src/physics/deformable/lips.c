// Contact between the two faces of a crack, which are called its lips.
#include "physics/deformable/lips.h"

#define FACING (-0.5) // The greatest cosine between the normals of two lips.
// By how much of its own size a triangle is extended: a lip, and any other.
#define OVERHANG 1.0
#define MARGIN 0.05
// The barrier between lips is at least this share of the scene's size thick.
#define LEAST_BARRIER 5e-4
// A corner that is this deep in the barrier is let go, or the steps would collapse.
#define DEEPEST 0.99

typedef struct Lip {
  Face face, opposite;
  bool *is_idle; // per corner of the opposite face
} Lip;

// Of a face with midside nodes, a lip is the facet between those. An even pressure loads no others.
size_t lips_arrange(Collider *c, const Cells *cells) {
  const Nodes *n = c->nodes;
  const int facet = cells_count_facets(cells) - 1;
  c->lips.count = 0;
  for (int i = 0; i < (int)cells->all.count; i++) {
    const Cell *cell = &cells->all.items[i];
    for (int side = 0; side < 4; side++) {
      if (cell->neighbours[side] < i || cell->shown[side] < 0 ||
          !c->touches_self[n->body[cell->corners[0]]])
        continue;
      const Cell *other = &cells->all.items[cell->neighbours[side]];
      int back = 0;
      while (other->neighbours[back] != i)
        back++;
      if (!other->size)
        continue;
      if (!c->idle_corners)
        c->idle_corners = arena_alloc(n->arena, cells->all.count, sizeof *c->idle_corners);
      *LIST_PUSH(n->arena, c->lips) =
          (Lip){cell_facet(cells, cell, side, facet), cell_facet(cells, other, back, facet),
                c->idle_corners[i][side]};
    }
  }
  return c->lips.count;
}

// A narrow slit makes the barrier within a body thin and hard. Lips have room for a thicker one.
INLINE double reach_of(const Collider *c) {
  const double least = c->law.is_rigid ? 0 : LEAST_BARRIER * c->size;
  return c->inner_reach > least ? c->inner_reach : least;
}

// A face, as a frame for points near it.
typedef struct {
  Vec3 origin, normal, duals[2];
} Facet;

INLINE Facet facet_of(const Face *face, const Particle *now) {
  const Vec3 origin = now[face->corners[0]].x;
  const Vec3 e = now[face->corners[1]].x - origin, f = now[face->corners[2]].x - origin;
  const Vec3 across = cross(e, f);
  const double per_area = 1 / norm(across);
  const Vec3 normal = per_area * across;
  return (Facet){origin, normal, {per_area * cross(f, normal), per_area * cross(normal, e)}};
}

INLINE Lanes weights_over(const Facet *facet, Vec3 offset) {
  const double u = dot(facet->duals[0], offset), v = dot(facet->duals[1], offset);
  return (Lanes){1, u + v - 1, -u, -v};
}

INLINE bool lies_over(const Facet *facet, Vec3 offset, double margin) {
  const Lanes w = weights_over(facet, offset);
  return w[1] < margin && w[2] < margin && w[3] < margin;
}

// A corner that has come round behind the face stays idle until it is in front again.
KERNEL void lips_accept(Collider *c) {
  const Particle *now = c->nodes->now;
  const double deepest = c->law.is_rigid ? INFINITY : DEEPEST * reach_of(c);
  for (size_t i = 0; i < c->lips.count; i++) {
    const Lip *lip = &c->lips.items[i];
    const Facet facet = facet_of(&lip->face, now);
    const bool faces = dot(facet.normal, facet_of(&lip->opposite, now).normal) < FACING;
    for (int k = 0; k < 3; k++) {
      const Vec3 offset = now[lip->opposite.corners[k]].x - facet.origin;
      lip->is_idle[k] = !(faces && lies_over(&facet, offset, OVERHANG)) ||
                        dot(offset, facet.normal) < (lip->is_idle[k] ? 0 : -deepest);
    }
  }
}

INLINE bool acts(const Nodes *n, const Lip *lip, int k) {
  const int *face = lip->face.corners, corner = lip->opposite.corners[k];
  return !lip->is_idle[k] && corner != face[0] && corner != face[1] && corner != face[2] &&
         !(nodes_is_held(n, corner) && nodes_is_held(n, face[0]) && nodes_is_held(n, face[1]) &&
           nodes_is_held(n, face[2]));
}

// Gaps are shifted, so that a closed crack lies just where the law begins to resist. What impulses
// have let slip is held, but not pushed back: that would add energy.
INLINE void add_touch(const Collider *c, PairChunk *chunk, int node, const Face *face,
                      const Facet *facet) {
  const Vec3 offset = c->nodes->now[node].x - facet->origin;
  const double opening = dot(offset, facet->normal), reach = reach_of(c);
  *LIST_PUSH(c->nodes->arena, chunk->touches) =
      (Touch){{node, face->corners[0], face->corners[1], face->corners[2]},
              .count = 4,
              .weights = weights_over(facet, offset),
              .normal = facet->normal,
              .gap = reach + (opening > 0 || !c->law.is_rigid ? opening : 0),
              .reach = reach,
              .ease = 1};
}

KERNEL void lips_find(const Collider *c, PairChunk *chunk) {
  const Particle *now = c->nodes->now;
  const double widest = c->looks_ahead ? c->range - c->inner_reach : 0;
  for (size_t i = chunk->first; i < chunk->end; i++) {
    const Lip *lip = &c->lips.items[i];
    if (lip->is_idle[0] && lip->is_idle[1] && lip->is_idle[2])
      continue;
    const Facet facet = facet_of(&lip->face, now);
    for (int k = 0; k < 3; k++) {
      const int corner = lip->opposite.corners[k];
      if (dot(now[corner].x - facet.origin, facet.normal) < widest && acts(c->nodes, lip, k))
        add_touch(c, chunk, corner, &lip->face, &facet);
    }
  }
}

KERNEL void lips_meet(const Collider *c, const Pair *pair, PairChunk *chunk) {
  const Face face = {{pair->nodes[1], pair->nodes[2], pair->nodes[3]}};
  const Facet facet = facet_of(&face, c->nodes->now);
  if (lies_over(&facet, c->nodes->now[pair->nodes[0]].x - facet.origin, MARGIN))
    add_touch(c, chunk, pair->nodes[0], &face, &facet);
}

INLINE double depth_of(const Lip *lip, int k, const Particle *nodes) {
  const Facet facet = facet_of(&lip->face, nodes);
  return fmax(dot(facet.origin - nodes[lip->opposite.corners[k]].x, facet.normal), 0);
}

KERNEL bool lips_are_clear(const Collider *c, const PairChunk *chunk, double share) {
  for (size_t i = chunk->first; !c->law.is_rigid && i < chunk->end; i++) {
    const Lip *lip = &c->lips.items[i];
    for (int k = 0; k < 3; k++)
      if (acts(c->nodes, lip, k) && reach_of(c) - depth_of(lip, k, c->nodes->now) <=
                                        share * (reach_of(c) - depth_of(lip, k, c->accepted)))
        return false;
  }
  return true;
}
