// Time steps under impulses: Moreau's midpoint rule. The bodies drift for half a step, collide,
// take the impulses of the loads and of lasting contact, and drift again. A point that has a gap
// may close it within the next step, and no more (Stewart and Trinkle, 1996). So nothing overlaps,
// and an impact comes at most one step early.
#include "models/rigid/constraints.h"
#include "models/rigid/contacts.h"
#include "models/rigid/march.h"

// These are in speeds that the loads give a body within one step.
#define SLOWEST_REBOUND 4.0
#define RESIDUAL 3e-3 // Of the sweeps.
#define STILL 3e-2    // A slower point has static friction.

#define SLIVER 1e-6  // Of a step. A shorter one, as before a drive's switch, is only a drift.
#define RECOVERY 0.1 // The share of an overlap that one step takes back.
// Of the thinnest body's half width. A smaller gap or overlap counts as none, so that the residuals
// of the sweeps do not feed back through the positions.
#define SLOP 1e-5
enum { MOST_ROUNDS = 200 }; // Of impacts in one step.

// The speed at which a point may approach. Its next step may be longer than this one.
INLINE double slack_of(const RigidMarch *m, double gap) {
  const double slop = SLOP * m->thickness;
  return (at_least(gap - slop, 0) / MARCH_GROWTH + RECOVERY * at_most(gap + slop, 0)) / m->step;
}

static void drift_all(RigidWorld *w, double h, double *y) {
  for (size_t i = 0; i < w->nbodies; i++)
    march_drift(w->bodies[i].kind, h, y + Y_BODY * i);
}

// The speed that the loads give a body within one step.
static double gain_of(const RigidWorld *w) {
  return w->march->step * w->march->pull + w->tolerance.dead;
}

// Finds the contacts at t, and lets them collide. The obstacles have the velocities that they will
// have after `lead`. The impulses add to `blows`, and the constraints start again from none.
static void collide(RigidWorld *w, double t, double lead, const double *y) {
  RigidMarch *march = w->march;
  const double gain = gain_of(w);
  world_place(w, t, y);
  march_renew(w, MARCH_FORESIGHT * march->step * (march->speed + gain) + SLOP * march->thickness,
              march->step);
  for (size_t i = 0; w->has_drives && i < w->nobstacles; i++)
    w->motions[w->nbodies + i].velocity += lead * w->obstacles[i].acceleration;
  RigidImpulses *m = constraints_load_bodies(w);
  constraints_place(w);
  for (size_t i = 0; i < m->all.count; i++)
    m->all.items[i]->slack = at_least(slack_of(march, w->points.items[i].gap), 0);
  m->solver.tolerance = RESIDUAL * gain;
  m->rules.still = STILL * gain;
  m->rules.dead = SLOWEST_REBOUND * gain;
  m->rules.most_rounds = MOST_ROUNDS;
  if (impulses_collide(&m->solver, &m->all, &m->rules) <= 0)
    return;
  constraints_sum_totals(w, 1);
  for (size_t i = 0; i < count_members(w); i++)
    march->blows[i] = (march->has_blows ? march->blows[i] : vec3(0, 0, 0)) + w->loads[i][0];
  march->has_blows = true;
  for (size_t i = 0; i < m->all.count; i++)
    m->all.items[i]->total = vec3(0, 0, 0);
}

// Each contact remembers its forces, from which the sweeps of the next step start. A step that
// has been cut short changes them only by its share.
KERNEL static void hold(RigidWorld *w, double h, double gain) {
  RigidImpulses *m = w->impulses;
  const double step = w->march->step, kept = 1 - h / step;
  for (size_t i = 0; i < m->all.count; i++) {
    Constraint *c = m->all.items[i];
    const double *forces = w->memory.items + i * w->width, gap = w->points.items[i].gap;
    c->slack = slack_of(w->march, gap);
    c->discs[SLIDING].impulse = h * vec3_load(forces);
    c->discs[ROLLING].impulse = h * vec3_load(forces + 3);
    c->impulse = h * forces[6];
  }
  impulses_take_stock(&m->all, STILL * gain, NULL);
  impulses_push(&m->solver, &m->all, STILL * gain);
  for (size_t i = 0; i < m->all.count; i++) {
    const Constraint *c = m->all.items[i];
    double *forces = w->memory.items + i * w->width;
    for (Channel k = 0; k < CHANNELS; k++)
      vec3_store(kept * vec3_load(forces + 3 * (size_t)k) + c->discs[k].impulse / step,
                 forces + 3 * (size_t)k);
    forces[6] = kept * forces[6] + c->impulse / step;
  }
}

KERNEL void march_impulses_step(RigidWorld *w, double t, double h, double *y) {
  RigidMarch *march = w->march;
  const double gain = gain_of(w);
  march->has_blows = false;
  if (h < SLIVER * march->step) {
    memcpy(march->forces[1], march->forces[0], count_members(w) * sizeof(Vec3));
    drift_all(w, h, y);
    return;
  }
  if (march->is_unforeseen) { // Else the drift would push points that touch into each other.
    collide(w, t, 0, y);
    constraints_store_motions(w, y);
    march->is_unforeseen = false;
  }
  drift_all(w, h / 2, y);
  collide(w, t + h / 2, h / 2, y); // The bodies must keep up with obstacles until the step's end.
  RigidImpulses *m = w->impulses;
  for (size_t i = 0; i < w->nbodies; i++) {
    const BodyKind *kind = w->bodies[i].kind;
    const FreeLoad load = free_load(&w->bodies[i], t + h / 2, y + Y_BODY * i, &w->motions[i]);
    if (kind->is_driven)
      march->pull = at_least(norm(load.acceleration), march->pull);
    m->solver.bodies[i].unhindered[0] = h * load.acceleration;
    m->solver.bodies[i].unhindered[1] = h * march_twist(kind, &w->motions[i], load.torque);
  }
  hold(w, h, gain);
  constraints_sum_totals(w, 1 / h);
  for (size_t i = 0; i < count_members(w); i++)
    march->forces[1][i] = w->loads[i][0];
  constraints_store_motions(w, y);
  drift_all(w, h / 2, y);
}
