// The force on a soft sphere whose overlap has a seam or a hole in it.
//
// Each contact presses in full. Two contacts whose overlaps have merged are joined by a pass, the
// shallowest point on the deepest way between them, and the force of that point is taken off. So
// each connected piece of the overlap counts once. The passes are those of a minimum spanning tree
// (Kruskal, 1956), whose length is continuous in the sphere's position; so energy is conserved.
//
// A way may cross the edges that triangles share. It may also lead from one contact
// straight to another, over the line where their planes cross, which asks nothing of the mesh.
#include "physics/collision/ball_mesh.h"
#include "physics/mesh/topology.h"

#include <stdlib.h>

// It leads from one place to another. The contacts are the first places, and the triangles that
// overlap follow them.
typedef struct {
  BallTouch touch;
  uint64_t edge; // The identity of its edge, if it is on one.
  int from, to;
} Pass;

typedef struct BallPasses {
  BallOnMesh *ball;
  LIST(Pass) passes;
  LIST(int) places; // As sets. A set that has a contact is named by one.
} BallPasses;

static int add_place(BallPasses *map) {
  const int place = (int)map->places.count;
  return *LIST_PUSH(map->ball->arena, map->places) = place;
}

static double add_triangle(void *context, int index) {
  BallPasses *map = context;
  const BallOnMesh *ball = map->ball;
  const size_t first = (size_t)index * BALL_PARTS;
  const Mat3 triangle = triangle_of(ball, first);
  const Vec3 centre = ball->centre;
  const int place = add_place(map);
  for (size_t i = 0; i < ball->terms.count; i++)
    if (ball->terms.items[i].touch.feature / BALL_PARTS == (size_t)index)
      sets_join(map->places.items, (int)i, place);
  for (int k = 0; k < 3; k++) {
    const size_t nearest = first + (size_t)nearest_part_of_edge(triangle, k, centre);
    const BallTouch touch = ball_touch(ball, nearest);
    if (touch.gap < 0)
      *LIST_PUSH(ball->arena, map->passes) =
          (Pass){touch, feature_identity(ball, first + PART_EDGE + (size_t)k), place, place};
  }
  return ball->radius / ball->scale;
}

static int compare_edges(const void *first, const void *second) {
  const Pass *a = first, *b = second;
  return a->edge != b->edge ? (a->edge > b->edge ? 1 : -1) : a->from - b->from;
}

static void add_shared_edges(BallPasses *map) {
  const BallOnMesh *ball = map->ball;
  const Vec3 centre = ball->centre / ball->scale;
  boxes_visit(&ball->mesh->trees[FEATURE_FACE], &centre, ball->radius / ball->scale, add_triangle,
              map);
  Pass *passes = map->passes.items;
  const size_t count = map->passes.count;
  if (count)
    qsort(passes, count, sizeof *passes, compare_edges);
  map->passes.count = 0;
  for (size_t i = 0; i + 1 < count; i++)
    if (passes[i].edge == passes[i + 1].edge) {
      passes[i].to = passes[i + 1].from;
      passes[map->passes.count++] = passes[i];
    }
}

// The nearest point that lies behind the planes of both contacts, if its gap is less than that of
// `best`. Its normal is the gradient of its gap, which is not quite of unit length where a plane
// turns about an edge or a corner.
static bool find_crossing(const BallOnMesh *ball, const BallTouch *a, const BallTouch *b,
                          BallTouch *best) {
  const double radius = ball->radius, da = radius + a->gap, db = radius + b->gap;
  const Vec3 apart = a->normal - b->normal;
  const double versine = dot(apart, apart) / 2, sine_squared = versine * (2 - versine);
  // How far each contact stands above the other's plane.
  const double ha = b->gap - a->gap + versine * da, hb = a->gap - b->gap + versine * db;
  if (ha <= 0 || hb <= 0) {
    const BallTouch *hidden = a->gap > b->gap ? a : b;
    const bool is_deeper = hidden->gap < best->gap;
    *best = is_deeper ? *hidden : *best;
    return is_deeper;
  }
  const double beyond = (best->gap - a->gap) * (2 * radius + best->gap + a->gap);
  if (ha * ha >= beyond * sine_squared || sine_squared <= 0)
    return false;
  const double along_squared = ha * ha / sine_squared, distance = sqrt(da * da + along_squared);
  const Vec3 offset = da * a->normal + ha / sine_squared * (versine * a->normal - apart);
  const Vec3 turn_a = across_feature(triangle_of(ball, a->feature), a->feature, offset) / da;
  const Vec3 turn_b = across_feature(triangle_of(ball, b->feature), b->feature, offset) / db;
  const Vec3 normal =
      (hb * (2 * a->normal - turn_a) + ha * (2 * b->normal - turn_b)) / (sine_squared * distance);
  *best = (BallTouch){normal, a->gap + along_squared / (distance + da), a->feature};
  return true;
}

// Only those of their own spanning tree can matter, and Prim's method finds them.
static void add_crossings(BallPasses *map) {
  const BallOnMesh *ball = map->ball;
  const BallTerm *contacts = ball->terms.items;
  const size_t before = map->passes.count;
  for (int i = 1; i < (int)ball->terms.count; i++)
    *LIST_PUSH(ball->arena, map->passes) = (Pass){.from = i, .to = i};
  int latest = 0;
  for (Pass *next = map->passes.items + before, *end = map->passes.items + map->passes.count;
       next < end; next++) {
    Pass *deepest = next;
    for (Pass *pass = next; pass < end; pass++) {
      if (find_crossing(ball, &contacts[latest].touch, &contacts[pass->to].touch, &pass->touch))
        pass->from = latest;
      deepest = pass->touch.gap < deepest->touch.gap ? pass : deepest;
    }
    const Pass chosen = *deepest;
    *deepest = *next;
    *next = chosen;
    latest = chosen.to;
  }
}

static int compare_depths(const void *first, const void *second) {
  const Pass *a = first, *b = second;
  return a->touch.gap != b->touch.gap ? (a->touch.gap > b->touch.gap ? 1 : -1)
                                      : compare_edges(a, b);
}

static int compare_terms(const void *first, const void *second) {
  const BallTerm *a = first, *b = second;
  if (a->touch.gap != b->touch.gap)
    return a->touch.gap > b->touch.gap ? 1 : -1;
  return (a->identity > b->identity) - (a->identity < b->identity);
}

// Of the terms, keeps the minima of the distance that do not lie behind the plane of a deeper one.
// These include some that stand out too little to be among the held contacts.
static void keep_contacts(BallOnMesh *ball) {
  const Vec3 centre = ball->centre;
  const double radius = ball->radius;
  BallTerm *terms = ball->terms.items;
  if (ball->terms.count)
    qsort(terms, ball->terms.count, sizeof *terms, compare_terms);
  size_t kept = 0;
  for (const BallTerm *term = terms; term < terms + ball->terms.count; term++) {
    const BallTouch *at = &term->touch;
    const double distance = radius + at->gap;
    const Vec3 nearest = nearest_on_triangle(triangle_of(ball, at->feature), centre);
    bool stands_out = term->weight > 0 && norm(centre - nearest) > distance - ball->tolerance->blur;
    for (size_t i = 0; stands_out && i < kept; i++)
      stands_out = distance * dot(at->normal, terms[i].touch.normal) <
                   radius + terms[i].touch.gap - ball->tolerance->blur;
    if (stands_out)
      terms[kept++] = (BallTerm){*at, term->identity, 1};
  }
  ball->terms.count = kept;
}

void ball_find_passes(BallOnMesh *ball) {
  keep_contacts(ball);
  const size_t ncontacts = ball->terms.count;
  if (ncontacts < 2)
    return;

  if (!ball->passes)
    ball->passes = ARENA_NEW(ball->arena, BallPasses, 1);
  BallPasses *map = ball->passes;
  map->ball = ball;
  map->passes.count = map->places.count = 0;
  for (size_t i = 0; i < ncontacts; i++)
    add_place(map);
  add_shared_edges(map);
  add_crossings(map);
  if (map->passes.count)
    qsort(map->passes.items, map->passes.count, sizeof(Pass), compare_depths);
  for (size_t i = 0; i < map->passes.count; i++) {
    const Pass *pass = &map->passes.items[i];
    const int from = sets_find(map->places.items, pass->from),
              to = sets_find(map->places.items, pass->to);
    if (from != to && from < (int)ncontacts && to < (int)ncontacts)
      *LIST_PUSH(ball->arena, ball->terms) = (BallTerm){pass->touch, .weight = -1};
    sets_join(map->places.items, from, to);
  }
}
