// Where two rigid shapes touch.
//
// An integrator works in modes, within which the contacts stay the same. At an event it finds the
// points that touch, and tells the pair which of them to hold. Until the next event it follows
// those, and watches the clearance of all else. Vectors are in the world's axes.
#pragma once

#include "base/list.h"
#include "physics/collision/shape.h"

// The shape's origin is at `datum + position`. The datum stays the same throughout a case, and
// gaps keep their digits while the position is small.
typedef struct {
  Vec3 datum, position;
  Mat3 rotation; // From the shape's axes to the world's.
  Vec3 velocity, spin;
} BodyMotion;

// A force along the normal acts on the first shape at arm[0], and the opposite force on the second
// at arm[1]. Both arms end at one point, so angular momentum is conserved.
typedef struct {
  Vec3 normal;   // From the second shape to the first.
  Vec3 arm[2];   // m, from the origin of each shape.
  double gap;    // m; negative in an overlap.
  double weight; // The law's force and friction count this many times.

  uint64_t feature; // Names the parts that touch, within this pair.
} PairPoint;

typedef LIST(PairPoint) PairPoints;

typedef struct {
  double blur;  // m: the rounding of a gap.
  double graze; // m: a shallower touch may pass unseen.
  double skin;  // m: under impulses, a point this near is in contact.
  double rtol;
  // The power of the overlap in the law of force. It is 0 under impulses.
  double exponent;
  // Whether the stiffness is Hertz's for shapes_hertz_radius. If so, the weights correct it where
  // the shapes touch with other curvatures, as on the side of a cylinder.
  bool is_hertzian;
  // Whether time steps find the points late, by up to 1% of the smaller size, rather than events on
  // time.
  bool is_stepped;
} PairTolerances;

// Of all that is not held.
typedef struct {
  double gap;     // m: the least, or a lower bound on it while that is positive.
  double hold;    // Negative once a held point has moved off its features.
  double horizon; // s, within which neither can dip below zero and come back.
} PairClearance;

// What bounds the motion until the next look.
typedef struct {
  Vec3 acceleration; // m s-2: that of the first origin less the second's, as far as it is known.
  double unknown;    // m s-2: the most by which the true one may differ from that.
  double wobble[2];  // rad s-2: the greatest angular acceleration of each shape.
  double floor;      // m: the gap that counts as zero for the horizon.
} PairOutlook;

typedef struct ShapePair ShapePair;

// The R of Hertz's stiffness, 4/3 E* sqrt(R), in m. A flat face has no curvature, and a sharp
// corner that meets one counts as a sphere of its body's volume.
double shapes_hertz_radius(const CollisionShape *first, const CollisionShape *second);

// The shapes may come in either order, and one at least is a body. They must outlive the pair, and
// so must the tolerances, which may change at events.
ShapePair *pair_create(const CollisionShape *first, const CollisionShape *second,
                       const PairTolerances *tolerances, Arena *arena);
// Makes a pair that is no longer needed serve other shapes, and keeps its memory.
void pair_reuse(ShapePair *pair, const CollisionShape *first, const CollisionShape *second,
                const PairTolerances *tolerances);

// Asks the processor for the memory that pair_follow will need.
void pair_prefetch(const ShapePair *pair);

// In all that follows, `a` is the motion of the first shape, and `b` that of the second. A list
// that is returned belongs to the pair, and lasts until the next call for that pair.

// The separate places whose gap is `reach` or less.
const PairPoints *pair_find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                            double reach);

// Makes these points, which pair_find has given for the same motions and in this order, the
// contacts of a new mode. If `origins` is not NULL, it gets the index of the contact of the last
// mode from which each goes on, or -1 if it is new. A contact keeps its friction as it moves from
// feature to feature.
void pair_hold(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, const PairPoint *points,
               size_t count, int *origins);

// Writes the held points, in their order. They move smoothly, even a little beyond their features.
void pair_follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, PairPoint *points);

// Under a law of force, the held points alone do not always give a normal force that is continuous
// and conserves energy. This then returns the terms whose sum does; else it returns NULL. A term is
// a point whose weight may be negative. Friction stays with the held points.
const PairPoints *pair_terms(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

PairClearance pair_clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                             const PairOutlook *outlook);

// The distance between the shapes, or minus the depth of their deepest point.
double pair_gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

// For the start: as minus pair_gap, but it also sees one shape that lies deep within the other.
double pair_overlap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

// The farthest, in m, that the shapes may move against each other in one step, so that no gap or
// force changes unseen. It may be infinite.
double pair_longest_way(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

// The depth, in m, at which the shapes would pass through each other. It may be infinite.
double pair_deepest_overlap(const ShapePair *pair);

// Whether a sphere's overlap with a mesh is a wide ring. Its stiffness then depends on the mesh.
bool pair_is_seated(ShapePair *pair, const BodyMotion *a, const BodyMotion *b);

// As fmin and fmax for a `bound` that is a number. Those are calls, which each step would pay for.
INLINE double at_most(double x, double bound) {
  return x < bound ? x : bound;
}
INLINE double at_least(double x, double bound) {
  return x > bound ? x : bound;
}

// The velocity of the first shape's material at the point, less that of the second's.
INLINE Vec3 point_velocity(const PairPoint *point, const BodyMotion *a, const BodyMotion *b) {
  return a->velocity + cross(a->spin, point->arm[0]) -
         (b->velocity + cross(b->spin, point->arm[1]));
}

// When room + rate t - pull t^2 / 2 first comes to zero, for room >= 0; else infinity.
INLINE double time_to_meet(double room, double rate, double pull) {
  const double discriminant = rate * rate + 2 * pull * room;
  if (discriminant < 0 || (rate >= 0 && pull <= 0))
    return INFINITY;
  return rate < 0 ? 2 * room / (sqrt(discriminant) - rate) : (rate + sqrt(discriminant)) / pull;
}
