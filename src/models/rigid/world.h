// One case of the rigid model: its bodies and obstacles, and the contacts of its present mode.
//
// Bodies and obstacles are both *members*, and the bodies come first. The state holds the unknowns
// of each body. Under events, the stretch of each contact's springs follows them.
#pragma once

#include "models/rigid/body.h"
#include "physics/contact/impact.h"

#define STANDARD_GRAVITY 9.81 // m s-2. It sets scales, whatever the case's gravity.
#define RIGID_RTOL 1e-11      // The default.

enum { GUARD_MEETS, GUARD_PARTS, GUARD_HOLD, GUARD_GRIP, GUARDS };

typedef struct {
  RigidObstacleKeys keys;
  const SceneItem *item;
  CollisionShape shape;
  bool moves;
  DriveBounds bounds; // Of its motion over the whole run.
  Vec3 acceleration;  // Where it was last placed.
} RigidObstacle;

// How the bodies of one kind meet those of another, or an obstacle. See material.c.
typedef struct {
  ContactParams params;
  ContactLaw law;           // As it is before any contact.
  PairTolerances tolerance; // The world's, with its own `is_hertzian`.
  double mass;              // kg: the reduced mass.
} RigidInterface;

// Two members that may touch. The first is a body.
typedef struct {
  int first, second;
  bool is_simple;     // Whether it is a sphere on a sphere or a plane, which has only one point.
  size_t from, count; // Its contacts, in the world's list.
  size_t had;         // Their number before they were last renewed.
  ShapePair *shapes;
  ContactLaw *law; // Its own copy, whose dashpots suit its latest impact.
  RigidInterface *interface;

  // Under time steps, a costly pair is searched again only once it has moved far enough. These are
  // the gap of all that it did not hold, in m, and how far it has moved since. See march.c.
  double clear, travel;

  double floor;     // m: the clearance at which the mode ends. It is 0, but for rounding.
  bool was_resting; // Whether its latest contact did not begin with an impact.
  double approach;  // m/s, of its latest impact.
  // Of the mode that has just ended: whether an impact was under way, and how fast it was ending.
  bool was_struck;
  double separation;
  Vec3 normal;
} RigidPair;

// A point that is in contact throughout the present mode.
typedef struct {
  RigidPair *pair;
  double first_gap; // When the mode began.
  bool slips[CHANNELS];
  bool is_new;    // Whether it has arrived with this mode.
  bool is_struck; // It takes part in an impact that began while its pair was in contact.
} RigidContact;

// The law's forces at a contact, on its pair's first body, before they are weighted.
typedef struct {
  Vec3 friction, torque; // Of sliding, and of rolling.
  double normal, margin; // The latter is that of sliding, as in ContactForce.
} ContactLoad;

typedef struct {
  PairTolerances pair;
  double still;  // m/s: a point is at rest below this.
  double dead;   // m/s: there is no slower rebound.
  double tremor; // m/s: the solver does not resolve a slower vibration.
} RigidTolerances;

typedef LIST(RigidContact) RigidContacts;
typedef LIST(RigidPair *) RigidPairs;
typedef LIST(double) ContactMemory;

typedef struct {
  Arena *arena;
  Layout *layout;
  RigidParams *reported; // The result stores its automatic values, which are the first body's.
  bool has_scene;

  BodyKind *kinds;
  RigidBody *bodies;
  RigidObstacle *obstacles;
  size_t nkinds, nbodies, nobstacles;
  bool has_drives; // Whether any load is driven, or any obstacle moves.
  bool is_level;   // Whether it is one body on the fixed plane z = 0, where gaps keep all digits.
  bool is_ball;    // Whether that holds, and the body is a uniform sphere.

  // Typical magnitudes, in m, m/s and m s-2.
  double size, largest_size; // Of the least and the greatest body.
  double speed, gravity;     // The latter stands for all that accelerates a body or an obstacle.
  double extent;             // The greatest coordinate whose rounding enters a gap.
  double rtol, *scale;
  RigidTolerances tolerance;

  ContactLaw law;              // It has the channels that any pair needs, and the routine.
  double default_stiffness;    // See material.c.
  bool can_break_loose;        // Whether some pair's static friction exceeds its sliding friction.
  RigidInterface **interfaces; // [kind][kind or obstacle]; each is made when it is first needed.

  RigidPairs pairs;  // Under events all that there are, and else those that are near.
  RigidPairs active; // Those that have contacts.
  RigidContacts contacts, earlier;
  size_t width; // The numbers that each contact remembers: its springs, or its impulses.
  ContactMemory memory, spare_memory;

  double *start;    // The state, with the springs of the contacts that `create` has made.
  size_t capacity;  // Under events, the most contacts whose springs the state can hold.
  bool is_in_lanes; // Whether pack.c can take the steps of this mode. They are then watched in
                    // short.
  bool has_started; // Whether the jump at t = 0 has been made.
  const RigidPair *last_struck; // The pair whose impact the outputs follow.
  double flight_step;           // The longest step of the present flight.
  double last_time;             // Of the latest step or event.
  bool has_jammed;
  bool has_met, starts_inside; // For the warnings of a lone body on a mesh.
  size_t meetings;             // How often two bodies have come to touch.
  double work;                 // Of a trial of events; see stepping.c.
  struct RigidMarch *march;    // NULL under events.

  // Room to work in.
  BodyMotion *motions;       // Of the members, where they were last placed.
  Vec3 (*loads)[2];          // The force and torque of the contacts on each member.
  PairPoints points;         // Of the contacts.
  LIST(ContactLoad) pressed; // Likewise.
  LIST(int) origins;
  struct RigidImpulses *impulses;
} RigidWorld;

// Lets each body and obstacle take its place at the start. It makes no pairs and no laws.
RigidWorld *world_arrange(const RigidParams *params, double rtol, double last_time, Arena *arena);
void *rigid_create(void *params, double rtol, Arena *arena, Layout *layout);
void rigid_start(void *self, double *y);

// Widens the tolerances if members that touch have come farther from the origin.
void world_follow_extent(RigidWorld *world);
// Negative once that is due.
double world_extent_guard(const RigidWorld *world);

// Places the obstacles that move as at t, and then lets them go on for `lead` as they were going.
void world_place_obstacles(RigidWorld *world, double t, double lead);

INLINE void world_place_bodies(RigidWorld *w, const double *y) {
  for (size_t i = 0; i < w->nbodies; i++)
    body_unpack(w->bodies[i].kind, y + Y_BODY * i, &w->motions[i]);
}

INLINE void world_place(RigidWorld *w, double t, const double *y) {
  world_place_bodies(w, y);
  if (w->has_drives)
    world_place_obstacles(w, t, 0);
}

INLINE bool has_impulses(const RigidWorld *w) {
  return w->kinds->params.contact.law == LAW_IMPULSE;
}
INLINE bool is_body(const RigidWorld *w, int member) {
  return (size_t)member < w->nbodies;
}
INLINE const BodyKind *kind_of(const RigidWorld *w, int body) {
  return w->bodies[body].kind;
}
INLINE RigidObstacle *obstacle_of(const RigidWorld *w, int member) {
  return &w->obstacles[(size_t)member - w->nbodies];
}
INLINE const CollisionShape *member_shape(const RigidWorld *w, int member) {
  return is_body(w, member) ? &kind_of(w, member)->shape : &obstacle_of(w, member)->shape;
}
INLINE size_t count_members(const RigidWorld *w) {
  return w->nbodies + w->nobstacles;
}

// Whether contacts remember that channel under a law of force: its spring, or its lag; see loads.c.
INLINE bool world_remembers(const RigidWorld *w, Channel c) {
  return w->law.has_spring[c] ||
         (w->march && (w->law.has_friction[c] || (c == SLIDING && w->law.routine)));
}

// Where the stretch of that spring stands among those of one contact.
INLINE size_t spring_offset(const ContactLaw *law, Channel channel) {
  return channel == ROLLING && (law->has_friction[SLIDING] || law->routine) ? 3 : 0;
}

// The arguments that the functions of a ShapePair begin with.
#define PLACED(w, pair) (pair)->shapes, &(w)->motions[(pair)->first], &(w)->motions[(pair)->second]

#define FOR_EACH_PAIR(pair, list)                                                                  \
  for (RigidPair **at_##pair = (list).items, *pair; /* NOLINT(bugprone-macro-parentheses) */       \
       (size_t)(at_##pair - (list).items) < (list).count && ((pair) = *at_##pair); at_##pair++)
