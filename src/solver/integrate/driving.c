#include "solver/integrate/stepper.h"

// The methods of meshes are of low order, and explicit ones have no error control. So they take 32
// steps to a swing where the others may take 4.
#define MESH_SHARE 0.125
#define SLACK 0.01      // Times rtol: how far a switch's margin goes past zero before it trips.
#define LAST_SHARE 1e-5 // Of the step before a load jumps, which a march takes by itself.
#define STRETCH 0.01    // By which a step may exceed its limit, rather than leave a sliver.
#define ROUNDING 1e-13  // Of the time.

#define APPROACH 0.5 // A march closes in on a switch of the motion by this share of the way.
// The step that crosses such a switch is this share of the longest. A march takes the share for
// meshes of that.
#define CROSSING_SHARE 1e-3
enum { RESTART_STEPS = 4 };
#define FIRST_STEP 1e-6 // Of the run, for a mesh that has such switches.

// A switch that changes so often, each time within this share of the run, will never stop. Nor will
// one that holds a march back, and has come to change within the length of its earlier steps.
enum { MOST_HASTY_SWITCHES = 1000 };
#define HASTY 1e-7

DriveState driving_sense(const Model *model, void *self, const Drive *drive, double t,
                         const double *y) {
  DriveState state = {0};
  if (drive_senses(drive))
    model->sense(self, t, y, drive_body(drive), drive_senses(drive), &state);
  return state;
}

void driving_start(Stepper *s) {
  Driving *d = &s->driving;
  d->until = INFINITY;
  for (size_t i = 0; i < d->drives.count; i++)
    d->nguards += drive_count_guards(d->drives.items[i]);
  if (d->nguards)
    d->records = ARENA_NEW(s->arena, SwitchRecord, d->drives.count);
}

// Notes that the motion has changed a switch of this drive. Each drive is judged by itself, since
// the switches of many bodies may well follow each other closely.
static bool switches_without_end(const Stepper *s, SwitchRecord *record) {
  const Driving *d = &s->driving;
  const double swing = s->origin - record->time;
  const bool is_hasty =
      s->layout->is_marched ? d->is_held_back && swing < d->stride : swing < HASTY * s->last_time;
  *record = (SwitchRecord){s->origin, is_hasty ? record->hasty + 1 : 0};
  return record->hasty >= MOST_HASTY_SWITCHES;
}

Jump driving_enter(Stepper *s) {
  Driving *d = &s->driving;
  bool is_endless = false;
  d->until = d->load_until = INFINITY;
  for (size_t i = 0; i < d->drives.count; i++) {
    Drive *drive = d->drives.items[i];
    const DriveState state = driving_sense(s->model, s->self, drive, s->origin, s->start);
    if (drive_enter(drive, s->origin, &state)) {
      d->swing = s->origin - d->records[i].time;
      is_endless |= switches_without_end(s, &d->records[i]);
    }
    d->until = fmin(d->until, drive_until(drive));
    if (!drive_is_motion(drive))
      d->load_until = fmin(d->load_until, drive_until(drive));
  }
  if (!is_endless)
    return (Jump){0};
  return (Jump){"a formula of the motion switches to and fro without end, since each side drives "
                "the body to the other; smooth it, as tanh(velocity_x / 1e-4) does a sign",
                .is_invalid = true};
}

void driving_guards(const Stepper *s, double t, const double *y, double *guards) {
  const Drives *drives = &s->driving.drives;
  for (Drive **drive = drives->items; drive < drives->items + drives->count; drive++)
    if (drive_count_guards(*drive)) {
      const DriveState state = driving_sense(s->model, s->self, *drive, t, y);
      drive_guards(*drive, t, &state, SLACK * s->options->rtol, guards);
      guards += drive_count_guards(*drive);
    }
}

bool driving_may_dip(Stepper *s, double from, double to) {
  const Drives *drives = &s->driving.drives;
  const Interval times = {s->origin + from, s->origin + to};
  for (Drive **drive = drives->items; drive < drives->items + drives->count; drive++) {
    if (!drive_count_guards(*drive))
      continue;
    DriveState ends[2];
    ends[0] = driving_sense(s->model, s->self, *drive, times.low, stepper_state_at(s, from));
    ends[1] = driving_sense(s->model, s->self, *drive, times.high, stepper_state_at(s, to));
    if (drive_may_dip(*drive, times, ends))
      return true;
  }
  return false;
}

// A kick of leapfrog reaches back over half of the step before, with the load that holds at its own
// time. So the step that ends where a load jumps must be too short to matter.
static double step_before_jump(const Stepper *s, double now) {
  const double rest = s->driving.load_until - now;
  return rest > 10 * LAST_SHARE * (s->to - s->from) && s->driving.load_until < s->last_time
             ? (1 - LAST_SHARE) * rest
             : INFINITY;
}

// For the same reason, a march shortens its steps towards a switch of the motion. Beyond it they
// grow slowly from a share of the last swing, so that the next switch is foreseen too.
static double march_near_switch(Stepper *s, double share, double time_left) {
  Driving *d = &s->driving;
  const double latest = s->to - s->from;
  const double least = CROSSING_SHARE * share * d->stride;
  if (s->t > 0)
    d->is_held_back = latest > (1 - STRETCH) * d->allowed;
  const double grown = fmax((1 + share) * latest, share * d->swing);
  return d->allowed = fmax(fmin(APPROACH * time_left, grown), least);
}

// BDF finds a switch by itself, but starts again at first order, which would drain every swing
// alike. A few short steps of one length bring it to second order before that costs anything.
static double bdf_after_switch(const Stepper *s) {
  const double step = CROSSING_SHARE * s->driving.stride;
  return s->t < RESTART_STEPS * step ? step : INFINITY;
}

static double step_near_switch(Stepper *s, double share, double time_left) {
  s->driving.stride = fmax(s->driving.stride, s->to - s->from);
  return s->driving.stride == 0  ? FIRST_STEP * s->last_time
         : s->layout->is_marched ? march_near_switch(s, share, time_left)
                                 : bdf_after_switch(s);
}

static double lesser(double a, double b) {
  return a < b ? a : b;
}

void driving_limit(Stepper *s) {
  const Drives *drives = &s->driving.drives;
  const double now = s->origin + s->t;
  DriveLimits limits = {INFINITY, INFINITY, INFINITY};
  double time_left = INFINITY;
  for (Drive **drive = drives->items; drive < drives->items + drives->count; drive++) {
    DriveState state;
    if (drive_senses(*drive))
      state = driving_sense(s->model, s->self, *drive, now, stepper_state_at(s, s->t));
    drive_limit(*drive, now, &state, &limits);
    if (s->layout->is_marched && drive_senses(*drive))
      time_left = lesser(time_left, drive_time_to_switch(*drive, now, &state));
  }
  double share = s->layout->form == FORM_MESH ? MESH_SHARE : 1;
  if (s->layout->is_marched)
    share *= sqrt(lesser(s->options->rtol / s->model->default_rtol, 1));
  double longest = share * lesser(limits.formula, limits.spline);
  if (s->end - s->t < (1 + STRETCH) * longest)
    longest *= 1 + STRETCH;
  if (limits.corner < (1 - ROUNDING) * (s->origin + s->end))
    longest = lesser(longest, limits.corner - now);
  if (s->layout->is_marched)
    longest = lesser(longest, step_before_jump(s, now));
  if (s->layout->form == FORM_MESH && s->driving.nguards)
    longest = lesser(longest, step_near_switch(s, share, time_left));
  s->longest_step = lesser(s->longest_step, longest);
  s->paced_step = lesser(s->paced_step, longest);
  s->exempt_step = lesser(s->exempt_step, lesser(share * limits.spline, limits.corner - now));
}

void driving_stop(Stepper *s) {
  for (size_t i = 0; i < s->driving.drives.count; i++)
    drive_leave(s->driving.drives.items[i]);
}

const char *driving_advice(const Stepper *s) {
  const Drives *drives = &s->driving.drives;
  const char *names = "";
  for (size_t i = 0; s->objection == objection_not_finite && i < drives->count; i++)
    for (int c = 0; c < MATRIX; c++) {
      const char *name = drive_suspect(drives->items[i], c);
      if (name && !strstr(names, name))
        names = arena_printf(s->arena, "%s%s%s", names, *names ? ", " : "", name);
    }
  return *names
             ? arena_printf(s->arena,
                            "; check that each formula of the motion is finite there (%s)", names)
             : "";
}
