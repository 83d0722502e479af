// The nodes of all bodies and obstacles, what holds them, and how threads share them.
//
// The solver's state is a Particle per node of the bodies. Its entries for held nodes mean nothing:
// nodes_place puts those exactly where they belong.
#pragma once

#include "base/list.h"
#include "physics/scene/course.h"

enum { BLOCK_NODES = 128, LARGE_SCENE_NODES = 2000, OBSTACLE_BODY = -1 };
enum { PARTICLE_VALUES = sizeof(Particle) / sizeof(double) };

typedef struct {
  int node;
  const Course *course; // It is NULL if the node follows a leader.
  // The node's position less that of its leader, or less the course's displacement.
  Vec3 offset;
  Vec3 axes; // It is 1 along each axis that the course prescribes, and else 0.
} Hold;

// A load on one body. Each node gets its weight times `factor` times the drive's value.
typedef struct {
  const Drive *drive;
  int body;
  double factor;
  double *shares; // The weights of all nodes, or NULL if they are the masses.
} DrivenLoad;

// Nodes of one body. Sums are formed per block and then added in order, so that the number of
// threads cannot change a bit.
typedef struct {
  size_t first, end;
  int body;
} NodeBlock;

// What one thread works on. It adds only to these nodes, in an order that is the same however the
// nodes are shared out, and sends what is meant for others to its own `sink`.
typedef struct {
  size_t index, first_block, end_block, first, end, sink;
} Share;

// The arrays have `nslots` entries: the bodies' nodes up to `capacity`, then the obstacles', then
// the sinks.
typedef struct {
  Arena *arena;
  size_t count, capacity, nobstacle_nodes, nslots, nbodies;
  size_t work; // The cost of a node, in units of that of a node of springs.
  Particle *now;
  // The position at t = 0, and the steady force, which includes gravity.
  Vec3 *start, *load;
  double *mass, *drag; // In kg and kg/s.
  // It counts the mass of followers too, and is 0 if the node is wholly held.
  double *inverse_mass;
  Vec3 *freedom;   // It is 1 along each axis on which the node is free, and else 0.
  Vec3 *mobility;  // The inverse mass times the freedom.
  double *portion; // The factor on the barrier's stiffness at this node.
  // What resists a sudden change of its velocity, in kg/s. In a continuum it is per area of the
  // surface: the density times the speed of waves.
  double *impedance;
  bool is_continuum;
  int *body;
  int *leader;       // The node whose motion it copies, or else itself.
  int *origin;       // The original node that it was split from, or else itself.
  bool *is_on_crack; // It has been split, and its halves were left in one place.
  bool *is_driven;   // Whether its motion is prescribed along all three axes.
  LIST(Hold) driven, followers;
  LIST(DrivenLoad) driven_loads;

  LIST(NodeBlock) blocks;
  Share *shares;
  size_t nshares;
} Nodes;

// Makes the arrays, once the counts above them are set.
void nodes_allocate(Nodes *nodes);
// Keeps a node on the course from where it starts.
void nodes_drive(Nodes *nodes, int node, const Course *course);
// The same along some axes only, as on a roller. Other courses may hold the other axes.
void nodes_guide(Nodes *nodes, int node, const Course *course, const bool axes[3]);
void nodes_attach(Nodes *nodes, int node, int leader);
// After any change of nodes, masses or holds.
void nodes_arrange(Nodes *nodes);

void nodes_copy(const Nodes *nodes, const Particle *from, Particle *to); // those of the bodies
// Sets `now` from the state, which may be `now` itself.
void nodes_place(Nodes *nodes, double t, const Particle *state);
// Adds what acts on followers to their leaders.
void nodes_fold(const Nodes *nodes, Vec3 *forces);

// Gives a share of a node's mass and load to a new one, with the same motion. There must be room,
// and the node must neither lead nor follow.
int nodes_split(Nodes *nodes, int node, double share, Particle *state);

// Calls `work` for all shares, at the same time.
void nodes_each(const Nodes *nodes, void (*work)(void *context, const Share *share), void *context);

static inline bool nodes_is_held(const Nodes *nodes, int node) {
  return nodes->inverse_mass[nodes->leader[node]] == 0;
}

static inline bool share_owns(const Share *share, int node) {
  return (size_t)node - share->first < share->end - share->first;
}

static inline size_t share_slot(const Share *share, int node) {
  return share_owns(share, node) ? (size_t)node : share->sink;
}
