// The choice that `method: auto` makes, again and again along the motion: the explicit method where
// accuracy limits the step, and BDF where stability would. It reads no clock, so it is repeatable.
#pragma once

#include "integrate/options.h"

typedef struct {
  const Model *model;
  void *self;
  const Layout *layout;
  double *mode, *rate, *trial, *trial_rate; // [nstate]; `mode` tends to the fastest one
  double origin;                            // that the times below count from
  double looked_at;                         // the time of the last look
  int steps, next_look;                     // steps since the last look, and until the next
  int doubts,
      patience; // looks at which the explicit method may have been held back; until a trial of BDF
  double explicit_stiffness; // at its latest looks
  int votes;                 // looks in a row that favoured the other method
} Stiffness;

Stiffness stiffness_create(const Model *model, void *self, const Layout *layout, Arena *arena);

// Call before the first step, and after each event.
void stiffness_restart(Stiffness *stiffness, double origin);
// Call after each step. Returns the method for the next.
Method stiffness_choose(Stiffness *stiffness, Method method, double t, const double *y);
