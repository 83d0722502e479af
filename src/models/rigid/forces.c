#include "models/rigid/forces.h"

#include "models/rigid/obstacle.h"

// Times the root of rtol g size. The error of a body that bobs from rest can lift it off this fast.
#define CHATTER 100.0
// Times rtol. An overdamped overlap fades for ever, and only the solver's error ends it.
#define LEAST_REBOUND 10.0
#define DEEPEST_OVERLAP 0.9 // radii; an obstacle pushes no more once the centre has passed it

INLINE Vec3 tangential(Vec3 a, Vec3 normal) {
  return a - dot(a, normal) * normal;
}

// Where the stretch of that spring stands in the state.
static size_t spring_index(const Body *body, size_t contact, Channel channel) {
  return Y_SPRINGS + contact * body->nsprings +
         (channel == ROLLING && body->law.has_spring[SLIDING] ? 3 : 0);
}

INLINE Objection force_at(const Body *body, double t, const double *y, const Motion *motion,
                          size_t contact, const Touch *touch, ContactForce *force) {
  const Vec3 n = touch->normal, velocity = touch_velocity(touch, motion);
  ContactPoint point; // an initialiser would first clear it all, which is slow
  point.t = t;
  point.overlap = -touch->gap;
  point.separation = dot(n, velocity);
  point.normal = n;
  point.speed[SLIDING] = tangential(velocity, n);
  point.speed[ROLLING] = vec3(0, 0, 0);
  if (body->law.grip[ROLLING].holding > 0)
    point.speed[ROLLING] = norm(touch->arm) * tangential(motion->spin, n);
  for (Channel c = 0; c < CHANNELS; c++)
    if (body->law.has_spring[c]) {
      point.stretch[c] = tangential(vec3_load(y + spring_index(body, contact, c)), n);
      point.slips[c] = body->contacts[contact].slips[c];
    }
  return contact_force_at(&body->law, &point, force);
}

// Replaces the contacts' normal forces by the patch's, and scales their friction alike.
INLINE Objection spread_over_patch(const Body *body, double t, const double *y,
                                   const Motion *motion, double pressure, Vec3 *normal_force,
                                   Vec3 friction[2]) {
  double net = 0;
  *normal_force = vec3(0, 0, 0);
  for (const Term *term = body->terms; term < body->terms + body->nterms; term++) {
    ContactForce f;
    const Objection objection = force_at(body, t, y, motion, 0, &term->touch, &f);
    if (objection)
      return objection;
    *normal_force += term->weight * f.normal * term->touch.normal;
    net += term->weight * fabs(f.normal);
  }
  const double share = pressure > 0 ? fmin(fmax(net / pressure, 0), 1) : 0;
  friction[0] *= share;
  friction[1] *= share;
  return NULL;
}

// The force and then the torque. Writes the rates of the springs too, if asked.
INLINE Objection sum_contacts(Body *body, double t, const double *y, const Motion *motion,
                              Vec3 load[2], double *ydot) {
  Vec3 normal_force = {0}, normal_torque = {0};
  double pressure = 0;
  load[0] = load[1] = vec3(0, 0, 0);
  for (size_t i = 0; i < body->ncontacts; i++) {
    const Touch touch = body->support->touch(body, motion, body->contacts[i].feature);
    ContactForce f;
    const Objection objection = force_at(body, t, y, motion, i, &touch, &f);
    if (objection)
      return objection;
    pressure += fabs(f.normal);
    normal_force += f.normal * touch.normal;
    normal_torque += cross(touch.arm, f.normal * touch.normal);
    load[0] += f.friction[SLIDING];
    load[1] += cross(touch.arm, f.friction[SLIDING]) + norm(touch.arm) * f.friction[ROLLING];
    for (Channel c = 0; ydot && c < CHANNELS; c++)
      if (body->law.has_spring[c])
        vec3_store(f.stretch_rate[c], ydot + spring_index(body, i, c));
  }
  Objection objection = NULL;
  if (body->support == &obstacle_support && body->ncontacts && patch_is_intricate(body, motion))
    objection = spread_over_patch(body, t, y, motion, pressure, &normal_force, load);
  load[0] += normal_force;
  load[1] += normal_torque;
  return objection;
}

KERNEL Objection forces_rate(void *self, double t, const double *y, double *ydot) {
  Body *body = self;
  const Motion motion = moving_as(&body->shape, y);
  Vec3 load[2];
  const Objection objection = sum_contacts(body, t, y, &motion, load, ydot);
  pose_rate(y, y + Y_VELOCITY, ydot);
  vec3_store(body->gravity + load[0] / body->shape.mass, ydot + Y_VELOCITY);
  vec3_store(spin_rate(&body->shape, &motion, load[1]), ydot + Y_SPIN);
  return objection;
}

KERNEL Objection forces_total(Body *body, double t, const double *y, double force[3]) {
  const Motion motion = motion_of(y);
  Vec3 load[2];
  const Objection objection = sum_contacts(body, t, y, &motion, load, NULL);
  vec3_store(load[0], force);
  return objection;
}

static bool has_two_grips(const Body *body) {
  const Grip grip = body->law.grip[SLIDING];
  return body->law.has_spring[SLIDING] && grip.holding > grip.slipping;
}

static double grip_margin(const Body *body, double t, const double *y, const Motion *motion,
                          size_t contact, const Touch *touch) {
  ContactForce force;
  return !has_two_grips(body) || force_at(body, t, y, motion, contact, touch, &force)
             ? INFINITY
             : force.margin[SLIDING];
}

// Positive until the sphere is about to pass through an obstacle, or a routine has let the whole
// body through the plane.
static double depth_left(const Body *body, const Touch *touch) {
  if (body->support == &obstacle_support)
    return touch->gap + DEEPEST_OVERLAP * body->shape.radius;
  return body->params.contact.law == LAW_USER ? touch->gap + 2 * body->shape.size : INFINITY;
}

KERNEL double forces_guards(Body *body, double t, const double *y, double *guards) {
  const Motion motion = moving_as(&body->shape, y);
  const double horizon = body_watch(body, &motion, guards);
  for (size_t i = 0; i < body->ncontacts; i++) {
    const Contact *contact = &body->contacts[i];
    const Touch touch = body->support->touch(body, &motion, contact->feature);
    const double ceiling = fmax(contact->first_gap, 0) + body->tolerance.blur;
    guards[GUARD_PARTS] = fmin(guards[GUARD_PARTS], ceiling - touch.gap);
    guards[GUARD_HOLD] = fmin(guards[GUARD_HOLD], depth_left(body, &touch));
    guards[GUARD_GRIP] = fmin(guards[GUARD_GRIP], grip_margin(body, t, y, &motion, i, &touch));
  }
  return horizon;
}

// The earlier contact that this touch goes on from, or `count`. On an obstacle, a contact moves
// from feature to feature.
static size_t predecessor(const Body *body, const Motion *motion, const Touch *touch,
                          size_t count) {
  size_t i = 0;
  while (i < count && body->earlier[i].feature != touch->feature &&
         (body->support == &plane_support ||
          dot(body->support->touch(body, motion, body->earlier[i].feature).normal, touch->normal) <
              1 - 1e-5))
    i++;
  return i;
}

// The touches that overlap or are about to become the contacts, and keep their springs. Returns the
// greatest speed of approach.
static double choose_contacts(Body *body, const Motion *motion, size_t ntouches, double *y) {
  const size_t nearlier = body->ncontacts, width = body->nsprings;
  memcpy(body->earlier, body->contacts, nearlier * sizeof *body->earlier);
  memcpy(body->work, y + Y_SPRINGS, nearlier * width * sizeof *y);
  double approach = 0;
  body->ncontacts = 0;
  for (const Touch *touch = body->touches; touch < body->touches + ntouches; touch++) {
    const double separation = touch_separation(touch, motion);
    if (separation > 0 && touch->gap >= -body->tolerance.blur)
      continue;
    approach = fmax(approach, -separation);
    const size_t from = predecessor(body, motion, touch, nearlier), to = body->ncontacts++;
    body->contacts[to] = from < nearlier ? body->earlier[from] : (Contact){0};
    body->contacts[to].feature = touch->feature;
    for (size_t k = 0; k < width; k++)
      y[Y_SPRINGS + to * width + k] = from < nearlier ? body->work[from * width + k] : 0;
  }
  body->layout->nstate = Y_SPRINGS + body->ncontacts * width;
  return approach;
}

static Objection choose_grips(Body *body, double t, const double *y, const Motion *motion) {
  for (size_t i = 0; i < body->ncontacts; i++) {
    const Touch touch = body->support->touch(body, motion, body->contacts[i].feature);
    if (depth_left(body, &touch) < 0)
      return body->params.contact.law == LAW_USER
                 ? "the routine lets the body through its support; check upar, and whether it "
                   "needs pen_sign: positive"
                 : "the sphere sinks into the obstacle nearly to its centre, and would pass "
                   "through it; "
                   "make the contact stiffer";
    body->contacts[i].slips[SLIDING] ^= grip_margin(body, t, y, motion, i, &touch) < 0;
  }
  return NULL;
}

// The time of a landing has only so many digits, which after a long flight may exceed the overlap.
static void take_back_overshoot(Body *body, double *y) {
  const Motion motion = motion_of(y);
  size_t count;
  if (body_find_touches(body, &motion, 0, &count) || !count)
    return;
  const Touch *deepest = body->touches;
  for (size_t i = 1; i < count; i++)
    deepest = body->touches[i].gap < deepest->gap ? &body->touches[i] : deepest;
  if (touch_separation(deepest, &motion) < 0)
    vec3_store(motion.position - (deepest->gap + body->tolerance.blur) * deepest->normal,
               y + Y_POSITION);
}

Jump forces_jump(Body *body, double t, double *y) {
  const bool was_touching = body->ncontacts;
  if (!was_touching && body->has_started)
    take_back_overshoot(body, y);
  const Motion motion = motion_of(y);
  Jump jump = {.separation = -INFINITY};
  Vec3 normal = {0};
  for (const Contact *c = body->contacts; c < body->contacts + body->ncontacts; c++) {
    const Touch touch = body->support->touch(body, &motion, c->feature);
    normal = touch.normal;
    jump.separation = fmax(jump.separation, touch_separation(&touch, &motion));
  }
  size_t ntouches;
  jump.objection = body_find_touches(body, &motion, body->tolerance.blur, &ntouches);
  if (jump.objection)
    return jump;
  jump.approach = choose_contacts(body, &motion, ntouches, y);
  jump.objection = choose_grips(body, t, y, &motion);
  body_anchor(body, &motion);

  const bool parts = was_touching && !body->ncontacts;
  const double least_rebound = LEAST_REBOUND * body->tolerance.rtol * body->approach;
  jump.ends_impact = parts && jump.separation > least_rebound;
  if (parts && jump.separation < 0 && jump.separation > -least_rebound) // or it would meet for ever
    vec3_store(motion.velocity - jump.separation * normal, y + Y_VELOCITY);
  body->was_resting |= parts && !jump.ends_impact;
  if (!was_touching && body->ncontacts) {
    const double chatter = least_rebound + CHATTER * sqrt(body->tolerance.rtol *
                                                          norm(body->gravity) * body->shape.size);
    jump.starts_impact = jump.approach > (body->was_resting ? chatter : 0);
    body->was_resting = !jump.starts_impact;
    body->approach = jump.starts_impact ? jump.approach : body->approach;
  }
  return jump;
}
