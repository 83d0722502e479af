#include "models/rigid/monitor.h"

#include "models/rigid/obstacle.h"

#define DEEP_OVERLAP 0.1  // of the size
#define ROUTINE_STEP 0.01 // of the time: a routine's force may change with it, while all is at rest

enum { WARN_DEEP_OVERLAP = 1, WARN_NO_DYNAMIC_FRICTION = 2, WARN_DOUBLED_CONTACT = 4 };
const char *const rigid_warnings[] = {"deep_overlap", "no_dynamic_friction", "doubled_contact",
                                      NULL};

KERNEL double rigid_monitor(void *self, double t, const double *y, unsigned *warnings) {
  Body *body = self;
  const ContactParams *law = &body->params.contact;
  const Motion motion = moving_as(&body->shape, y);
  for (const Contact *c = body->contacts; c < body->contacts + body->ncontacts; c++)
    if (-body->support->touch(body, &motion, c->feature).gap > DEEP_OVERLAP * body->shape.size)
      *warnings |= WARN_DEEP_OVERLAP;
  if (law->law != LAW_USER && law->static_friction > 0 && signbit(law->dynamic_friction))
    *warnings |= WARN_NO_DYNAMIC_FRICTION;
  if (body->support == &obstacle_support && law->law != LAW_IMPULSE && body->ncontacts &&
      patch_count_pieces(body, &motion) > (int)body->ncontacts)
    *warnings |= WARN_DOUBLED_CONTACT;
  const double longest =
      body->support->longest_step ? body->support->longest_step(body, &motion) : INFINITY;
  return law->law == LAW_USER && body->ncontacts
             ? fmin(longest, ROUTINE_STEP * (t + body->shape.size / body->speed))
             : longest;
}
