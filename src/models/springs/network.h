// The springs of all bodies: their forces, the matrices of those, and their plastic flow.
//
//   tension = stiffness (rest length x elastic strain + damping_time x rate of length)
#pragma once

#include "physics/deformable/motion.h"
#include "physics/material/uniaxial.h"

typedef struct {
  int a, b; // Its two nodes.
  int body;
  bool is_edge;             // Whether it is an edge of cells. Otherwise it is a brace across them.
  bool is_broken;           // A broken spring has no force.
  double rest, stiffness;   // In m and N/m.
  double longest, shortest; // The squared lengths at which it breaks.
  Uniaxial plastic;         // The plastic state at the start of the step.
  double strain;            // The strain at that time. It is kept only if the body yields.
} Spring;

// The material of a body's springs. Its modulus is 1, so its stresses are elastic strains.
typedef struct {
  Material law;
  double damping_time;
} SpringMaterial;

typedef struct {
  Nodes *nodes;
  const SpringMaterial *materials; // per body
  LIST(Spring) springs;
  bool yields;
  double committed_time;
  struct Batches *of_share;
} Network;

// Once all springs are there. Repeats are dropped, and the rest put in an order that is quick.
void network_sort(Network *network);
// After any change of springs or nodes.
void network_arrange(Network *network);
Interior network_interior(Network *network);

// The elastic strain at `nodes->now`, with its slope by the strain; `plastic` gets the state there.
UniaxialResponse spring_respond(const Network *network, const Spring *spring, double strain,
                                double t, Uniaxial *plastic);

static inline bool spring_is_active(const Spring *spring) {
  return !spring->is_broken && spring->stiffness > 0;
}

INLINE Vec3 spring_span(const Spring *spring, const Particle *nodes) {
  return nodes[spring->b].x - nodes[spring->a].x;
}

INLINE double spring_strain(const Spring *spring, const Particle *nodes) {
  return norm(spring_span(spring, nodes)) / spring->rest - 1;
}
