// The model's signals at any time within the latest step, counted from the stepper's origin.
// Looking never alters the steps.
#pragma once

#include "integrate/stepper.h"

typedef struct {
  Stepper *stepper;
  double from; // the start of the latest step

  bool integrates;     // keeps the model's integrals
  double *integrals;   // at `from`, at the end of the step, and in between
  double *signals;     // of the latest look
  Objection objection; // the first that a look met; the case has then failed
} Probe;

// Gauss-Legendre on [0, 1]. Three points match the order of the integrators.
enum { PROBE_POINTS = 3 };
extern const double probe_points[PROBE_POINTS], probe_weights[PROBE_POINTS];

// `needs` covers all later looks.
Probe probe_create(Stepper *stepper, unsigned needs);
// Call after each step, with the time before it.
void probe_advance(Probe *probe, double from);

// Valid until the next call.
const double *probe_signals(Probe *probe, double t, unsigned needs);
