#include "solver/integrate/stepper.h"

#include "base/simd.h"
#include "solver/integrate/events.h"
#include "solver/integrate/large_vector.h"

#include <sundials/sundials_version.h>

// At one rtol, the explicit method's global error is several hundred times below BDF's, since it
// goes on with a result of higher order than it tests. `auto` evens most of that out, but not
// between events: forces are rarely smooth there, and the advantage is lost.
#define EXPLICIT_ALLOWANCE 200.0
#define LOOSEST_ALLOWANCE 1e-5
// There its long steps may even hide a kink from error control, so it gets less than rtol, as long
// as that is well above rounding.
#define SHARE_AT_KINKS 0.5
#define FINEST_AT_KINKS 1e-12
#define PACE_PER_DECADE 1.39
#define LEAST_PACE 1e-10  // of the time, where two output times nearly coincide
#define LEAST_STOP 1e-12  // of the time; SUNDIALS takes a nearer stop as reached
enum { MOST_DENSE = 40 }; // unknowns, up to which it does not pay to heed their groups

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
    objection = objection_not_finite;
  }
  stepper->objection = objection;
  return 1;
}

int stepper_rate(double t, N_Vector y, N_Vector ydot, void *stepper) {
  Stepper *s = stepper;
  Objection objection =
      s->model->ode.rate(s->self, s->origin + t, vector_data(y), vector_data(ydot));
  return stepper_judge(s, objection, vector_data(ydot), s->layout->nstate);
}

int stepper_weights(N_Vector y, N_Vector weights, void *stepper) {
  const Stepper *s = stepper;
  vector_set_weights(y, s->rtol, s->layout->scale, weights);
  return 0;
}

double stepper_stop_time(const Stepper *s, double planned) {
  const double stop = s->t + fmax(s->longest_step, LEAST_STOP * s->t);
  const bool is_too_long = planned > fmin(2 * s->longest_step, (1 + 1e-6) * s->paced_step);
  return is_too_long && stop < s->end * (1 - LEAST_STOP) ? stop : s->end;
}

static void disengage(Stepper *s) {
  if (s->memory)
    s->integrator->close(&s->memory);
  s->memory = NULL;
}

static void release(Stepper *s) {
  disengage(s);
  SUNLinSolFreeEmpty(s->solver);
  SUNMatFreeEmpty(s->matrix);
  N_Vector *const all[] = {&s->y_vector, &s->ydot_vector, &s->between_vector,
                           &s->at_from,  &s->at_to,       &s->weights};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
    N_VDestroy(*all[i]);
    *all[i] = NULL;
  }
  s->solver = NULL;
  s->matrix = NULL;
  s->pack = NULL;
  arena_reset(&s->workspace);
}

// The other forms take steps of their own, and `solver.method` does not apply to them.
static bool has_rate(const Stepper *s) {
  return s->layout->form == FORM_ODE || s->layout->form == FORM_MESH;
}

static IntegrationMethod asked_method(const Stepper *s) {
  const IntegrationMethod method = (IntegrationMethod)s->options->method;
  if (s->layout->form == FORM_MESH)
    return s->layout->is_marched ? METHOD_EXPLICIT : METHOD_BDF;
  return method == METHOD_AUTO && s->layout->rings ? METHOD_IDA : method;
}

static bool uses_ida(const Stepper *s) {
  return s->layout->form == FORM_ODE && asked_method(s) == METHOD_IDA;
}

// Whether the method changes along the motion, as the equations turn stiff and back.
static bool switches_methods(const Stepper *s) {
  return s->layout->form == FORM_ODE && asked_method(s) == METHOD_AUTO;
}

static const Integrator *integrator_for(const Stepper *s, IntegrationMethod method) {
  switch (s->layout->form) {
  case FORM_STEPPED:
    return s->layout->is_in_flight ? &flight_integrator : &extrapolation_integrator;
  case FORM_STATIC:
    return &load_integrator;
  case FORM_MESH:
    return s->layout->is_marched ? &march_integrator : &large_integrator;
  case FORM_ODE:
    break;
  }
  if (method == METHOD_EXPLICIT)
    return s->layout->is_in_flight ? &flight_integrator : &explicit_integrator;
  return method == METHOD_IDA ? &ida_integrator : &cvode_integrator;
}

static size_t count_unknowns(const Stepper *s) {
  return s->layout->nstate + (uses_ida(s) ? s->layout->nconstraints : 0);
}

static bool create_context(Stepper *s) {
  return s->context || !SUNContext_Create(SUN_COMM_NULL, &s->context);
}

static bool allocate_mesh(Stepper *s, size_t n) {
  if (s->y_vector)
    return true;
  if (!create_context(s))
    return false;
  N_Vector *const all[] = {&s->y_vector, &s->ydot_vector, &s->between_vector,
                           &s->at_from,  &s->at_to,       &s->weights};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (!(*all[i] = large_vector_create(n, s->context)))
      return false;
  s->y = vector_data(s->y_vector);
  s->ydot = vector_data(s->ydot_vector);
  s->between = vector_data(s->between_vector);
  s->trial = ARENA_NEW(&s->workspace, double, n);
  vector_set_weights(s->y_vector, s->options->rtol, s->layout->scale,
                     s->weights); // y is still zero
  return true;
}

// Makes room for the present number of unknowns.
static bool allocate(Stepper *s) {
  const size_t n = count_unknowns(s);
  if (s->y_vector && (size_t)NV_LENGTH_S(s->y_vector) != n)
    release(s);
  if (s->layout->form == FORM_MESH)
    return allocate_mesh(s, n);
  if (!s->y || n > s->capacity) {
    s->capacity = LANES * lanes_needed(n > 2 * s->capacity ? n : 2 * s->capacity);
    s->y = ARENA_NEW(s->arena, double, 5 * s->capacity);
    s->ydot = s->y + s->capacity;
    s->between = s->ydot + s->capacity;
    s->trial = s->between + s->capacity;
    s->stiffness = stiffness_create(s->model, s->self, s->layout, s->capacity, s->arena);
    s->explicit = (Explicit){0};
  }
  memset(s->y + s->layout->nstate, 0, (n - s->layout->nstate) * sizeof *s->y);
  return true;
}

static bool allocate_implicit(Stepper *s) {
  if (!s->solver && create_context(s)) {
    const Layout *layout = s->layout;
    const size_t n = count_unknowns(s);
    s->y_vector = vector_wrap(s->y, n, s->context);
    s->ydot_vector = vector_wrap(s->ydot, n, s->context);
    s->between_vector = vector_wrap(s->between, n, s->context);
    s->newton = layout->nlocal && n > MOST_DENSE
                    ? newton_create_grouped(n, layout->nshared, layout->nlocal, &s->workspace)
                    : newton_create(n, uses_ida(s) ? 0 : layout->npositions, &s->workspace);
    s->solver = newton_solver(s->newton, s->context);
    s->matrix = newton_matrix(s->context);
  }
  return s->solver && s->matrix && s->y_vector && s->ydot_vector && s->between_vector;
}

// Starts an integrator from the present state.
static int engage(Stepper *s, IntegrationMethod method, Error *err) {
  disengage(s);
  s->method = method;
  s->rtol = s->options->rtol * fmax(s->layout->coarsening, 1);
  s->integrator = integrator_for(s, method);
  if (has_rate(s))
    s->methods_used |= 1U << method;
  if (switches_methods(s) && method == METHOD_EXPLICIT &&
      (!s->layout->nguards || s->layout->has_smooth_modes))
    s->rtol = fmax(s->rtol, fmin(EXPLICIT_ALLOWANCE * s->rtol,
                                 LOOSEST_ALLOWANCE * pow(10, s->options->loosening)));
  else if (switches_methods(s) && method == METHOD_EXPLICIT && s->rtol > FINEST_AT_KINKS)
    s->rtol *= SHARE_AT_KINKS;
  const bool needs_newton = s->layout->form == FORM_ODE && method != METHOD_EXPLICIT;
  if ((needs_newton && !allocate_implicit(s)) || (s->integrator->open && s->integrator->open(s)))
    return error_set(err, has_rate(s) ? "SUNDIALS could not be set up" : "out of memory");
  return 0;
}

// The longest step from now that is no longer than any interval of the pace that it touches.
static double paced_step(Stepper *s) {
  const double now = s->origin + s->t;
  Pace *pace = &s->pace;
  for (; pace->count > 1 && pace->times[0] <= now; pace->count--)
    s->passed = *pace->times++;
  double longest = pace->times[0] - s->passed;
  for (size_t k = 1; k < pace->count && pace->times[k - 1] - now < longest; k++)
    longest = fmin(longest, fmax(pace->times[k - 1] - now, pace->times[k] - pace->times[k - 1]));
  return longest > 0 ? fmax(longest, LEAST_PACE * now) : INFINITY;
}

// With a user's code the limits follow the tolerance, or else two solves might take the same steps,
// and agree on the same oversight. They nearly double in a solve 100 times looser.
static void monitor(Stepper *s) {
  s->longest_step = s->model->monitor ? s->model->monitor(s->self, s->origin + s->t,
                                                          stepper_state_at(s, s->t), &s->warnings)
                                      : INFINITY;
  s->longest_step = s->longest_step > 0 ? s->longest_step : INFINITY;
  s->paced_step = s->exempt_step = INFINITY;
  if (s->pace.count) {
    const double share = pow(PACE_PER_DECADE, s->options->loosening);
    s->paced_step = s->exempt_step = share * paced_step(s);
    s->longest_step = fmin(share * s->longest_step, s->paced_step);
  }
  if (s->driving.drives.count)
    driving_limit(s);
}

// The time of the next event that the model or a drive knows in advance, or infinity.
static double mode_until(const Stepper *s) {
  const double own = s->layout->until;
  return own > 0 && own < s->driving.until ? own : s->driving.until;
}

static bool mode_ends_in_time(const Stepper *s) {
  return mode_until(s) <= s->last_time;
}

// Changes `start`. A mode that would last no time is left at once.
static Jump enter_mode(Stepper *s) {
  Jump jump = s->driving.drives.count ? driving_enter(s) : (Jump){0};
  for (bool due = s->model->jump; due && !jump.objection;
       due = mode_until(s) <= s->origin, s->t = 0)
    jump = s->model->jump(s->self, s->origin, s->t, s->start);
  s->t = 0;
  s->at_event = s->is_in_mode = false;
  s->end = (mode_ends_in_time(s) ? mode_until(s) : s->last_time) - s->origin;
  if (!jump.objection)
    monitor(s);
  return jump;
}

Jump stepper_start(Stepper *s) {
  const Layout *layout = s->layout;
  s->start = ARENA_NEW(s->arena, double, layout->max_state ? layout->max_state : layout->nstate);
  driving_start(s);
  s->guards = ARENA_NEW(s->arena, double, 3 * stepper_count_guards(s));
  if (layout->nstate)
    s->model->start(s->self, s->start);
  return enter_mode(s);
}

Jump stepper_jump(Stepper *s) {
  memcpy(s->start, s->trial, s->layout->nstate * sizeof *s->start);
  s->origin = s->t < s->end          ? s->origin + s->t
              : mode_ends_in_time(s) ? mode_until(s)
                                     : s->last_time;
  return enter_mode(s);
}

Objection stepper_check(Stepper *s) {
  const Model *model = s->model;
  if (!has_rate(s) || (s->layout->form == FORM_MESH && !model->mesh.rate))
    return NULL;
  const Objection objection = (s->layout->form == FORM_MESH ? model->mesh.rate : model->ode.rate)(
      s->self, s->origin + s->t, s->y, s->ydot);
  return stepper_judge(s, objection, s->ydot, s->layout->nstate) ? s->objection : NULL;
}

static int begin_mode(Stepper *s, Error *err) {
  if (!allocate(s))
    return error_set(err, "out of memory");
  memcpy(s->y, s->start, s->layout->nstate * sizeof *s->start);
  if (stepper_check(s))
    return error_set(err, "%s%s%s", s->origin == 0 ? "at the start, " : "", s->objection,
                     driving_advice(s));
  s->is_in_mode = true;
  s->may_switch = switches_methods(s) && !s->layout->is_in_flight;
  s->kind = s->layout->form == FORM_ODE && s->model->lanes.rate ? s->model->lanes.kind(s->self) : 0;
  stiffness_restart(&s->stiffness, s->origin, s->kind != 0);
  events_start(s);
  s->first_step = isinf(s->next_look) ? 0 : fmin(PAST_THE_LOOK * s->next_look, s->longest_step);
  if (s->driving.drives.count && s->first_step == 0) // A drive may have an event at every row.
    s->first_step = s->explicit.h;
  const IntegrationMethod method = asked_method(s);
  return engage(s, method == METHOD_AUTO ? METHOD_EXPLICIT : method, err);
}

int stepper_prepare(Stepper *s, Error *err) {
  if (!s->is_in_mode)
    return begin_mode(s, err);
  // Only now, since the interpolant of the last step was needed until now.
  const IntegrationMethod method = stiffness_choose(&s->stiffness, s->method, s->t, s->y);
  const bool has_room = s->end - s->t > 1e-9 * s->end; // an integrator cannot start at its end
  return method != s->method && has_room ? engage(s, method, err) : 0;
}

void stepper_conclude(Stepper *s, double from) {
  s->stiffness.steps += s->may_switch;
  s->between_time = 0;
  s->npaced += s->t - from > s->exempt_step / 2;
  s->at_event = stepper_count_guards(s) && events_search(s, from);
  if (!s->at_event && s->t >= s->end && mode_ends_in_time(s)) {
    s->at_event = true;
    memcpy(s->trial, s->y, s->layout->nstate * sizeof *s->trial);
  }
  monitor(s);
}

// After a failure t and y are as they were.
static int try_step(Stepper *s, Error *err) {
  const double before = s->t;
  s->objection = NULL;
  const double longest = isinf(s->longest_step) ? 0 : s->longest_step;
  int flag = s->integrator->limit_step ? s->integrator->limit_step(s->memory, longest) : 0;
  if (flag >= 0)
    flag = s->integrator->step(s);
  if (flag >= 0 && s->t > before) {
    stepper_conclude(s, before);
    return s->layout->impasse ? error_set(err, "%s", s->layout->impasse) : 0;
  }
  s->t = before;
  if (s->objection) {
    const char *advice = driving_advice(s);
    return error_set(err, "%s, however short the step%s%s try another solver.rtol", s->objection,
                     advice, *advice ? ", or" : ";");
  }
  if (!has_rate(s))
    return error_set(err, "no step was short enough; try another solver.rtol");
  if (s->integrator == &explicit_integrator)
    return error_set(err, "no step was short enough for the solver; "
                          "try another solver.rtol or solver.method");
  return error_set(err,
                   "no step was short enough for the solver (SUNDIALS flag %d); "
                   "try another solver.rtol or solver.method",
                   flag);
}

int stepper_step(Stepper *s, Error *err) {
  if (try_step(s, err) == 0)
    return 0;
  return !s->may_switch || s->method == METHOD_BDF || engage(s, METHOD_BDF, err) ? -1
                                                                                 : try_step(s, err);
}

const double *stepper_state_at(Stepper *stepper, double t) {
  if (t == 0 || !stepper->layout->nstate)
    return stepper->start;
  if (t == stepper->t)
    return stepper->y;
  if (t != stepper->between_time && stepper->integrator->interpolate(stepper, t))
    for (size_t i = 0; i < stepper->layout->nstate; i++)
      stepper->between[i] = NAN;
  stepper->between_time = t;
  return stepper->between;
}

void stepper_close(Stepper *stepper) {
  driving_stop(stepper);
  disengage(stepper);
  if (!stepper->context)
    return;
  release(stepper);
  arena_free(&stepper->workspace);
  SUNContext_Free(&stepper->context);
}

const char *stepper_sundials_version(Arena *arena) {
  enum { SIZE = 64 };
  char *version = ARENA_NEW(arena, char, SIZE);
  SUNDIALSGetVersion(version, SIZE);
  return version;
}
