// Integrators, taken a step at a time. Each case gets fresh ones.
//
// Times count from `origin`, the latest event, so that a short impact after a long flight keeps its
// digits. Only the model sees origin + t.
#pragma once

#include "solver/integrate/driving.h"
#include "solver/integrate/explicit.h"
#include "solver/integrate/newton.h"
#include "solver/integrate/stiffness.h"

// What differs between the integrators. The functions return a negative flag on failure. One that
// keeps no memory of its own needs only `step`, and `interpolate` if there is a state.
typedef struct {
  int (*step)(Stepper *stepper);
  int (*interpolate)(Stepper *stepper, double t); // into `between`
  int (*open)(Stepper *stepper);
  int (*limit_step)(void *memory, double longest); // 0: no limit
  void (*close)(void **memory);
  double (*mean)(const Stepper *stepper, size_t unknown); // optional: over the latest step
} Integrator;

extern const Integrator cvode_integrator, ida_integrator, explicit_integrator, flight_integrator,
    extrapolation_integrator, large_integrator, march_integrator, load_integrator;

struct Stepper {
  // Set by the caller.
  const Model *model;
  void *self;
  Layout *layout;
  const SolverOptions *options;
  double last_time;
  Pace pace;       // Its times are dropped as they are passed.
  Driving driving; // The caller sets its drives.
  Arena *arena;

  double origin, t;
  double end;          // of this mode at the latest, from the origin
  double *start;       // the state at the origin
  double *y;           // at t
  double *ydot;        // at the origin, and after each explicit step that was not taken in a lane
  bool is_in_mode;     // The first step of this mode has been prepared.
  bool may_switch;     // The method may change within it.
  uint64_t kind;       // of the packs that can take its explicit steps; 0 if none
  bool at_event;       // the latest step has ended in one
  Objection objection; // the latest within this step

  unsigned methods_used; // a bit per IntegrationMethod
  unsigned warnings;     // of the model, over all accepted states

  IntegrationMethod method; // of the latest step
  double rtol;
  double longest_step;
  double paced_step; // The part of that limit that is due to the pace or a drive. It binds at once.
  double exempt_step; // The part that is due to the pace or a history's rows, which are finite.
  double passed;      // The latest time of the pace that has been passed.
  size_t npaced;      // The steps that `exempt_step` has cut short.
  double first_step;  // of this mode; 0 leaves it to the integrator
  Stiffness stiffness;
  const Integrator *integrator;
  Explicit explicit;
  size_t capacity; // The arrays have room for this many unknowns.
  double *between;
  double between_time; // 0 unless `between` is a state of the latest step
  double *trial;       // for Jacobians; at an event, the state that it starts from

  // These are made only once SUNDIALS is used, except for `memory`.
  void *memory;
  SUNContext context;
  Arena workspace;                                // of what depends on the number of unknowns
  N_Vector y_vector, ydot_vector, between_vector; // Their data are the arrays above.
  Newton *newton;
  SUNLinearSolver solver;
  SUNMatrix matrix;
  void *pack;     // For Jacobians. It has this case in every lane.
  Lanes *columns; // The states and then the rates of that pack.

  // In the mesh form: the latest step, before any event cut it short; the weights of errors.
  double from, to;
  N_Vector at_from, at_to, weights;

  double *guards; // three sets; the first holds their values at the latest look
  double next_look;
};

static inline size_t stepper_count_guards(const Stepper *s) {
  return s->layout->nguards + s->driving.nguards;
}

// Sets the state at t = 0, which needs no integrator. Close the stepper whatever happens.
Jump stepper_start(Stepper *stepper);
// Chooses the integrator for the next step.
int stepper_prepare(Stepper *stepper, Error *err);
// After most steps there is nothing to choose.
static inline bool stepper_is_prepared(const Stepper *s) {
  return s->is_in_mode && !stiffness_is_due(&s->stiffness);
}
// The kind of pack that must take the prepared step, or 0. A case takes a step that is in trouble
// by itself, and so learns the objection.
static inline uint64_t stepper_lane_kind(const Stepper *s) {
  const bool is_in_trouble = s->explicit.failures >= 8 || s->explicit.h <= 1e-12 * s->t;
  return s->integrator == &explicit_integrator && !is_in_trouble ? s->kind : 0;
}
// Takes the prepared step without a pack. It advances t and y, never past an event or the last
// time.
int stepper_step(Stepper *stepper, Error *err);
// After a pack has advanced t and y from that time, seeks events and limits the next step.
void stepper_conclude(Stepper *stepper, double from);
// Goes through the event that the latest step ended in, which becomes the origin.
Jump stepper_jump(Stepper *stepper);
static inline bool stepper_has_finished(const Stepper *s) {
  return !s->at_event && s->t >= s->end;
}
// The state at a time within the latest step; valid until the next call.
const double *stepper_state_at(Stepper *stepper, double t);
// What the model has against the present state, if anything.
Objection stepper_check(Stepper *stepper);
void stepper_close(Stepper *stepper);
const char *stepper_sundials_version(Arena *arena);

// For the integrators. A positive result asks for a shorter step.
int stepper_judge(Stepper *stepper, Objection objection, const double *values, size_t count);
int stepper_rate(double t, N_Vector y, N_Vector ydot, void *stepper);
int stepper_weights(N_Vector y, N_Vector weights, void *stepper);
// SUNDIALS heeds the longest step only when it changes its own. A stop time binds at once.
double stepper_stop_time(const Stepper *stepper, double planned_step);

#define PAST_THE_LOOK 1.05 // a first step that reaches an expected event is the only one needed

// Trial steps into a barrier fail often, and each failure shortens the step four to ten times.
enum { MAX_FAILURES_PER_STEP = 50 };
