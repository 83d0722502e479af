#include "models/rigid/monitor.h"

#include "models/rigid/obstacle.h"

#define DEEP_OVERLAP 0.1  // of the size
#define ROUTINE_STEP 0.01 // of the time: a routine's force may change with it, while all is at rest
#define JAM_LOAD 1e4      // times the accelerations of weight and of turning

enum {
  WARN_DEEP_OVERLAP = 1,
  WARN_NO_DYNAMIC_FRICTION = 2,
  WARN_DOUBLED_CONTACT = 4,
  WARN_JAMMED = 8
};
const char *const rigid_warnings[] = {"deep_overlap", "no_dynamic_friction", "doubled_contact",
                                      "jammed", NULL};

// Whether the velocity has jumped since the last step or event, which only a jam can cause.
INLINE bool has_jammed(Body *body, double t, const Motion *motion) {
  const double speed = fmax(body->speed, norm(motion->velocity));
  const double load = norm(body->gravity) + speed * speed / body->shape.size;
  const double change = norm(motion->velocity - body->last_velocity), span = t - body->last_time;
  body->last_velocity = motion->velocity;
  body->last_time = t;
  return body->ncontacts && change > body->tolerance.dead + JAM_LOAD * load * span;
}

// A glancing point leaves again by the curve of its path alone, and error control sees no force in
// a step that spans all that. So until it is half as deep as it could go, a step ends by then.
INLINE double glancing_step(const Body *body, const Motion *motion, const Touch *touch) {
  const double approach = -touch_separation(touch, motion);
  const double curving =
      body->support == &plane_support
          ? dot(motion->spin, motion->spin) * (body->shape.size - body->shape.radius)
      : is_face(touch->feature) ? 0
                                : dot(motion->velocity, motion->velocity) / body->shape.radius;
  const double pull = curving + fmax(dot(body->gravity, touch->normal), 0);
  const double depth = fmax(-touch->gap, body->tolerance.graze);
  return approach > 0 && approach * approach > 2 * pull * depth ? approach / pull : INFINITY;
}

KERNEL double rigid_monitor(void *self, double t, const double *y, unsigned *warnings) {
  Body *body = self;
  const ContactParams *law = &body->params.contact;
  const Motion motion = moving_as(&body->shape, y);
  double longest =
      body->support->longest_step ? body->support->longest_step(body, &motion) : INFINITY;
  for (const Contact *c = body->contacts; c < body->contacts + body->ncontacts; c++) {
    const Touch touch = body->support->touch(body, &motion, c->feature);
    if (-touch.gap > DEEP_OVERLAP * body->shape.size)
      *warnings |= WARN_DEEP_OVERLAP;
    if (law->law != LAW_IMPULSE)
      longest = fmin(longest, glancing_step(body, &motion, &touch));
  }
  if (law->law == LAW_IMPULSE && has_jammed(body, t, &motion))
    *warnings |= WARN_JAMMED;
  if (law->law != LAW_USER && law->static_friction > 0 && signbit(law->dynamic_friction))
    *warnings |= WARN_NO_DYNAMIC_FRICTION;
  if (body->support == &obstacle_support && law->law != LAW_IMPULSE && body->ncontacts &&
      patch_count_pieces(body, &motion) > (int)body->ncontacts)
    *warnings |= WARN_DOUBLED_CONTACT;
  return law->law == LAW_USER && body->ncontacts
             ? fmin(longest, ROUTINE_STEP * (t + body->shape.size / body->speed))
             : longest;
}
