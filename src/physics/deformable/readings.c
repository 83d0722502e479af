// Measures the motion, the forces and the gaps of a stage, for its outputs.
#include "physics/deformable/readings.h"

#include "physics/deformable/obstacles.h"

const Signal obstacle_signals[] = {
    {SIGNAL_OF(ItemReadings, force), VECTOR, "N", "Force on the bodies", .needs = NEEDS_CONTACT},
    {0},
};

typedef struct {
  double mass;
  Particle moment;
} MassSum;

INLINE void add_node(MassSum *sum, const Nodes *n, size_t i) {
  sum->mass += n->mass[i];
  sum->moment.x += n->mass[i] * n->now[i].x;
  sum->moment.v += n->mass[i] * n->now[i].v;
}

INLINE void store_center(const MassSum *sum, double position[3], double velocity[3]) {
  vec3_store(sum->moment.x / sum->mass, position);
  vec3_store(sum->moment.v / sum->mass, velocity);
}

// Leapfrog keeps the angular momentum of its own, lagging velocities exactly.
KERNEL static void observe_motion(MeshStage *s, double t, Readings *out) {
  const Nodes *n = &s->motion.nodes;
  MassSum all = {0}, measured = {0};
  Vec3 angular = {0}, twice_energy = {0};
  for (size_t i = 0; i < n->count; i++) {
    const Vec3 momentum = n->mass[i] * n->now[i].v;
    angular += cross(n->now[i].x, momentum);
    twice_energy += momentum * n->now[i].v;
  }
  vec3_store(angular, out->angular_momentum);
  out->kinetic_energy = given_or(out->kinetic_energy, lanes_sum(twice_energy) / 2);
  motion_catch_up(&s->motion, t);
  for (size_t i = 0; i < n->count; i++) {
    add_node(&all, n, i);
    if (s->is_measured[n->origin[i]])
      add_node(&measured, n, i);
  }
  store_center(&all, out->position, out->velocity);
  store_center(&measured, out->measured_position, out->measured_velocity);
}

KERNEL double readings_kinetic_energy(const Motion *m, double step) {
  const Nodes *n = &m->nodes;
  const Blows *b = &m->blows;
  const double steady = isinf(m->steady_step) ? step : m->steady_step;
  const double shortfall = (step * step - steady * steady) / 4;
  double twice = 0;
  for (size_t i = 0; i < n->count; i++) {
    const Vec3 v = n->now[i].v;
    twice += n->mass[i] * dot(v, v);
    if (m->step == 0 || n->inverse_mass[i] == 0)
      continue;
    Vec3 force = m->forces[i];
    if (b->place[i])
      force += b->accounts.items[b->place[i] - 1].borne;
    twice += dot(step * n->freedom[i] * v + shortfall * n->mobility[i] * force, force);
  }
  return fmax(twice / 2, 0);
}

// The nodes of a body or region, or those that are measured, or all.
typedef struct {
  const bool *is_member; // by the node that it was split from; or NULL
  int body;              // or -1
} NodeSet;

static bool holds(const Nodes *n, NodeSet set, size_t node) {
  return (!set.is_member || set.is_member[n->origin[node]]) &&
         (set.body < 0 || n->body[node] == set.body);
}

// What holds the nodes must cancel all other forces along the axes that it holds.
KERNEL static void sum_reaction(const Motion *m, NodeSet set, double reaction[3]) {
  const Nodes *n = &m->nodes;
  const Blows *b = &m->blows;
  Vec3 sum = {0};
  for (size_t h = 0; h < n->driven.count; h++) {
    const size_t i = (size_t)n->driven.items[h].node;
    if (i >= n->count || !holds(n, set, i))
      continue;
    Vec3 force = m->forces[i];
    if (b->place && b->place[i])
      force += b->accounts.items[b->place[i] - 1].force;
    sum -= n->driven.items[h].axes * force;
  }
  vec3_store(sum, reaction);
}

// Leaves the forces of contact in the accounts of the blows, and takes them out of `forces`.
KERNEL static Objection read_pressed(Motion *m, double t, unsigned needs) {
  const bool spreads = m->blows.spread > 0 && !(needs & NEEDS_IMMEDIATE);
  const Objection objection = spreads || needs & NEEDS_REACTION
                                  ? motion_find_forces(m, t)
                                  : collider_find(&m->collider, t, TOUCHES_PRESSED);
  if (objection)
    return objection;
  blows_read_pressed(&m->blows, t, spreads ? m->forces : NULL);
  const Touch *touch;
  FOR_TOUCHES(touch, &m->collider)
  for (int k = 0; k < touch->count; k++)
    m->forces[touch->nodes[k]] -= touch->weights[k] * touch->force;
  return NULL;
}

static Objection observe_forces(MeshStage *s, double t, unsigned needs, Readings *out) {
  Motion *m = &s->motion;
  const Objection objection = !m->is_marched           ? read_pressed(m, t, needs)
                              : needs & NEEDS_REACTION ? motion_find_forces(m, t)
                                                       : NULL;
  if (objection)
    return objection;
  if (m->is_marched)
    blows_read(&m->blows, t, needs & NEEDS_IMMEDIATE || m->blows.spread == 0);
  Vec3 force = {0};
  for (size_t i = 0; i < m->blows.accounts.count; i++)
    if ((size_t)m->blows.accounts.items[i].owner >= m->nodes.capacity)
      force += m->blows.accounts.items[i].force;
  vec3_store(force, out->force);
  if (needs & NEEDS_REACTION)
    sum_reaction(m, (NodeSet){s->is_measured, -1}, out->reaction_force);
  return NULL;
}

// The lips of a crack count only within their own, short reach.
static Objection observe_gap(Collider *c, double t, Readings *out) {
  const Objection objection = collider_find(c, t, TOUCHES_NEAR);
  double gap = obstacles_gap(c, t);
  const Touch *touch;
  FOR_TOUCHES(touch, c)
  if (touch->gap < (touch->reach < c->reach ? touch->reach : c->law.distance))
    gap = fmin(gap, touch->gap);
  out->gap = isinf(gap) ? c->law.distance : gap;
  return objection;
}

static Objection observe_barrier(Collider *c, double t, Readings *out) {
  const Objection objection = collider_find(c, t, TOUCHES_PRESSED);
  const Touch *touch;
  FOR_TOUCHES(touch, c)
  out->contact_energy += touch->ease * touch->energy;
  return objection;
}

Objection readings_take(MeshStage *s, double t, const double *y, unsigned needs, Readings *out) {
  Motion *m = &s->motion;
  *out = (Readings){
      .kinetic_energy = NAN, .fracture_time = s->fracture_time, .broken_count = (double)s->nbroken};
  nodes_place(&m->nodes, t, (const Particle *)y);
  Objection objection = needs & NEEDS_GAP ? observe_gap(&m->collider, t, out) : NULL;
  if (!objection && needs & NEEDS_BARRIER && !m->collider.law.is_rigid)
    objection = observe_barrier(&m->collider, t, out);
  if (!objection && needs & NEEDS_KINETIC && m->is_marched &&
      !(objection = motion_find_forces(m, t)))
    out->kinetic_energy = readings_kinetic_energy(m, m->step);
  if (!objection && needs & NEEDS_CONTACT)
    objection = observe_forces(s, t, needs, out);
  observe_motion(s, t, out);
  if (m->is_marched)
    nodes_place(&m->nodes, t, (const Particle *)y);
  return objection;
}

static const bool *members_of(MeshStage *s, size_t region) {
  Members *members = &s->members[region];
  if (!members->has_node) {
    members->has_node = ARENA_NEW(s->motion.nodes.arena, bool, s->motion.nodes.count);
    for (size_t m = 0; m < members->nodes.count; m++)
      members->has_node[members->nodes.items[m]] = true;
  }
  return members->has_node;
}

void readings_of_item(MeshStage *s, double t, const double *y, ItemKind kind, size_t index,
                      unsigned needs, ItemReadings *out) {
  Motion *m = &s->motion;
  Nodes *n = &m->nodes;
  const NodeSet set = {kind == ITEM_REGION ? members_of(s, index) : NULL,
                       kind == ITEM_BODY ? (int)index : -1};
  Vec3 force = {0};
  for (size_t i = 0; needs & NEEDS_CONTACT && i < m->blows.accounts.count; i++) {
    const size_t owner = (size_t)m->blows.accounts.items[i].owner;
    if (kind == ITEM_OBSTACLE ? owner == n->capacity + index
                              : owner < n->capacity && holds(n, set, owner))
      force += m->blows.accounts.items[i].force;
  }
  vec3_store(force, out->force);
  if (kind == ITEM_OBSTACLE)
    return;
  if (needs & NEEDS_REACTION)
    sum_reaction(m, set, out->reaction_force);
  MassSum sum = {0};
  nodes_place(n, t, (const Particle *)y);
  motion_catch_up(m, t);
  for (size_t i = 0; i < n->count; i++)
    if (holds(n, set, i))
      add_node(&sum, n, i);
  store_center(&sum, out->position, out->velocity);
  nodes_place(n, t, (const Particle *)y);
}

void readings_of_nodes(MeshStage *s, double t, const double *y, double *const *values) {
  Nodes *n = &s->motion.nodes;
  nodes_place(n, t, (const Particle *)y);
  motion_catch_up(&s->motion, t);
  for (size_t i = 0; i < n->count; i++) {
    vec3_store(n->now[i].v, values[0] + 3 * i);
    values[1][i] = n->mass[i];
  }
  nodes_place(n, t, (const Particle *)y);
}

void readings_list_diagonal(const MeshStage *s, MatrixKind kind, EntryVisitor *visit,
                            void *context) {
  const Nodes *n = &s->motion.nodes;
  for (size_t i = 0; kind != MATRIX_STIFFNESS && i < 3 * n->count; i++)
    visit(context, i, i, (kind == MATRIX_MASS ? n->mass : n->drag)[i / 3]);
}
