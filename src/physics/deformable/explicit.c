// Takes one explicit step.
//
// Leapfrog. Each kick spans from the middle of the last step to the middle of this one, which keeps
// the positions of second order as the step changes. Contact acts after the kick, by impulses. A
// step that is not clear is halved.
#include "physics/deformable/impulses.h"

#include "base/lanes.h"

enum { STEPS_PER_BOUND = 16, MAX_HALVINGS = 60 };
// A fall takes at least so many steps, since a landing is timed only to within a step.
enum { STEPS_PER_FALL = 200 };
#define SAFETY 0.95 // A step is this share of the longest stable one.
// After a step had to be halved, each next one may grow by this factor.
#define GROWTH 1.25
// Steps shorten so many steps before a node meets the barrier.
#define STEPS_OF_WARNING 2.0
#define KEPT_GAP 0.2 // Under impulses, a step must leave this share of each gap.
// The same share under a barrier. A step that went deeper would meet a force that it cannot follow.
#define KEPT_BARRIER 0.25
// Each step widens a narrow gap by this share of itself, or of what it lacks of the reach.
#define RESTORED_SHARE 0.2

typedef struct March {
  Motion *motion;
  Leapfrog leap;
  double longest;
  int steps;
  FastestMode mode, *of_share;
  // Per node, the momentum by which it lags at the end of the latest step, and at its start. That
  // is half a step of its forces, but for the blows of contact, which do not go on.
  Vec3 *lag, *earlier_lag;
} March;

static March *march_of(Motion *m) {
  const Nodes *n = &m->nodes;
  if (!m->march) {
    m->march = ARENA_NEW(n->arena, March, 1);
    *m->march =
        (March){m, .longest = INFINITY, .of_share = ARENA_NEW(n->arena, FastestMode, n->nshares),
                .lag = ARENA_NEW(n->arena, Vec3, n->capacity),
                .earlier_lag = ARENA_NEW(n->arena, Vec3, n->capacity)};
  }
  return m->march;
}

static double largest_eigenvalue(const SymMat3 *A) {
  const double mean = (A->diagonal[0] + A->diagonal[1] + A->diagonal[2]) / 3;
  const Vec3 d = A->diagonal - mean;
  const double spread = sqrt((dot(d, d) + 2 * dot(A->off, A->off)) / 6);
  return spread <= 1e-3 * mean ? mean + 2 * spread
                               : sym_eigenvalues(A)[0]; // a close bound is quicker
}

static double bound_nodes(const Motion *m, const Share *share, bool of_damping) {
  const Nodes *n = &m->nodes;
  double most = 0;
  memset(m->blocks + share->first, 0, (share->end - share->first) * sizeof *m->blocks);
  m->interior.linearise(m->interior.self, share,
                        &(Linearisation){!of_damping, of_damping, .blocks = m->blocks});
  for (size_t i = share->first; i < share->end; i++) {
    const SymMat3 *A = &m->blocks[i];
    const double drag = of_damping * n->drag[i], limit = most * n->mass[i] - drag;
    const Vec3 d = A->diagonal, o = A->off;
    if (!nodes_is_held(n, (int)i) && m->interior.coupling * sqrt(dot(d, d) + 2 * dot(o, o)) > limit)
      most = fmax(most, (m->interior.coupling * largest_eigenvalue(A) + drag) / n->mass[i]);
  }
  return most;
}

static void bound_share(void *context, const Share *share) {
  const March *march = context;
  march->of_share[share->index] = (FastestMode){bound_nodes(march->motion, share, false),
                                                bound_nodes(march->motion, share, true)};
}

FastestMode motion_fastest_mode(Motion *m) {
  FastestMode mode = {0};
  if (m->interior.bound) {
    m->interior.bound(m->interior.self, &mode.stiffness, &mode.damping);
    return mode;
  }
  const March *march = march_of(m);
  nodes_each(&m->nodes, bound_share, m->march);
  for (const FastestMode *own = march->of_share; own < march->of_share + m->nodes.nshares; own++)
    mode = (FastestMode){fmax(mode.stiffness, own->stiffness), fmax(mode.damping, own->damping)};
  return mode;
}

static double longest_step(March *march) {
  Motion *m = march->motion;
  if (m->interior.bound || march->steps++ % STEPS_PER_BOUND == 0)
    march->mode = motion_fastest_mode(m);
  return fmin(SAFETY * m->step_share * mode_stable_step(march->mode), m->longest_step);
}

// A barrier takes a time to stop a node that goes as the cube root of its slowness.
KERNEL static double barrier_step(const Motion *m) {
  double fastest = 0;
  const Touch *touch;
  if (isfinite(m->barrier_step))
    FOR_TOUCHES(touch, &m->collider) {
      const double speed = fabs(dot(touch_velocity(touch, m->nodes.now), touch->normal));
      if (speed > fastest && touch->gap - touch->reach < STEPS_OF_WARNING * speed * m->steady_step)
        fastest = speed;
    }
  return m->step_share * m->barrier_step / cbrt(fastest);
}

// Drag is corrected for the lag of the velocity that it was found from.
KERNEL static void kick(void *context, const Share *share) {
  const March *march = context;
  const Motion *m = march->motion;
  const Nodes n = m->nodes;
  const Particle *accepted = m->collider.accepted;
  const Vec3 *forces = m->forces, *earlier_lag = march->earlier_lag;
  const Leapfrog leap = march->leap;
  Vec3 *lag = march->lag;
  for (size_t i = share->first; i < share->end; i++) {
    const Vec3 force = forces[i] - n.drag[i] * n.mobility[i] * earlier_lag[i];
    n.now[i].v = accepted[i].v + leap.kick * n.mobility[i] * force;
    lag[i] = leap.step / 2 * force;
  }
}

KERNEL static void drift(void *context, const Share *share) {
  const March *march = context;
  const Particle *accepted = march->motion->collider.accepted;
  const double step = march->leap.step;
  Particle *now = march->motion->nodes.now;
  for (size_t i = share->first; i < share->end; i++)
    now[i].x = accepted[i].x + step * now[i].v;
}

static Objection try_step(March *march, double t, double h, double opening) {
  Motion *m = march->motion;
  Nodes *n = &m->nodes;
  const bool is_rigid = m->collider.law.is_rigid;
  march->leap = (Leapfrog){m->step, h, (m->step + h) / 2};
  nodes_each(n, kick, march);
  nodes_place(n, t + h, n->now);
  for (const Hold *d = n->driven.items; d != n->driven.items + n->driven.count; d++) {
    Particle *now = &n->now[d->node]; // Contacts must see its mean velocity over the step.
    now->v = lanes_select(d->axes > 0, (now->x - m->collider.accepted[d->node].x) / h, now->v);
  }
  Touch *touch;
  if (m->collider.has_driven_planes)
    FOR_TOUCHES(touch, &m->collider)
  collider_follow_plane(&m->collider, touch, t + h);
  contacts_solve(m, &march->leap);
  nodes_each(n, drift, march);
  // What is jammed cannot open, and trying narrows it further.
  if (is_rigid && !contacts_keep_gaps(m, h, opening)) {
    nodes_each(n, drift, march);
    contacts_keep_gaps(m, h, 0);
  }
  nodes_place(n, t + h, n->now);
  return collider_sweep(&m->collider, t + h, is_rigid ? KEPT_GAP : KEPT_BARRIER);
}

static void close_step(March *march) {
  Motion *m = march->motion;
  contacts_close(m, &march->leap);
  for (size_t i = 0; i < m->blows.accounts.count; i++) {
    const ForceAccount *account = &m->blows.accounts.items[i];
    if ((size_t)account->owner < m->nodes.capacity)
      march->lag[account->owner] += march->leap.step / 2 * account->borne;
  }
}

Objection motion_march(void *self, double t, double *h, double *y) {
  Motion *m = self;
  March *march = march_of(m);
  Objection objection = collider_find(&m->collider, t, TOUCHES_ACTING);
  if (objection || (objection = motion_find_forces(m, t)))
    return objection;
  m->steady_step = longest_step(march);
  contacts_open(m);
  Vec3 *const spare = march->earlier_lag;
  march->earlier_lag = march->lag;
  march->lag = spare;
  march->longest *= GROWTH;
  march->longest = fmin(march->longest, barrier_step(m));
  if (t < m->landing_time)
    march->longest = fmin(march->longest, m->step_share * m->landing_time / STEPS_PER_FALL);
  m->steady_step = fmin(m->steady_step, march->longest);
  double step = fmin(*h, m->steady_step);
  for (int halvings = 0; (objection = try_step(march, t, step, ldexp(RESTORED_SHARE, -halvings)));
       halvings++) {
    if (halvings == MAX_HALVINGS || t + step / 2 == t)
      return objection;
    march->longest = step /= 2;
  }
  close_step(march);
  *h = m->step = step;
  nodes_copy(&m->nodes, m->nodes.now, (Particle *)y);
  return NULL;
}

void motion_restart(Motion *m) {
  if (m->march)
    m->march->steps = 0;
}

KERNEL void motion_catch_up(Motion *m, double t) {
  const Nodes *n = &m->nodes;
  if (m->step == 0)
    return;
  const double share = (t - m->blows.from) / m->step;
  const Vec3 *from = m->march->earlier_lag, *to = m->march->lag;
  for (size_t i = 0; i < n->count; i++) {
    const int leader = n->leader[i];
    n->now[i].v += n->mobility[leader] * (from[leader] + share * (to[leader] - from[leader]));
  }
}
