#include "models/near_wall/events.h"

#include "models/near_wall/dynamics.h"

#define GRAZE 1e-6 // of the oscillating force: a shorter dip of the reaction may be missed

static bool has_spring(const StokesSphere *sphere) {
  return sphere->least_gap < 0;
}

static double beyond_cut_off(const StokesSphere *sphere, double gap) {
  const double a = sphere->params.radius;
  return sphere->params.drag == DRAG_EXACT ? gap - sphere->film
                                           : fabs(a + gap) - FIRST_ORDER_CLAMP * a;
}

// A sphere that has just lifted off must not land again on the solver's noise.
static double clearance(const StokesSphere *sphere, double gap) {
  return gap - sphere->least_gap + sphere->noise_gap;
}

// Whether a drive may change the reaction of a resting sphere, at a rate that has no known bound.
static bool is_lifted_by_drive(const StokesSphere *sphere) {
  bool is_driven = false;
  for (SphereLoadName name = 0; name <= SPHERE_FORCE_AMPLITUDE && sphere->kind.driven; name++)
    is_driven |= drive_varies(near_wall_load_of(&sphere->params, name).drive, sphere->kind.axis);
  return is_driven;
}

// The least time in which the built-in oscillating force could undo this reaction.
static double time_to_lift(const StokesSphere *sphere, double reaction) {
  const double amplitude = fabs(sphere->params.force_amplitude[sphere->kind.axis]);
  const double rate = amplitude * sphere->angular_frequency;
  return rate > 0 ? (fabs(reaction) / 2 + GRAZE * amplitude) / rate : INFINITY;
}

double near_wall_guards(void *self, double t, const double *y, double *guards) {
  StokesSphere *sphere = self;
  const SphereMotion *m = sphere_look(sphere, t, y);
  double least = INFINITY;
  for (int wall = 0; wall < sphere->kind.nwalls; wall++, guards += GUARDS_PER_WALL) {
    const double gap = m->gaps.gap[wall], beyond = beyond_cut_off(sphere, gap);
    guards[0] = !has_spring(sphere)      ? INFINITY
                : sphere->overlaps[wall] ? sphere->noise_gap - gap
                                         : gap;
    guards[1] = sphere->is_cut_off[wall] ? -beyond : beyond;
    guards[2] = sphere->rests[wall] ? facing(wall) * m->reaction : clearance(sphere, gap);
    least = fmin(fmin(least, fabs(clearance(sphere, gap))), fmin(fabs(gap), fabs(beyond)));
  }
  if (sphere->rests[0] || sphere->rests[1])
    return time_to_lift(sphere, m->reaction);
  return (least / 2 + sphere->finest_gap) / fabs(m->velocity[sphere->kind.axis]);
}

static double speed_away(const SphereMotion *m, int wall) {
  return facing(wall) * m->gaps.stretch * m->normal_rate;
}

// A sphere that starts in overlap is in an impact only if it is moving into the wall. Later speeds
// are read in the mode without overlap, since an event lies just past its zero.
static void meet_spring(StokesSphere *sphere, int wall, double t, const double *y, Jump *jump) {
  const double gap = sphere_gaps(sphere, y).gap[wall];
  const bool overlaps = sphere->overlaps[wall] ? gap <= sphere->noise_gap : gap < 0;
  if (sphere->overlaps[wall] == overlaps)
    return;
  sphere->overlaps[wall] = t == 0;
  SphereMotion m;
  sphere_move(sphere, t, y, &m);
  sphere->overlaps[wall] = overlaps;
  const double speed = speed_away(&m, wall);
  *jump = (Jump){.starts_impact = overlaps && (t > 0 || speed < 0),
                 .ends_impact = !overlaps,
                 .approach = -speed,
                 .separation = speed};
}

// The solid wall is elastic. A rebound that the drag or the load would end within the film is
// dropped, since endless ever smaller ones would follow.
static bool rebounds(const StokesSphere *sphere, const SphereMotion *m, double speed, double load) {
  const double momentum = sphere->virtual_mass * speed;
  return momentum > sphere->drag * m->resistance.Xt * sphere->film &&
         momentum * speed / 2 > load * sphere->film;
}

static Jump land(StokesSphere *sphere, int wall, double t, double *y) {
  sphere_place(sphere, wall, sphere->least_gap, y);
  SphereMotion m;
  sphere_move(sphere, t, y, &m);
  const double load = -facing(wall) * dot(m.force, sphere->normal), speed = -speed_away(&m, wall);
  Jump jump = {.starts_impact = speed > 0 && (t > 0 || sphere->params.inertial), .approach = speed};
  if (sphere->params.inertial && speed > 0) {
    jump.separation = rebounds(sphere, &m, speed, load) ? speed : 0;
    y[Y_LINEAR + sphere->kind.axis] *= -jump.separation / speed;
    jump.impulse[sphere->kind.axis] = facing(wall) * sphere->normal[sphere->kind.axis] *
                                      sphere->virtual_mass * (speed + jump.separation);
  }
  jump.is_abrupt = jump.separation > 0;
  sphere->rests[wall] = load >= 0 && speed >= 0 && jump.separation == 0;
  jump.ends_impact = !sphere->rests[wall];
  return jump;
}

static Jump lift(StokesSphere *sphere, int wall, double t, const double *y) {
  SphereMotion m;
  sphere_move(sphere, t, y, &m);
  sphere->rests[wall] = facing(wall) * m.reaction >= 0;
  return (Jump){.ends_impact = !sphere->rests[wall]};
}

// Where there is a spring, an impact lasts as long as its overlap.
static void meet_solid(StokesSphere *sphere, int wall, double t, double *y, Jump *jump) {
  const double above = clearance(sphere, sphere_gaps(sphere, y).gap[wall]);
  if (!sphere->rests[wall] && above >= (t == 0 ? 2 * sphere->noise_gap : 0))
    return;
  const Jump own = sphere->rests[wall] ? lift(sphere, wall, t, y) : land(sphere, wall, t, y);
  if (!has_spring(sphere))
    *jump = own;
  memcpy(jump->impulse, own.impulse, sizeof own.impulse);
  jump->is_abrupt = own.is_abrupt;
}

Jump near_wall_jump(void *self, double t, UNUSED double elapsed, double *y) {
  StokesSphere *sphere = self;
  const WallGaps gaps = sphere_gaps(sphere, y);
  for (int wall = 0; wall < sphere->kind.nwalls; wall++)
    sphere->is_cut_off[wall] = beyond_cut_off(sphere, gaps.gap[wall]) < 0;
  sphere->seen.t = NAN;
  Jump jump = {0};
  for (int wall = 0; wall < sphere->kind.nwalls; wall++) {
    if (has_spring(sphere))
      meet_spring(sphere, wall, t, y, &jump);
    meet_solid(sphere, wall, t, y, &jump);
  }
  sphere->layout->has_blind_guards =
      (sphere->rests[0] || sphere->rests[1]) && is_lifted_by_drive(sphere);
  return jump;
}
