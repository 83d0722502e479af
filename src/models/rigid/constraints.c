#include "models/rigid/constraints.h"

#include "models/rigid/contacts.h"

static RigidImpulses *create(RigidWorld *w) {
  RigidImpulses *m = ARENA_NEW(w->arena, RigidImpulses, 1);
  m->solver.arena = w->arena;
  m->solver.bodies = ARENA_NEW(w->arena, ImpulseBody, w->nbodies);
  m->solver.nbodies = w->nbodies;
  m->reported[ITEM_BODY] = ARENA_NEW(w->arena, double, 3 * w->nkinds);
  m->reported[ITEM_OBSTACLE] = ARENA_NEW(w->arena, double, 3 * w->nobstacles);
  m->state = ARENA_NEW(w->arena, double, Y_BODY * w->nbodies);
  return m;
}

KERNEL RigidImpulses *constraints_load_bodies(RigidWorld *w) {
  RigidImpulses *m = w->impulses ? w->impulses : (w->impulses = create(w));
  for (size_t i = 0; i < w->nbodies; i++) {
    const BodyKind *kind = w->bodies[i].kind;
    const BodyMotion *motion = &w->motions[i];
    ImpulseBody *b = &m->solver.bodies[i];
    b->mass = kind->mass;
    b->inertia = in_world(kind, motion, kind->inertia);
    if (w->march || w->nbodies > 1) // Only sweeps need it.
      b->inverse_inertia = in_world(kind, motion, kind->inverse_inertia);
    b->motion[0] = motion->velocity;
    b->motion[1] = motion->spin;
    b->unhindered[0] = b->unhindered[1] = vec3(0, 0, 0);
  }
  return m;
}

KERNEL void constraints_place(RigidWorld *w) {
  RigidImpulses *m = w->impulses;
  LIST_RESERVE(w->arena, m->constraints, w->contacts.count);
  LIST_RESERVE(w->arena, m->all, w->contacts.count);
  m->all.count = w->contacts.count;
  FOR_EACH_PAIR (pair, w->active) {
    const ContactLaw *law = &pair->interface->law;
    double heaviest = 0;
    for (size_t i = pair->from; i < pair->from + pair->count; i++)
      heaviest = at_least(w->points.items[i].weight, heaviest);
    for (size_t i = pair->from; i < pair->from + pair->count; i++) {
      const PairPoint *at = &w->points.items[i];
      Constraint *c = m->all.items[i] = &m->constraints.items[i];
      c->bodies[0] = &m->solver.bodies[pair->first];
      c->bodies[1] = is_body(w, pair->second) ? &m->solver.bodies[pair->second] : NULL;
      c->normal = at->normal;
      c->arm[0] = at->arm[0];
      c->arm[1] = at->arm[1];
      c->drift = w->motions[pair->second].velocity;
      c->weight = heaviest > 0 ? at_least(at->weight / heaviest, 1e-6) : 1;
      c->slack = c->preload = c->impulse = 0;
      c->total = vec3(0, 0, 0);
      c->pair = pair;
      c->restitution = pair->interface->params.restitution;
      for (Channel k = 0; k < CHANNELS; k++) {
        c->discs[k].holding = law->grip[k].holding[0];
        c->discs[k].slipping = law->grip[k].slipping[0];
      }
      const double radius = w->law.has_friction[ROLLING] ? rolling_radius(w, pair, at) : 0;
      c->rolling_arm = radius * law->rolling_share[0];
      c->spinning_arm = radius * law->spinning_share[0];
    }
  }
}

KERNEL void constraints_store_motions(const RigidWorld *w, double *y) {
  for (size_t i = 0; i < w->nbodies; i++, y += Y_BODY) {
    vec3_store(w->impulses->solver.bodies[i].motion[0], y + Y_VELOCITY);
    vec3_store(w->impulses->solver.bodies[i].motion[1], y + Y_SPIN);
  }
}

KERNEL void constraints_sum_totals(RigidWorld *w, double factor) {
  for (size_t i = 0; i < count_members(w); i++)
    w->loads[i][0] = vec3(0, 0, 0);
  for (size_t i = 0; i < w->contacts.count; i++) {
    const RigidPair *pair = w->contacts.items[i].pair;
    const Vec3 force = factor * w->impulses->constraints.items[i].total;
    w->loads[pair->first][0] += force;
    w->loads[pair->second][0] -= force;
  }
}

void constraints_report(RigidWorld *w, Jump *jump) {
  double *const *reported = w->impulses->reported;
  Vec3 whole = {0};
  for (size_t k = 0; k < w->nkinds; k++) {
    Vec3 sum = {0};
    for (size_t i = 0; i < (size_t)w->kinds[k].params.count; i++) {
      sum += w->loads[w->kinds[k].first + i][0];
      jump->largest_impulse =
          at_least(norm(w->loads[w->kinds[k].first + i][0]), jump->largest_impulse);
    }
    vec3_store(sum, reported[ITEM_BODY] + 3 * k);
  }
  for (size_t i = 0; i < w->nobstacles; i++) {
    whole -= w->loads[w->nbodies + i][0];
    vec3_store(-w->loads[w->nbodies + i][0], reported[ITEM_OBSTACLE] + 3 * i);
  }
  vec3_store(whole, jump->impulse);
  jump->item_impulses[ITEM_BODY] = reported[ITEM_BODY];
  jump->item_impulses[ITEM_OBSTACLE] = reported[ITEM_OBSTACLE];
}

void constraints_close_gaps(RigidWorld *w, const ConstraintGroup *group, double *y) {
  ImpulseSolver *solver = &w->impulses->solver;
  impulses_close_gaps(solver, group);
  for (size_t i = 0; i < w->nbodies; i++)
    pose_move(&w->bodies[i], y + Y_BODY * i, solver->bodies[i].change, 1);
  world_place_bodies(w, y);
}
