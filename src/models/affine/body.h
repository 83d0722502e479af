// One case of the affine contractile body. Symbols and equations are those of docs/affine.md.
#pragma once

#include "models/affine/shape.h"
#include "physics/quadrature/series.h"

// Where c, P, c', P' and G lie in the state. G is there only under the drive `couple`.
enum { Y_C = 0, Y_P = 3, Y_C_DOT = 12, Y_P_DOT = 15, Y_G = 24, Y_END = 33 };

// The normal traction is the sum of coefficient[i] s^exponent[i] over the first `nnormal` powers,
// with s = d0/d. Damping and friction name their own powers, and share one if they can.
typedef struct {
  Powers powers;
  int nnormal;
  int damping_power, friction_power;
  bool has_series;
  double factors[MAX_POWERS][SERIES_TERMS];
} TractionLaw;

// What the cases in a pack have in common. The equations branch on nothing else.
typedef struct {
  int shape, drive;
  bool is_planar;    // as products.h explains
  bool holds_volume; // det P = 1 is a constraint
  bool has_planes;   // Contact is not simply that of the floor z = 0, with viscous friction.
  bool has_coulomb, has_loads;
  bool is_driven;  // The relaxed shape or the couple follows a formula or a history.
  unsigned senses; // The parts of the motion that the applied loads read.
  size_t nplanes;
  TractionLaw law;
} AffineKind;

// What differs from lane to lane. It holds nothing but Lanes, and drives, which are as large.
typedef struct {
  Lanes volume, per_mass;
  Vecs gravity, stretch, stretch_squared;
  Lanes stretch_volume; // the product of the stretches
  Mats J_inverse;
  Lanes drift_damping; // b, 1/s

  Lanes rest_gap;
  Lanes coefficient[3];           // Pa: repulsion, then the two terms of adhesion
  Lanes damping, friction;        // Pa s/m
  Lanes coulomb;                  // mu
  Lanes creep_share;              // Of the usual speed; see friction.h.
  Lanes calm_speed, calm_damping; // m/s, and Pa s/m
  // The series may err by `tolerance` times the sum of the repulsion and the usual load, in N.
  Lanes tolerance, usual_load, usual_speed;

  Lanes c1, c2, viscosity, remodel_viscosity;
  Lanes frequency; // Hz
  union {          // by drive
    struct {
      Lanes spin_frequency; // Hz
      Vecs spin, spin_axis;
      Vecs log_stretch; // less its mean
      DriveLanes log_stretch_drive;
    };
    struct {
      Mats couple_offset, couple_amplitude;
      DriveLanes couple_offset_drive, couple_amplitude_drive;
    };
    struct {
      Mats inertia, inertia_inverse; // of the rigid body: tr(J) I - J
    };
  };
} AffineConstants;

// Only a kind that `has_loads` has these.
typedef struct {
  Vecs force, torque;
  DriveLanes force_drive, torque_drive, gravity_drive;
} AffineLoads;

typedef struct {
  Mat3 axes; // The rows are two directions along the plane, and then its normal.
  ObstacleKeys keys;
} AffinePlane;

typedef struct {
  AffineConstants constants;
  AffineKind kind;
  const AffineShape *shape[LANES];
  const AffinePlane *planes[LANES];
  AffineLoads loads;
} AffinePack;

typedef struct {
  AffinePack pack; // with this case in every lane
  AffineParams params;
  AffineShape shape;
  const AffinePlane *planes;
  double mass;
  Mat3 J;
  double drive_step; // s: the longest. Error control would skip whole cycles of a weak drive
  size_t nstate;
  double initial_energy; // NaN until it is needed
  Mesh drawn;            // the surface in frames, in U
} AffineBody;

void *affine_create(void *params, double rtol, Arena *arena, Layout *layout);
void affine_start(void *self, double *y);

uint64_t affine_kind(const void *self);
void affine_load(void *pack, int lane, const void *self);

// Puts the state of one case into every lane.
INLINE void affine_spread(const AffineBody *body, const double *y, Lanes *lanes) {
  for (size_t i = 0; i < body->nstate; i++)
    lanes[i] = lanes_all(y[i]);
}
