// The contacts of any two shapes that have no simpler method: the meetings of their features.
//
// survey.c lists the meetings within a window of distance, validate.c judges each of them, and
// sift.c chooses the contacts. manifold.c follows those from mode to mode, and handover.c sets
// their weights.
#pragma once

#include "physics/collision/meeting.h"
#include "physics/collision/method.h"
#include "physics/linalg/compare.h"

// The corners of a tilted face overlap although their neighbours lie deeper. So a point counts
// while the surfaces rise from it with up to this sine.
#define LENIENT_RISE 0.6
// With less than this, the point is the deepest of its neighbourhood.
#define STRICT_RISE 0.02
// The cosine of 0.3 rad, within which normals belong to one patch.
#define ALIKE 0.955
// The cosine between normals that differ by rounding.
#define SAME_NORMAL (1 - 1e-12)
// The depth, as a share of the size, up to which a point needs no held one to vouch for it.
#define HEAD_START 0.01

typedef struct {
  FeatureMeeting at;
  int held;      // Its index among the held points, or -1.
  bool is_valid; // It lies on its features, and is not hidden by another or the same as another.
  uint64_t name; // PairPoint.feature.
  double weight; // The nominal one.
} ManifoldPoint;

typedef struct Manifold {
  const ShapePair *pair;
  const HeldPoint *held;
  size_t nheld;
  PlacedShape placed[2];
  double size;   // m, of the smaller shape.
  double play;   // m: a point this far beyond a feature's bounds is still on it.
  double noise;  // m: gaps that differ by less are equal.
  double reach;  // m, of the latest pair_find.
  double window; // m: the survey has seen all gaps that are nearer to zero.

  LIST(ManifoldPoint) points; // The held ones come first.
  bool is_as_found;           // They are still those of the latest pair_find.
  LIST(KeyedIndex) order;
  double stiffening;  // The correction to Hertz's stiffness, as at the first touch.
  PlacedShape anchor; // The second shape as the first one saw it when the mode began.

  double fitted_depth; // m, at which the weights were made uneven, or 0.
} Manifold;

// Follows one held point. Its validity is left open.
void manifold_follow(const Manifold *m, size_t held, ManifoldPoint *point);

typedef enum {
  SURVEY_CONTACTS,  // The meetings that can be contacts.
  SURVEY_WITNESSES, // Also those that only show a distance.
  SURVEY_DISTANCE,  // The same, but the window shrinks to the least gap that is found.
} SurveyScope;

// Lists the held points, and the meetings within the window, which grows by twice the held depth.
void manifold_survey(Manifold *m, double window, SurveyScope scope);

// Whether the rim counts as lying flat on that side of the face.
bool manifold_rim_is_flat(const Manifold *m, const FeatureMeeting *at);

// Whether the feature that `other` has on this shape lies behind that shape's tangent plane at
// `at`.
bool manifold_is_behind(const Manifold *m, const FeatureMeeting *at, const FeatureMeeting *other,
                        int side);

// Sets `is_valid` of each surveyed point, as if it were alone.
void manifold_validate(Manifold *m);

// In a deep overlap at a saddle, a point can leave its features before another is on any. This
// makes the held points valid a little longer, so that their load is not lost.
void manifold_keep_orphans(Manifold *m);

// Leaves only the contacts and the witnesses valid.
void manifold_sift(Manifold *m);

// Sets the origins and weights of the pair's held points, whose indices among the surveyed points
// are in `order`. The survey's held points are those of the last mode. A point with less than
// `least_depth`, in m, may have only just touched.
void manifold_hand_over(Manifold *m, ShapePair *pair, double least_depth);

INLINE double greatest_rise(const FeatureMeeting *at) {
  return at_least(at->rise[0], at->rise[1]);
}

INLINE double depth_of(const ManifoldPoint *point) {
  return at_least(-point->at.gap, 0);
}

// That of the deepest held point, as the latest survey saw it.
INLINE double manifold_held_depth(const Manifold *m) {
  double depth = 0;
  for (size_t i = 0; i < m->nheld; i++)
    depth = at_least(depth_of(&m->points.items[i]), depth);
  return depth;
}

INLINE bool manifold_has_outgrown_fit(const Manifold *m) {
  return m->fitted_depth > 0 && manifold_held_depth(m) > 3 * m->fitted_depth;
}

INLINE bool uses_impulses(const Manifold *m) {
  return m->pair->tolerance->exponent == 0;
}

INLINE bool is_rim_on_face(const FeatureMeeting *at) {
  return at->kind == MEETING_FACE && at->features[meeting_lower(at)].kind == FEATURE_RIM;
}

INLINE bool is_fixed_on_rim(const FeatureMeeting *at) {
  return is_rim_on_face(at) && at->variant / 2 >= RIM_FIXED;
}

INLINE bool is_rim_crossing(const FeatureMeeting *at) {
  return at->kind == MEETING_CROSSING && at->features[meeting_lower(at)].kind == FEATURE_RIM;
}
