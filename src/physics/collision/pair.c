// Chooses the method for a pair, and hides the order in which that method wants the shapes.
#include "physics/collision/distance.h"
#include "physics/collision/method.h"
#include "physics/collision/shape_mesh.h"

#define DEEPEST_OVERLAP 0.9 // Of a radius. Nothing pushes a ball back once its centre has passed.

enum { CACHE_LINE = 64 }; // In bytes.

static const PairMethod *method_for(ShapeKind first, ShapeKind second) {
  if (second == SHAPE_PLANE && first != SHAPE_CYLINDER)
    return &plane_method;
  if (first != SHAPE_SPHERE)
    return &manifold_method;
  return second >= SHAPE_MESH ? &ball_mesh_method : &ball_method;
}

void pair_reuse(ShapePair *pair, const CollisionShape *first, const CollisionShape *second,
                const PairTolerances *tolerances) {
  pair->is_flipped =
      first->kind != second->kind ? first->kind > second->kind : first->size > second->size;
  pair->shapes[0] = pair->is_flipped ? second : first;
  pair->shapes[1] = pair->is_flipped ? first : second;
  pair->method = method_for(pair->shapes[0]->kind, pair->shapes[1]->kind);
  pair->tolerance = tolerances;
  pair->radius = shapes_hertz_radius(first, second);
  pair->held.count = 0;
  for (int s = 0; s < 2 && pair->method == &manifold_method; s++)
    shape_prepare_features(pair->shapes[s]);
}

// Most pairs have one point at most, and keep it beside them.
typedef struct {
  ShapePair pair;
  HeldPoint held[2];
  PairPoint point;
} PairBlock;

void pair_prefetch(const ShapePair *pair) {
  for (size_t at = 0; at < offsetof(PairBlock, held[1].slack); at += CACHE_LINE)
    __builtin_prefetch((const char *)pair + at);
}

ShapePair *pair_create(const CollisionShape *first, const CollisionShape *second,
                       const PairTolerances *tolerances, Arena *arena) {
  PairBlock *block = ARENA_NEW(arena, PairBlock, 1);
  ShapePair *pair = &block->pair;
  *pair = (ShapePair){.arena = arena,
                      .points = {&block->point, .room = 1},
                      .held = {&block->held[0], .room = 1},
                      .earlier = {&block->held[1], .room = 1}};
  pair_reuse(pair, first, second, tolerances);
  return pair;
}

// The first three arguments of a method's function.
#define IN_ORDER(pair, a, b) pair, (pair)->is_flipped ? (b) : (a), (pair)->is_flipped ? (a) : (b)

static void restore_order(const ShapePair *pair, PairPoint *points, size_t count) {
  for (size_t i = 0; pair->is_flipped && i < count; i++) {
    const Vec3 first = points[i].arm[0];
    points[i].arm[0] = points[i].arm[1];
    points[i].arm[1] = first;
    points[i].normal = -points[i].normal;
  }
}

const PairPoints *pair_find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                            double reach) {
  pair->points.count = 0;
  pair->method->find(IN_ORDER(pair, a, b), reach);
  restore_order(pair, pair->points.items, pair->points.count);
  return &pair->points;
}

void pair_hold(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, const PairPoint *points,
               size_t count, int *origins) {
  const __typeof__(pair->held) spare = pair->earlier;
  pair->earlier = pair->held;
  pair->held = spare;
  HeldPoint *held = LIST_RESERVE(pair->arena, pair->held, count);
  pair->held.count = count;
  for (size_t i = 0; i < count; i++) {
    held[i].feature = points[i].feature;
    held[i].weight = points[i].weight;
  }
  if (count)
    pair->method->hold(IN_ORDER(pair, a, b));
  for (size_t i = 0; origins && i < count; i++)
    origins[i] = held[i].origin;
}

void pair_follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, PairPoint *points) {
  if (!pair->held.count)
    return;
  pair->method->follow(IN_ORDER(pair, a, b), points);
  restore_order(pair, points, pair->held.count);
}

const PairPoints *pair_terms(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  pair->points.count = 0;
  if (!pair->method->find_terms || !pair->method->find_terms(IN_ORDER(pair, a, b)))
    return NULL;
  restore_order(pair, pair->points.items, pair->points.count);
  return &pair->points;
}

PairClearance pair_clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                             const PairOutlook *outlook) {
  if (!pair->is_flipped)
    return pair->method->clearance(pair, a, b, outlook);
  const PairOutlook flipped = {-outlook->acceleration,
                               outlook->unknown,
                               {outlook->wobble[1], outlook->wobble[0]},
                               outlook->floor};
  return pair->method->clearance(pair, b, a, &flipped);
}

double pair_gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return pair->method->gap(IN_ORDER(pair, a, b));
}

// The contacts of planes and of the simple balls hold at any depth.
double pair_overlap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  const double overlap = -pair_gap(pair, a, b);
  if (pair->shapes[1]->kind == SHAPE_PLANE || pair->method == &ball_method)
    return overlap;
  const double deep =
      shapes_deep_overlap(pair->shapes[pair->is_flipped], a, pair->shapes[!pair->is_flipped], b);
  return deep > pair->tolerance->graze + pair->tolerance->blur ? fmax(deep, overlap) : overlap;
}

double pair_longest_way(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return pair->method->longest_way ? pair->method->longest_way(IN_ORDER(pair, a, b)) : INFINITY;
}

double pair_deepest_overlap(const ShapePair *pair) {
  const CollisionShape *a = pair->shapes[0], *b = pair->shapes[1];
  if (b->kind == SHAPE_PLANE)
    return INFINITY;
  const double radii = a->radius + b->radius;
  return DEEPEST_OVERLAP * (radii > 0 ? radii : fmin(a->size, b->size));
}

bool pair_is_seated(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return pair->method->is_seated && pair->method->is_seated(IN_ORDER(pair, a, b));
}
