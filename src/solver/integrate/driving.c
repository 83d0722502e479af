#include "solver/integrate/stepper.h"

// The methods of meshes are of low order, and explicit ones have no error control. So they take 32
// steps to a swing where the others may take 4.
#define MESH_SHARE 0.125
#define SLACK 0.01      // Times rtol: how far a switch's margin goes past zero before it trips.
#define LAST_SHARE 1e-5 // Of the step before a load jumps, which a march takes by itself.
#define STRETCH 0.01    // By which a step may exceed its limit, rather than leave a sliver.
#define ROUNDING 1e-13  // Of the time.

// A switch that changes so often, each time within this share of the run, will never stop.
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
}

Jump driving_enter(Stepper *s) {
  Driving *d = &s->driving;
  bool has_switched = false;
  d->until = d->load_until = INFINITY;
  for (Drive **drive = d->drives.items; drive < d->drives.items + d->drives.count; drive++) {
    const DriveState state = driving_sense(s->model, s->self, *drive, s->origin, s->start);
    has_switched |= drive_enter(*drive, s->origin, &state);
    d->until = fmin(d->until, drive_until(*drive));
    if (!drive_is_motion(*drive))
      d->load_until = fmin(d->load_until, drive_until(*drive));
  }
  if (!has_switched || s->layout->has_whole_steps)
    return (Jump){0};
  d->hasty_switches = s->origin - d->switched < HASTY * s->last_time ? d->hasty_switches + 1 : 0;
  d->switched = s->origin;
  if (d->hasty_switches < MOST_HASTY_SWITCHES)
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

static double lesser(double a, double b) {
  return a < b ? a : b;
}

void driving_limit(Stepper *s) {
  const Drives *drives = &s->driving.drives;
  const double now = s->origin + s->t;
  DriveLimits limits = {INFINITY, INFINITY, INFINITY};
  for (Drive **drive = drives->items; drive < drives->items + drives->count; drive++) {
    DriveState state;
    if (drive_senses(*drive))
      state = driving_sense(s->model, s->self, *drive, now, stepper_state_at(s, s->t));
    drive_limit(*drive, now, &state, &limits);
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
  s->longest_step = lesser(s->longest_step, longest);
  s->paced_step = lesser(s->paced_step, longest);
  s->exempt_step = lesser(s->exempt_step, lesser(share * limits.spline, limits.corner - now));
}

void driving_stop(Stepper *s) {
  for (size_t i = 0; i < s->driving.drives.count; i++)
    drive_leave(s->driving.drives.items[i]);
}

bool driving_follows_motion(const Stepper *s) {
  for (size_t i = 0; i < s->driving.drives.count; i++)
    if (drive_senses(s->driving.drives.items[i]))
      return true;
  return false;
}
