// One case of a sphere near a wall. Symbols and equations are those of docs/near_wall.md.
#pragma once

#include "models/near_wall/pack.h"
#include "physics/mesh/mesh.h"

// The state holds the displacement and the integral of the spin. With inertia, the velocity and the
// spin follow, and in a slit the second wall's gap.
//
// The integral of the spin is the rotation vector as long as the axis of spin stays fixed, and the
// solver need not follow each turn of it. Where that is not enough, the vector part of a quaternion
// takes its place, and the scalar part comes last in the state.
//
// Each wall has an unknown for its own gap, which so keeps its digits. The first wall's takes the
// place of the normal displacement, and the second's follows the velocities. It is the gap itself
// or, under exact drag, asinh(gap/knee). The knee is the film, so that a gap that closes
// exponentially gives a straight line, unless the sphere is too fast to be slowed so. The normal
// velocity then gives way to the rate of the first such unknown less the second.
enum { Y_SHIFT = 0, Y_TURN = 3, Y_LINEAR = 6, Y_ANGULAR = 9, Y_COUNT = 14 };

#define DEFAULT_RTOL 1e-11

enum { GUARDS_PER_WALL = 3 };
enum { NEEDS_PLANE = 2, NEEDS_ROTATION = 4 }; // What an output may need.

#define FIRST_ORDER_CLAMP 1.5 // radii from the centre to the wall

// Where the sphere is between its walls.
typedef struct {
  double gap[2];  // the second is infinite unless in a slit
  double stretch; // the normal velocity over the unknown that stands for it
} WallGaps;

// Of all walls together; see Resistance.
typedef struct {
  double Xt, Yt, Yc, Yr, Xr;
} DragFactors;

// All that follows from one state.
typedef struct {
  WallGaps gaps;
  DragFactors resistance;
  double contact_force, surface_force; // along the first wall's normal
  double reaction;    // the part of contact_force that holds a resting sphere still
  Vec3 force, torque; // all but the fluid's
  Vec3 shear_rate;
  Vec3 drift, drift_spin; // of a sphere that the flow alone moves
  Vec3 velocity, spin;
  double normal_rate; // the normal velocity over gaps.stretch
} SphereMotion;

// How one component of a load has varied so far.
typedef struct {
  double latest, least, greatest;
  double way; // The sum of its rises and falls.
} LoadSwing;

typedef struct {
  NearWallParams params;
  SphereKind kind;
  size_t nstate;
  Vec3 normal; // of the first wall, into the fluid
  double mass, moment_of_inertia;
  double virtual_mass;      // with the added mass
  double drag, spin_drag;   // 6 pi mu a and 8 pi mu a^3
  double buoyant_mass;      // less that of the displaced fluid
  double magnetic_torque;   // the greatest that the field can exert
  double angular_frequency; // 0 if no load oscillates
  double longest_step;      // s
  double film;              // the gap below which exact drag and surface forces grow no more
  double knee;              // the gap above which its unknown is logarithmic
  double least_gap;         // at which the wall is solid
  double finest_gap;        // that matters to the motion
  double noise_gap;         // just beyond the solver's noise in a gap near 0
  SphereNumbers numbers;    // The same in every lane.
  Layout *layout;
  bool is_cut_off[2], overlaps[2], rests[2]; // The mode, for each wall.
  struct {
    double t, y[Y_COUNT]; // The time is NaN if the mode has changed since.
    SphereMotion motion;
  } seen;
  LoadSwing swings[2][3]; // Of the force and the torque. Only the warnings rest on them.
  Mesh drawn;
} StokesSphere;

void *near_wall_create(void *params, double rtol, Arena *arena, Layout *layout);
void near_wall_start(void *self, double *y);
// Sets the unknowns of both gaps, from that to this wall.
void sphere_place(const StokesSphere *sphere, int wall, double gap, double *y);

// +1 if the normal of this wall is that of the first, else -1.
static inline double facing(int wall) {
  return wall ? -1 : 1;
}
