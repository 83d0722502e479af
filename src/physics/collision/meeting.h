// Where one feature of each shape come nearest to each other, or overlap.
#pragma once

#include "physics/collision/feature.h"

// Two features may meet at several points, which their variants tell apart. Against a face, the
// lowest bit chooses the side of the face, and the rest counts the points of a rim. The first three
// follow the rim's tilt, and the others are fixed in the cylinder.
enum { RIM_LOWEST, RIM_CENTRE, RIM_HIGHEST, RIM_FIXED };
// Against a ridge or another rim, the search round a rim begins at each of so many points.
enum { RIM_SEEDS = 4 };

typedef enum {
  MEETING_FACE,     // A corner or a point of a rim, against a face.
  MEETING_ROUND,    // A corner against a corner, a rim or a ridge, where one has a radius.
  MEETING_CROSSING, // Two ridges or rims.
  MEETING_WITNESS,  // Sharp features that show the distance, but have no normal when they touch.
} MeetingKind;

// The arrays are in the order of the pair's shapes.
typedef struct {
  ShapeFeature features[2];
  int variant;
  MeetingKind kind;
  Vec3 normal;    // Towards the first shape.
  Vec3 points[2]; // On the surfaces. The first less the second is the gap times the normal.
  double gap;
  double excess;   // m, by which a point lies beyond the bounds of its feature.
  double rise[2];  // Of each surface towards the other; see feature_rise.
  double sine;     // Of the angle between curves that cross, or of a rim's tilt; else 1.
  Vec3 radial;     // Of the point on a rim, in the cylinder's axes.
  bool is_settled; // False if the search round a rim has found no least distance.
} FeatureMeeting;

typedef struct {
  int nfixed; // The number of fixed points round a rim.
  // Beyond these, the meeting is of no interest, and is not worked out to the end.
  double greatest_gap, greatest_rise; // The first bounds the excess too.
  // For a meeting that is being followed, its `radial` and `normal` of late; else NULL.
  const Vec3 *radial, *normal;
} MeetingQuery;

// Given the features and the variant, fills in the rest. Returns whether it is of interest.
bool meeting_solve(FeatureMeeting *meeting, const MeetingQuery *query);

// Which of the two features is of the lower kind.
INLINE int meeting_lower(const FeatureMeeting *m) {
  return m->features[1].kind < m->features[0].kind;
}
