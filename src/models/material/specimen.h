// A point that follows its load. A history or a cycle is taken one straight leg at a time. An
// applied load may follow any curve, and only its jumps are legs. A mode ends with each leg, and
// where the point yields, stops flowing or breaks, so that no step of the solver spans a corner.
#pragma once

#include "models/material/applied.h"
#include "models/material/point.h"

// The unknowns. The share of the leg that is done and the age of the mode are among them, since
// late in a long history the time has too few digits to give them.
//
// Tensors come after the plastic strain, as far as a case needs them:
// - The deviator of the elastic strain, under a prescribed strain. As the difference of the other
//   two strains it would lose its digits in a long or slow flow.
// - The back stress.
// - An applied load, so that its value before a jump is known.
enum { Y_SHARE, Y_AGE, Y_EQUIVALENT, Y_PLASTIC, MAX_UNKNOWNS = Y_PLASTIC + 4 * MATRIX };

typedef struct {
  MaterialPoint point;
  const MaterialParams *params;
  Layout *layout;
  double rtol, scale[MAX_UNKNOWNS];
  size_t ncomponents;         // Of each tensor.
  size_t elastic, back, load; // The indices of those tensors among the unknowns, or 0.
  const AppliedLoad *applied; // NULL under a history or a cycle.
  AppliedScales typical;      // Of that load.

  size_t nlegs;        // How many have begun.
  Mat3 from, to;       // The loads at the ends of the leg.
  double end, speed;   // Its last time, and its share per second.
  double start;        // The time at which the mode began.
  double stress_scale; // That of the terms that make up the overstress.

  bool flows;           // If not, it is elastic or broken.
  double fracture_time; // NaN while it is whole.
} Specimen;

INLINE Mat3 specimen_tensor(const Specimen *s, const double *components) {
  return s->point.is_3d ? mat3_load(components) : only_xx(*components);
}

INLINE Mat3 specimen_load(const Specimen *s, const double *y) {
  return s->applied ? specimen_tensor(s, y + s->load)
                    : add(s->from, scaled(y[Y_SHARE], sub(s->to, s->from)));
}

INLINE J2 specimen_state(const Specimen *s, const double *y) {
  return (J2){specimen_tensor(s, y + Y_PLASTIC), y[Y_EQUIVALENT],
              s->back ? specimen_tensor(s, y + s->back) : isotropic(0)};
}

// As if it were whole.
INLINE Mat3 specimen_stress(const Specimen *s, const double *y) {
  return point_stress(&s->point, specimen_load(s, y), specimen_tensor(s, y + s->elastic));
}

INLINE bool specimen_is_broken(const Specimen *s) {
  return !isnan(s->fracture_time);
}

extern const char *const specimen_warnings[];

void *specimen_create(void *params, double rtol, Arena *arena, Layout *layout);
void specimen_start(void *self, double *y);
Objection specimen_step(void *self, double t, double h, double *y, Stride *stride);
double specimen_guards(void *self, double t, const double *y, double *guards);
Jump specimen_jump(void *self, double t, double elapsed, double *y);
double specimen_monitor(void *self, double t, const double *y, unsigned *warnings);
