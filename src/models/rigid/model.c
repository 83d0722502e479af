#include "models/rigid/flight.h"
#include "models/rigid/forces.h"
#include "models/rigid/impulses.h"
#include "models/rigid/march.h"
#include "models/rigid/monitor.h"
#include "models/rigid/outputs.h"
#include "models/rigid/pack.h"
#include "models/rigid/placement.h"
#include "models/rigid/stepping.h"

extern const char rigid_example_yaml[]; // the build embeds example.yaml

static bool runs_user_code(const void *params) {
  return ((const RigidParams *)params)->contact.law == LAW_USER;
}

static double guards(void *self, double t, const double *y, double *values) {
  RigidWorld *w = self;
  if (w->march) { // The only event is the report of a step's impacts.
    values[0] = w->march->has_blows ? -1 : 1;
    return INFINITY;
  }
  return (w->layout->form == FORM_STEPPED ? impulses_guards : forces_guards)(w, t, y, values);
}

static Jump jump(void *self, double t, UNUSED double elapsed, double *y) {
  RigidWorld *w = self;
  if (stepping_refusal(w))
    return (Jump){stepping_refusal(w), .is_invalid = true};
  const Jump done = (w->march                          ? march_jump
                     : w->layout->form == FORM_STEPPED ? impulses_jump
                                                       : forces_jump)(w, t, y);
  w->has_started = true;
  w->last_time = t;
  if (!w->march && !done.objection) {
    w->layout->is_in_flight = rigid_take_off(w, y);
    w->is_in_lanes = rigid_kind(w);
    w->layout->zeros = rigid_zeros(w, y);
  }
  return done;
}

static const SceneForm scene = {
    offsetof(RigidParams, scene), rigid_obstacle_keys, (const Param[]){{0}},
    sizeof(RigidObstacleKeys),
    .item_signals = {{rigid_body_signals, RIGID_SIGNALS}, {rigid_obstacle_signals, RIGID_SIGNALS}}};

const Model rigid_model = {
    .name = "rigid",
    .doc = "Rigid bodies that hit, slide, stick and roll, under any law of contact",
    .example = rigid_example_yaml,
    .revision = 2,
    .default_rtol = RIGID_RTOL,
    .params = rigid_params,
    .params_size = sizeof(RigidParams),
    .scene = &scene,
    .signals = rigid_signals,
    .nsignals = RIGID_SIGNALS,
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings = rigid_warnings,
    .check = rigid_check,
    .inspect = rigid_inspect,
    .runs_user_code = runs_user_code,
    .forget_user_code = routine_forget,
    .create = rigid_create,
    .start = rigid_start,
    .ode.rate = forces_rate,
    .lanes = {sizeof(RigidPack), rigid_kind, rigid_load, rigid_pack_rate},
    .fly = rigid_fly,
    .stepped.step = impulses_step,
    .mesh = {.commit = march_commit, .march = march_step},
    .guards = guards,
    .jump = jump,
    .jumps_at_impacts = true,
    .sense = rigid_sense,
    .monitor = rigid_monitor,
    .observe = rigid_observe,
    .observe_item = rigid_observe_item,
    .frame = rigid_frame,
    .place_nodes = rigid_place_nodes,
};
