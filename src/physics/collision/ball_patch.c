// Where a soft sphere overlaps a mesh in more than one simple place.
//
// One force for each locally nearest point would double, at full overlap, as a second face of a
// shallow crease comes in. So the potential is summed over the faces, edges and vertices, each at
// its own nearest point, with the weights of physics/mesh/weights.h. Most terms cancel: what is
// left is the minima of the distance, less its saddles, plus its maxima. That is continuous, and
// conserves energy.
//
// It counts each connected piece of the overlap, less the holes in it. So it would count double at
// a seam, and nothing over a small hole. There ball_passes.c takes over.
#include "physics/collision/ball_mesh.h"

// The cosine between the normals across a ring whose radius is a quarter of the sphere's.
#define SEAT_COSINE 0.875
// A narrower ring that closes within so many radii is only the bottom of a pit.
#define PIT_DEPTH 0.04

typedef struct {
  BallOnMesh *ball;
  double reach; // The greatest gap that counts.
  int sheet;    // That of the triangles so far, or -1.
  bool has_seam;
} PatchSearch;

// False if that feature does not overlap.
static bool add_term(const PatchSearch *s, size_t feature, int weight) {
  BallOnMesh *ball = s->ball;
  const uint64_t identity = feature_identity(ball, feature);
  for (BallTerm *term = ball->terms.items; term < ball->terms.items + ball->terms.count; term++)
    if (term->identity == identity) {
      if ((term->weight += weight) == 0)
        *term = ball->terms.items[--ball->terms.count];
      return true;
    }
  const BallTouch touch = ball_touch(ball, feature);
  if (touch.gap >= s->reach)
    return false;
  *LIST_PUSH(ball->arena, ball->terms) = (BallTerm){touch, identity, weight};
  return true;
}

INLINE bool reaches_seam(const PatchSearch *s, size_t first, Mat3 triangle, Vec3 centre) {
  const Joins *joins = &s->ball->mesh->joins[first / BALL_PARTS];
  for (int k = 0; k < 3; k++)
    if (joins->is_seam[k] &&
        norm(centre - nearest_on_part(triangle, nearest_part_of_edge(triangle, k, centre),
                                      centre)) < s->ball->radius + s->reach)
      return true;
  return s->sheet >= 0 && s->sheet != joins->sheet;
}

KERNEL static double add_triangle(void *search, int index) {
  PatchSearch *s = search;
  const BallOnMesh *ball = s->ball;
  const double reach = (ball->radius + s->reach) / ball->scale;
  const size_t first = (size_t)index * BALL_PARTS;
  const Mat3 triangle = triangle_of(ball, first);
  const Vec3 centre = ball->centre;
  if (!add_term(s, nearest_feature(triangle, first, centre), 1))
    return reach;
  s->has_seam |= reaches_seam(s, first, triangle, centre);
  s->sheet = ball->mesh->joins[index].sheet;
  const int *weights = ball->mesh->weights[index];
  for (int k = 0; k < 3; k++) {
    if (weights[PART_EDGE + k])
      add_term(s, first + (size_t)nearest_part_of_edge(triangle, k, centre),
               weights[PART_EDGE + k]);
    if (weights[PART_CORNER + k])
      add_term(s, first + (size_t)(PART_CORNER + k), weights[PART_CORNER + k]);
  }
  return reach;
}

// Returns whether the sum has met a seam.
static bool sum_over_mesh(BallOnMesh *ball, double reach) {
  const Vec3 centre = ball->centre / ball->scale;
  PatchSearch search = {ball, reach, .sheet = -1};
  ball->terms.count = 0;
  boxes_visit(&ball->mesh->trees[FEATURE_FACE], &centre, (ball->radius + reach) / ball->scale,
              add_triangle, &search);
  return search.has_seam;
}

// The pieces less the holes, of the terms that are deeper than this.
static int euler_number(const BallOnMesh *ball, double depth) {
  int count = 0;
  for (const BallTerm *term = ball->terms.items; term < ball->terms.items + ball->terms.count;
       term++)
    if (term->weight < 0 || -term->touch.gap > depth)
      count += term->weight;
  return count;
}

// Whether the terms so far make a wide ring, as in a funnel. Its passes would break its symmetry.
static bool is_seat(const BallOnMesh *ball) {
  const BallTerm *terms = ball->terms.items;
  if (euler_number(ball, 0) > 0)
    return false;
  for (size_t i = 0; i < ball->terms.count; i++)
    for (size_t j = 0; j < i; j++)
      if (dot(terms[i].touch.normal, terms[j].touch.normal) < SEAT_COSINE)
        return true;
  return false;
}

// Too many pieces mean that one lies behind another, as in a thin plate. The two faces of a very
// shallow crease overlap just before their edge does, and are one piece.
static bool mesh_sum_holds(BallOnMesh *ball) {
  const double radius = ball->radius;
  const bool has_seam = sum_over_mesh(ball, 0);
  if (is_seat(ball))
    return true;
  bool holds = !has_seam && euler_number(ball, BALL_FLATNESS * radius) <= (int)ball->nheld;
  if (holds && ball->terms.count && euler_number(ball, 0) <= 0) {
    sum_over_mesh(ball, PIT_DEPTH * radius);
    holds = euler_number(ball, -INFINITY) > 0;
    sum_over_mesh(ball, 0);
  }
  return holds;
}

bool ball_is_seated(BallOnMesh *ball) {
  sum_over_mesh(ball, 0);
  return is_seat(ball);
}

bool ball_is_intricate(BallOnMesh *ball) {
  const bool holds = mesh_sum_holds(ball);
  if (!holds)
    ball_find_passes(ball);
  // At a seam, one contact may have gone behind another.
  bool is_intricate = ball->terms.count > ball->nheld || (!holds && ball->nheld > 1);
  for (size_t i = 0; i < ball->terms.count; i++)
    is_intricate |= ball->terms.items[i].weight != 1;
  return is_intricate;
}
