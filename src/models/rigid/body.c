#include "models/rigid/body.h"

#include "models/rigid/obstacle.h"

#include <float.h>

#define STANDARD_GRAVITY 9.81 // m/s2; sets scales, whatever the case's gravity
enum { MAX_CONTACTS = 1024, MAX_OBSTACLE_CONTACTS = 32 };

static double typical_speed(const Body *body) {
  const RigidParams *p = &body->params;
  const double size = body->shape.size,
               height = body->support == &plane_support ? p->initial_gap : 0;
  const double speed = fmax(fmax(norm(vec3_load(p->initial_velocity)),
                                 size * norm(vec3_load(p->initial_angular_velocity))),
                            sqrt(norm(body->gravity) * fmax(size, 2 * height)));
  return speed > 0 ? speed : 1e-2 * sqrt(STANDARD_GRAVITY * size);
}

// Bounces slower than `dead` would rise by less than the tolerance of a position.
static Tolerances tolerances(const Body *body, double rtol) {
  const double size = body->shape.size, usable = fmin(fmax(10 * rtol, 1e-12), 1e-6);
  const Obstacle *obstacle = body->params.obstacle;
  const double extent =
      body->support == &obstacle_support ? obstacle->extent * body->params.mesh_scale : 0;
  return (Tolerances){.blur = 4 * DBL_EPSILON *
                              (extent > 0 ? size + extent : size - body->shape.radius),
                      .graze = usable * size + 8 * DBL_EPSILON * extent,
                      .skin = 10 * usable * size + 100 * DBL_EPSILON * extent,
                      .still = 100 * usable * body->speed,
                      .dead = 0.1 * sqrt(usable) * body->speed,
                      .rtol = usable};
}

// Overlaps, and what impacts do to a velocity, are small beside the body's size and speed.
static void describe_state(Body *body, Layout *layout) {
  const size_t max_state = Y_SPRINGS + body->capacity * body->nsprings;
  const double size = body->shape.size, slow = 1e-2 * body->speed;
  double *scale = ARENA_NEW(body->arena, double, max_state);
  for (size_t i = 0; i < max_state; i++)
    scale[i] = i < Y_ROTATION   ? 0.1 * size
               : i < Y_VELOCITY ? 1
               : i < Y_SPIN     ? slow
               : i < Y_SPRINGS  ? slow / size
                                : 1e-6 * size;
  *layout = (Layout){.nstate = Y_SPRINGS,
                     .max_state = max_state,
                     .scale = scale,
                     .kink_noise = body->tolerance.graze / 100 + 10 * body->tolerance.blur,
                     .is_stepped = body->params.contact.law == LAW_IMPULSE,
                     .nguards = GUARDS};
}

static void make_room(Body *body) {
  const size_t corners = body->shape.corners.count;
  const size_t n = body->support == &obstacle_support ? MAX_OBSTACLE_CONTACTS
                   : corners < MAX_CONTACTS           ? corners
                                                      : MAX_CONTACTS;
  body->capacity = n;
  body->contacts = ARENA_NEW(body->arena, Contact, n);
  body->earlier = ARENA_NEW(body->arena, Contact, n);
  body->touches = ARENA_NEW(body->arena, Touch, n);
  body->work = ARENA_NEW(body->arena, double, n * 3 * CHANNELS);
  if (body->params.contact.law == LAW_IMPULSE)
    body->constraints = ARENA_NEW(body->arena, Constraint, n);
}

static void start_rotation(const RigidParams *p, double *y) {
  const Vec3 turn = vec3_load(p->initial_rotation);
  const double angle = norm(turn);
  y[Y_ROTATION] = cos(angle / 2);
  vec3_store((angle > 0 ? sin(angle / 2) / angle : 0) * turn, y + Y_ROTATION + 1);
}

void *rigid_create(void *params, double rtol, Arena *arena, Layout *layout) {
  Body *body = ARENA_NEW(arena, Body, 1);
  RigidParams *p = &body->params;
  *p = *(RigidParams *)params;
  body->layout = layout;
  body->arena = arena;
  body->support = p->support == SUPPORT_MESH ? &obstacle_support : &plane_support;
  body->gravity = vec3_load(p->gravity);
  rigid_shape_create(&body->shape, p);
  body->speed = typical_speed(body);
  body->tolerance = tolerances(body, rtol);
  contact_complete(&p->contact, sqrt(STANDARD_GRAVITY * body->shape.size));
  body->law = contact_law(&p->contact, p->mass, &layout->is_differentiating, arena);
  body->nsprings = 3 * (size_t)(body->law.has_spring[SLIDING] + body->law.has_spring[ROLLING]);

  double y[Y_SPRINGS] = {0};
  start_rotation(p, y);
  const Motion start = motion_of(y);
  body->datum = -plane_support.least_gap(body, &start);
  make_room(body);
  describe_state(body, layout);
  *(RigidParams *)params = *p;
  return body;
}

void rigid_start(void *self, double *y) {
  const RigidParams *p = &((const Body *)self)->params;
  vec3_store(vec3(p->initial_position_x, p->initial_position_y, p->initial_gap), y + Y_POSITION);
  start_rotation(p, y);
  memcpy(y + Y_VELOCITY, p->initial_velocity, sizeof p->initial_velocity);
  memcpy(y + Y_SPIN, p->initial_angular_velocity, sizeof p->initial_angular_velocity);
}

double body_watch(Body *body, const Motion *motion, double *guards) {
  const Clearance clearance = body->support->clearance(body, motion);
  guards[GUARD_MEETS] = clearance.gap - body->floor;
  guards[GUARD_HOLD] = clearance.hold;
  guards[GUARD_PARTS] = guards[GUARD_GRIP] = INFINITY;
  return clearance.horizon;
}

void body_anchor(Body *body, const Motion *motion) {
  for (Contact *c = body->contacts; c < body->contacts + body->ncontacts; c++)
    c->first_gap = body->support->touch(body, motion, c->feature).gap;
  if (body->support->anchor)
    body->support->anchor(body, motion);
  body->floor = fmin(0, body->support->clearance(body, motion).gap) - body->tolerance.blur;
}

Objection body_find_touches(Body *body, const Motion *motion, double reach, size_t *count) {
  *count = body->support->find(body, motion, reach, body->touches);
  if (*count <= body->capacity)
    return NULL;
  return arena_printf(body->arena,
                      "the body touches at %zu points at once, and the limit is %zu; use a coarser "
                      "mesh or a stiffer contact",
                      *count, body->capacity);
}
