// Solves the contacts of an explicit step by projected Gauss-Seidel sweeps, and keeps their gaps
// open.
#include "physics/deformable/impulses.h"

enum { MAX_SWEEPS = 20, PLAIN_SHIFTS = 4, MAX_SHIFTS = 100 };
// A sweep that moves nodes by less than this share of their gaps is the last.
#define SETTLED_SHIFT 0.1

// Followers hand their weights to their leaders.
static void merge_followers(const Nodes *n, Touch *touch) {
  for (int k = 0; k < touch->count; k++) {
    touch->nodes[k] = n->leader[touch->nodes[k]];
    for (int j = 0; j < k; j++)
      if (touch->nodes[j] == touch->nodes[k]) {
        touch->weights[j] += touch->weights[k];
        touch->weights[k] = 0;
      }
  }
}

// The barrier between nearly parallel edges also turns them. That is no stiff force.
INLINE void add_twist(Motion *m, Touch *touch) {
  Vec3 twist[2];
  touch->energy = barrier_respond(&m->collider.law, touch->reach, touch->reach - touch->gap).energy;
  touch_twist(touch, m->nodes.now, twist);
  for (int k = 0; k < 4; k++)
    m->forces[m->nodes.leader[touch->nodes[k]]] += (k % 2 ? -1.0 : 1.0) * twist[k / 2];
}

KERNEL void contacts_open(Motion *m) {
  const bool is_rigid = m->collider.law.is_rigid;
  if (is_rigid && !m->nodes.followers.count)
    return;
  Touch *touch;
  FOR_TOUCHES(touch, &m->collider) {
    if (!is_rigid && touch->ease_slope > 0)
      add_twist(m, touch);
    if (m->nodes.followers.count)
      merge_followers(&m->nodes, touch);
  }
}

// Each contact starts from what it bore in the last step. So a steady load need not be found again,
// and what one step leaves unsettled the next takes up: nothing creeps.
KERNEL void contacts_solve(Motion *m, const Leapfrog *leap) {
  const Nodes *n = &m->nodes;
  const Collider *c = &m->collider;
  const TouchLaw law = c->law;
  Touch *touch;
  FOR_TOUCHES(touch, c) {
    touch_prepare(touch, &law, leap, n->mobility, c->accepted);
    const Vec3 guess = leap->kick * recall_find(&c->recall, touch, false);
    const double load = dot(guess, touch->normal);
    touch->load = load > 0 ? load : 0;
    touch->force = touch->load * touch->normal;
    if (load > 0 && touch_has_friction(&law))
      touch->force = guess;
    if (load > 0)
      touch_kick(touch, touch->force, n->mobility, n->now);
  }
  const double settled = m->velocity_tolerance * m->velocity_tolerance;
  bool is_settled = false;
  for (int sweep = 0; sweep < MAX_SWEEPS && !is_settled; sweep++) {
    is_settled = true;
    FOR_TOUCHES(touch, c) {
      const Vec3 change = touch->mobility * touch_correct(touch, &law, leap, n->mobility, n->now);
      is_settled &= dot(change, change) < settled;
    }
  }
}

KERNEL bool contacts_keep_gaps(Motion *m, double step, double share) {
  const Nodes *n = &m->nodes;
  double ignored = 0;
  for (int sweep = 0; sweep < MAX_SHIFTS; sweep++) {
    const Touch *touch;
    // In a wedge, plain shifts creep to and fro; reflections soon get out (Motzkin and Schoenberg).
    const double excess = sweep < PLAIN_SHIFTS ? 1 : 2;
    double most = 0, narrowest = INFINITY;
    bool is_settled = true;
    FOR_TOUCHES(touch, &m->collider) {
      const double lack = touch->reach - touch->gap;
      const double spare = m->reopened_gap > touch->gap ? m->reopened_gap - touch->gap : 0;
      const double most_opened = spare < touch->gap ? spare : touch->gap;
      const double wanted = lack < 0 ? lack : share * (lack < most_opened ? lack : most_opened);
      const double shift =
          wanted - dot(touch_shift(touch, m->collider.accepted, n->now, step), touch->normal);
      narrowest = touch->gap < narrowest ? touch->gap : narrowest;
      if (shift <= ignored * touch->gap || touch->mobility == 0)
        continue;
      most = shift > most ? shift : most;
      is_settled &= shift < SETTLED_SHIFT * touch->gap;
      const Vec3 push = excess * shift / touch->mobility * touch->normal;
      for (int k = 0; k < touch->count; k++)
        n->now[touch->nodes[k]].x += touch->weights[k] * n->mobility[touch->nodes[k]] * push;
    }
    if (most < 2 * SETTLED_SHIFT * narrowest)
      return true;
    if (is_settled) // a shift that is small for its own gap may still close a narrower one
      ignored = SETTLED_SHIFT;
  }
  return false;
}

KERNEL void contacts_close(Motion *m, const Leapfrog *leap) {
  Collider *c = &m->collider;
  const double per_kick = 1 / leap->kick;
  Touch *touch;
  FOR_TOUCHES(touch, c)
  touch->force *= per_kick;
  blows_enter(&m->blows, leap->step, leap->kick);
  recall_clear(&c->recall, m->nodes.arena, m->nodes.nslots);
  FOR_TOUCHES(touch, c)
  if (touch->load > 0)
    recall_add(&c->recall, m->nodes.arena, touch, touch->force);
}
