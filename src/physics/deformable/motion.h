// The motion of meshes in contact, M v' = load - drag v + inner forces + contact, in the engine's
// mesh form. A model supplies the inner forces.
#pragma once

#include "physics/deformable/blows.h"
#include "physics/linalg/sym.h"

// Chooses the matrix A = of_stiffness K + of_damping C. Its blocks on the diagonal are added to
// `blocks`, and -of_damping K shift[].x is added to `forces`. Without a `shift` the blocks bound an
// explicit step, so K is the elastic one: what yields may unload at any moment.
typedef struct {
  double of_stiffness, of_damping;
  SymMat3 *blocks;
  const Particle *shift;
  Vec3 *forces;
} Linearisation;

typedef struct Clumps Clumps;

// What holds the bodies together. Each function adds to the nodes of one share alone (see Share).
// K and C are as at the latest forces, and must be symmetric and never negative.
typedef struct {
  void *self;
  // The most nodes in an element. K and C are at most so many times their diagonal blocks.
  double coupling;
  void (*add_forces)(void *self, const Share *share, double t, Vec3 *forces); // at nodes->now
  void (*linearise)(void *self, const Share *share, const Linearisation *chosen);
  void (*multiply)(void *self, const Share *share, const Vec3 *x, Vec3 *sum); // adds A x

  // The rest are optional. This comes before the shares' forces, for work that they have in common.
  Objection (*respond)(void *self, double t);
  // Likewise before the shares of `linearise` and of `multiply`.
  void (*prepare_blocks)(void *self, const Linearisation *chosen);
  void (*prepare_product)(void *self, const Vec3 *x);
  void (*commit)(void *self, double t); // makes the history up to nodes->now final
  // Objects if the step from `accepted` until now hides more history than `tolerance`, in m.
  Objection (*veto)(void *self, const Particle *accepted, double t, double tolerance);
  // Bounds on the eigenvalues of K / M and C / M, with drag, in place of those from the blocks.
  void (*bound)(void *self, double *stiffness, double *damping);
  // Gives the same matrix as `linearise`, or nearly, to clumps_tie. It speeds up stiff meshes.
  void (*list_ties)(void *self, double of_stiffness, double of_damping, Clumps *clumps);
  // Or else it factors the matrix that was last prepared, plus these blocks; false if it cannot.
  // It then overwrites a guess with the solution for a residual, by that factor however old.
  bool (*factor)(void *self, const SymMat3 *outer_blocks);
  void (*solve)(void *self, const Vec3 *residual, Vec3 *guess);
} Interior;

typedef struct {
  // Set by the caller.
  Nodes nodes;
  Collider collider;
  Interior interior;
  Blows blows;
  bool is_marched; // The steps are explicit, and not those of BDF.
  double position_tolerance, velocity_tolerance;
  double step_share;   // The explicit method takes this share of the longest stable step.
  double longest_step; // No explicit step is longer, however stable.
  // The longest explicit step while a node enters the barrier at 1 m/s. It may be infinite.
  double barrier_step;
  // The time in which a first fall gains its speed, or 0 if there is none.
  double landing_time;
  // Explicit steps move nodes to widen a narrow gap, up to this width.
  double reopened_gap;
  // The latest explicit step, and the one that ended in the accepted state.
  double step, earlier_step;
  double steady_step; // The explicit step that would be taken if nothing cut it short.
  Vec3 *forces;       // This and `blocks` have an entry per slot.
  SymMat3 *blocks;

  Recall next_recall; // It takes the place of the collider's at the next commit.
  bool has_next_recall;
  struct ConjugateGradients *gradients; // The state of the linear solver.
  struct March *march;                  // The state of the explicit method.
} Motion;

// The callbacks of the mesh form. A Motion comes first in `self`, and states are Particles.
void motion_commit(void *self, double t, const double *y);
Objection motion_rate(void *self, double t, const double *y, double *ydot);
Objection motion_solve(void *self, double gamma, const double *b, double *x);
Objection motion_veto(void *self, double t, const double *y);
Objection motion_march(void *self, double t, double *h, double *y);

// After a step of BDF that has ended at t, with its contacts still in the collider.
void motion_conclude(Motion *motion, double t, const double *y);

// Fills in `forces` at `nodes->now`. Under BDF they include those of contact.
Objection motion_find_forces(Motion *motion, double t);
// After a change of masses or elements.
void motion_restart(Motion *motion);

// Bounds on the eigenvalues of K / M and C / M, in 1/s2 and 1/s.
typedef struct {
  double stiffness, damping;
} FastestMode;
// At the latest forces.
FastestMode motion_fastest_mode(Motion *motion);

// The longest explicit step that is stable: one for which h^2 stiffness + 2 h damping < 4.
static inline double mode_stable_step(FastestMode mode) {
  return 4 / (mode.damping + sqrt(mode.damping * mode.damping + 4 * mode.stiffness));
}

// Leapfrog's velocities lag by half a step. This makes up for that in `nodes->now`, at a time
// within the latest step.
void motion_catch_up(Motion *motion, double t);
