// A plane, which a sphere, a capsule, a box or a mesh touches with its corners.
#include "physics/collision/method.h"

// The plane as the body sees it.
typedef struct {
  Vec3 normal, up; // In the world's axes, and in the body's.
  double shift;    // The part of the height that changes.
  double level;    // The part that stays, less the radius.
} Ground;

INLINE Ground ground_of(const ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  const Vec3 normal = apply(b->rotation, pair->shapes[1]->normal);
  return (Ground){normal, apply_t(a->rotation, normal), dot(normal, a->position - b->position),
                  dot(normal, a->datum - b->datum) - pair->shapes[0]->radius};
}

INLINE double gap_below(const Ground *ground, Vec3 corner) {
  return ground->shift + (dot(ground->up, corner) + ground->level);
}

INLINE PairPoint point_at(const ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                          const Ground *ground, size_t feature) {
  const HullCorner *corner = &pair->shapes[0]->corners.items[feature];
  const Vec3 arm = apply(a->rotation, corner->point) - pair->shapes[0]->radius * ground->normal;
  return (PairPoint){ground->normal,
                     {arm, origin_offset(a, b) + arm},
                     .gap = gap_below(ground, corner->point),
                     .weight = corner->weight,
                     .feature = feature};
}

// In the order of the corners, which `hold` and `clearance` rely on.
KERNEL static void find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, double reach) {
  const Ground ground = ground_of(pair, a, b);
  const Corners *corners = &pair->shapes[0]->corners;
  for (size_t i = 0; i < corners->count; i++)
    if (gap_below(&ground, corners->items[i].point) <= reach)
      *LIST_PUSH(pair->arena, pair->points) = point_at(pair, a, b, &ground, i);
}

static void hold(ShapePair *pair, UNUSED const BodyMotion *a, UNUSED const BodyMotion *b) {
  const HeldPoint *earlier = pair->earlier.items;
  size_t from = 0;
  for (HeldPoint *held = pair->held.items; held < pair->held.items + pair->held.count; held++) {
    while (from < pair->earlier.count && earlier[from].feature < held->feature)
      from++;
    const bool goes_on = from < pair->earlier.count && earlier[from].feature == held->feature;
    held->origin = goes_on ? (int)from : -1;
  }
}

KERNEL static void follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                          PairPoint *points) {
  const Ground ground = ground_of(pair, a, b);
  for (size_t i = 0; i < pair->held.count; i++)
    points[i] = point_at(pair, a, b, &ground, pair->held.items[i].feature);
}

// A corner at r falls no faster than the body's centre and (|w|^2 + |w'|) r allow. In contact the
// forces are not known here; but no step is then long enough for a rising corner to fall and rise
// again, so it is enough to follow those that are falling. The plane does not turn.
KERNEL static PairClearance clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                                      const PairOutlook *outlook) {
  const CollisionShape *shape = pair->shapes[0];
  if (shape->kind == SHAPE_SPHERE && pair->held.count)
    return (PairClearance){INFINITY, INFINITY, INFINITY};
  const Ground ground = ground_of(pair, a, b);
  const double arm = shape->size - shape->radius, spin = arm > 0 ? norm(a->spin) : 0;
  const double wobble = arm > 0 ? outlook->wobble[0] : 0;
  const Vec3 tilting = cross(ground.normal, a->spin), rising = apply_t(a->rotation, tilting);
  const double speed = dot(ground.normal, a->velocity - b->velocity);
  const double pull = (2 * norm(tilting) * spin + 3 * wobble) * arm + outlook->unknown -
                      dot(ground.normal, outlook->acceleration);
  PairClearance least = {INFINITY, INFINITY, LONGEST_TURN / (spin + sqrt(wobble))};
  for (size_t i = 0, next = 0; i < shape->corners.count; i++) {
    if (next < pair->held.count && pair->held.items[next].feature == i) {
      next++;
      continue;
    }
    const Vec3 corner = shape->corners.items[i].point;
    const double gap = gap_below(&ground, corner);
    least.gap = at_most(gap, least.gap);
    least.horizon =
        at_most(time_to_meet(room_left(pair, outlook, gap), speed + dot(rising, corner), pull),
                least.horizon);
  }
  return least;
}

KERNEL static double least_gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  const Ground ground = ground_of(pair, a, b);
  const Corners *corners = &pair->shapes[0]->corners;
  double least = INFINITY;
  for (size_t i = 0; i < corners->count; i++)
    least = at_most(gap_below(&ground, corners->items[i].point), least);
  return least;
}

const PairMethod plane_method = {
    .find = find, .hold = hold, .follow = follow, .clearance = clearance, .gap = least_gap};
