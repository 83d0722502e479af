#include "models/rigid/contacts.h"

#include "models/rigid/material.h"
#include "models/rigid/placement.h"

#define JAM_LOAD 1e4 // Times the accelerations of weight and of turning.

// The pairs of a large scene do not fit into the cache, so they are fetched so many in advance.
#define AHEAD ((size_t)8)

RigidPair *contacts_pair_up(RigidWorld *w, RigidPair *spare, int first, int second) {
  const CollisionShape *a = member_shape(w, first), *b = member_shape(w, second);
  RigidPair *pair = spare ? spare : ARENA_NEW(w->arena, RigidPair, 1);
  RigidInterface *interface = material_interface(w, first, second);
  if (spare)
    pair_reuse(spare->shapes, a, b, &interface->tolerance);
  *pair = (RigidPair){
      first,
      second,
      .is_simple = a->kind == SHAPE_SPHERE && (b->kind == SHAPE_SPHERE || b->kind == SHAPE_PLANE),
      .shapes = spare ? spare->shapes : pair_create(a, b, &interface->tolerance, w->arena),
      .law = spare ? spare->law : ARENA_NEW(w->arena, ContactLaw, 1),
      .interface = interface};
  *pair->law = pair->interface->law;
  return pair;
}

// Appends the pair's points as they were held, unless it must be searched again.
INLINE bool follow_again(RigidWorld *w, RigidPair *pair, double reach) {
  if (!(pair->travel + reach < pair->clear))
    return false;
  if (!pair->had)
    return true;
  PairPoint *points = LIST_RESERVE(w->arena, w->points, pair->from + pair->had) + pair->from;
  int *origins = LIST_RESERVE(w->arena, w->origins, pair->had);
  pair_follow(PLACED(w, pair), points);
  for (size_t i = 0; i < pair->had; i++) {
    if (points[i].gap > 2 * reach)
      return false;
    origins[i] = (int)i;
  }
  w->points.count += pair->count;
  return true;
}

// Appends the one point of a simple pair, if that still touches. A search would find the same, and
// read far more memory.
INLINE bool stays_in_touch(RigidWorld *w, RigidPair *pair, double reach) {
  PairPoint *point = LIST_RESERVE(w->arena, w->points, pair->from + 1) + pair->from;
  pair_follow(PLACED(w, pair), point);
  if (point->gap > reach)
    return false;
  *LIST_RESERVE(w->arena, w->origins, 1) = 0;
  w->points.count++;
  return true;
}

// Appends the points that the pair now has, and holds them.
INLINE void search(RigidWorld *w, RigidPair *pair, double reach, TouchTest *keeps) {
  const PairPoints *found = pair_find(PLACED(w, pair), reach);
  for (size_t i = 0; i < found->count; i++)
    if (!keeps || keeps(w, pair, &found->items[i]))
      *LIST_PUSH(w->arena, w->points) = found->items[i];
  pair->count = w->points.count - pair->from;
  pair->clear = NAN;
  if (!pair->count && !pair->had)
    return;
  PairPoint *points = w->points.items + pair->from;
  pair_hold(PLACED(w, pair), points, pair->count, LIST_RESERVE(w->arena, w->origins, pair->count));
  if (w->tolerance.pair.exponent > 0 && kind_of(w, pair->first)->shape.kind != SHAPE_SPHERE)
    pair_follow(PLACED(w, pair), points); // Their weights may have changed.
}

// Appends the pair's contacts, which go on from the earlier ones that the world's `origins` name.
INLINE void carry_over(RigidWorld *w, RigidPair *pair, size_t earlier_from, const double *memory) {
  const size_t width = w->width, end = pair->from + pair->count;
  LIST_RESERVE(w->arena, w->contacts, end);
  double *kept = LIST_RESERVE(w->arena, w->spare_memory, end * width);
  for (size_t i = pair->from; i < end; i++) {
    const int origin = w->origins.items[i - pair->from];
    const size_t from = earlier_from + (size_t)origin;
    w->contacts.items[i] =
        origin < 0 ? (RigidContact){pair, .is_struck = true} : w->earlier.items[from];
    w->contacts.items[i].is_new = origin < 0;
    for (size_t k = 0; k < width; k++)
      kept[i * width + k] = origin < 0 ? 0 : memory[from * width + k];
  }
  *LIST_PUSH(w->arena, w->active) = pair;
  w->bodies[pair->first].ncontacts += pair->count;
  if (is_body(w, pair->second)) {
    w->bodies[pair->second].ncontacts += pair->count;
    w->meetings += !pair->had;
  }
}

KERNEL void contacts_renew(RigidWorld *w, double reach, TouchTest *keeps, const double *memory) {
  const RigidContacts earlier = w->contacts;
  w->contacts = w->earlier;
  w->earlier = earlier;
  w->points.count = w->active.count = 0;
  for (size_t i = 0; i < w->nbodies; i++)
    w->bodies[i].ncontacts = 0;
  for (size_t i = 0; i < w->pairs.count; i++) {
    RigidPair *pair = w->pairs.items[i];
    if (i + 2 * AHEAD < w->pairs.count) {
      __builtin_prefetch(w->pairs.items[i + 2 * AHEAD]);
      __builtin_prefetch(&w->pairs.items[i + 2 * AHEAD]->had);
      if (w->pairs.items[i + AHEAD]->count)
        pair_prefetch(w->pairs.items[i + AHEAD]->shapes);
    }
    const size_t earlier_from = pair->from;
    pair->had = pair->count;
    pair->from = w->points.count;
    const bool is_followed = pair->is_simple ? pair->had && !keeps && stays_in_touch(w, pair, reach)
                                             : follow_again(w, pair, reach);
    if (!is_followed && (pair->had || pair_is_near(w, pair, reach)))
      search(w, pair, reach, keeps);
    if (pair->count)
      carry_over(w, pair, earlier_from, memory);
  }
  w->contacts.count = w->points.count;
  const ContactMemory renewed = w->spare_memory;
  w->spare_memory = w->memory;
  w->memory = renewed;
  w->memory.count = w->contacts.count * w->width;
  LIST_RESERVE(w->arena, w->pressed, w->contacts.count);
}

Objection contacts_check(RigidWorld *w) {
  size_t count = w->contacts.count, limit = w->width && !w->march ? w->capacity : SIZE_MAX;
  FOR_EACH_PAIR (pair, w->active)
    if (pair->count > MAX_MESH_CONTACTS && kind_of(w, pair->first)->shape.kind == SHAPE_SPHERE) {
      count = pair->count;
      limit = MAX_MESH_CONTACTS;
    }
  return count <= limit ? NULL
                        : arena_printf(w->arena,
                                       "the bodies touch at more than %zu points at once, which is "
                                       "the limit; use a coarser mesh or a stiffer contact",
                                       limit);
}

// Adds what is known of a body's acceleration. In flight that is its load. In contact the forces
// are not known here, and the latest step stands in for them. Within one pair that has contacts, no
// step is long enough for a rising point to fall and rise again, so nothing is added.
INLINE void foresee(const RigidWorld *w, const RigidPair *pair, int side, double t, const double *y,
                    PairOutlook *outlook) {
  const int member = side ? pair->second : pair->first;
  if (!is_body(w, member)) {
    outlook->unknown += obstacle_of(w, member)->bounds.acceleration;
    return;
  }
  const RigidBody *body = &w->bodies[member];
  const BodyMotion *motion = &w->motions[member];
  if (body->ncontacts) {
    outlook->unknown += 2 * norm(body->last_acceleration);
    return;
  }
  const FreeLoad load = free_load(body, t, y + Y_BODY * (size_t)member, motion);
  outlook->acceleration += side ? -load.acceleration : load.acceleration;
  if (body->kind->is_driven)
    outlook->unknown += norm(load.acceleration) + body->kind->most_pull;
  if (body->kind->swing > 0)
    outlook->wobble[side] = norm(spin_rate(body->kind, motion, load.torque));
}

KERNEL double contacts_watch(RigidWorld *w, double t, const double *y, double *guards) {
  double horizon = INFINITY;
  guards[GUARD_MEETS] = guards[GUARD_PARTS] = guards[GUARD_GRIP] = INFINITY;
  guards[GUARD_HOLD] = w->is_level ? INFINITY : world_extent_guard(w);
  FOR_EACH_PAIR (pair, w->pairs) {
    PairOutlook outlook = {.floor = pair->floor};
    for (int side = 0; !pair->count && side < 2; side++)
      foresee(w, pair, side, t, y, &outlook);
    const PairClearance clearance = pair_clearance(PLACED(w, pair), &outlook);
    guards[GUARD_MEETS] = at_most(clearance.gap - pair->floor, guards[GUARD_MEETS]);
    guards[GUARD_HOLD] = at_most(clearance.hold, guards[GUARD_HOLD]);
    horizon = at_most(clearance.horizon, horizon);
  }
  return horizon;
}

KERNEL void contacts_follow_velocities(RigidWorld *w, double t) {
  const double span = t - w->last_time;
  w->last_time = t;
  for (size_t i = 0; i < w->nbodies; i++) {
    RigidBody *body = &w->bodies[i];
    const Vec3 velocity = w->motions[i].velocity, change = velocity - body->last_velocity;
    body->last_velocity = velocity;
    if (span > 0)
      body->last_acceleration = change / span;
    if (!body->ncontacts || w->layout->form != FORM_STEPPED)
      continue;
    const double speed = at_least(norm(velocity), w->speed);
    if (norm(change) >
        w->tolerance.dead + JAM_LOAD * (w->gravity + speed * speed / w->size) * span) {
      body->jam_impulse += body->kind->mass * change;
      w->has_jammed = true;
    }
  }
}

void contacts_anchor(RigidWorld *w) {
  contacts_follow(w);
  for (size_t i = 0; i < w->contacts.count; i++)
    w->contacts.items[i].first_gap = w->points.items[i].gap;
  FOR_EACH_PAIR (pair, w->pairs) {
    const double gap = pair_is_near(w, pair, 2 * w->tolerance.pair.skin)
                           ? pair_clearance(PLACED(w, pair), &(PairOutlook){0}).gap
                           : INFINITY;
    pair->floor = at_most(gap, 0) - w->tolerance.pair.blur;
    w->has_met |= pair->count || gap <= 2 * w->tolerance.pair.skin;
    if (!w->has_started && !w->has_scene && member_shape(w, pair->second)->kind == SHAPE_SHEET)
      w->starts_inside |= placement_throws(w, pair, -pair_gap(PLACED(w, pair)));
  }
  for (size_t i = 0; i < w->nbodies; i++) {
    w->bodies[i].last_velocity = w->motions[i].velocity;
    w->bodies[i].last_acceleration = vec3(0, 0, w->gravity);
  }
}
