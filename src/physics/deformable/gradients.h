// The state of the conjugate gradients that solve Newton's linear system. The iteration is in
// implicit.c, and the preconditioners are in preconditioner.c. Private to this folder.
#pragma once

#include "physics/deformable/clumps.h"

// A rigid motion, or the force and torque that go with it.
typedef struct {
  Vec3 linear, angular;
} RigidVector;

// IterationSums over a block of nodes, or over a body.
typedef struct {
  double product;     // The dot product that the iteration needs next.
  double error, size; // The squares of the residual over the mass, and of the solution.
  RigidVector rigid;
  // The 3 x 3 blocks of the matrix of the rigid motions. For a body they are those of its inverse.
  Mat3 linear, mixed, angular;
} IterationSums;

typedef struct ConjugateGradients {
  Motion *motion;
  double gamma;      // BDF's factor of the Jacobian, in s.
  double step, turn; // The coefficients alpha and beta of conjugate gradients.
  const Particle *b;
  Particle *x;
  // The solution, its residual, the preconditioned residual, the search direction, and the matrix
  // times that direction.
  Vec3 *dv, *residual, *guess, *direction, *image;
  Particle *shift; // A copy of b, in which each follower has the values of its leader.
  IterationSums *of_block, *of_body;
  bool *is_free; // For each body, whether none of its nodes is held.
  int *pivot;    // For each body, the node about which its rigid motions turn.

  Clumps *clumps;
  bool is_clumped;
  // Whether each iteration corrects the rigid motions of whole bodies. With clumps or a factor,
  // that is done only at the end.
  bool moves_bodies;
  double built_gamma;      // The gamma for which the clumps' matrix or the factor was built.
  size_t iterations_since; // The iterations that have been spent since then.
  size_t hardest;          // The most iterations of a recent solution. It fades with each solution.
  double factored_above;   // The least gamma at which a factor pays; 0 until that is known.
  bool is_factored, has_no_factor;
} ConjugateGradients;

// These two take up, renew or drop a preconditioner. `motion->blocks` must still be those of the
// masses and contacts alone.
void preconditioner_prepare_clumps(ConjugateGradients *g);
void preconditioner_prepare_factor(ConjugateGradients *g);

// Inverts the diagonal blocks, once they are complete, and the matrices of the rigid motions.
void preconditioner_invert(ConjugateGradients *g);

// Preconditions the residual with the factor, and returns the product of the two.
double preconditioner_apply_factor(const ConjugateGradients *g);

// Notes how many iterations a solution has taken.
void preconditioner_count(ConjugateGradients *g, size_t iterations);
