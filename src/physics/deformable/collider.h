// Finds what touches among the surfaces and obstacles of a scene, and proves that nothing passes
// through anything within a step.
//
// A search lists every pair that could touch while each node stays in a ball of its own. Each pair
// then keeps a lower bound on its gap, which the travel of its nodes wears down, and is measured
// only when that runs out. Neither changes what is found, nor its order.
#pragma once

#include "base/model.h"
#include "physics/contact/proximity.h"
#include "physics/deformable/recall.h"
#include "physics/deformable/surface.h"
#include "physics/scene/scene.h"

// It passes through its point at its time, with its velocity.
typedef struct {
  Vec3 point, normal, velocity;
  int obstacle; // its place in the scene, from 1
  double time;
  const ObstacleKeys *driven; // NULL if its velocity is steady. Else see plane_at.
} Plane;

// Two things that touch or cross: two nodes of each, which are the same for a vertex; or else a
// node and a plane.
typedef struct {
  int nodes[2][2];
  const Plane *plane;
} Overlap;

typedef struct {
  int nodes[4];
  double credit; // less the travel of the four nodes, a lower bound on the gap
} Pair;

// A fixed run of nodes or lips, with the pairs in which they come first.
typedef struct {
  PairKind kind;
  size_t first, end;
  LIST(Pair) pairs;
  LIST(double) due; // per pair, the reading of the odometer at which it may touch
  LIST(Pair) held;  // pairs without a free node, which are only watched
  LIST(Touch) touches;
  int lowest, highest; // of the bodies' nodes in these touches
  Indices found;
  LIST(Pair) spare;
  LIST(uint64_t) marks;
  Objection objection;
  bool has_held_collision; // in the latest sweep
  Overlap held_collision;
} PairChunk;

typedef struct {
  // Set by the caller. A sphere is one of the obstacles' nodes, with a radius.
  Nodes *nodes;
  TouchLaw law;
  double size; // of the scene, m
  // The least elongation at which split_node tears a sheet or a chain, m; 0 if none can tear.
  double crack_stretch;
  // The gaps at which the law begins to resist, between different things and within a body; and
  // that within which touches are found, which is at least the law's distance.
  double reach, inner_reach, range;
  double deep; // of the reach: from this depth to twice that, all pairs come to act (features.h)
  bool looks_ahead;    // Touches are found before they press, as explicit steps need.
  bool watches_inside; // nodes within solids collide too, as they must if a break may bare them
  LIST(Plane) planes;
  bool has_driven_planes;
  Indices spheres; // Their slots, if the bodies' vertices meet them as they do planes.
  LIST(Face) obstacle_faces;
  LIST(struct Scenery) scenery;
  size_t nobstacles;
  int *obstacle_of;         // per slot: its place in the scene, from 1; 0 for a body
  double *radius;           // per slot
  const double *rank;       // per body: those of lower rank meet the others as they would a plane
  const bool *touches_self; // per body

  bool has_pairs, has_mesh_pairs; // with anything but planes; with anything but planes and spheres
  double skin;                    // about how far a node may go before the next search
  ContactSurface surface;
  Indices movers; // the nodes of all pairs, but for those of obstacles at rest
  BoxTree face_tree, edge_tree;
  LIST(PairChunk) chunks;
  LIST(struct Lip) lips;
  bool (*idle_corners)[4][3]; // of those, by cell and side

  // Per slot. If `rides`, the balls move with the rider, which was at the anchor.
  Vec3 *center, *seen;
  double *leeway, *travel;
  struct MoverBounds *surveys; // per share
  struct Renewal *renewal;     // once the surface has changed
  bool rides, has_searched;
  int rider;
  Vec3 anchor;
  double odometer; // bounds the change of every gap since the search

  double stride;           // the longest way of a mover from the accepted state
  bool has_held_collision; // ever: nothing can stop parts that are all held
  Overlap held_collision;
  Recall recall; // of the accepted state's touches

  Particle *accepted; // where the present step starts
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

#define BALL_LEAD 0.6   // of the skin: how far ahead of the fastest node its ball is put
#define LEAST_GAP 1e-10 // of the scene's size; below it, rounding could decide on which side it is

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
