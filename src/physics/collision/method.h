// What each way of finding the contacts of a pair provides. pair.c chooses one by the shapes.
#pragma once

#include "physics/collision/pair.h"

#define LONGEST_TURN 0.3 // rad, over which a spin changes little.

typedef struct {
  uint64_t feature;
  double weight;
  int origin; // The contact of the last mode from which it goes on, or -1.

  double slack;          // m: how far a sphere may run off this feature of a mesh.
  double nominal_weight; // The weight that its features had when it was born.
  Vec3 normal;           // When the mode began.
  Vec3 radial;           // Of its point on a rim then, in the cylinder's axes.
} HeldPoint;

// As the functions in pair.h, but the shapes are in the order of their kinds. Lists are appended to
// the pair's `points`. `hold` finds the features and weights in `held`, and fills in the rest.
typedef struct {
  void (*find)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, double reach);
  void (*hold)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);
  void (*follow)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, PairPoint *points);
  PairClearance (*clearance)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                             const PairOutlook *outlook);
  double (*gap)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

  // These are optional.
  double (*longest_way)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);
  bool (*find_terms)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);
  bool (*is_seated)(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);
} PairMethod;

extern const PairMethod plane_method, ball_method, ball_mesh_method, manifold_method;

struct ShapePair {
  const PairMethod *method;
  const CollisionShape *shapes[2];
  bool is_flipped; // Whether the caller has the shapes in the other order.
  const PairTolerances *tolerance;
  double radius; // m: that of shapes_hertz_radius.

  Arena *arena;
  PairPoints points;
  LIST(HeldPoint) held, earlier; // Of this mode, and of the last.
  struct BallOnMesh *ball;
  struct Manifold *manifold;
};

// The operator ?: does not take a sum of vectors beside a function's result.
INLINE Vec3 vec3_if(bool condition, Vec3 yes, Vec3 no) {
  return condition ? yes : no;
}

// From the second shape's origin to the first's.
INLINE Vec3 origin_offset(const BodyMotion *a, const BodyMotion *b) {
  return (a->position - b->position) + (a->datum - b->datum);
}

// By how much a gap may shrink before the next look.
INLINE double room_left(const ShapePair *pair, const PairOutlook *outlook, double gap) {
  return at_least(gap - outlook->floor, 0) + pair->tolerance->graze;
}

// How the first shape's origin moves, as the second shape sees it, in its own axes.
typedef struct {
  Vec3 velocity, acceleration;
  double unknown;  // m s-2, with the apparent forces of the turning axes.
  double lifetime; // s, for which that bound holds.
} CentrePath;

INLINE CentrePath centre_path(const BodyMotion *a, const BodyMotion *b,
                              const PairOutlook *outlook) {
  const Vec3 offset = origin_offset(a, b);
  const Vec3 velocity = a->velocity - b->velocity - cross(b->spin, offset);
  CentrePath path = {apply_t(b->rotation, velocity), apply_t(b->rotation, outlook->acceleration),
                     outlook->unknown, INFINITY};
  const double spin = norm(b->spin) + sqrt(outlook->wobble[1]);
  if (spin > 0) {
    path.unknown += 3 * spin * (norm(velocity) + spin * norm(offset)) + norm(path.acceleration);
    path.lifetime = LONGEST_TURN / spin;
  }
  return path;
}

// The least time in which it can cover the room to a plane with this normal.
INLINE double centre_time_to_plane(const CentrePath *path, double room, Vec3 normal) {
  return time_to_meet(room, dot(normal, path->velocity),
                      path->unknown - dot(normal, path->acceleration));
}
