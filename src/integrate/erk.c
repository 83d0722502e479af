// ARKODE's explicit Runge-Kutta stepper, with the Dormand-Prince pair of orders 5 and 4.
#include "integrate/stepper.h"

#include <arkode/arkode_erkstep.h>
#include <math.h>

// ERKStep 6 gives up when the right-hand side asks for a shorter step. An absurd rate has the
// wanted effect: the error test fails.
static int rate_or_absurd(double t, N_Vector y, N_Vector ydot, void *stepper) {
  if (stepper_rate(t, y, ydot, stepper))
    N_VConst(1e30, ydot);
  return 0;
}

static int set_span(Stepper *s) {
  return ERK(SetStopTime)(s->memory, s->end) ||
         ERK(SetInitStep)(s->memory, s->t == 0 ? fmin(s->first_step, s->end) : 0);
}

static int reopen(Stepper *s) {
  return ERKStepReInit(s->memory, rate_or_absurd, s->t, s->y) || ERK(SetMaxStep)(s->memory, 0) ||
         set_span(s);
}

static int open_erk(Stepper *s) {
  void *erk = s->memory = ERKStepCreate(rate_or_absurd, s->t, s->y, s->context);
  return !erk || SILENCE(ERKStep, erk, s->context) || ERK(SetUserData)(erk, s) ||
         ERK(WFtolerances)(erk, stepper_weights) ||
         ERKStepSetTableNum(erk, ARKODE_DORMAND_PRINCE_7_4_5) ||
         ERK(SetMaxErrTestFails)(erk, MAX_FAILURES_PER_STEP) || ERK(SetMaxHnilWarns)(erk, -1) ||
         set_span(s);
}

static int step(Stepper *s) {
  return ERK(Evolve)(s->memory, s->end, s->y, &s->t, ARK_ONE_STEP);
}
// The interpolant evaluates the rate once more, which must not be an absurd one.
static int interpolate(Stepper *s, double t, N_Vector y) {
  s->objection = NULL;
  return ERK(GetDky)(s->memory, t, 0, y) || s->objection;
}

const Integrator erk_integrator = {open_erk, ERK(SetMaxStep), step, interpolate, ERK(Free), reopen};
