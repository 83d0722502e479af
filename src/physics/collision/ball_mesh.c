// A sphere touches a mesh wherever the distance from its centre has a local minimum. So it makes
// one contact with a flat surface, however that is cut into triangles, and two in a groove.
#include "physics/collision/ball_mesh.h"

#include <float.h>
#include <stdlib.h>

// In radii.
#define LOOK_AHEAD 0.05
#define PREFERENCE 1e-9 // Of a face over an edge, and of that over a corner, at the same distance.
#define DRIFT 0.02      // Times the root of rtol: how far a contact may run off its feature.
enum { MOST_CONTACTS = 1024 }; // The search ends beyond this, since its cost is quadratic.

typedef struct NearTriangle {
  BallTouch touch; // At its nearest point.
  Vec3 point;
  double rank;
} NearTriangle;

INLINE Vec3 point_of(const BallOnMesh *ball, const BallTouch *touch) {
  return ball->centre - (touch->gap + ball->radius) * touch->normal;
}

static double allowed_drift(const BallOnMesh *ball) {
  return DRIFT * sqrt(ball->tolerance->rtol) * ball->radius +
         100 * DBL_EPSILON * ball->mesh->extent * ball->scale;
}

static double look_ahead(const BallOnMesh *ball) {
  return fmax(LOOK_AHEAD * ball->radius, ball->mesh->mean_edge * ball->scale / 4);
}

KERNEL BallTouch ball_touch(const BallOnMesh *ball, size_t feature) {
  const Mat3 triangle = triangle_of(ball, feature);
  const Vec3 centre = ball->centre;
  const int part = (int)(feature % BALL_PARTS);
  const Vec3 offset =
      centre - nearest_on_part(triangle, is_face(feature) ? PART_CORNER : part, centre);
  Vec3 away = offset;
  if (is_face(feature))
    away = (part == PART_FACE ? 1.0 : -1.0) * triangle_normal(triangle);
  const Vec3 normal = away / norm(away);
  return (BallTouch){normal, dot(normal, offset) - ball->radius, feature};
}

typedef struct {
  BallOnMesh *ball;
  double margin; // How far to look beyond the least gap, or beyond touching.
  double least;
} GapQuery;

static double survey_reach(const GapQuery *s) {
  return fmax(s->least, 0) + s->margin;
}

KERNEL static double consider(void *survey, int index) {
  GapQuery *s = survey;
  BallOnMesh *ball = s->ball;
  const size_t first = (size_t)index * BALL_PARTS;
  const Mat3 triangle = triangle_of(ball, first);
  const Vec3 centre = ball->centre;
  const BallTouch at = ball_touch(ball, nearest_feature(triangle, first, centre));
  s->least = fmin(s->least, at.gap);
  if (at.gap <= survey_reach(s)) {
    const int kind = is_face(at.feature) ? 0 : at.feature % BALL_PARTS < PART_CORNER ? 1 : 2;
    *LIST_PUSH(ball->arena, ball->candidates) =
        (NearTriangle){at, point_of(ball, &at), at.gap + kind * PREFERENCE * ball->radius};
  }
  return (survey_reach(s) + ball->radius) / ball->scale;
}

static int compare_ranks(const void *first, const void *second) {
  const NearTriangle *a = first, *b = second;
  return a->rank != b->rank
             ? (a->rank > b->rank) - (a->rank < b->rank)
             : (a->touch.feature > b->touch.feature) - (a->touch.feature < b->touch.feature);
}

// Lists the candidates, nearest first: at least all within the survey's reach.
static GapQuery survey(BallOnMesh *ball, double margin) {
  GapQuery s = {ball, margin, INFINITY};
  const Vec3 centre = ball->centre / ball->scale;
  ball->candidates.count = 0;
  boxes_visit(&ball->mesh->trees[FEATURE_FACE], &centre, INFINITY, consider, &s);
  if (ball->candidates.count)
    qsort(ball->candidates.items, ball->candidates.count, sizeof *ball->candidates.items,
          compare_ranks);
  return s;
}

// The number of candidates up to this rank.
static size_t count_up_to(const BallOnMesh *ball, double rank) {
  size_t low = 0, high = ball->candidates.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (ball->candidates.items[middle].rank <= rank)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// How far the nearest point slides away from this one, over the triangles that hold it; 0 at a
// local minimum. The search ends once it has found `enough`, so it begins at the point's own rank.
// A triangle lies behind the plane through its nearest point, which rules out most.
static double escape(const BallOnMesh *ball, const Vec3 *point, double gap, double enough) {
  const double close = allowed_drift(ball) / 10;
  size_t i = count_up_to(ball, gap + close + 2 * PREFERENCE * ball->radius);
  double farthest = 0;
  while (i-- > 0 && farthest <= enough) {
    const NearTriangle *c = &ball->candidates.items[i];
    if (c->touch.gap <= gap + close && dot(c->touch.normal, *point - c->point) <= close &&
        norm(c->point - *point) > farthest &&
        norm(nearest_on_triangle(triangle_of(ball, c->touch.feature), *point) - *point) <= close)
      farthest = norm(c->point - *point);
  }
  return farthest;
}

INLINE bool lies_behind(const BallOnMesh *ball, Vec3 point, const BallTouch *touch) {
  return dot(touch->normal, point - point_of(ball, touch)) <=
         BALL_FLATNESS * ball->radius + 4 * ball->tolerance->blur;
}

static bool is_separate(const BallOnMesh *ball, const NearTriangle *c, const BallTouch *others,
                        size_t nothers) {
  for (size_t i = 0; i < nothers; i++)
    if (lies_behind(ball, c->point, &others[i]))
      return false;
  const double allowed = allowed_drift(ball) / 2;
  return !nothers || escape(ball, &c->point, c->touch.gap, allowed) <= allowed;
}

// Puts the sphere into the mesh's axes.
INLINE BallOnMesh *place(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  if (!pair->ball)
    pair->ball = ARENA_NEW(pair->arena, BallOnMesh, 1);
  BallOnMesh *ball = pair->ball;
  ball->arena = pair->arena;
  ball->tolerance = pair->tolerance;
  ball->radius = pair->shapes[0]->radius;
  ball->mesh = pair->shapes[1]->mesh;
  ball->scale = pair->shapes[1]->scale;
  ball->nheld = pair->held.count;
  ball->centre = apply_t(b->rotation, origin_offset(a, b));
  return ball;
}

INLINE PairPoint pair_point(const ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                            const BallTouch *touch, double weight) {
  const Vec3 normal = apply(b->rotation, touch->normal), arm = -pair->shapes[0]->radius * normal;
  return (PairPoint){normal,
                     {arm, origin_offset(a, b) + arm},
                     .gap = touch->gap,
                     .weight = weight,
                     .feature = touch->feature};
}

static void find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, double reach) {
  BallOnMesh *ball = place(pair, a, b);
  survey(ball, reach + allowed_drift(ball));
  ball->touches.count = 0;
  for (size_t i = 0; i < ball->candidates.count && ball->touches.count <= MOST_CONTACTS; i++) {
    const NearTriangle *c = &ball->candidates.items[i];
    if (c->touch.gap <= reach && is_separate(ball, c, ball->touches.items, ball->touches.count)) {
      *LIST_PUSH(ball->arena, ball->touches) = c->touch;
      *LIST_PUSH(ball->arena, pair->points) = pair_point(pair, a, b, &c->touch, 1);
    }
  }
}

// How far a contact has run off its feature, or off the local minimum.
static double drift(const BallOnMesh *ball, const BallTouch *at) {
  const Vec3 point = point_of(ball, at);
  const Vec3 nearest = nearest_on_triangle(triangle_of(ball, at->feature), ball->centre);
  return fmax(norm(nearest - point), escape(ball, &point, at->gap, INFINITY));
}

// The first of the earlier contacts whose normal agrees with this one's to that cosine, or -1.
static int find_origin(const ShapePair *pair, const BallTouch *at, double cosine) {
  for (size_t i = 0; i < pair->earlier.count; i++) {
    const size_t feature = pair->earlier.items[i].feature;
    if (feature == at->feature || dot(ball_touch(pair->ball, feature).normal, at->normal) >= cosine)
      return (int)i;
  }
  return -1;
}

// At an event, a contact passes to the next feature with the same normal. Between two time steps it
// may have gone farther, so it is also taken to go on from a like one that has no other successor.
static void hold(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  BallOnMesh *ball = place(pair, a, b);
  HeldPoint *first = pair->held.items;
  const size_t count = pair->held.count;
  if (count)
    survey(ball, look_ahead(ball));
  for (size_t i = 0; i < count; i++) {
    const BallTouch at = ball_touch(ball, first[i].feature);
    first[i].slack = allowed_drift(ball) + drift(ball, &at);
    first[i].origin = find_origin(pair, &at, 1 - 1e-5);
  }
  for (size_t i = 0; i < count; i++) {
    const BallTouch at = ball_touch(ball, first[i].feature);
    int origin = first[i].origin < 0 ? find_origin(pair, &at, 0.95) : -1;
    for (size_t j = 0; j < count && origin >= 0; j++)
      origin = first[j].origin == origin ? -1 : origin;
    first[i].origin = origin < 0 ? first[i].origin : origin;
  }
}

KERNEL static void follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                          PairPoint *points) {
  const BallOnMesh *ball = place(pair, a, b);
  for (size_t i = 0; i < pair->held.count; i++) {
    const BallTouch touch = ball_touch(ball, pair->held.items[i].feature);
    points[i] = pair_point(pair, a, b, &touch, 1);
  }
}

static bool find_terms(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  BallOnMesh *ball = place(pair, a, b);
  if (!ball_is_intricate(ball))
    return false;
  for (size_t i = 0; i < ball->terms.count; i++) {
    const BallTerm *term = &ball->terms.items[i];
    *LIST_PUSH(ball->arena, pair->points) = pair_point(pair, a, b, &term->touch, term->weight);
  }
  return true;
}

static bool is_wholly_behind(const BallOnMesh *ball, const NearTriangle *c) {
  const Mat3 triangle = triangle_of(ball, c->touch.feature);
  for (size_t i = 0; i < ball->nheld; i++) {
    const BallTouch *at = &ball->touches.items[i];
    if (lies_behind(ball, triangle.row[0], at) && lies_behind(ball, triangle.row[1], at) &&
        lies_behind(ball, triangle.row[2], at))
      return true;
  }
  return false;
}

// A triangle lies behind the plane through its nearest point, so the sphere cannot meet it sooner
// than that plane.
static PairClearance clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                               const PairOutlook *outlook) {
  BallOnMesh *ball = place(pair, a, b);
  const CentrePath path = centre_path(a, b, outlook);
  const GapQuery s = survey(ball, look_ahead(ball));
  PairClearance least = {
      survey_reach(&s), INFINITY,
      time_to_meet(survey_reach(&s), -norm(path.velocity), norm(path.acceleration) + path.unknown)};
  least.horizon = fmin(least.horizon, path.lifetime);
  BallTouch *touches = LIST_RESERVE(ball->arena, ball->touches, ball->nheld);
  for (size_t i = 0; i < ball->nheld; i++) {
    touches[i] = ball_touch(ball, pair->held.items[i].feature);
    least.hold = fmin(least.hold, pair->held.items[i].slack - drift(ball, &touches[i]));
  }
  for (size_t i = 0; i < ball->candidates.count; i++) {
    const NearTriangle *c = &ball->candidates.items[i];
    if (c->touch.gap < least.gap && is_separate(ball, c, touches, ball->nheld))
      least.gap = c->touch.gap;
    if (ball->nheld && c->touch.gap < least.gap)
      continue; // It is part of a contact.
    const double time =
        centre_time_to_plane(&path, room_left(pair, outlook, c->touch.gap), c->touch.normal);
    if (time < least.horizon && !is_wholly_behind(ball, c))
      least.horizon = time;
  }
  return least;
}

static double least_gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return survey(place(pair, a, b), 0).least;
}

// An edge or a corner has no far side to push the sphere back from. In contact the force also feels
// what the sphere has yet to meet, so no step may reach through that: error control would not see
// it, and the solution within the step would be wild.
static double longest_way(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  BallOnMesh *ball = place(pair, a, b);
  double way = fmax(ball->radius, look_ahead(ball));
  for (size_t i = 0; i < ball->nheld; i++)
    if (!is_face(pair->held.items[i].feature))
      way = ball->radius;
  if (!ball->nheld)
    way = fmax(way, least_gap(pair, a, b));
  else if (way > ball->radius && pair->tolerance->exponent > 0)
    way = fmax(ball->radius, fmin(way, clearance(pair, a, b, &(PairOutlook){0}).gap));
  return way / 3;
}

static bool is_seated(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return ball_is_seated(place(pair, a, b));
}

const PairMethod ball_mesh_method = {find,      hold,        follow,     clearance,
                                     least_gap, longest_way, find_terms, is_seated};
