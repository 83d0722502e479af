// Puts a stage together.
#include "physics/deformable/stage.h"

#include "physics/deformable/obstacles.h"
#include "physics/deformable/regions.h"

// The automatic contact distance is at most this share of the smallest body's size.
#define DISTANCE_SHARE 2e-3

const Param stage_obstacle_keys[] = {OBSTACLE_KEYS, {0}};

int stage_check(const StageParams *p, const char **culprit, Error *err) {
  *culprit = "dynamic_speed";
  if (p->contact.dynamic_speed < p->contact.static_speed)
    return error_set(err, "dynamic_speed (%g) must be at least static_speed (%g)",
                     p->contact.dynamic_speed, p->contact.static_speed);
  return scene_check(&p->scene, culprit, err);
}

void stage_open(MeshStage *s, const StageParams *p, size_t params_size, Arena *arena) {
  Motion *m = &s->motion;
  Nodes *n = &m->nodes;
  *s = (MeshStage){.cells = {.arena = arena}, .params = p, .fracture_time = NAN};
  *n = (Nodes){arena, .nobstacle_nodes = obstacles_count_nodes(&p->scene),
               .nbodies = p->scene.bodies.count, .work = 1};
  s->bodies = ARENA_NEW(arena, StageParams *, n->nbodies);
  bool *touches_self = ARENA_NEW(arena, bool, n->nbodies);
  for (size_t b = 0; b < n->nbodies; b++) {
    s->bodies[b] =
        memcpy(arena_alloc(arena, 1, params_size), p->scene.bodies.items[b].values, params_size);
    touches_self[b] = s->bodies[b]->self_contact;
  }
  m->collider = (Collider){n, p->contact, INFINITY, .touches_self = touches_self};
  s->sizes = ARENA_NEW(arena, double, n->nbodies);
  TouchLaw *law = &m->collider.law;
  law->static_friction = given_or(law->static_friction, given_or(law->dynamic_friction, 0));
  law->dynamic_friction = given_or(law->dynamic_friction, law->static_friction);
}

void stage_reserve(MeshStage *s, size_t body, size_t nodes, size_t spare, double size) {
  s->sizes[body] = size;
  s->motion.nodes.count += nodes;
  s->motion.nodes.capacity += nodes + spare;
  s->motion.collider.size = fmin(s->motion.collider.size, size);
}

void stage_allocate(MeshStage *s) {
  Motion *m = &s->motion;
  Nodes *n = &m->nodes;
  nodes_allocate(n);
  m->forces = ARENA_NEW(n->arena, Vec3, n->nslots);
  m->blocks = ARENA_NEW(n->arena, SymMat3, n->nslots);
  s->is_measured = ARENA_NEW(n->arena, bool, n->count);
  Collider *c = &m->collider;
  c->law.distance = given_or(c->law.distance, DISTANCE_SHARE * c->size);
  c->reach = c->inner_reach = c->range = c->law.distance;
}

void stage_place(MeshStage *s, int body, size_t first, const Vec3 *own_center, Mesh *mesh) {
  StageParams *p = s->bodies[body];
  Nodes *n = &s->motion.nodes;
  const double default_gap = p->scene.is_given ? NAN : s->motion.collider.law.distance;
  const Mat3 turn = rotation(vec3_load(p->initial_rotation));
  const Mat3 gradient =
      add(hat(vec3_load(p->initial_angular_velocity)), mat3_load(p->initial_velocity_gradient));
  Vec3 center = *own_center, *start = n->start + first;
  double lowest = INFINITY;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    start[v] = apply(turn, vec3_load(mesh->vertices[v]) - center);
    lowest = fmin(lowest, start[v][2]);
  }
  center[2] = given_or(given_or(p->initial_gap, default_gap) - lowest, center[2]);
  for (int axis = 0; axis < 3; axis++)
    center[axis] = p->initial_position[axis] = given_or(p->initial_position[axis], center[axis]);
  p->initial_gap = center[2] + lowest;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    const size_t i = first + v;
    n->now[i].v = vec3_load(p->initial_velocity) + apply(gradient, start[v]);
    n->now[i].x = start[v] += center;
    vec3_store(start[v], mesh->vertices[v]);
    n->body[i] = body;
  }
}

static void weigh_bodies(MeshStage *s) {
  Nodes *n = &s->motion.nodes;
  double *masses = ARENA_NEW(n->arena, double, n->nbodies);
  for (size_t i = 0; i < n->count; i++)
    masses[n->body[i]] += n->mass[i];
  for (size_t i = 0; i < n->count; i++) {
    const StageParams *p = s->bodies[n->body[i]];
    const Vec3 gravity = p->gravity_drive ? vec3(0, 0, 0) : vec3_load(p->gravity);
    const Vec3 force = p->applied_force_drive ? vec3(0, 0, 0) : vec3_load(p->applied_force);
    n->load[i] = n->mass[i] * (gravity + force / masses[n->body[i]]);
    n->drag[i] = n->mass[i] * p->drag_rate;
  }
  for (int b = 0; b < (int)n->nbodies; b++) {
    const DrivenLoad loads[] = {{s->bodies[b]->gravity_drive, b, .factor = 1},
                                {s->bodies[b]->applied_force_drive, b, .factor = 1 / masses[b]}};
    for (size_t k = 0; k < sizeof loads / sizeof *loads; k++)
      if (loads[k].drive)
        *LIST_PUSH(n->arena, n->driven_loads) = loads[k];
  }
}

// A smaller body meets a larger one as it would a plane. One that is wholly held is like an
// obstacle, whatever its size.
static void rank_bodies(MeshStage *s) {
  const Nodes *n = &s->motion.nodes;
  double *rank = ARENA_NEW(n->arena, double, n->nbodies);
  for (size_t b = 0; b < n->nbodies; b++)
    rank[b] = INFINITY;
  for (int i = 0; i < (int)n->count; i++)
    if (!nodes_is_held(n, i))
      rank[n->body[i]] = s->sizes[n->body[i]];
  s->motion.collider.rank = rank;
}

int stage_close(MeshStage *s, const Mesh *placed, const char **culprit, Error *err) {
  const Scene *scene = &s->params->scene;
  Collider *c = &s->motion.collider;
  weigh_bodies(s);
  cells_connect(&s->cells);
  cells_find_surface(&s->cells, 0);
  if (regions_apply(s, placed, culprit, err))
    return -1;
  obstacles_add(scene, c);
  nodes_arrange(c->nodes);
  rank_bodies(s);
  nodes_place(c->nodes, 0, c->nodes->now);
  collider_arrange(c, &s->cells, 0);
  return obstacles_check_start(scene, &s->cells, c, culprit, err);
}
