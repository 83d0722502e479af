// One case of the affine contractile body. Symbols and equations are those of docs/affine.md.
#pragma once

#include "models/affine/shape.h"

// Where c, P, c', P' and G lie in the state. G is there only under the drive `couple`.
enum { Y_C = 0, Y_P = 3, Y_C_DOT = 12, Y_P_DOT = 15, Y_G = 24, Y_END = 33 };

// The normal traction is the sum of coefficient[i] s^exponent[i] over the first `nnormal` powers,
// with s = d0/d. Damping and friction name their own powers, and share one if they can.
typedef struct {
  Powers powers;
  int nnormal;
  double coefficient[3]; // Pa: repulsion, then the two terms of adhesion
  int damping_power, friction_power;
  double damping, friction; // Pa s/m
  Powers energy_powers;     // of the potential psi
} TractionLaw;

// What the drive prescribes at time t. It is kept, since solvers ask for one time repeatedly.
typedef struct {
  double t;
  Mat3 G, G_inverse, G_dot; // contraction
  Mat3 Q;                   // couple
} Drive;

typedef struct {
  AffineParams params;
  AffineShape shape;
  TractionLaw law;
  double mass;
  Mat3 J, J_inverse;
  Mat3 inertia, inertia_inverse; // of the rigid body: tr(J) I - J
  double drift_damping;          // b, 1/s
  double drive_step; // s: the longest. Error control would skip whole cycles of a weak drive
  Vec3 log_stretch;  // less its mean
  size_t nstate;
  bool holds_volume; // det P = 1 is a constraint
  Drive drive;
  double initial_energy; // NaN until it is needed
  Mesh drawn;            // the surface in frames, in U
} Body;

void *affine_create(void *params, double rtol, Arena *arena, Layout *layout);
void affine_start(void *self, double *y);
