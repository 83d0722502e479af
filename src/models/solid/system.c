#include "models/solid/system.h"

#include "models/solid/fracture.h"
#include "stage/obstacles.h"

enum { NODE_WORK = 3 };        // in nodes of springs
#define MAX_POISSON_RATIO 0.45 // above it, linear tetrahedra lock
// Automatic values.
#define STEPS_PER_DISTANCE 8.0 // explicit steps, at the typical speed
#define LEAST_DISTANCE 1e-5    // of the smallest body
#define MOST_DISTANCE 0.05     // likewise
#define LEAST_STRETCH 1e-7     // likewise; a finer tolerance would drown in rounding
#define BARRIER_DEPTH 0.5      // of an element's compression, under the typical stress
#define STIFFEST_BARRIER 100.0 // times an element
#define DROP_SHARE 0.01        // of the height of a fall, that contact may take from it
#define LEAST_HELD_SHARE 0.05  // of the distance of contact, for the sake of that
#define REOPENED_SHARE 0.1     // of the gap that impulses hold
#define NARROW_START 0.25      // of the distance that a barrier would like

static const SolidParams *body_of(const System *s, size_t body) {
  return (const SolidParams *)s->stage.bodies[body];
}

static int create_mesh(const SolidParams *p, Arena *arena, Mesh *mesh, Error *err) {
  if (p->volume.shape != SHAPE_MESH)
    return volume_create(&p->volume, arena, mesh, err);
  const Mesh *file = p->mesh;
  *mesh = *file;
  mesh->vertices = arena_alloc(arena, mesh->nvertices, sizeof *mesh->vertices);
  for (size_t v = 0; v < mesh->nvertices; v++)
    vec3_store(p->mesh_scale * vec3_load(file->vertices[v]), mesh->vertices[v]);
  return 0;
}

static double size_of(const Mesh *mesh) {
  Box box = box_around(vec3_load(*mesh->vertices), 0);
  for (size_t v = 1; v < mesh->nvertices; v++)
    box = box_union(box, box_around(vec3_load(mesh->vertices[v]), 0));
  return lanes_greatest(box.high - box.low);
}

static Stuff stuff_of(const SolidParams *p) {
  const Material material = {p->young_modulus, p->poisson_ratio,
                             given_or(p->yield_stress, INFINITY), p->hardening,
                             .tensile_strength = given_or(p->tensile_strength, INFINITY)};
  return (Stuff){material, p->density, given_or(p->separation_threshold, INFINITY),
                 p->viscosity / j2_shear_modulus(&material)};
}

static int add_body(System *s, int body, size_t first, Mesh *mesh, Error *err) {
  const double *masses = s->stage.motion.nodes.mass + first;
  elements_add(&s->elements, body, (int)first, mesh);
  Vec3 center = {0};
  double mass = 0;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    if (!isnormal(masses[v]) || masses[v] < 0)
      return error_set(err, "the masses of its nodes are beyond the range of numbers");
    center += masses[v] * vec3_load(mesh->vertices[v]);
    mass += masses[v];
  }
  center *= body_of(s, (size_t)body)->volume.shape == SHAPE_MESH ? 1 / mass : 0;
  stage_place(&s->stage, body, first, &center, mass, mesh);
  return 0;
}

static bool is_loaded(const void *values) {
  const SolidRegion *region = values;
  return region->pressure != 0 || norm(vec3_load(region->common.force)) > 0;
}

static double pressure_of(const Stage *stage, size_t region) {
  return ((const SolidRegion *)stage->params->scene.regions.items[region].values)->pressure;
}

static int check_pressures(const Stage *stage, const char **culprit, Error *err) {
  const SceneList regions = stage->params->scene.regions;
  for (size_t r = 0; r < regions.count; r++) {
    *culprit = regions.items[r].key;
    if (pressure_of(stage, r) != 0 && !stage->members[r].faces.count)
      return error_set(err, "region '%s' has a pressure, but holds no whole triangle",
                       regions.items[r].name);
  }
  return 0;
}

static int add_bodies(System *s, const Scene *scene, Arena *scratch, const char **culprit,
                      Error *err) {
  const SceneItem *items = scene->bodies.items;
  Stuff *stuff = ARENA_NEW(s->stage.cells.arena, Stuff, scene->bodies.count);
  Mesh *meshes = ARENA_NEW(scratch, Mesh, scene->bodies.count);
  s->elements = (Elements){&s->stage, .stuff = stuff};
  for (size_t b = 0; b < scene->bodies.count; b++) {
    *culprit = scene->is_given ? items[b].key : "resolution";
    if (create_mesh(body_of(s, b), scratch, &meshes[b], err))
      return error_prefix(err, "body '%s'", items[b].name);
    stuff[b] = stuff_of(body_of(s, b));
    const size_t count = meshes[b].nvertices;
    stage_reserve(&s->stage, count, can_break(&stuff[b]) ? 4 * meshes[b].ntetrahedra - count : 0,
                  size_of(&meshes[b]));
  }
  stage_allocate(&s->stage);
  for (size_t b = 0, first = 0; b < scene->bodies.count; first += meshes[b++].nvertices) {
    *culprit = items[b].key;
    if (add_body(s, (int)b, first, &meshes[b], err))
      return error_prefix(err, "body '%s'", items[b].name);
  }
  return stage_close(&s->stage, meshes, culprit, err) ? -1
                                                      : check_pressures(&s->stage, culprit, err);
}

static int assemble(System *s, const SolidParams *p, Arena *arena, const char **culprit,
                    Error *err) {
  Arena scratch = {0};
  stage_open(&s->stage, &p->common, sizeof *p, arena);
  s->stage.is_loaded = is_loaded;
  s->stage.motion.bears_loads = true;
  s->stage.motion.nodes.work = NODE_WORK;
  const int status = add_bodies(s, &p->common.scene, &scratch, culprit, err);
  arena_free(&scratch);
  return status;
}

int solid_inspect(const void *params, const char **culprit, Error *err) {
  Arena scratch = {0};
  const int status = assemble(ARENA_NEW(&scratch, System, 1), params, &scratch, culprit, err);
  arena_free(&scratch);
  return status;
}

bool solid_is_large(const void *params) {
  const SceneList bodies = ((const StageParams *)params)->scene.bodies;
  Arena scratch = {0};
  size_t count = 0;
  for (size_t b = 0; b < bodies.count; b++) {
    Mesh mesh;
    count +=
        create_mesh(bodies.items[b].values, &scratch, &mesh, &(Error){""}) ? 0 : mesh.nvertices;
  }
  arena_free(&scratch);
  return NODE_WORK * count >= LARGE_SCENE_NODES;
}

// The least gap between different things as they start, as far as it is known.
static double least_gap(const Collider *c) {
  double gap = obstacles_gap(c, 0);
  const Touch *touch;
  FOR_TOUCHES(touch, c)
  if (touch->count == 1 || c->nodes->body[touch->nodes[0]] != c->nodes->body[touch->nodes[3]])
    gap = fmin(gap, touch->gap);
  return gap;
}

static double explicit_step(const System *s) {
  return 2 / sqrt(s->elements.totals.stiffness);
}

// Stiff bodies deform so little that a share of their size is too coarse a distance of contact.
static double distance_for(const System *s, double speed) {
  const Collider *c = &s->stage.motion.collider;
  const double step = explicit_step(s);
  return fmin(c->law.distance, fmax(STEPS_PER_DISTANCE * speed * step, LEAST_DISTANCE * c->size));
}

// A lone body whose height is not given starts on the plane, or a step above it if it is coming
// down: the first kick is half as long, and would double the force of the blow.
static void set_down(Stage *stage, double gap) {
  Nodes *n = &stage->motion.nodes;
  const double shift = gap - stage->bodies[0]->initial_gap;
  for (size_t i = 0; i < n->count; i++)
    n->now[i].x[2] = n->start[i][2] += shift;
  stage->bodies[0]->initial_position[2] += shift;
  stage->bodies[0]->initial_gap = gap;
}

// At high speeds a step goes further than that distance. Steps that are halved again and again gain
// energy, so impulses get a longer one, and hold the same gap.
static void look_ahead(System *s, double speed) {
  Collider *c = &s->stage.motion.collider;
  const double way = STEPS_PER_DISTANCE / 2 * speed * explicit_step(s);
  const double distance = fmax(c->law.distance, fmin(way, MOST_DISTANCE * c->size));
  c->held_share *= c->law.distance / distance;
  c->law.distance = distance;
}

// Contact must not press at the start, nor cut a fall short. Impulses then hold a narrower gap but
// look as far ahead, since a step that has to be halved makes a spike of force.
static void fit_contact(System *s, double speed, double gap) {
  Stage *stage = &s->stage;
  Collider *c = &stage->motion.collider;
  const StageParams *p = stage->params;
  const bool is_automatic = isnan(p->contact.distance), falls = stage_acceleration(stage) > 0;
  const double closest = distance_for(s, speed);
  if (is_automatic)
    c->law.distance = distance_for(s, fmax(speed, stage_typical_speed(stage)));
  if (!p->scene.is_given && isnan(p->initial_gap) && isnan(p->initial_position[2])) {
    const double approach = fmax(-stage->bodies[0]->initial_velocity[2], 0) * explicit_step(s);
    set_down(stage, c->held_share * c->law.distance + approach);
  } else if (stage->motion.uses_impulses) {
    const double share = gap / c->law.distance;
    c->held_share = fmin(c->held_share, share);
    if (is_automatic && falls)
      c->held_share = fmin(c->held_share, fmax(DROP_SHARE * share, LEAST_HELD_SHARE));
  } else if (is_automatic) {
    c->law.distance = fmin(fmin(c->law.distance, gap), fmax(closest, DROP_SHARE * gap));
    stage->warnings |= gap < NARROW_START * closest ? WARN_NARROW_START : 0;
  } else if (gap < c->law.distance) {
    stage->warnings |= WARN_NARROW_START;
  }
  if (is_automatic && stage->motion.uses_impulses)
    look_ahead(s, speed);
  stage->motion.reopened_gap = REOPENED_SHARE * c->held_share * c->law.distance;
  collider_accept(c, 0);
  c->has_searched = false;
  collider_find(c, 0, false);
}

// Speeds and strains go together, by the speed of waves.
static Typical find_typical(const System *s, double speed) {
  const Elements *e = &s->elements;
  const Collider *c = &s->stage.motion.collider;
  double wave_speed = 0, modulus = 0, limit = INFINITY, pressure = 0;
  const double edge = cbrt(6 * e->totals.volume / (double)s->stage.cells.all.count);
  for (const Stuff *stuff = e->stuff; stuff < e->stuff + c->nodes->nbodies; stuff++) {
    const Material *m = &stuff->material;
    const double strength = fmin(m->tensile_strength, stuff->separation_threshold / (edge * edge));
    modulus = fmax(modulus, m->young_modulus);
    wave_speed = fmax(wave_speed, sqrt(m->young_modulus / stuff->density));
    limit = fmin(limit, fmin(m->yield_stress, strength) / m->young_modulus);
  }
  for (size_t i = 0; i < e->pressures.count; i++)
    pressure = fmax(pressure, fabs(e->pressures.items[i].pressure));
  speed = fmax(speed, stage_acceleration(&s->stage) * c->size / wave_speed);
  speed = fmax(speed, pressure / modulus * wave_speed);
  speed = speed > 0 ? speed : 1;
  const double strain = speed / wave_speed;
  // The barrier's force is about 3 stiffness depth^2 / distance.
  const double stiffness = modulus * c->law.distance / (3 * BARRIER_DEPTH * BARRIER_DEPTH * strain);
  return (Typical){speed, c->size * fmax(fmin(strain, limit), LEAST_STRETCH),
                   fmin(stiffness, STIFFEST_BARRIER * modulus * edge)};
}

// That of the start, or of a fall onto whatever is nearest.
static double striking_speed(const Stage *stage, double gap) {
  const Collider *c = &stage->motion.collider;
  const double drop = c->nodes->nbodies > 1 ? fmin(gap, c->size) : isinf(gap) ? 0 : gap;
  return fmax(stage_given_speed(stage), sqrt(2 * stage_acceleration(stage) * drop));
}

void *solid_create(void *params, double rtol, Arena *arena, Layout *layout) {
  System *s = ARENA_NEW(arena, System, 1);
  Stage *stage = &s->stage;
  Elements *e = &s->elements;
  assemble(s, params, arena, &(const char *){NULL}, &(Error){""}); // it has been inspected
  elements_allocate(e);
  for (size_t r = 0; r < stage->params->scene.regions.count; r++)
    for (size_t f = 0; pressure_of(stage, r) != 0 && f < stage->members[r].faces.count; f++)
      elements_press(e, &stage->members[r].faces.items[f], pressure_of(stage, r));
  elements_arrange(e);
  elements_evaluate(e);
  stage->motion.interior = elements_interior(e);
  s->rtol = rtol;
  s->spare_state = ARENA_NEW(arena, Particle, stage->motion.nodes.capacity);
  for (size_t b = 0; b < stage->motion.nodes.nbodies; b++) {
    if (body_of(s, b)->poisson_ratio > MAX_POISSON_RATIO)
      stage->warnings |= WARN_INCOMPRESSIBLE;
    if (!s->fracture && can_break(&e->stuff[b]))
      s->fracture = fracture_create(e);
  }
  const double gap = least_gap(&stage->motion.collider), speed = striking_speed(stage, gap);
  fit_contact(s, find_typical(s, speed).speed, gap);
  stage_complete(stage, find_typical(s, speed), rtol, layout, params, sizeof(SolidParams));
  layout->nguards = s->fracture != NULL;
  layout->has_whole_steps = layout->is_marched;
  return s;
}
