// A sphere against a sphere, a capsule, a cylinder or a box. Those are convex, so there is one
// point, which moves smoothly over faces, edges and corners.
#include "physics/collision/distance.h"
#include "physics/collision/hertz.h"
#include "physics/collision/method.h"

// While the spheres are near their data, the constant part of the gap is rounded on its own.
INLINE SurfaceDistance between_spheres(const BodyMotion *a, const BodyMotion *b, double radii) {
  const Vec3 fixed = a->datum - b->datum, shift = a->position - b->position, offset = fixed + shift;
  const double distance = norm(offset);
  const double gap =
      dot(shift, shift) < radii * radii
          ? ((dot(fixed, fixed) - radii * radii) + dot(shift, fixed + offset)) / (distance + radii)
          : distance - radii;
  return (SurfaceDistance){vec3_if(distance > 0, offset / distance, vec3(0, 0, 1)), gap};
}

// The correction to Hertz's stiffness is that of the first touch, so that energy is conserved.
static double first_weight(const ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  const CollisionShape *other = pair->shapes[1];
  if (!pair->tolerance->is_hertzian || other->radius == 0 ||
      fabs(apply_t(b->rotation, origin_offset(a, b))[2]) >= other->half_length)
    return 1;
  const double own = 1 / pair->shapes[0]->radius;
  return sqrt(hertz_radius(own, own + 1 / other->radius) / pair->radius);
}

// The point lies halfway through the overlap.
INLINE PairPoint touch(const ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  const CollisionShape *other = pair->shapes[1];
  const double radius = pair->shapes[0]->radius;
  const Vec3 offset = origin_offset(a, b);
  SurfaceDistance at;

  if (other->kind == SHAPE_SPHERE) {
    at = between_spheres(a, b, radius + other->radius);
  } else {
    const Vec3 centre = apply_t(b->rotation, offset);
    at = shape_distance(other, &centre);
    at = (SurfaceDistance){apply(b->rotation, at.normal), at.distance - radius};
  }
  const Vec3 arm = -(radius + at.distance / 2) * at.normal;
  return (PairPoint){at.normal,
                     {arm, offset + arm},
                     .gap = at.distance,
                     .weight = pair->held.count ? pair->held.items[0].weight : 1};
}

KERNEL static void find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, double reach) {
  const Vec3 offset = origin_offset(a, b);
  const double far = 1.001 * (pair->shapes[0]->size + pair->shapes[1]->size + reach);
  if (dot(offset, offset) > far * far)
    return;
  PairPoint *point = LIST_RESERVE(pair->arena, pair->points, 1);
  *point = touch(pair, a, b);
  pair->points.count = point->gap <= reach;
  if (pair->points.count && !pair->held.count)
    point->weight = first_weight(pair, a, b);
}

static void hold(ShapePair *pair, UNUSED const BodyMotion *a, UNUSED const BodyMotion *b) {
  pair->held.items[0].origin = pair->earlier.count ? 0 : -1;
}

KERNEL static void follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                          PairPoint *points) {
  *points = touch(pair, a, b);
}

// The other shape lies behind the plane through its nearest point.
KERNEL static PairClearance clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                                      const PairOutlook *outlook) {
  if (pair->held.count)
    return (PairClearance){INFINITY, INFINITY, INFINITY};
  const PairPoint point = touch(pair, a, b);
  const double room = room_left(pair, outlook, point.gap);
  if (pair->shapes[1]->kind == SHAPE_SPHERE)
    return (PairClearance){
        point.gap, INFINITY,
        time_to_meet(room, dot(point.normal, a->velocity - b->velocity),
                     outlook->unknown - dot(point.normal, outlook->acceleration))};
  const CentrePath path = centre_path(a, b, outlook);
  const double time = centre_time_to_plane(&path, room, apply_t(b->rotation, point.normal));
  return (PairClearance){point.gap, INFINITY, at_most(time, path.lifetime)};
}

KERNEL static double gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return touch(pair, a, b).gap;
}

// A step that spanned the whole of a contact would feel no force at either end.
static double longest_way(ShapePair *pair, UNUSED const BodyMotion *a, UNUSED const BodyMotion *b) {
  return pair->held.count ? (pair->shapes[0]->radius + pair->shapes[1]->radius) / 3 : INFINITY;
}

const PairMethod ball_method = {.find = find,
                                .hold = hold,
                                .follow = follow,
                                .clearance = clearance,
                                .gap = gap,
                                .longest_way = longest_way};
