// A point that follows its load history, one straight leg at a time. A mode ends with each leg, and
// where the point yields, stops flowing or breaks, so that no step of the solver spans a corner.
#pragma once

#include "models/material/params.h"
#include "models/material/point.h"

#define UNUSED __attribute__((unused))

// The unknowns. The share of the leg that is done and the age of the mode are among them, since
// late in a long history the time has too few digits to give them.
enum { Y_SHARE, Y_AGE, Y_EQUIVALENT, Y_PLASTIC, MAX_UNKNOWNS = Y_PLASTIC + MATRIX };

typedef struct {
  Point point;
  const MaterialParams *params;
  Layout *layout;
  double rtol, scale[MAX_UNKNOWNS];

  size_t nlegs;        // begun so far
  Mat3 from, to;       // the loads at the ends of the leg
  double end, speed;   // its last time, and its share per second
  double stress_scale; // of the terms that make up the overstress

  bool flows;            // else it is elastic or broken
  double fracture_time;  // NaN while it is whole
  double greatest_drive; // so far
} Specimen;

INLINE Mat3 specimen_load(const Specimen *s, double share) {
  return add(s->from, scaled(share, sub(s->to, s->from)));
}

INLINE J2 specimen_state(const Specimen *s, const double *y) {
  return (J2){s->point.is_3d ? mat3_load(y + Y_PLASTIC) : only_xx(y[Y_PLASTIC]), y[Y_EQUIVALENT]};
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
