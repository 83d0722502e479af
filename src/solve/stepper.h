// SUNDIALS' integrators, taken a step at a time. Each case gets fresh ones.
#pragma once

#include "solve/newton.h"
#include "solve/stiffness.h"

typedef struct Stepper Stepper;

// What differs between CVODE, IDA and ARKODE. The functions return the library's flag.
typedef struct {
  int (*open)(Stepper *stepper);
  int (*limit_step)(void *memory, double longest); // 0: no limit
  int (*step)(Stepper *stepper);
  int (*interpolate)(Stepper *stepper, double t, N_Vector y);
  void (*close)(void **memory);
} Integrator;

extern const Integrator cvode_integrator, ida_integrator, erk_integrator;

struct Stepper {
  // Set by the caller.
  const Model *model;
  void *self;
  const Layout *layout;
  const SolverOptions *options;
  double end;
  Arena *arena;

  double t;
  N_Vector y;          // at t
  Objection objection; // the latest within this step

  unsigned methods_used; // a bit per Method
  unsigned warnings;     // of the model, over all accepted states

  Method method; // of the latest step
  double rtol;
  double longest_step;
  Stiffness stiffness;
  const Integrator *integrator;
  void *memory;
  SUNContext context;
  N_Vector ydot, between;
  Newton *newton;
  SUNLinearSolver solver;
  SUNMatrix matrix;
  double *trial;
};

extern const char stepper_not_finite[]; // the objection to NaN and infinity

// Starts at t = 0. Close it whether or not this succeeds.
int stepper_open(Stepper *stepper, const double *start, Error *err);
// Advances t and y, never past the end.
int stepper_step(Stepper *stepper, Error *err);
// The state at a time within the latest step; valid until the next call.
const double *stepper_state_at(Stepper *stepper, double t);
void stepper_close(Stepper *stepper);

// For the integrators. A positive result asks for a shorter step.
int stepper_judge(Stepper *stepper, Objection objection, const double *values, size_t count);
int stepper_rate(double t, N_Vector y, N_Vector ydot, void *stepper);
int stepper_weights(N_Vector y, N_Vector weights, void *stepper);

// Trial steps into a barrier fail often, and each failure shortens the step four to ten times.
enum { MAX_FAILURES_PER_STEP = 50 };
