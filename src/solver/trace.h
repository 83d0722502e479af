// What a solve leaves, beside its outputs, so that it can be compared with another.
#pragma once

#include "base/model.h"

// An event within rounding of an output time. Another solve may rightly put it on the other side.
typedef struct {
  size_t time;             // The index of that output time.
  double *state, *signals; // The sizes of their jumps.
  double *impulses;        // What it adds to the integral of each signal.
} Leap;

typedef struct {
  size_t nstate, ntimes, stride;
  double *states;       // At every so many output times, counted back from the last.
  double *state_ranges; // Per unknown, the largest magnitude that was seen.
  // The largest of those as a share of its scale, and at most 1. Scales count times this, so that a
  // motion that is tiny throughout does not pass for noise.
  double amplitude;

  double *ranges;           // Per signal, the largest magnitude that was seen.
  double *firsts, *travels; // Per signal, the first value that was seen, and the farthest from it.
  double *responses; // Per signal, how much it changes if the last state changes by its scale.
  double *totals;    // Per output that is a mean or an integral, the integral of its magnitude.

  Leap *leaps; // In the order of time.
  size_t nleaps;
  size_t nfirm_impacts; // The impacts up to the last that is not negligible.
} Trace;

// The state at an output time, or NULL if it is not kept.
static inline double *trace_state(const Trace *trace, size_t time) {
  return (trace->ntimes - 1 - time) % trace->stride
             ? NULL
             : trace->states + time / trace->stride * trace->nstate;
}
