// An impact passes from body to body in rounds, as it does along Newton's cradle. In each round the
// pairs that approach take part, with all their points, and so do those bodies' contacts with
// obstacles. Other bodies that merely touch them are reached in the next round.
//
// A round follows Poisson's hypothesis: the points are stopped, and then given a share of the same
// impulses again. With friction, Newton's rule on the speeds can create energy; without friction,
// the two agree at one point.
#include "physics/contact/impact.h"

#define SWEPT_IMPACT 1e-4 // The residual of sweeps in an impact, over its speed.
enum { SWEEPS_PER_CONTRAST = 20, MOST_MORE_SWEEPS = 200000 };

INLINE bool exceeds(Vec3 slip, double speed) {
  return dot(slip, slip) > speed * speed;
}

KERNEL void impulses_take_stock(const ConstraintGroup *group, double still, ContactSpeeds *speeds) {
  for (size_t i = 0; i < group->count; i++) {
    Constraint *c = group->items[i];
    const ContactSpeeds now = constraint_speeds(c, false);
    for (Channel k = 0; k < CHANNELS; k++) {
      Disc *d = &c->discs[k];
      d->was_at_rest = !exceeds(now.slip[k], still);
      d->coefficient = d->was_at_rest ? d->holding : d->slipping;
    }
    if (speeds)
      speeds[i] = now;
  }
}

INLINE bool break_loose(const ConstraintGroup *group, double still) {
  bool breaks = false;
  for (Constraint **c = group->items; c < group->items + group->count; c++) {
    Disc *d = &(*c)->discs[SLIDING];
    if (d->coefficient > d->slipping && (*c)->impulse > 0 &&
        exceeds(d->before + constraint_speeds(*c, true).slip[SLIDING], still)) {
      d->coefficient = d->slipping;
      breaks = true;
    }
  }
  return breaks;
}

// Sweeps are not repeated for a point that breaks loose. It has sliding friction from the next
// push.
KERNEL bool impulses_push(ImpulseSolver *s, const ConstraintGroup *group, double still) {
  do
    if (!impulses_solve(s, group))
      return false;
  while (s->tolerance == 0 && break_loose(group, still));
  for (ImpulseBody *b = s->bodies; b < s->bodies + s->nbodies; b++) {
    b->motion[0] += b->change[0];
    b->motion[1] += b->change[1];
  }
  for (Constraint **c = group->items; c < group->items + group->count; c++)
    (*c)->total += (*c)->impulse * (*c)->normal + (*c)->discs[SLIDING].impulse;
  return true;
}

INLINE double approach_of(const Constraint *c) {
  Vec3 relative[2];
  constraint_relate(c, false, relative);
  return -dot(c->normal, relative[0]);
}

INLINE bool strikes(const Constraint *c, double approach, double dead) {
  return approach > dead && approach > c->slack;
}

// Lists the points of a round, and returns the fastest approach. Slots mark the bodies that move.
KERNEL static double choose_struck(ImpulseSolver *s, const ConstraintGroup *all,
                                   ImpactRules *rules) {
  Constraint **end = all->items + all->count;
  double fastest = 0;
  rules->struck.count = 0;
  for (ImpulseBody *b = s->bodies; b < s->bodies + s->nbodies; b++)
    b->slot = 0;
  for (Constraint **first = all->items, **next; first < end; first = next) {
    bool is_struck = false;
    for (next = first; next < end && (*next)->pair == (*first)->pair; next++) {
      const double approach = approach_of(*next);
      if (strikes(*next, approach, rules->dead)) {
        is_struck = true;
        fastest = fmax(fastest, approach);
      }
    }
    for (int side = 0; is_struck && side < 2 && (*first)->bodies[side]; side++)
      (*first)->bodies[side]->slot = 1;
    for (Constraint **c = first; c < next; c++)
      if (((*c)->is_struck = is_struck) && (*c)->bodies[1])
        *LIST_PUSH(s->arena, rules->struck) = *c;
  }
  // An obstacle that is still some way off would take energy from an elastic impact.
  for (Constraint **c = all->items; fastest > 0 && c < end; c++)
    if (!(*c)->bodies[1] && (*c)->bodies[0]->slot && ((*c)->is_struck || (*c)->slack <= 0))
      *LIST_PUSH(s->arena, rules->struck) = *c;
  return fastest;
}

// Sweeps between a heavy body and a light one that something else holds gain only the ratio of
// their masses each time. This is the greatest such ratio, and slots count each body's pairs.
static double mass_contrast(ImpulseSolver *s, const ConstraintGroup *group) {
  Constraint **end = group->items + group->count;
  for (ImpulseBody *b = s->bodies; b < s->bodies + s->nbodies; b++)
    b->slot = 0;
  for (Constraint **c = group->items; c < end; c++)
    for (int side = 0; side < 2 && (*c)->bodies[side]; side++)
      (*c)->bodies[side]->slot += c == group->items || c[-1]->pair != (*c)->pair;
  double contrast = 1;
  for (Constraint **c = group->items; c < end; c++) {
    const ImpulseBody *a = (*c)->bodies[0], *b = (*c)->bodies[1];
    if (!a || !b)
      continue;
    const ImpulseBody *light = a->mass < b->mass ? a : b;
    if (light->slot > 1)
      contrast = fmax(contrast, fmax(a->mass, b->mass) / light->mass);
  }
  return contrast;
}

// A point that would close its gap within its slack is taken to have done so.
static bool collide_once(ImpulseSolver *s, ImpactRules *rules, double fastest) {
  const ConstraintGroup *group = &rules->struck;
  double *slacks = LIST_RESERVE(s->arena, rules->slacks, group->count);
  for (size_t i = 0; i < group->count; i++) {
    Constraint *c = group->items[i];
    slacks[i] = c->slack;
    c->slack *= !strikes(c, approach_of(c), 0);
    c->impulse = 0;
  }
  impulses_take_stock(group, rules->still, NULL);
  bool is_found = impulses_push(s, group, rules->still), rebounds = false;
  for (Constraint **c = group->items; c < group->items + group->count; c++) {
    (*c)->preload =
        (*c)->restitution * fastest > rules->dead ? (*c)->restitution * (*c)->impulse : 0;
    (*c)->impulse = 0;
    rebounds |= (*c)->preload > 0;
  }
  if (is_found && rebounds) {
    impulses_take_stock(group, rules->still, NULL);
    is_found = impulses_push(s, group, rules->still);
  }
  for (size_t i = 0; i < group->count; i++) {
    group->items[i]->slack = slacks[i];
    group->items[i]->preload = 0;
  }
  return is_found;
}

int impulses_collide(ImpulseSolver *s, const ConstraintGroup *all, ImpactRules *rules) {
  const double tolerance = s->tolerance;
  int rounds = 0;
  for (; rounds < rules->most_rounds; rounds++) {
    const double fastest = choose_struck(s, all, rules);
    if (fastest == 0)
      break;
    if (tolerance > 0) {
      const double contrast = mass_contrast(s, &rules->struck);
      s->tolerance = SWEPT_IMPACT * fastest / contrast;
      s->more_sweeps = (int)fmin(SWEEPS_PER_CONTRAST * (contrast - 1), MOST_MORE_SWEEPS);
    }
    const bool is_found = collide_once(s, rules, fastest);
    s->tolerance = tolerance;
    s->more_sweeps = 0;
    if (!is_found)
      return -1;
  }
  return rounds;
}
