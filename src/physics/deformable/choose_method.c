// Chooses between explicit steps and BDF, and sets the limits of an explicit step.
#include "physics/deformable/settings.h"

// A scene rings if the damping ratio of its slowest mode is below this.
#define RINGING 0.05
// A scene that rings takes explicit steps if it needs no more than so many.
#define MOST_STEPS 3e5
// The same limit for a scene that does not ring, but whose contact is by impulses.
#define MOST_RIGID_STEPS 3e4
// An explicit step times the drag rate is at most this.
#define DRAG_PER_STEP 0.03
// An explicit step spans at most this phase of the slowest mode, in rad, before a model's
// strictness shortens it.
#define PHASE_PER_STEP 0.4
// A barrier takes about so many explicit steps to stop a node.
#define STEPS_PER_STOP 6.0
// A strict model multiplies the number of those steps by at most this.
#define MOST_REFINED 3.0
// Explicit steps look for contacts as far ahead as so many steps go at the typical speed.
#define STEPS_AHEAD 3.0
// They look ahead by at most this share of the smallest body's size.
#define MOST_RANGE 0.05
// The gaps of a continuum are reopened only to this share of the reach, since moving its stiff
// nodes adds energy.
#define REOPENED_SHARE 0.1

// The depths from which all pairs act, as shares of the reach (see features.h): the usual one, that
// for nodes which do not bounce, and the least.
#define DEEP 0.1
#define DEEP_IF_DEAD 0.3
#define LEAST_DEEP 0.005
// Without damping, that depth is so many times the one at which the body rests.
#define DEEP_OVER_RESTING 3.0

// Flat meshes must slide as planes under their steady loads. Where nothing damps the nodes, any
// energy that contact brings them stays, so that is all that flatness is granted.
static double deep_share(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const Nodes *n = c->nodes;
  if (s->motion.blows.spread == 1 || s->params->law == LAW_IMPULSES)
    return DEEP_IF_DEAD;
  if (!s->motion.is_marched || c->law.damping > 0)
    return DEEP;
  const double load =
      stage_acceleration(s) * settings_total_mass(n) / pow((double)n->count, 2.0 / 3);
  const double resting = sqrt(load / (3 * c->law.stiffness * c->law.distance));
  return fmin(fmax(DEEP_OVER_RESTING * resting, LEAST_DEEP), DEEP);
}

// What limits an explicit step at the default rtol, beside stability: the accuracy of a fall, and
// of drag.
static double longest_step(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const Nodes *n = c->nodes;
  double longest = sqrt(2 * STAGE_RTOL * c->size / stage_acceleration(s));
  for (size_t b = 0; b < n->nbodies; b++)
    longest = fmin(longest, DRAG_PER_STEP / s->bodies[b]->drag_rate);
  return longest;
}

// The steps must follow a barrier that gives energy back, or whose own force is wanted. At 1 m/s it
// stops a node within the depth at which stiffness depth^3 / reach is the node's energy.
static double barrier_step(const Motion *m) {
  const Collider *c = &m->collider;
  if (c->law.is_rigid || m->blows.spread == 1)
    return INFINITY;
  const double energy = settings_total_mass(&m->nodes) / (double)m->nodes.count / 2;
  return cbrt(energy * c->reach * c->reach / (c->law.stiffness * c->law.distance)) / STEPS_PER_STOP;
}

static bool is_overdamped(FastestMode mode) {
  return mode.damping > 2 * sqrt(mode.stiffness);
}

// A rough angular frequency of the slowest mode of stretching, in rad/s.
static double slowest_frequency(const MeshStage *s, const StartEstimate *start) {
  double size = 0;
  for (size_t b = 0; b < s->motion.nodes.nbodies; b++)
    size = fmax(size, s->sizes[b]);
  return M_PI / 2 * start->typical.wave_speed / size;
}

// BDF damps what rings, and explicit steps are as short as the fastest mode however little that
// moves. A scene is stiff if that mode is overdamped, and its slowest stretch is damped too. The
// choice must not depend on rtol, or a check would compare two methods.
static bool marches(const MeshStage *s, const StartEstimate *start, FastestMode fastest,
                    double step, const Layout *asked) {
  if (asked->must_march || asked->must_not_march)
    return asked->must_march;
  double drag_rate = INFINITY;
  for (size_t b = 0; b < s->motion.nodes.nbodies; b++)
    drag_rate = fmin(drag_rate, s->bodies[b]->drag_rate);
  const double slowest = slowest_frequency(s, start);
  const double damping_time = fastest.stiffness > 0 ? fastest.damping / fastest.stiffness : 0;
  const bool rings =
      !is_overdamped(fastest) || (damping_time * slowest + drag_rate / slowest) / 2 < RINGING;
  const double steps = asked->last_time / step * sqrt(start->typical.strictness);
  return steps <= (rings ? MOST_STEPS : s->params->law == LAW_IMPULSES ? MOST_RIGID_STEPS : 0);
}

void settings_choose_method(MeshStage *s, const StartEstimate *start, const Layout *asked) {
  Motion *m = &s->motion;
  Collider *c = &m->collider;
  m->is_marched = true; // The forces are wanted without those of contact.
  collider_accept(c, 0);
  motion_find_forces(m, 0);
  const FastestMode fastest = motion_fastest_mode(m);
  m->longest_step = longest_step(s);
  const double step = fmin(mode_stable_step(fastest), m->longest_step);
  m->is_marched = c->looks_ahead = marches(s, start, fastest, step, asked);
  // Among a few masses the fastest mode is the motion itself, which a stable step does not resolve.
  m->longest_step = fmin(m->longest_step, PHASE_PER_STEP / slowest_frequency(s, start));
  m->blows.bounces = m->blows.spread > 1 && (m->is_marched || !is_overdamped(fastest));
  c->deep = deep_share(s);
  c->law.is_rigid = m->is_marched && s->params->law == LAW_IMPULSES;
  const double ahead =
      m->is_marched ? fmin(STEPS_AHEAD * start->speed * step, MOST_RANGE * c->size) : 0;
  c->range = fmax(c->law.distance, c->inner_reach + ahead);
  c->has_searched = false;
  m->barrier_step = barrier_step(m) * fmax(sqrt(start->typical.strictness) / MOST_REFINED, 1);
  m->reopened_gap = m->nodes.is_continuum ? REOPENED_SHARE * c->reach : INFINITY;
}
