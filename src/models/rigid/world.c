#include "models/rigid/world.h"

#include "models/rigid/contacts.h"
#include "models/rigid/equilibrium.h"
#include "models/rigid/march.h"
#include "models/rigid/material.h"
#include "models/rigid/placement.h"
#include "models/rigid/stepping.h"

#include <float.h>

// Where a body may wedge, the rounding of its impulses would keep the steps tiny. The tolerance of
// events is then looser by this factor.
#define COARSENING 1000.0
#define FINEST_SKIN 1e-7 // Of the size, under impulses.
// Room for springs, in contacts: for each body, beside its corners.
enum { SPARE_CONTACTS = 32 };

static void add_bodies(RigidWorld *w, const SceneList *list) {
  w->nkinds = list->count;
  w->kinds = ARENA_NEW(w->arena, BodyKind, w->nkinds);
  w->size = INFINITY;
  for (size_t k = 0; k < w->nkinds; k++) {
    BodyKind *kind = &w->kinds[k];
    body_kind_create(kind, &list->items[k], w->arena);
    kind->first = w->nbodies;
    w->nbodies += (size_t)kind->params.count;
    w->size = fmin(w->size, kind->shape.size);
    w->largest_size = fmax(w->largest_size, kind->shape.size);
    w->has_drives |= kind->is_driven;
  }
  w->bodies = ARENA_NEW(w->arena, RigidBody, w->nbodies);
  for (const BodyKind *kind = w->kinds; kind < w->kinds + w->nkinds; kind++)
    for (int i = 0; i < kind->params.count; i++)
      w->bodies[kind->first + (size_t)i].kind = kind;
}

// The parameter `obstacle` makes a mesh of the one obstacle that a study without a scene has.
static void add_obstacle(RigidWorld *w, const RigidParams *p, size_t index, double last_time) {
  RigidObstacle *o = &w->obstacles[index];
  o->item = &p->scene.obstacles.items[index];
  o->keys = *(const RigidObstacleKeys *)o->item->values;
  ObstacleKeys *form = &o->keys.form;
  if (p->support == SUPPORT_MESH) {
    form->shape = OBSTACLE_MESH;
    form->mesh = p->obstacle;
    form->mesh_scale = p->mesh_scale;
  }
  o->shape = form->shape == OBSTACLE_PLANE    ? shape_plane(form->normal)
             : form->shape == OBSTACLE_SPHERE ? shape_sphere(form->radius)
                                              : shape_sheet(form->mesh, form->mesh_scale);
  o->moves = obstacle_moves(form);
  if (o->moves)
    o->bounds = obstacle_bounds(form, 0, last_time);
  w->has_drives |= o->moves;
  const Vec3 centre = vec3_load(form->center);
  w->motions[w->nbodies + index].datum = centre;
  // The rounding of the time moves an obstacle too.
  w->extent = fmax(w->extent, norm(centre) + o->shape.size + o->bounds.rate * last_time);
}

void world_place_obstacles(RigidWorld *w, double t, double lead) {
  for (size_t i = 0; i < w->nobstacles; i++) {
    RigidObstacle *o = &w->obstacles[i];
    if (!o->moves)
      continue;
    const ObstacleMotion now = obstacle_motion(&o->keys.form, t);
    BodyMotion *motion = &w->motions[w->nbodies + i];
    o->acceleration = vec3_load(now.acceleration);
    motion->position = vec3_load(now.center) - motion->datum + lead * vec3_load(now.velocity);
    motion->velocity = vec3_load(now.velocity) + lead * o->acceleration;
  }
}

static void set_length_tolerances(RigidWorld *w) {
  const double usable = fmin(fmax(10 * w->rtol, 1e-12), 1e-6), rounding = DBL_EPSILON * w->extent;
  // Points within the skin share an impact. Were it finer, the solver's error would decide which.
  const double skin = has_impulses(w) ? fmax(10 * usable, FINEST_SKIN) : 10 * usable;
  const ContactParams *law = &w->kinds->params.contact;
  double roughness = 0;
  for (size_t k = 0; k < w->nkinds; k++)
    roughness = fmax(roughness, w->kinds[k].shape.roughness);
  w->tolerance.pair = (PairTolerances){
      .blur = 4 * (DBL_EPSILON * (w->is_level ? w->kinds->swing : w->largest_size) + rounding),
      .graze = usable * w->size + 8 * rounding,
      .skin = skin * w->size + 100 * rounding + 2 * roughness,
      .rtol = usable,
      .exponent = has_impulses(w) ? 0 : law->stiffness_exponent,
      .is_stepped = w->tolerance.pair.is_stepped};
}

// Bounces slower than `dead` would rise by less than the tolerance of a position.
static void set_typical_speeds(RigidWorld *w) {
  for (size_t i = 0; i < w->nbodies; i++) {
    const BodyKind *kind = w->bodies[i].kind;
    const BodyMotion *start = &w->motions[i];
    const double size = kind->shape.size, height = placement_height(w, (int)i, SHAPE_PLANE);
    w->gravity = fmax(w->gravity, kind->most_pull);
    w->speed = fmax(fmax(w->speed, sqrt(kind->most_pull * fmax(size, 2 * height))),
                    fmax(norm(start->velocity), size * norm(start->spin)));
  }
  for (const RigidObstacle *o = w->obstacles; o < w->obstacles + w->nobstacles; o++) {
    w->speed = fmax(w->speed, o->bounds.rate);
    w->gravity = fmax(w->gravity, o->bounds.acceleration);
  }
  if (w->speed == 0)
    w->speed = 1e-2 * sqrt(STANDARD_GRAVITY * w->size);
  const double of_speeds = fmax(w->tolerance.pair.rtol, 1e-10); // Contacts give at finer speeds.
  w->tolerance.still = 100 * of_speeds * w->speed;
  w->tolerance.dead = 0.1 * sqrt(of_speeds) * w->speed;
}

RigidWorld *world_arrange(const RigidParams *p, double rtol, double last_time, Arena *arena) {
  RigidWorld *w = ARENA_NEW(arena, RigidWorld, 1);
  w->arena = arena;
  w->rtol = rtol;
  w->has_scene = p->scene.is_given;
  add_bodies(w, &p->scene.bodies);
  w->nobstacles = p->scene.obstacles.count;
  w->obstacles = ARENA_NEW(arena, RigidObstacle, w->nobstacles);
  w->motions = ARENA_NEW(arena, BodyMotion, count_members(w));
  w->loads = arena_alloc(arena, count_members(w), sizeof *w->loads);
  for (size_t i = 0; i < count_members(w); i++)
    w->motions[i].rotation = isotropic(1);
  for (size_t i = 0; i < w->nobstacles; i++)
    add_obstacle(w, p, i, last_time);
  world_place_obstacles(w, 0, 0);
  w->is_level = count_members(w) == 2 && w->nobstacles == 1 && w->extent == 0 &&
                !w->obstacles->moves && w->obstacles->shape.kind == SHAPE_PLANE &&
                w->obstacles->shape.normal[2] == 1;
  w->is_ball = w->is_level && w->kinds->is_uniform_sphere;
  set_length_tolerances(w);
  w->start = ARENA_NEW(arena, double, Y_BODY * w->nbodies);
  placement_make(w);
  set_typical_speeds(w);
  return w;
}

// Of a body at rest on one point. Under a routine it is known only if a body starts so.
static double resting_overlap(const RigidWorld *w) {
  double least = INFINITY;
  FOR_EACH_PAIR (pair, w->pairs) {
    const ContactParams *p = &pair->interface->params;
    const double weight = pair->interface->mass * w->gravity;
    const double overlap = p->law < LAW_IMPULSE
                               ? pow(weight / p->stiffness, 1 / p->stiffness_exponent)
                           : p->law == LAW_USER ? -pair_gap(PLACED(w, pair))
                                                : 0;
    least = overlap > w->tolerance.pair.blur ? fmin(least, overlap) : least;
  }
  return least;
}

// Overlaps, and what impacts do to a velocity, are small beside a body's size and speed. But the
// rounding of an overlap makes the body vibrate, and no tolerance may be finer than that.
static void set_scales(RigidWorld *w) {
  const double overlap = resting_overlap(w), blur = w->tolerance.pair.blur;
  const double noise = blur * sqrt(w->gravity / overlap);
  const double slow = fmax(1e-2 * w->speed, 10 * noise / fmax(w->rtol, 1e-13));
  const double detail = fmin(1e3 * overlap / w->size, 1);
  const size_t nshared = Y_BODY * w->nbodies;
  for (size_t i = 0; i < nshared; i++) {
    const size_t k = i % Y_BODY;
    const double size = w->bodies[i / Y_BODY].kind->shape.size;
    w->scale[i] = k < Y_ROTATION   ? 0.1 * size
                  : k < Y_VELOCITY ? 1
                  : k < Y_SPIN     ? slow
                                   : slow / size;
  }
  const double of_springs = fmax(1e-3 * w->size, 10 * blur / w->rtol);
  for (size_t i = nshared; i < w->layout->max_state; i++)
    w->scale[i] = of_springs;
  w->tolerance.tremor = fmax(300 * w->rtol, 1e-6 * sqrt(detail)) * slow; // Wide for a Jacobian too.
  w->layout->finest_detail = detail;
  w->layout->kink_noise = w->tolerance.pair.graze / 100 + 10 * blur;
}

static double extent_of_pairs(const RigidWorld *w, const RigidPairs *pairs) {
  double extent = 0;
  FOR_EACH_PAIR (pair, *pairs)
    if (pair->count || pair_is_near(w, pair, w->size))
      extent = at_least(norm(place_of(&w->motions[pair->first])), extent);
  return extent;
}

double world_extent_guard(const RigidWorld *w) {
  return w->is_level ? INFINITY
                     : 4 * (w->extent + w->largest_size) - extent_of_pairs(w, &w->active);
}

void world_follow_extent(RigidWorld *w) {
  const double extent = w->is_level ? 0 : extent_of_pairs(w, &w->pairs);
  if (extent <= 1.5 * (w->extent + w->largest_size))
    return;
  w->extent = extent;
  set_length_tolerances(w);
  FOR_EACH_PAIR (pair, w->pairs) {
    const bool is_hertzian = pair->interface->tolerance.is_hertzian;
    pair->interface->tolerance = w->tolerance.pair;
    pair->interface->tolerance.is_hertzian = is_hertzian;
  }
  if (w->scale)
    set_scales(w);
}

// The axis about which a sphere spins at the start, or will come to roll on level ground.
static Vec3 roll_axis(const BodyKind *kind, const BodyMotion *start) {
  const Vec3 up = vec3(0, 0, 1);
  const Vec3 axes[] = {start->spin, cross(up, kind->load.acceleration), cross(up, start->velocity),
                       vec3(0, 1, 0)};
  const Vec3 *axis = axes;
  while (norm(*axis) == 0)
    axis++;
  return kind->is_uniform_sphere / norm(*axis) * *axis;
}

static void coarsen(RigidWorld *w) {
  if (!may_wedge(w))
    return;
  w->rtol *= w->layout->coarsening = COARSENING;
  set_length_tolerances(w);
  set_typical_speeds(w);
}

static void prepare_events(RigidWorld *w) {
  coarsen(w);
  for (size_t i = 0; i < w->nbodies; i++) {
    w->bodies[i].roll_axis = roll_axis(w->bodies[i].kind, &w->motions[i]);
    w->capacity += w->bodies[i].kind->shape.corners.count + SPARE_CONTACTS;
  }
  for (size_t i = 0; i < w->nobstacles; i++)
    w->capacity += w->obstacles[i].shape.kind == SHAPE_SHEET ? MAX_MESH_CONTACTS : 0;
  w->width = 3 * (size_t)(w->law.has_spring[SLIDING] + w->law.has_spring[ROLLING]);
  for (int first = 0; is_body(w, first); first++)
    for (int second = first + 1; (size_t)second < count_members(w); second++)
      *LIST_PUSH(w->arena, w->pairs) = contacts_pair_up(w, NULL, first, second);
  world_follow_extent(w);
  if (!has_impulses(w))
    equilibrium_find(w, w->start);

  Layout *layout = w->layout;
  layout->form = has_impulses(w) ? FORM_STEPPED : FORM_ODE;
  layout->nstate = layout->nshared = Y_BODY * w->nbodies;
  layout->nlocal = w->width;
  layout->max_state = layout->nstate + w->capacity * w->width;
  layout->scale = w->scale = ARENA_NEW(w->arena, double, layout->max_state);
  layout->resolution = !has_impulses(w)         ? 0
                       : layout->coarsening > 0 ? 10 * w->tolerance.pair.rtol
                                                : FINEST_SKIN;
  world_place_bodies(w, w->start);
  set_scales(w);
}

static void report(RigidWorld *w) {
  const RigidParams *first = &w->kinds->params;
  RigidParams *p = w->reported;
  const Vec3 centre = w->motions->datum + vec3_load(w->start + Y_POSITION);
  const Vec3 down = -quaternion_rotation(w->start).row[2];
  p->mass = given_or(p->mass, first->mass);
  for (int k = 0; k < 3; k++) {
    p->moment_of_inertia[k] = given_or(p->moment_of_inertia[k], first->moment_of_inertia[k]);
    p->initial_position[k] =
        given_or(p->initial_position[k], k < 2 ? first->initial_position[k] : centre[k]);
    p->spacing[k] = given_or(p->spacing[k], first->spacing[k]);
  }
  p->initial_gap =
      given_or(p->initial_gap, w->start[Y_POSITION + 2] +
                                   (w->motions->datum[2] - shape_extent(&w->kinds->shape, &down)));
  p->lattice_x = given_or(p->lattice_x, first->lattice_x);
  p->lattice_y = given_or(p->lattice_y, first->lattice_y);
  p->scatter = given_or(p->scatter, first->scatter);
  material_report(w, &p->contact);
}

void *rigid_create(void *params, double rtol, Arena *arena, Layout *layout) {
  RigidParams *p = params;
  RigidWorld *w = world_arrange(p, rtol, layout->last_time, arena);
  w->reported = p;
  w->layout = layout;
  layout->nguards = GUARDS;
  layout->has_mixed_signals = w->nbodies > 1;
  stepping_choose(w);
  material_prepare(w);
  if (w->tolerance.pair.is_stepped)
    march_prepare(w);
  else
    prepare_events(w);
  report(w);
  return w;
}

void rigid_start(void *self, double *y) {
  const RigidWorld *w = self;
  memcpy(y, w->start, Y_BODY * w->nbodies * sizeof *y);
  if (w->memory.count && !w->march)
    memcpy(y + Y_BODY * w->nbodies, w->memory.items, w->memory.count * sizeof *y);
}
