#include "models/rigid/forces.h"

#include "models/rigid/contacts.h"
#include "models/rigid/equilibrium.h"
#include "models/rigid/loads.h"
#include "models/rigid/rates.h"

// Times the root of rtol g size. The error of a body that bobs from rest can lift it off this fast.
#define CHATTER 100.0
// Times rtol. An overdamped overlap fades for ever, and only the solver's error ends it.
#define LEAST_REBOUND 10.0

INLINE size_t first_spring(const RigidWorld *w) {
  return Y_BODY * w->nbodies;
}

KERNEL Objection forces_rate(void *self, double t, const double *y, double *ydot) {
  RigidWorld *w = self;
  world_place(w, t, y);
  contacts_follow(w);
  const Objection objection =
      loads_find(w, &(LawMoment){t, y + first_spring(w), .rates = ydot + first_spring(w)});
  for (size_t b = 0; b < w->nbodies; b++, y += Y_BODY, ydot += Y_BODY) {
    const RigidBody *body = &w->bodies[b];
    const FreeLoad load = free_load(body, t, y, &w->motions[b]);
    const RateConstants constants = rate_constants(body, load.acceleration);
    Lanes state[Y_BODY], rate[Y_BODY];
#pragma GCC unroll 14
    for (int i = 0; i < Y_BODY; i++)
      state[i] = lanes_all(y[i]);
    body_rates(&constants, state, vecs_all(w->loads[b][0]),
               vecs_all(spin_rate(body->kind, &w->motions[b], w->loads[b][1] + load.torque)), rate);
#pragma GCC unroll 14
    for (int i = 0; i < Y_BODY; i++)
      ydot[i] = rate[i][0];
  }
  return objection;
}

KERNEL Objection forces_find_loads(RigidWorld *w, double t, const double *y) {
  world_place(w, t, y);
  contacts_follow(w);
  return loads_find(w, &(LawMoment){t, .springs = y + first_spring(w)});
}

// Positive until the shapes are about to pass through each other. Only a routine can let a whole
// body through a plane.
INLINE double depth_left(const RigidWorld *w, size_t contact) {
  const RigidPair *pair = w->contacts.items[contact].pair;
  const double whole = w->law.routine ? 2 * kind_of(w, pair->first)->shape.size : INFINITY;
  return w->points.items[contact].gap +
         (w->is_level ? whole : at_most(pair_deepest_overlap(pair->shapes), whole));
}

Objection forces_check_depth(const RigidWorld *w, size_t contact) {
  if (depth_left(w, contact) >= 0)
    return NULL;
  return w->law.routine ? "the routine lets the body through its support; check upar, and whether "
                          "it needs pen_sign: positive"
                        : "a body sinks so deep into an obstacle or another body that it would "
                          "pass through; make the contact stiffer";
}

// Whether the world's `pressed` has been given the margins of friction that can break loose.
INLINE bool find_margins(RigidWorld *w, double t, const double *y) {
  return w->can_break_loose && w->law.has_spring[SLIDING] && w->contacts.count &&
         !loads_press(w, &(LawMoment){t, .springs = y + first_spring(w)});
}

INLINE double parting_gap(const RigidWorld *w, size_t contact) {
  return at_least(w->contacts.items[contact].first_gap, 0) + w->tolerance.pair.blur;
}

KERNEL double forces_guards(RigidWorld *w, double t, const double *y, double *guards) {
  if (w->is_in_lanes && !w->can_break_loose) { // The ball can only part, and its height is its gap.
    guards[GUARD_MEETS] = guards[GUARD_HOLD] = guards[GUARD_GRIP] = INFINITY;
    guards[GUARD_PARTS] = parting_gap(w, 0) - y[Y_POSITION + 2];
    return INFINITY;
  }
  world_place(w, t, y);
  const double horizon = contacts_watch(w, t, y, guards);
  contacts_follow(w);
  const bool has_margins = find_margins(w, t, y);
  for (size_t i = 0; i < w->contacts.count; i++) {
    guards[GUARD_PARTS] = at_most(parting_gap(w, i) - w->points.items[i].gap, guards[GUARD_PARTS]);
    guards[GUARD_HOLD] = at_most(depth_left(w, i), guards[GUARD_HOLD]);
    if (has_margins)
      guards[GUARD_GRIP] = at_most(w->pressed.items[i].margin, guards[GUARD_GRIP]);
  }
  return horizon;
}

// Changes the position or the velocity of the first body against the second, and keeps the
// momentum.
static void nudge(RigidWorld *w, const RigidPair *pair, double *y, size_t unknown, Vec3 change) {
  for (int side = 0; side <= is_body(w, pair->second); side++) {
    const int i = side ? pair->second : pair->first;
    const double share = (side ? -1 : 1) * pair->interface->mass / kind_of(w, i)->mass;
    double *own = y + Y_BODY * (size_t)i;
    vec3_store(vec3_load(own + unknown) + share * change, own + unknown);
    body_unpack(kind_of(w, i), own, &w->motions[i]);
  }
}

// Whether either body has contacts with a third member.
static bool has_other_contacts(const RigidWorld *w, const RigidPair *pair) {
  return w->bodies[pair->first].ncontacts > pair->count ||
         (is_body(w, pair->second) && w->bodies[pair->second].ncontacts > pair->count);
}

// The time of a landing has only so many digits, which after a long flight may exceed the overlap.
static void take_back_overshoot(RigidWorld *w, const RigidPair *pair, double *y) {
  const PairPoints *found = pair_find(PLACED(w, pair), 0);
  if (!found->count)
    return;
  const PairPoint *deepest = found->items;
  for (size_t i = 1; i < found->count; i++)
    deepest = found->items[i].gap < deepest->gap ? &found->items[i] : deepest;
  if (separation_at(w, pair, deepest) < 0)
    nudge(w, pair, y, Y_POSITION, -(deepest->gap + w->tolerance.pair.blur) * deepest->normal);
}

static bool is_struck(const RigidWorld *w, const RigidPair *pair) {
  for (size_t i = pair->from; i < pair->from + pair->count; i++)
    if (w->contacts.items[i].is_struck)
      return true;
  return false;
}

// Notes how the pair's contacts end the mode.
static void look_back(RigidWorld *w, RigidPair *pair) {
  pair->was_struck = is_struck(w, pair);
  pair->separation = -INFINITY;
  for (size_t i = pair->from; i < pair->from + pair->count; i++) {
    pair->normal = w->points.items[i].normal;
    if (w->contacts.items[i].is_struck == pair->was_struck)
      pair->separation = fmax(pair->separation, separation_at(w, pair, &w->points.items[i]));
  }
}

// The points that overlap, or are about to, become the contacts.
KERNEL static bool stays(const RigidWorld *w, const RigidPair *pair, const PairPoint *point) {
  return point->gap < -w->tolerance.pair.blur || separation_at(w, pair, point) <= 0;
}

// The greatest speed of approach of the pair's new contacts, or -1 if it has none.
static double arrival_of(const RigidWorld *w, const RigidPair *pair) {
  double arrival = -1;
  for (size_t i = pair->from; i < pair->from + pair->count; i++)
    if (w->contacts.items[i].is_new)
      arrival = fmax(arrival, fmax(-separation_at(w, pair, &w->points.items[i]), 0));
  return arrival;
}

// Facets that stand for a curved surface arrive gently too, and damping them would brake the roll.
// Together they weigh less than one corner of a box.
static bool rolls_over_facets(const RigidWorld *w, const RigidPair *pair) {
  double weight = 0;
  for (size_t i = pair->from; i < pair->from + pair->count; i++)
    weight += w->points.items[i].weight;
  return weight < 0.99 || (member_shape(w, pair->first)->kind == SHAPE_SPHERE &&
                           member_shape(w, pair->second)->kind == SHAPE_SHEET);
}

// Contacts that start calm stay so until something hits. Where friction is to hold, they are also
// calm after a gentle touch, since a body that rings walks down any slope, and the slope keeps it
// ringing. Otherwise only vibrations that the solver cannot resolve are calmed, since its errors
// would keep them alive.
static void set_dashpots(RigidWorld *w, RigidPair *pair, double t, const double *y, bool is_hit) {
  ContactLaw *law = pair->law;
  const double arrival = arrival_of(w, pair);
  if (!w->has_started || !pair->had || is_hit)
    law->calm_speed =
        lanes_all(!w->has_started && equilibrium_is_calm(w, pair) && !is_hit ? INFINITY
                                                                             : w->tolerance.tremor);
  Encounter encounter = loads_encounter(w, pair, t, y);
  law->mass = lanes_all(encounter.mass);
  if (law->routine)
    return;
  if (arrival >= 0 || !w->has_started)
    dashpots_meet(law, &encounter);
  if (arrival >= 0 && w->width && !contact_has_damping(law->params) &&
      !(w->has_started && rolls_over_facets(w, pair)) &&
      encounter_is_gentle(law->params, &encounter))
    law->calm_speed = lanes_all(INFINITY);
  if (w->nbodies > 1 && pair->had && (pair->was_resting || !w->has_started))
    encounter_bear_load(law->params, &encounter);
  if (w->width)
    dashpots_follow(law, &encounter);
  ContactParams *reported = &w->reported->contact;
  if (!contact_has_damping(reported)) // The result stores that of the first contact.
    *contact_damping(reported) = law->damping[0];
}

static Objection choose_grips(RigidWorld *w, double t, const double *y) {
  const bool has_margins = find_margins(w, t, y);
  for (size_t i = 0; i < w->contacts.count; i++) {
    if (forces_check_depth(w, i))
      return forces_check_depth(w, i);
    w->contacts.items[i].slips[SLIDING] ^= has_margins && w->pressed.items[i].margin < 0;
  }
  return NULL;
}

// In m/s. A body that has been at rest must meet another faster than this to make an impact.
static double chatter_speed(const RigidWorld *w, const RigidPair *pair) {
  const double rtol = w->tolerance.pair.rtol;
  return LEAST_REBOUND * rtol * pair->approach + CHATTER * sqrt(rtol * w->gravity * w->size);
}

// An impact begins when a pair meets. A pair in lasting contact may also strike with other points,
// as a toppling box meets the floor. That impact lasts while those points overlap.
static bool starts_impact(RigidWorld *w, RigidPair *pair, double t, const double *y) {
  const double arrival = arrival_of(w, pair);
  const bool was_quiet = pair->was_resting || has_other_contacts(w, pair);
  if (!pair->had)
    return arrival > (was_quiet ? chatter_speed(w, pair) : 0);
  if (pair->was_struck || !pair->was_resting || arrival <= chatter_speed(w, pair))
    return false;
  const Encounter encounter = loads_encounter(w, pair, t, y);
  return !encounter_is_gentle(pair->law->params, &encounter);
}

// The outputs follow the impact that began last, or the fastest of those that began together.
static void follow_impact(RigidWorld *w, RigidPair *pair, double t, double *y, Jump *jump) {
  const bool parts = pair->had && !pair->count, was_struck = pair->had && pair->was_struck;
  const double least_rebound = LEAST_REBOUND * w->tolerance.pair.rtol * pair->approach;
  const bool ends = (was_struck ? !is_struck(w, pair) : parts) && pair->separation > least_rebound;
  if (parts && pair->separation < 0 && pair->separation > -least_rebound) // Else it meets for ever.
    nudge(w, pair, y, Y_VELOCITY, -pair->separation * pair->normal);
  if (ends && pair == w->last_struck && !jump->starts_impact) {
    jump->ends_impact = true;
    jump->separation = pair->separation;
  }
  pair->was_resting |= (parts && !ends) || (pair->had && !w->has_started);
  if (!pair->count)
    return;
  const bool starts = starts_impact(w, pair, t, y);
  if (was_struck)
    pair->was_resting = !is_struck(w, pair);
  else if (starts || !pair->had)
    pair->was_resting = !starts;
  if (starts)
    pair->approach = arrival_of(w, pair);
  if (starts && pair->approach > jump->approach) {
    *jump = (Jump){.starts_impact = true, .approach = pair->approach};
    w->last_struck = pair;
  }
  const bool strikes = was_struck || (pair->had && starts);
  for (size_t i = pair->from; !strikes && i < pair->from + pair->count; i++)
    w->contacts.items[i].is_struck = false;
}

static Objection renew_contacts(RigidWorld *w, double *y) {
  contacts_follow(w);
  FOR_EACH_PAIR (pair, w->active)
    look_back(w, pair);
  contacts_renew(w, w->tolerance.pair.blur, stays, y + first_spring(w));
  const Objection objection = contacts_check(w);
  if (objection)
    return objection;
  if (w->memory.count)
    memcpy(y + first_spring(w), w->memory.items, w->memory.count * sizeof *y);
  w->layout->nstate = first_spring(w) + w->memory.count;
  return NULL;
}

Jump forces_jump(RigidWorld *w, double t, double *y) {
  world_place(w, t, y);
  world_follow_extent(w);
  FOR_EACH_PAIR (pair, w->pairs)
    if (w->has_started && !pair->count && !has_other_contacts(w, pair) && pair_is_near(w, pair, 0))
      take_back_overshoot(w, pair, y);
  Jump jump = {.objection = renew_contacts(w, y)};
  if (jump.objection)
    return jump;
  bool is_hit = false;
  FOR_EACH_PAIR (pair, w->active)
    is_hit |= (w->has_started || !pair->had) && arrival_of(w, pair) > w->tolerance.dead;
  FOR_EACH_PAIR (pair, w->active)
    set_dashpots(w, pair, t, y, is_hit);
  const Objection objection = choose_grips(w, t, y);
  contacts_anchor(w);
  for (RigidBody *body = w->bodies; body < w->bodies + w->nbodies; body++)
    if (!body->ncontacts)
      body->residue[0] = body->residue[1] = vec3(0, 0, 0);
  FOR_EACH_PAIR (pair, w->pairs)
    if (pair->count || pair->had)
      follow_impact(w, pair, t, y, &jump);
  jump.objection = objection;
  return jump;
}
