// Chooses the absolute tolerances of positions and velocities, and the regularisation of friction,
// which goes with them.
#include "physics/deformable/settings.h"

// By default, static_speed is this share of the typical speed.
#define STATIC_SHARE 0.01
// By default, dynamic_speed is so many times static_speed.
#define DYNAMIC_OVER_STATIC 3.0
// If both coefficients of friction are equal, its damper saturates at no less than this share of
// the typical speed.
#define SLIP_SHARE 0.02
// A contact that sticks may shift by this share of the scale of positions.
#define STICK_SHARE 2e-4

// At the default rtol, the tolerance of velocities is 1e-3 of the typical speed, and at most a
// tenth of the speed at which friction slips: beyond that, Newton's method keeps failing.
#define SPEED_SCALE (1e-3 / STAGE_RTOL)
#define FRICTION_SCALE (0.1 / STAGE_RTOL)
// The tolerance of positions is 1e-4 of the least stretch that matters, and at most 2% of the reach
// of contact.
#define STRETCH_SCALE (1e-4 / STAGE_RTOL)
#define REACH_SCALE (0.02 / STAGE_RTOL)
// Where nodes bounce off a barrier, BDF's tolerances are this share of the usual ones.
#define BOUNCE_SHARE 0.25

// The spring of friction holds at any speed. So unless the two coefficients differ, the damper need
// not be as stiff as a small static_speed would make it.
static void choose_friction(TouchLaw *law, double speed, double length) {
  law->static_speed = given_or(
      law->static_speed, fmin(STATIC_SHARE * speed, law->dynamic_speed / DYNAMIC_OVER_STATIC));
  law->dynamic_speed = given_or(law->dynamic_speed, DYNAMIC_OVER_STATIC * law->static_speed);
  law->stick_speed = law->static_friction == law->dynamic_friction
                         ? fmax(law->static_speed, SLIP_SHARE * speed)
                         : law->static_speed;
  law->stick_distance = STICK_SHARE * length;
}

// A slow drive starts with a jolt whose waves are faint beside the stress that it builds up. BDF
// must measure them by that stress, or it would follow them for millions of steps.
static void set_tolerances(MeshStage *s, const StartEstimate *start, double rtol) {
  const TypicalScales typical = start->typical;
  const double size = s->motion.collider.size;
  const double built_up =
      s->motion.is_marched ? 0 : fmin(start->compression, typical.elastic_limit * size);
  const double wave = fmax(typical.speed, typical.wave_speed * built_up / size);
  Motion *m = &s->motion;
  TouchLaw *law = &m->collider.law;
  const double length = fmin(size, STRETCH_SCALE * fmax(typical.stretch, built_up));
  choose_friction(law, typical.speed, length);
  const double rubbing = touch_has_friction(law) ? FRICTION_SCALE * law->stick_speed : INFINITY;
  const Particle scale = {lanes_all(fmin(length, REACH_SCALE * m->collider.reach)),
                          lanes_all(fmin(SPEED_SCALE * wave, rubbing))};
  Particle *scales = ARENA_NEW(m->nodes.arena, Particle, m->nodes.capacity);
  for (size_t i = 0; i < m->nodes.capacity; i++)
    scales[i] = scale;
  s->layout->scale = (const double *)scales;
  m->position_tolerance = rtol * scale.x[0];
  m->velocity_tolerance = rtol * scale.v[0];
  const double least =
      fmax(stage_given_speed(s), stage_acceleration(s) * m->collider.size / typical.wave_speed);
  s->most_motion = (least > 0 && built_up == 0 ? least : wave) / (STAGE_RTOL * scale.v[0]);
  s->tolerance_share = 1;
  m->step_share = fmin(1, sqrt(rtol / STAGE_RTOL));
  m->longest_step *= sqrt(rtol / STAGE_RTOL);
}

// BDF's errors are root mean squares over all nodes, which would hide those of a small body.
static double dilution(const Nodes *n) {
  SCOPED Arena scratch = {0};
  double *counts = ARENA_NEW(&scratch, double, n->nbodies), fewest = (double)n->count;
  for (size_t i = 0; i < n->count; i++)
    counts[n->body[i]] += n->inverse_mass[i] > 0;
  for (size_t b = 0; n->nbodies > 1 && b < n->nbodies; b++)
    fewest = counts[b] > 0 ? fmin(fewest, counts[b]) : fewest;
  return sqrt((double)n->count / fewest);
}

// Each bounce of a node costs BDF a little momentum, always of one sign.
static double bdf_share(const Motion *m) {
  const bool can_touch = m->collider.nobstacles || m->nodes.nbodies > 1;
  return (m->blows.bounces && can_touch ? BOUNCE_SHARE : 1) / dilution(&m->nodes);
}

void stage_tighten(MeshStage *s, double share) {
  Motion *m = &s->motion;
  double *scales = (double *)s->layout->scale; // they are this file's own
  for (size_t i = 0; i < s->layout->max_state; i++)
    scales[i] *= share;
  m->position_tolerance *= share;
  m->velocity_tolerance *= share;
  m->step_share *= sqrt(share);
  m->longest_step *= sqrt(share);
}

void settings_choose_tolerances(MeshStage *s, const StartEstimate *start, double rtol) {
  set_tolerances(s, start, rtol);
  stage_tighten(s, (s->motion.is_marched ? 1 : bdf_share(&s->motion)) / start->typical.strictness);
}
