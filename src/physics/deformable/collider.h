// Collision detection. It finds what touches among the surfaces and obstacles of a scene, and
// proves that nothing passes through anything within a step.
//
// The broad phase gives each node a bounding ball, and lists every pair that could touch while the
// nodes stay in their balls. Each pair then keeps a lower bound on its gap, which falls as its
// nodes travel. The narrow phase measures the pair only once that bound has run out. Neither
// shortcut changes what is found, nor its order.
#pragma once

#include "base/model.h"
#include "physics/contact/proximity.h"
#include "physics/deformable/recall.h"
#include "physics/deformable/surface.h"
#include "physics/scene/scene.h"

// A plane obstacle. It passes through `point` at `time`, and moves with `velocity`.
typedef struct {
  Vec3 point, normal, velocity;
  int obstacle; // Its place in the scene, counted from 1.
  double time;
  // It is NULL if the velocity is steady. Otherwise use plane_at.
  const ObstacleKeys *driven;
} Plane;

// Two things that touch or cross: two nodes of each, which are the same for a vertex; or else a
// node and a plane.
typedef struct {
  int nodes[2][2];
  const Plane *plane;
} Overlap;

typedef struct {
  int nodes[4];
  // This, less the travel of the four nodes, is a lower bound on the gap.
  double credit;
} Pair;

// A fixed run of nodes or lips, with the pairs in which they come first.
typedef struct {
  PairKind kind;
  size_t first, end;
  LIST(Pair) pairs;
  LIST(double) due; // For each pair, the reading of the odometer at which it may touch.
  LIST(Pair) held;  // Pairs without a free node, which are only watched.
  LIST(Touch) touches;
  int lowest, highest; // The least and the greatest number of a node in these touches.
  Indices found;
  LIST(Pair) spare;
  LIST(uint64_t) marks;
  Objection objection;
  bool has_held_collision; // Whether held parts collided in the latest sweep.
  Overlap held_collision;
} PairChunk;

typedef struct {
  // Set by the caller. A sphere is one of the obstacles' nodes, with a radius.
  Nodes *nodes;
  TouchLaw law;
  double size; // The size of the smallest body, in m.
  // The least elongation at which split_node tears a sheet or a chain, m; 0 if none can tear.
  double crack_stretch;
  // The gaps at which the law begins to resist, between different things and within a body; and
  // that within which touches are found, which is at least the law's distance.
  double reach, inner_reach, range;
  // As the depth grows from this share of the reach to twice that, all pairs come to act (see
  // features.h).
  double deep;
  bool looks_ahead; // Touches are found before they press, as explicit steps need.
  // Whether nodes within solids collide too, as they must if a break may expose them.
  bool watches_inside;
  LIST(Plane) planes;
  bool has_driven_planes;
  // The slots of the spheres, if the bodies' vertices meet them as they do planes.
  Indices spheres;
  LIST(Face) obstacle_faces;
  LIST(struct Scenery) scenery;
  size_t nobstacles;
  // For each slot, its obstacle's place in the scene, counted from 1. It is 0 for a body.
  int *obstacle_of;
  double *radius; // For each slot, the radius of a sphere, or 0.
  // A body of lower rank meets one of higher rank as it would a plane.
  const double *rank;
  const bool *touches_self; // For each body, whether it has self-contact.

  // Whether a body can meet anything but planes, and anything but planes and spheres.
  bool has_pairs, has_mesh_pairs;
  double skin; // About how far a node may travel before the next search, in m.
  ContactSurface surface;
  Indices movers; // The nodes of all pairs, except those of obstacles at rest.
  BoxTree face_tree, edge_tree;
  LIST(PairChunk) chunks;
  LIST(struct Lip) lips;
  // Which corners of the lips are inactive, by cell and side.
  bool (*idle_corners)[4][3];

  // For each slot: the centre of its ball, where it was last seen, the radius of its ball, and its
  // travel since the search. If `rides` is set, the balls move along with the node `rider`, which
  // was at `anchor` at the search.
  Vec3 *center, *seen;
  double *leeway, *travel;
  struct MoverBounds *surveys; // There is one for each share.
  struct Renewal *renewal;     // It is NULL until the surface changes.
  bool rides, has_searched;
  int rider;
  Vec3 anchor;
  double odometer; // No gap has changed by more than this since the search.

  double stride; // The farthest that a mover is from the accepted state.
  // Whether parts that are all held have ever collided. Nothing can stop them.
  bool has_held_collision;
  Overlap held_collision;
  Recall recall; // What is remembered of the accepted state's contacts.

  Particle *accepted; // The state at which the present step starts.
  double accepted_time;
} Collider;

// Once the caller's members are set, and whenever the surface has changed; it then searches only
// round the changes. `nodes->now` becomes the accepted state.
void collider_arrange(Collider *collider, const Cells *cells, double t);
// Makes `nodes->now` the start of the next step.
void collider_accept(Collider *collider, double t);

typedef enum {
  TOUCHES_NEAR,    // every pair within the range
  TOUCHES_ACTING,  // those that features.h lets act
  TOUCHES_PRESSED, // those within the barrier, with its forces
} TouchDetail;

// Fills the chunks with the touches at `nodes->now`.
Objection collider_find(Collider *collider, double t, TouchDetail detail);
// Objects unless every gap keeps about `share` of itself, or of the reach, on the
// straight way from the accepted state to `nodes->now`.
Objection collider_sweep(Collider *collider, double t, double share);

// Whether anything touches or crosses at the accepted state.
bool collider_overlaps(Collider *collider, Overlap *overlap);

// Private to this folder. Makes the pairs and their bounds hold from the accepted state until now.
Objection collider_cover(Collider *collider);
// Lists a chunk's pairs anew: those of the nodes that are `stale`, or of all if that is NULL.
void collider_search_chunk(const Collider *collider, PairChunk *chunk, const bool *stale);
void collider_fit_tree(Collider *collider, PairKind kind);
bool collider_may_pair(const Collider *collider, const int *first, int nfirst, const int *second,
                       int nsecond);

// The ball of the fastest node is put this share of the skin ahead of it.
#define BALL_LEAD 0.6
// Below this share of the scene's size, rounding could decide the sign of a gap.
#define LEAST_GAP 1e-10

// Whether two features that share no node once did.
INLINE bool nodes_are_lips(const Nodes *nodes, const int *first, int nfirst, const int *second,
                           int nsecond) {
  bool were_joined = false;
  for (int a = 0; a < nfirst; a++)
    for (int b = 0; b < nsecond; b++)
      were_joined |= nodes->origin[first[a]] == nodes->origin[second[b]];
  return were_joined;
}

// The edges of a tear start almost closed. They act over a small share of the stretch that parts
// them, since the law's distance would wedge them open.
INLINE double collider_lip_reach(const Collider *c) {
  const double reach = 0.005 * c->crack_stretch, least = 100 * LEAST_GAP * c->size;
  return fmin(fmax(reach, least), c->law.distance / 32);
}

// A plane whose velocity is steady serves for all times, but one that is driven only for this one.
INLINE Plane plane_at(const Plane *plane, double t) {
  if (!plane->driven)
    return *plane;
  const ObstacleMotion now = obstacle_motion(plane->driven, t);
  return (Plane){vec3_load(now.center), plane->normal, vec3_load(now.velocity), plane->obstacle, t,
                 plane->driven};
}

INLINE double gap_to_plane(const Plane *plane, Vec3 x, double t) {
  return dot(x - plane->point - (t - plane->time) * plane->velocity, plane->normal);
}

// Gives a touch on a driven plane the plane's mean velocity from the accepted state until t.
void collider_follow_plane(const Collider *collider, Touch *touch, double t);

// What friction held of a touch at the accepted state, plus its slip from then until `nodes->now`.
INLINE Vec3 collider_slip(const Collider *c, const Touch *touch, double t) {
  Touch mean;
  if (c->has_driven_planes) {
    mean = *touch;
    collider_follow_plane(c, &mean, t);
    touch = &mean;
  }
  return recall_find(&c->recall, touch, true) +
         touch_shift(touch, c->accepted, c->nodes->now, t - c->accepted_time);
}

#define FOR_TOUCHES(touch, collider)                                                               \
  for (size_t chunk_ = 0; chunk_ < (collider)->chunks.count; chunk_++)                             \
    for (size_t touch_ = 0; touch_ < (collider)->chunks.items[chunk_].touches.count &&             \
                            ((touch) = &(collider)->chunks.items[chunk_].touches.items[touch_]);   \
         touch_++)

// How many touches of a chunk a share must look at: all or none.
static inline size_t chunk_touches(const PairChunk *chunk, const Share *share) {
  return chunk->lowest < (int)share->end && chunk->highest >= (int)share->first
             ? chunk->touches.count
             : 0;
}
