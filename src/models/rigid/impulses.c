#include "models/rigid/impulses.h"

#include "models/rigid/constraints.h"
#include "models/rigid/contacts.h"

#define NO_IMPULSES "no impulses were found that obey the law of friction at all the contacts"
#define LEAST_IMPACT 1e-5 // Of the typical speed. Slower ones rebound, but do not count.
#define GLANCE 1e-8 // Of the time in which a body covers its size: a step that shows the force.
enum { ROUNDS_PER_BODY = 200 }; // Of an impact. What then still approaches is stopped.

INLINE bool exceeds(Vec3 slip, double speed) {
  return dot(slip, slip) > speed * speed;
}

INLINE bool changes_regime(const Constraint *c, const ContactSpeeds *before, double still) {
  const ContactSpeeds after = constraint_speeds(c, false);
  bool changes = (before->separation > still) != (after.separation > still);
  for (Channel k = 0; c->impulse > 0 && k < CHANNELS; k++) {
    if (c->discs[k].coefficient == 0)
      continue;
    const Vec3 a = before->slip[k], b = after.slip[k];
    const bool turns = dot(a, b) < 0 || exceeds(cross(a, b), dot(a, b)); // By 45 degrees.
    changes |= exceeds(a, still) != exceeds(b, still) || (exceeds(a, still) && turns);
  }
  return changes;
}

// The obstacles are placed at `t`, and then led on by `lead`; see world_place_obstacles.
typedef struct {
  double t, lead;
} Instant;

INLINE void place_all(RigidWorld *w, Instant at, const double *y) {
  world_place_bodies(w, y);
  if (w->has_drives)
    world_place_obstacles(w, at.t, at.lead);
  contacts_follow(w);
  constraints_load_bodies(w);
  constraints_place(w);
}

// The poses move first, so that the new velocities suit the contacts where they then are. The
// changes without contacts wait in the world's `loads` meanwhile.
KERNEL static Objection step(RigidWorld *w, const Instant span[2], double h, double *y,
                             Stride *stride) {
  const double load = w->gravity + w->speed * w->speed / w->size;
  const double still = w->tolerance.still + 100 * CONTACT_GIVE * load * stride->length;
  place_all(w, span[0], y);
  RigidImpulses *m = w->impulses;
  ContactSpeeds *before = LIST_RESERVE(w->arena, m->speeds, m->all.count);
  impulses_take_stock(&m->all, still, before);
  for (size_t i = 0; i < w->nbodies; i++) {
    const RigidBody *body = &w->bodies[i];
    const FreeLoad free = free_load(body, span[0].t, y + Y_BODY * i, &w->motions[i]);
    w->loads[i][0] = h * free.acceleration;
    w->loads[i][1] = h * spin_rate(body->kind, &w->motions[i], free.torque);
    pose_move(body, y + Y_BODY * i, m->solver.bodies[i].motion, h);
  }
  if (m->all.count)
    place_all(w, span[1], y);
  for (size_t i = 0; i < w->nbodies; i++)
    memcpy(m->solver.bodies[i].unhindered, w->loads[i], sizeof *w->loads);
  if (!impulses_push(&m->solver, &m->all, still))
    return NO_IMPULSES;
  constraints_store_motions(w, y);
  for (size_t i = 0; i < m->all.count; i++)
    stride->kinked |= changes_regime(m->all.items[i], &before[i], still);
  return NULL;
}

Objection impulses_step(void *self, double t, double h, double *y, Stride *stride) {
  return step(self, (Instant[]){{t, 0}, {t + h, 0}}, h, y, stride);
}

// The constraints' impulses have eight digits, and the change of a body's momentum has all. So that
// is taken where it must be the same: between a lone body and a lone obstacle.
static void sum_impulses(RigidWorld *w, double factor, Vec3 change) {
  constraints_sum_totals(w, factor);
  if (w->nbodies == 1 && w->nobstacles == 1 && w->contacts.count) {
    w->loads[0][0] = factor * w->kinds->mass * change;
    w->loads[1][0] = -w->loads[0][0];
  }
}

// The first step takes out what the solver's tolerance has left of the speeds at the contacts.
Objection impulses_find_loads(RigidWorld *w, double t, const double *y) {
  const double h = GLANCE * w->size / w->speed;
  double *later = memcpy(w->impulses->state, y, Y_BODY * w->nbodies * sizeof *y);
  Stride stride = {.length = h};
  Objection objection = NULL;
  for (int i = 0; i < 2 && !objection && w->contacts.count; i++)
    objection = step(w, (Instant[]){{t, i * h}, {t, (i + 1) * h}}, h, later, &stride);
  const ImpulseBody *first = w->impulses->solver.bodies;
  sum_impulses(w, 1 / h, first->change[0] - first->unhindered[0]);
  return objection;
}

static bool has_jam_to_report(const RigidWorld *w) {
  for (size_t i = 0; i < w->nbodies; i++)
    if (exceeds(w->bodies[i].jam_impulse, 0))
      return true;
  return false;
}

// A contact that lifts off, or drifts with the solver's error, is looked at again. A jam ends the
// mode too, so that its impulse is counted.
KERNEL double impulses_guards(RigidWorld *w, double t, const double *y, double *guards) {
  world_place(w, t, y);
  const double horizon = contacts_watch(w, t, y, guards);
  if (has_jam_to_report(w))
    guards[GUARD_GRIP] = -1;
  contacts_follow(w);
  for (size_t i = 0; i < w->contacts.count; i++) {
    const double drift = w->points.items[i].gap - w->contacts.items[i].first_gap;
    guards[GUARD_PARTS] = at_most(w->tolerance.pair.skin / 2 - fabs(drift), guards[GUARD_PARTS]);
  }
  return horizon;
}

// The speed below which nothing rebounds grows with the bodies' own.
static double dead_speed(const RigidWorld *w) {
  double fastest = w->speed;
  for (size_t i = 0; i < w->nbodies; i++)
    fastest = at_least(norm(w->motions[i].velocity), fastest);
  return w->tolerance.dead * (fastest / w->speed);
}

// Lets all contacts collide, and leaves the impulses in the world's `loads`. The outputs follow the
// fastest point.
static bool collide(RigidWorld *w, double *y, Jump *jump) {
  RigidImpulses *m = w->impulses;
  size_t fastest = 0;
  jump->approach = -INFINITY;
  for (size_t i = 0; i < w->contacts.count; i++) {
    const double approach = -separation_at(w, w->contacts.items[i].pair, &w->points.items[i]);
    fastest = approach > jump->approach ? i : fastest;
    jump->approach = at_least(approach, jump->approach);
  }
  jump->starts_impact = jump->ends_impact =
      jump->approach > fmax(m->rules.dead, LEAST_IMPACT * w->speed);
  constraints_place(w);
  const int rounds = impulses_collide(&m->solver, &m->all, &m->rules);
  if (rounds < 0)
    return false;
  if (rounds == 0 || w->nbodies > 1) { // What approaches too slowly to rebound is stopped.
    impulses_take_stock(&m->all, m->rules.still, NULL);
    if (!impulses_push(&m->solver, &m->all, m->rules.still))
      return false;
  }
  constraints_store_motions(w, y);
  sum_impulses(w, 1, vec3_load(y + Y_VELOCITY) - w->motions->velocity);
  world_place_bodies(w, y);
  jump->separation = separation_at(w, w->contacts.items[fastest].pair, &w->points.items[fastest]);
  return true;
}

// The impulse of a jam is taken to come from the first obstacle that is touched.
static void add_jams(RigidWorld *w) {
  size_t giver = count_members(w);
  FOR_EACH_PAIR (pair, w->active)
    if (giver == count_members(w) && !is_body(w, pair->second))
      giver = (size_t)pair->second;
  giver = giver == count_members(w) ? w->nbodies : giver;
  for (size_t i = 0; i < w->nbodies; i++) {
    w->loads[i][0] += w->bodies[i].jam_impulse;
    if (w->nobstacles)
      w->loads[giver][0] -= w->bodies[i].jam_impulse;
    w->bodies[i].jam_impulse = vec3(0, 0, 0);
  }
}

KERNEL static bool rests(const RigidWorld *w, const RigidPair *pair, const PairPoint *point) {
  const double separation = separation_at(w, pair, point), dead = w->impulses->rules.dead;
  const bool has_lifted = point->gap > w->tolerance.pair.skin / 4;
  return separation >= -dead && separation <= (has_lifted ? w->tolerance.still : dead);
}

static void close_gaps(RigidWorld *w, double *y) {
  constraints_load_bodies(w);
  constraints_place(w);
  for (size_t i = 0; i < w->contacts.count; i++)
    w->impulses->constraints.items[i].slack = -w->points.items[i].gap;
  constraints_close_gaps(w, &w->impulses->all, y);
}

// At t = 0 nothing changes yet, so that the outputs there show the start. An impact follows at
// once.
Jump impulses_jump(RigidWorld *w, double t, double *y) {
  world_place(w, t, y);
  contacts_follow_velocities(w, t);
  world_follow_extent(w);
  contacts_renew(w, w->tolerance.pair.skin, NULL, NULL);
  for (size_t i = 0; !w->has_started && !w->has_scene && w->nbodies == 1 && i < w->contacts.count;
       i++)
    if (w->kinds->has_height && w->points.items[i].gap < -w->tolerance.pair.skin)
      return (Jump){"the body starts in the obstacle; raise initial_gap", .is_invalid = true};
  ImpactRules *rules = &constraints_load_bodies(w)->rules;
  rules->still = w->tolerance.still;
  rules->dead = dead_speed(w);
  rules->most_rounds = w->nbodies > 1 ? ROUNDS_PER_BODY * (int)w->nbodies : 1;
  Jump jump = {.objection = contacts_check(w)};
  if (jump.objection)
    return jump;
  if (!w->contacts.count || !w->has_started)
    memset(w->loads, 0, count_members(w) * sizeof *w->loads);
  else if (!collide(w, y, &jump))
    return (Jump){.objection = NO_IMPULSES};
  jump.is_abrupt = jump.starts_impact || has_jam_to_report(w);
  add_jams(w);
  constraints_report(w, &jump);
  const size_t touching = w->contacts.count;
  if (touching)
    contacts_renew(w, w->tolerance.pair.skin, rests, NULL);
  // To close some gaps could push in a point that is only just leaving.
  if (w->has_started && touching && w->contacts.count == touching)
    close_gaps(w, y);
  contacts_anchor(w);
  return jump;
}
