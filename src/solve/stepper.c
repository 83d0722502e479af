#include "solve/stepper.h"

#include "base/simd.h"

const char stepper_not_finite[] = "the equations gave an infinite or undefined value";

KERNEL int stepper_judge(Stepper *stepper, Objection objection, const double *values,
                         size_t count) {
  if (!objection) {
    Lanes probe = {0}; // stays zero unless a value is infinite or NaN
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
      probe += 0 * *(const Lanes *)(values + i);
    for (; i < count; i++)
      probe += 0 * values[i];
    if (lanes_sum(probe) == 0)
      return 0;
    objection = stepper_not_finite;
  }
  stepper->objection = objection;
  return 1;
}

int stepper_rate(double t, N_Vector y, N_Vector ydot, void *stepper) {
  Stepper *s = stepper;
  Objection objection = s->model->rate(s->self, t, vector_data(y), vector_data(ydot));
  return stepper_judge(s, objection, vector_data(ydot), s->layout->nstate);
}

int stepper_weights(N_Vector y, N_Vector weights, void *stepper) {
  const Stepper *s = stepper;
  vector_set_weights(y, s->rtol, s->layout->scale, weights);
  return 0;
}

static bool allocate(Stepper *s) {
  const bool ida = s->method == METHOD_IDA;
  size_t n = s->layout->nstate + (ida ? s->layout->nconstraints : 0);
  if (SUNContext_Create(SUN_COMM_NULL, &s->context))
    return false;
  s->y = vector_create(n, s->context);
  s->ydot = vector_create(n, s->context);
  s->between = vector_create(n, s->context);
  s->trial = ARENA_NEW(s->arena, double, 2 * n);
  s->newton = newton_create(n, ida ? 0 : s->layout->npositions, s->arena);
  s->solver = newton_solver(s->newton, s->context);
  s->matrix = newton_matrix(s->context);
  return s->y && s->ydot && s->between && s->solver && s->matrix;
}

int stepper_open(Stepper *stepper, const double *start, Error *err) {
  stepper->integrator = stepper->method == METHOD_IDA        ? &ida_integrator
                        : stepper->method == METHOD_EXPLICIT ? &erk_integrator
                                                             : &cvode_integrator;
  if (!allocate(stepper))
    return error_set(err, "out of memory");
  memcpy(vector_data(stepper->y), start, stepper->layout->nstate * sizeof *start);
  if (stepper_rate(0, stepper->y, stepper->ydot, stepper))
    return error_set(err, "at the start, %s", stepper->objection);
  return stepper->integrator->open(stepper) ? error_set(err, "SUNDIALS could not be set up") : 0;
}

int stepper_step(Stepper *stepper, Error *err) {
  const double before = stepper->t;
  stepper->objection = NULL;
  int flag = stepper->integrator->step(stepper);
  if (flag >= 0 && stepper->t > before)
    return 0;
  stepper->t = before;
  if (stepper->objection)
    return error_set(err, "%s, however short the step; try another solver.rtol",
                     stepper->objection);
  return error_set(err,
                   "no step was short enough for the solver (SUNDIALS flag %d); "
                   "try another solver.rtol or solver.method",
                   flag);
}

const double *stepper_state_at(Stepper *stepper, double t) {
  if (t == stepper->t)
    return vector_data(stepper->y);
  if (stepper->integrator->interpolate(stepper, t, stepper->between))
    N_VConst(NAN, stepper->between);
  return vector_data(stepper->between);
}

void stepper_close(Stepper *stepper) {
  if (stepper->memory)
    stepper->integrator->close(&stepper->memory);
  SUNLinSolFreeEmpty(stepper->solver);
  SUNMatFreeEmpty(stepper->matrix);
  N_VDestroy(stepper->y);
  N_VDestroy(stepper->ydot);
  N_VDestroy(stepper->between);
  SUNContext_Free(&stepper->context);
}
