#include "solver/impacts.h"

#include <math.h>
#include <string.h>

enum { BISECTIONS = 36 };
#define NEGLIGIBLE 1e-3 // Of the speed of the fastest impact.

const Signal impact_signals[] = {
    {"impact_time", IMPACT_TIME, SCALAR, "s", "Start of the impact", .needs = 0},
    {"impact_speed", IMPACT_SPEED, SCALAR, "m s-1", "Normal speed of approach", .needs = 0},
    {"impact_restitution", IMPACT_RESTITUTION, SCALAR, "1", "Normal speed after over before",
     .needs = 0},
    {"impact_duration", IMPACT_DURATION, SCALAR, "s", "Duration of the impact", .needs = 0},
    {0},
};

static const Signal *find_row(const Signal *signal, const char *name) {
  while (signal->name && strcmp(signal->name, name) != 0)
    signal++;
  return signal;
}

static const Signal *find_signal(const Model *model, const char *name) {
  return find_row(model->signals, name);
}

bool impacts_apply(const Model *model) {
  return model->jumps_at_impacts ||
         (find_signal(model, "force")->shape == VECTOR && find_signal(model, "gap")->name &&
          find_signal(model, "velocity")->shape == VECTOR);
}

static double impulse_in_table(const Signal *table, const double *impulse, size_t signal) {
  const Signal *force = find_row(table, "force");
  const bool is_force =
      force->shape == VECTOR && signal >= force->index && signal < force->index + 3;
  return is_force ? impulse[signal - force->index] : 0;
}

double impacts_impulse(const Problem *problem, const Jump *jump, size_t signal) {
  const Model *model = problem->model;
  if (signal < model->nsignals)
    return impulse_in_table(model->signals, jump->impulse, signal);
  const ItemBlock *block = problem->outputs.blocks + problem->outputs.nblocks - 1;
  while (block->first > signal)
    block--;
  const NamedItem *item = block->item;
  const double *impulses = jump->item_impulses[item->kind];
  return impulses ? impulse_in_table(model->scene->item_signals[item->kind].table,
                                     impulses + 3 * item->index, signal - block->first)
                  : 0;
}

static bool presses(const Impacts *impacts, Probe *probe, double t) {
  double force = probe_signals(probe, t, impacts->needs)[impacts->force];
  return force > probe->problem->layout.impact_threshold;
}

// When, within the latest step, pressing starts or stops. The probe's signals are left near there.
static double find_crossing(const Impacts *impacts, Probe *probe, bool pressing_after) {
  double before = probe->from, after = probe->step.t;
  for (int i = 0; i < BISECTIONS; i++) {
    double middle = (before + after) / 2;
    *(presses(impacts, probe, middle) == pressing_after ? &after : &before) = middle;
  }
  return after;
}

static void begin(Impacts *impacts, const Probe *probe, double t, double speed) {
  impacts->recording = impacts->count++ < MAX_STORED_IMPACTS;
  impacts->fastest = fmax(impacts->fastest, speed);
  if (speed >= NEGLIGIBLE * impacts->fastest)
    impacts->nfirm = impacts->count;
  if (!impacts->recording)
    return;
  double *impact = *ARENA_PUSH(probe->arena, impacts->values, impacts->nstored);
  impact[IMPACT_TIME] = probe->step.origin + t;
  impact[IMPACT_SPEED] = speed;
  impact[IMPACT_RESTITUTION] = impact[IMPACT_DURATION] = NAN;
}

// NaN takes back an end that turned out to be chatter.
static void set_end(Impacts *impacts, double t, double velocity) {
  if (!impacts->recording)
    return;
  double *impact = impacts->values[impacts->nstored - 1];
  impact[IMPACT_DURATION] = t - impact[IMPACT_TIME];
  impact[IMPACT_RESTITUTION] = impact[IMPACT_SPEED] > 0 ? velocity / impact[IMPACT_SPEED] : NAN;
}

void impacts_jump(Impacts *impacts, const Probe *probe, Jump jump, double elapsed) {
  impacts->duration = jump.starts_impact ? 0 : impacts->duration + elapsed;
  if (jump.starts_impact)
    begin(impacts, probe, 0, jump.approach);
  if (!jump.ends_impact || !impacts->recording)
    return;
  set_end(impacts, probe->step.origin, jump.separation);
  impacts->values[impacts->nstored - 1][IMPACT_DURATION] = impacts->duration; // has more digits
  impacts->recording = false;
}

// A body that starts in contact is in an impact only if it is moving into the plane.
Impacts impacts_start(Probe *probe) {
  const Model *model = probe->problem->model;
  const Signal *force = find_signal(model, "force"), *gap = find_signal(model, "gap");
  const Signal *velocity = find_signal(model, "velocity");
  Impacts impacts = {.force = force->index + 2,
                     .gap = gap->index,
                     .velocity = velocity->index + 2,
                     .needs = force->needs | gap->needs | velocity->needs | NEEDS_IMMEDIATE};
  impacts.pressing = presses(&impacts, probe, 0);
  if (impacts.pressing && probe->signals[impacts.velocity] < 0)
    begin(&impacts, probe, 0, -probe->signals[impacts.velocity]);
  impacts.has_cleared = impacts.has_risen = true;
  return impacts;
}

static void touch(Impacts *impacts, Probe *probe) {
  const double t = find_crossing(impacts, probe, true);
  const bool falls = probe->signals[impacts->velocity] < 0;
  if (impacts->has_cleared && impacts->has_risen && (falls || !impacts->count))
    begin(impacts, probe, t, -probe->signals[impacts->velocity]);
  else
    set_end(impacts, NAN, NAN);
}

static void part(Impacts *impacts, Probe *probe) {
  impacts->parting_time = probe->step.origin + find_crossing(impacts, probe, false);
  impacts->parting_gap = probe->signals[impacts->gap];
  impacts->parting_velocity = probe->signals[impacts->velocity];
  impacts->has_cleared = impacts->has_risen = false;
}

void impacts_advance(Impacts *impacts, Probe *probe) {
  const bool pressing = presses(impacts, probe, probe->step.t);
  const double gap = probe->signals[impacts->gap], velocity = probe->signals[impacts->velocity];
  if (pressing != impacts->pressing)
    (pressing ? touch : part)(impacts, probe);
  impacts->pressing = pressing;
  if (pressing)
    return;
  impacts->has_cleared |= gap > 2 * impacts->parting_gap;
  if (!impacts->has_risen && fmax(velocity, impacts->parting_velocity) > 0) {
    impacts->has_risen = true;
    set_end(impacts, impacts->parting_time, impacts->parting_velocity);
  }
}
