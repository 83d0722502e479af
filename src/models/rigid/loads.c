#include "models/rigid/loads.h"

#include "models/rigid/contacts.h"
#include "models/rigid/rates.h"

#include <float.h>

INLINE Vecs side_by_side(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
  const Lanes even[] = {SHUFFLE(a, b, 0, 4, 2, 6), SHUFFLE(c, d, 0, 4, 2, 6)};
  const Lanes odd[] = {SHUFFLE(a, b, 1, 5, 3, 7), SHUFFLE(c, d, 1, 5, 3, 7)};
  return (Vecs){SHUFFLE(even[0], even[1], 0, 1, 4, 5), SHUFFLE(odd[0], odd[1], 0, 1, 4, 5),
                SHUFFLE(even[0], even[1], 2, 3, 6, 7)};
}

// The reverse, with `last` in the fourth places.
INLINE void one_by_one(Vecs a, Lanes last, Vec3 out[LANES]) {
  const Lanes even[] = {SHUFFLE(a.x, a.y, 0, 4, 2, 6), SHUFFLE(a.z, last, 0, 4, 2, 6)};
  const Lanes odd[] = {SHUFFLE(a.x, a.y, 1, 5, 3, 7), SHUFFLE(a.z, last, 1, 5, 3, 7)};
  out[0] = SHUFFLE(even[0], even[1], 0, 1, 4, 5);
  out[1] = SHUFFLE(odd[0], odd[1], 0, 1, 4, 5);
  out[2] = SHUFFLE(even[0], even[1], 2, 3, 6, 7);
  out[3] = SHUFFLE(odd[0], odd[1], 2, 3, 6, 7);
}

// Up to four points. Spare lanes repeat the last.
typedef struct {
  const PairPoint *points[LANES];
  const RigidPair *pairs[LANES];
  const ContactLaw *law;
  ContactPoints at;
  ContactForces forces;
  Lanes radius;
} ContactGroup;

INLINE Vec3 velocity_at(const RigidWorld *w, const RigidPair *pair, const PairPoint *point) {
  const BodyMotion *a = &w->motions[pair->first], *b = &w->motions[pair->second];
  if (is_body(w, pair->second))
    return point_velocity(point, a, b);
  return a->velocity + cross(a->spin, point->arm[0]) - b->velocity;
}

INLINE void place_group(const RigidWorld *w, double t, ContactGroup *g) {
  const PairPoint *const *p = g->points;
  Vec3 v[LANES];
#pragma GCC unroll 4
  for (int k = 0; k < LANES; k++)
    v[k] = k && p[k] == p[k - 1] ? v[k - 1] : velocity_at(w, g->pairs[k], p[k]);
  place_points(side_by_side(p[0]->normal, p[1]->normal, p[2]->normal, p[3]->normal),
               (Lanes){p[0]->gap, p[1]->gap, p[2]->gap, p[3]->gap},
               side_by_side(v[0], v[1], v[2], v[3]), &g->at);
  if (g->law->has_friction[ROLLING]) {
    for (int k = 0; k < LANES; k++) {
      v[k] = w->motions[g->pairs[k]->first].spin - w->motions[g->pairs[k]->second].spin;
      g->radius[k] = rolling_radius(w, g->pairs[k], p[k]);
    }
    g->at.speed[ROLLING] =
        levered(g->law, g->radius, g->at.normal, side_by_side(v[0], v[1], v[2], v[3]));
  }
  g->at.t = t;
  g->at.step = g->at.least_slip = 0;
  if (g->law->routine) // The solver must resolve the least slip, in the difference of two speeds.
    g->at.least_slip = at_least(100 * w->tolerance.pair.rtol, 1e-6) *
                       (1e-2 * w->speed + (w->is_level ? norm(w->motions->velocity) : w->speed));
}

KERNEL void loads_place_point(const RigidWorld *w, const RigidPair *pair, const PairPoint *at,
                              ContactPoint *point) {
  ContactGroup g = {{at, at, at, at}, {pair, pair, pair, pair}, .law = pair->law};
  place_group(w, 0, &g);
  point->t = 0;
  point->least_slip = g.at.least_slip;
  point->overlap = g.at.overlap[0];
  point->separation = g.at.separation[0];
  point->normal = at->normal;
  for (Channel c = 0; c < CHANNELS; c++)
    point->speed[c] = vecs_lane(g.at.speed[c], 0);
}

// Friction without a spring is far too stiff for time steps. So there its ratio r to the normal
// force follows the law's ratio f with a lag, as in Dahl's model, over a slip of |f| overlaps:
//
//   r' = (f - r) speed / (|f| overlap).
//
// The step of this is implicit. Steady sliding and creep are the law's own.
INLINE void lag_friction(ContactGroup *g, Channel c, double step) {
  const Lanes load = lanes_abs(g->forces.normal), zero = {0};
  const Vecs wanted = vecs_scaled(lanes_select(load > 0, 1 / load, zero), g->forces.friction[c]);
  const Lanes slip = step * vecs_norm(g->at.speed[c]) / law_overlap(g->at.overlap);
  const Lanes share = lanes_select(slip > 0, slip / (slip + vecs_norm(wanted)), zero);
  const Vecs gain = vecs_scaled(share, vecs_sub(wanted, g->at.stretch[c]));
  g->forces.friction[c] = vecs_scaled(load, vecs_add(g->at.stretch[c], gain));
  g->forces.stretch_rate[c] = vecs_scaled(lanes_all(step > 0 ? 1 / step : 0), gain);
}

INLINE Objection press_group(RigidWorld *w, const LawMoment *moment, size_t first, int count) {
  const size_t index[] = {first, first + (count > 1), first + (size_t)(count > 2 ? 2 : count - 1),
                          first + (size_t)count - 1};
  const RigidContact *all = w->contacts.items;
  ContactGroup g;
  ContactLaw pack;
#pragma GCC unroll 4
  for (int k = 0; k < LANES; k++) {
    g.points[k] = &w->points.items[index[k]];
    g.pairs[k] = all[index[k]].pair;
  }
  g.law = g.pairs[0] == g.pairs[3] ? g.pairs[0]->law : &pack;
  if (g.law == &pack) {
    const RigidPair *const *p = g.pairs;
    contact_law_gather(&pack,
                       (const ContactLaw *const[]){&p[0]->interface->law, &p[1]->interface->law,
                                                   &p[2]->interface->law, &p[3]->interface->law},
                       (const ContactLaw *const[]){p[0]->law, p[1]->law, p[2]->law, p[3]->law});
  }
  place_group(w, moment->t, &g);
  g.at.step = moment->step;
#pragma GCC unroll 2
  for (Channel c = 0; c < CHANNELS; c++)
    if (world_remembers(w, c)) {
      const double *s = moment->springs + spring_offset(&w->law, c);
      const Vecs stretch =
          side_by_side(vec3_load(s + index[0] * w->width), vec3_load(s + index[1] * w->width),
                       vec3_load(s + index[2] * w->width), vec3_load(s + index[3] * w->width));
      g.at.stretch[c] = c == SLIDING ? tangentials(stretch, g.at.normal) : stretch;
      g.at.slips[c] = -(Mask){all[index[0]].slips[c], all[index[1]].slips[c],
                              all[index[2]].slips[c], all[index[3]].slips[c]};
    }
  const Objection objection = contact_forces_at(g.law, &g.at, count, &g.forces);
  if (objection)
    return objection;
  Vec3 rates[LANES], friction[LANES], torques[LANES];
#pragma GCC unroll 2
  for (Channel c = 0; c < CHANNELS; c++)
    if (world_remembers(w, c)) {
      if (!w->law.has_spring[c])
        lag_friction(&g, c, moment->step);
      one_by_one(g.forces.stretch_rate[c], lanes_all(0), rates);
      for (int k = 0; moment->rates && k < count; k++)
        vec3_store(rates[k], moment->rates + index[k] * w->width + spring_offset(&w->law, c));
    }
  one_by_one(g.forces.friction[SLIDING], lanes_all(0), friction);
  if (w->law.has_friction[ROLLING])
    one_by_one(levered(g.law, g.radius, g.at.normal, g.forces.friction[ROLLING]), lanes_all(0),
               torques);
  else
    one_by_one((Vecs){0}, lanes_all(0), torques);
#pragma GCC unroll 4
  for (int k = 0; k < count; k++)
    w->pressed.items[index[k]] =
        (ContactLoad){friction[k], torques[k], g.forces.normal[k], g.forces.margin[SLIDING][k]};
  return NULL;
}

INLINE int group_size(size_t left) {
  return left < LANES ? (int)left : LANES;
}

KERNEL Objection loads_press(RigidWorld *w, const LawMoment *moment) {
  if (w->contacts.count == 1) // This is so common that it gets its own copy of the code.
    return press_group(w, moment, 0, 1);
  Objection objection = NULL;
  for (size_t first = 0; first < w->contacts.count && !objection; first += LANES) {
    const size_t ahead = first + (size_t)2 * LANES;
    for (size_t i = ahead; i < ahead + LANES && i < w->contacts.count; i++)
      contact_law_prefetch(w->contacts.items[i].pair->law);
    objection = press_group(w, moment, first, group_size(w->contacts.count - first));
  }
  return objection;
}

// The normal forces of a pair's terms, as a force and a torque about the first body. `share` gets
// their sum over that of the contacts.
KERNEL static Objection press_terms(RigidWorld *w, const RigidPair *pair, const PairPoints *terms,
                                    double t, Vec3 load[2], double *share) {
  double net = 0, pressure = 0;
  for (size_t first = 0; first < terms->count; first += LANES) {
    const int count = group_size(terms->count - first);
    ContactGroup g = {.pairs = {pair, pair, pair, pair}, .law = pair->law};
    for (int k = 0; k < LANES; k++)
      g.points[k] = &terms->items[first + (size_t)(k < count ? k : count - 1)];
    place_group(w, t, &g);
    const Objection objection = contact_forces_at(g.law, &g.at, count, &g.forces);
    if (objection)
      return objection;
    for (int k = 0; k < count; k++) {
      const PairPoint *term = g.points[k];
      const double force = term->weight * g.forces.normal[k];
      load[0] += force * term->normal;
      load[1] += force * cross(term->arm[0], term->normal);
      net += term->weight * fabs(g.forces.normal[k]);
    }
  }
  for (size_t i = pair->from; i < pair->from + pair->count; i++)
    pressure += w->points.items[i].weight * fabs(w->pressed.items[i].normal);
  *share = pressure > 0 ? net / pressure : 0;
  return NULL;
}

double loads_share(RigidWorld *w, const RigidPair *pair) {
  const PairPoints *terms = pair_terms(PLACED(w, pair));
  double share = 1;
  if (terms)
    press_terms(w, pair, terms, 0, (Vec3[2]){0}, &share);
  return share;
}

// Where terms give the normal force, the friction of the contacts is scaled alike.
KERNEL Objection loads_find(RigidWorld *w, const LawMoment *moment) {
  for (size_t i = 0; i < count_members(w); i++)
    w->loads[i][0] = w->loads[i][1] = vec3(0, 0, 0);
  if (!w->contacts.count)
    return NULL;
  Objection objection = loads_press(w, moment);
  FOR_EACH_PAIR (pair, w->active) {
    const PairPoints *terms = pair->is_simple ? NULL : pair_terms(PLACED(w, pair));
    Vec3 load[2] = {0};
    double share = 1;
    if (terms && !objection)
      objection = press_terms(w, pair, terms, moment->t, load, &share);
    if (objection)
      break;
    share = at_most(at_least(share, 0), 1);
    Vec3 force = load[0], torque = load[1];
    for (size_t i = pair->from; i < pair->from + pair->count; i++) {
      const PairPoint *at = &w->points.items[i];
      const ContactLoad *f = &w->pressed.items[i];
      const Vec3 own = share * at->weight * ((terms ? 0 : f->normal) * at->normal + f->friction);
      force += own;
      torque += cross(at->arm[0], own) + share * at->weight * f->torque;
    }
    const PairPoint *at = &w->points.items[pair->from];
    w->loads[pair->first][0] += force;
    w->loads[pair->first][1] += torque;
    w->loads[pair->second][0] -= force;
    if (is_body(w, pair->second))
      w->loads[pair->second][1] -= torque + cross(at->arm[1] - at->arm[0], force);
  }
  return objection;
}

// How hard the loads press the pair together along this normal, in m s-2. Where other contacts may
// hold one of two bodies, the other presses on it with its whole weight.
static double pull_along(const RigidWorld *w, const RigidPair *pair, const Vec3 free[2],
                         Vec3 normal) {
  const bool is_held =
      is_body(w, pair->second) && (w->bodies[pair->first].ncontacts > pair->count ||
                                   w->bodies[pair->second].ncontacts > pair->count);
  const double own = -dot(free[0], normal), other = dot(free[1], normal);
  return fmax(is_held ? fmax(own, other) : own + other, 0);
}

// The points act as one at their centroid. Normals that cancel would make the mass infinite.
Encounter loads_encounter(const RigidWorld *w, const RigidPair *pair, double t, const double *y) {
  Vec3 free[2];
  for (int side = 0; side < 2; side++) {
    const int i = side ? pair->second : pair->first;
    free[side] =
        is_body(w, i)
            ? free_load(&w->bodies[i], t, y + Y_BODY * (size_t)i, &w->motions[i]).acceleration
            : obstacle_of(w, i)->acceleration;
  }
  Encounter e = {.speed = DBL_EPSILON * w->speed,
                 .gravity = fmax(norm(free[0]), norm(free[1])),
                 .tolerance = 10 * w->tolerance.pair.rtol};
  Vec3 force = {0}, torque = {0};
  double weight = 0, heaviest = 0, fastest = -1;
  for (size_t i = pair->from; i < pair->from + pair->count; i++) {
    const PairPoint *at = &w->points.items[i];
    const double speed = fabs(separation_at(w, pair, at));
    if (speed > fastest)
      e.pull = pull_along(w, pair, free, at->normal);
    fastest = fmax(fastest, speed);
    e.overlap = fmax(e.overlap, -at->gap);
    heaviest = fmax(heaviest, at->weight);
    weight += at->weight;
    force += at->weight * at->normal;
    torque += at->weight * cross(at->arm[0], at->normal);
  }
  e.speed = fmax(e.speed, fastest);
  e.mass = weight > 0 ? fmin(weight / pair_mobility(w, pair, force, torque),
                             4 * pair->interface->mass / heaviest)
                      : pair->interface->mass;
  return e;
}
