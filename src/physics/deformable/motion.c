// The right-hand side of the equations of motion, and what is done when a step is accepted.
#include "physics/deformable/motion.h"

#include "physics/deformable/driven_loads.h"

#define KEPT_GAP 0.1 // A step must leave this share of each gap.

typedef struct {
  Motion *motion;
  double t;
  Particle *rates;
} Task;

KERNEL static void add_forces(void *context, const Share *share) {
  const Task *task = context;
  const Motion *m = task->motion;
  const Nodes *n = &m->nodes;
  Vec3 *forces = m->forces;
  for (size_t i = share->first; i < share->end; i++)
    forces[i] = n->load[i] - n->drag[i] * n->now[i].v;
  m->interior.add_forces(m->interior.self, share, task->t, forces);
  for (size_t c = 0; !m->is_marched && c < m->collider.chunks.count; c++) {
    const PairChunk *chunk = &m->collider.chunks.items[c];
    for (size_t i = 0, count = chunk_touches(chunk, share); i < count; i++) {
      const Touch *touch = &chunk->touches.items[i];
      for (int k = 0; k < touch->count; k++)
        forces[share_slot(share, touch->nodes[k])] += touch->weights[k] * touch->force;
      if (touch->ease_slope == 0)
        continue;
      Vec3 twist[2];
      touch_twist(touch, n->now, twist);
      for (int k = 0; k < 4; k++)
        forces[share_slot(share, touch->nodes[k])] += (k % 2 ? -1.0 : 1.0) * twist[k / 2];
    }
  }
}

Objection motion_find_forces(Motion *m, double t) {
  Objection objection = m->is_marched ? NULL : collider_find(&m->collider, t, TOUCHES_PRESSED);
  if (!objection && m->interior.respond)
    objection = m->interior.respond(m->interior.self, t);
  if (objection)
    return objection;
  nodes_each(&m->nodes, add_forces, &(Task){m, t, NULL});
  driven_loads_add(&m->nodes, t, m->forces);
  nodes_fold(&m->nodes, m->forces);
  return NULL;
}

KERNEL static void write_rates(void *context, const Share *share) {
  const Task *task = context;
  const Nodes *n = &task->motion->nodes;
  for (size_t i = share->first; i < share->end; i++) {
    const double is_free = n->inverse_mass[i] > 0;
    task->rates[i] =
        (Particle){is_free * n->freedom[i] * n->now[i].v, n->mobility[i] * task->motion->forces[i]};
  }
}

Objection motion_rate(void *self, double t, const double *y, double *ydot) {
  Motion *m = self;
  nodes_place(&m->nodes, t, (const Particle *)y);
  const Objection objection = motion_find_forces(m, t);
  if (!objection)
    nodes_each(&m->nodes, write_rates, &(Task){m, t, (Particle *)ydot});
  return objection;
}

// The touches are those of Newton's last iterate, which is as near to the end as the tolerance.
KERNEL void motion_conclude(Motion *m, double t, const double *y) {
  Collider *c = &m->collider;
  const double step = t - c->accepted_time;
  if (step <= 0 || !(touch_has_friction(&c->law) || m->blows.spread > 0))
    return;
  nodes_place(&m->nodes, t, (const Particle *)y);
  if (m->blows.spread > 0)
    blows_enter(&m->blows, step, step);
  if (!touch_has_friction(&c->law))
    return;
  recall_clear(&m->next_recall, m->nodes.arena, m->nodes.nslots);
  Touch *touch;
  FOR_TOUCHES(touch, c) {
    touch_stick(touch, &c->law, collider_slip(c, touch, t));
    recall_add(&m->next_recall, m->nodes.arena, touch, touch->stuck);
  }
  m->has_next_recall = true;
}

void motion_commit(void *self, double t, const double *y) {
  Motion *m = self;
  if (m->has_next_recall) {
    const Recall spare = m->collider.recall;
    m->collider.recall = m->next_recall;
    m->next_recall = spare;
    m->has_next_recall = false;
  }
  nodes_place(&m->nodes, t, (const Particle *)y);
  collider_accept(&m->collider, t);
  m->earlier_step = m->step;
  if (m->interior.commit)
    m->interior.commit(m->interior.self, t);
}

Objection motion_veto(void *self, double t, const double *y) {
  Motion *m = self;
  nodes_place(&m->nodes, t, (const Particle *)y);
  const Objection objection = collider_sweep(&m->collider, t, KEPT_GAP);
  if (objection || !m->interior.veto)
    return objection;
  return m->interior.veto(m->interior.self, m->collider.accepted, t, m->position_tolerance);
}
