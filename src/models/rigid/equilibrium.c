// Dynamic relaxation, with the geometry held still. In each round each member moves a little along
// its acceleration, and that changes only the overlaps and the springs. In the end the bodies move
// only as the contacts allow: not at all, or by rolling, sliding or tipping. This asks nothing of
// the law but its force. The bodies are then posed with those overlaps, and all is repeated from
// there.
//
// Where some points touch only once a body has sunk in, as on a curved rim, it would roll on to the
// farthest of them. So a lone body of that sort is only lowered, along the normal.
#include "models/rigid/equilibrium.h"

#include "models/rigid/constraints.h"
#include "models/rigid/contacts.h"
#include "models/rigid/forces.h"
#include "models/rigid/loads.h"

#define MOMENTUM 0.95      // The share of a round's move that the next repeats.
#define SETTLED 1e-13      // Of the load.
#define ROUNDED_SLOPE 1e-3 // rad: how far a velocity may miss the tangent of a mesh or a slope.
#define LEVEL 0.05         // Of the sinking: points with a smaller gap touch from the start.
#define TOUCHING 1e-6      // Of the size: a position that is typed with seven digits touches.
enum { MAX_ROUNDS = 20000, QUIET_ROUNDS = 10, ROUNDS_PER_PACE = 16, ROUNDS_PER_TURN = 400 };
enum { MAX_CARRIED = 300 }; // Bodies. Posing them takes a dense matrix.
enum { MAX_PASSES = 12, POSE_ROUNDS = 20 };

// The feet are the points that may carry some of the load. They are the world's contacts meanwhile.
typedef struct {
  ContactPoint point;
  Vec3 ratios[CHANNELS]; // Of its friction to its normal force, which time steps may remember.
  double share;          // The true force of its pair over that of the feet; see pair_terms.
} Foot;

typedef struct {
  RigidWorld *world;
  Foot *feet;
  FreeLoad *free;   // Of each member. An obstacle's is its acceleration.
  Vec3 (*moves)[2]; // The shift and the turn of each member in the latest round.
  double *rates;    // Of each member: a bound on the square of its highest frequency.
  double load;      // N: the weights, and any adhesion.
  double pull;      // m s-2: that load over the mass.
  double sinking;   // m. It carries the load, within a factor of 2.
  bool is_lowered;  // Whether the one body is only lowered, along the normal of its lowest foot.
  size_t lowest;
  Vec3 centre; // Of pressure, from the centre of mass.
} Relaxation;

// Of one point at rest. NaN if the law objects.
static double normal_force(const RigidPair *pair, double overlap) {
  ContactForce force;
  const ContactPoint point = {.overlap = overlap, .normal = vec3(0, 0, 1)};
  return contact_force_at(pair->law, &point, &force) ? NAN : force.normal;
}

// A lone body at `initial_gap: 0` takes its weight suddenly. Among several, that key stacks them.
static bool is_dropped(const RigidWorld *w, int member) {
  return is_body(w, member) && kind_of(w, member)->has_height &&
         (w->nbodies == 1 || kind_of(w, member)->params.initial_gap < 0);
}

// Whether the pair touches with no normal speed. `is_pressed` is set if the loads then press it.
static bool is_set_down(const Relaxation *r, const RigidPair *pair, bool *is_pressed) {
  const RigidWorld *w = r->world;
  const int a = pair->first, b = pair->second;
  const double reach = w->tolerance.pair.skin + (w->has_scene ? TOUCHING * w->size : 0);
  if (is_dropped(w, a) || is_dropped(w, b) || !pair_is_near(w, pair, reach))
    return false;
  const double speed = norm(w->motions[a].velocity - w->motions[b].velocity) +
                       w->largest_size * (norm(w->motions[a].spin) + norm(w->motions[b].spin));
  const double least = (w->is_level ? 1e-12 : ROUNDED_SLOPE) * speed;
  const PairPoints *found = pair_find(PLACED(w, pair), reach);
  for (size_t i = 0; i < found->count; i++)
    if (fabs(separation_at(w, pair, &found->items[i])) > least)
      return false;
  for (const PairPoint *at = found->items; found->count && at < found->items + found->count; at++)
    *is_pressed |=
        pair->interface->mass * dot(r->free[b].acceleration - r->free[a].acceleration, at->normal) >
        at->weight * normal_force(pair, 0);
  return found->count;
}

// Until the start, `was_resting` marks the pairs that are set down.
static bool is_foot(UNUSED const RigidWorld *w, const RigidPair *pair, UNUSED const PairPoint *at) {
  return pair->was_resting;
}

// Lowers the bodies in thought until they are carried. The points that then overlap are the feet.
static bool find_feet(Relaxation *r) {
  RigidWorld *w = r->world;
  const double skin = w->tolerance.pair.skin + (w->has_scene ? TOUCHING * w->size : 0);
  double force = 0;
  for (r->sinking = 1e-18 * w->size; force <= r->load;) {
    r->sinking *= 2;
    if (r->sinking > w->size)
      return false;
    force = 0;
    FOR_EACH_PAIR (pair, w->pairs) {
      const PairPoints *found =
          pair->was_resting ? pair_find(PLACED(w, pair), r->sinking + skin) : NULL;
      for (size_t i = 0; found && i < found->count; i++) {
        const PairPoint *at = &found->items[i];
        const double depth = r->sinking - fmax(at->gap, 0);
        force += depth > 0 ? at->weight * normal_force(pair, depth) : 0;
      }
    }
  }
  contacts_renew(w, r->sinking + skin, is_foot, NULL);
  for (size_t i = 0; i < w->contacts.count; i++) {
    r->lowest = w->points.items[i].gap < w->points.items[r->lowest].gap ? i : r->lowest;
    r->is_lowered |= w->points.items[i].gap > LEVEL * r->sinking + skin;
  }
  r->is_lowered &= w->nbodies == 1 && w->active.count == 1;
  size_t carried = 0;
  for (size_t i = 0; i < w->nbodies; i++)
    carried += w->bodies[i].ncontacts > 0;
  return isfinite(force) && carried <= MAX_CARRIED && !contacts_check(w);
}

static void place_feet(Relaxation *r) {
  RigidWorld *w = r->world;
  contacts_follow(w);
  for (size_t i = 0; i < w->contacts.count; i++) {
    ContactPoint *point = &r->feet[i].point;
    PairPoint *at = &w->points.items[i];
    const RigidPair *pair = w->contacts.items[i].pair;
    loads_place_point(w, pair, at, point);
    point->separation = 0;
    // Else the feet could not all roll at once.
    if (r->is_lowered && member_shape(w, pair->second)->kind == SHAPE_PLANE)
      at->arm[0] += dot(w->points.items[r->lowest].arm[0] - at->arm[0], at->normal) * at->normal;
    for (Channel c = 0; c < CHANNELS; c++) {
      if (norm(point->speed[c]) <= w->tolerance.still)
        point->speed[c] = vec3(0, 0, 0);
      point->slips[c] |= norm(point->speed[c]) > 0;
    }
  }
}

// How far the latest round has moved a point of the first member against the second.
static Vec3 shift_at(const Relaxation *r, const RigidPair *pair, Vec3 arm, Vec3 other_arm) {
  const Vec3 *a = r->moves[pair->first], *b = r->moves[pair->second];
  return a[0] + cross(a[1], arm) - (b[0] + cross(b[1], other_arm));
}

// Makes a travel of rolling from a turn, or a torque from a force of rolling friction.
static Vec3 lever(const Relaxation *r, size_t foot, Vec3 a) {
  const RigidPair *pair = r->world->contacts.items[foot].pair;
  const PairPoint *at = &r->world->points.items[foot];
  const Vec3 across = tangential(a, at->normal);
  return rolling_radius(r->world, pair, at) *
         (pair->law->rolling_share[0] * across + pair->law->spinning_share[0] * (a - across));
}

// How far the latest round has moved that channel.
static Vec3 travel(const Relaxation *r, size_t foot, Channel c) {
  const RigidPair *pair = r->world->contacts.items[foot].pair;
  const PairPoint *at = &r->world->points.items[foot];
  return c == SLIDING ? tangential(shift_at(r, pair, at->arm[0], at->arm[1]), at->normal)
                      : lever(r, foot, r->moves[pair->first][1] - r->moves[pair->second][1]);
}

// Moves a foot by the latest round, and finds its force. A spring that slips from the start is
// fully stretched. Friction that has no spring needs a slip, which it will reach almost at once;
// here the stretch stands in for that slip.
static Objection press(const Relaxation *r, size_t i, ContactForce *force) {
  const RigidWorld *w = r->world;
  const RigidPair *pair = w->contacts.items[i].pair;
  const ContactLaw *law = pair->law;
  const PairPoint *at = &w->points.items[i];
  Foot *foot = &r->feet[i];
  Vec3 *stretch = foot->point.stretch;
  Vec3 move = shift_at(r, pair, r->is_lowered ? r->centre : at->arm[0], at->arm[1]);
  if (r->is_lowered)
    move -= tangential(move, w->points.items[r->lowest].normal);
  foot->point.overlap -= dot(at->normal, move);
  if (foot->point.overlap < 0) {
    stretch[SLIDING] = stretch[ROLLING] = vec3(0, 0, 0);
    return NULL;
  }
  ContactPoint point = foot->point;
  for (Channel c = 0; c < CHANNELS; c++) {
    const double speed = norm(point.speed[c]);
    point.stretch[c] = stretch[c] =
        speed > 0 ? w->size / speed * point.speed[c] : stretch[c] + travel(r, i, c);
    if (law->has_spring[c] || speed > 0)
      continue;
    stretch[c] *= fmin(1, r->sinking / norm(stretch[c]));
    const double slip = c == SLIDING && law->routine ? point.least_slip : law->params->static_speed;
    point.speed[c] = slip / r->sinking * stretch[c];
  }
  const Objection objection = contact_force_at(law, &point, force);
  for (Channel c = 0; !objection && c < CHANNELS; c++)
    if (law->has_spring[c])
      stretch[c] = -force->friction[c] / contact_spring_rate(law, point.overlap);
    else if (force->normal != 0)
      foot->ratios[c] = force->friction[c] / fabs(force->normal);
  return objection;
}

// The square of a round's time. The sum over a body's springs bounds its highest frequency.
static double pace(const Relaxation *r) {
  const RigidWorld *w = r->world;
  double highest = 0;
  memset(r->rates, 0, count_members(w) * sizeof *r->rates);
  FOR_EACH_PAIR (pair, w->active) {
    double overlap = r->sinking, sum = 0;
    for (size_t i = pair->from; i < pair->from + pair->count; i++)
      overlap = fmax(overlap, r->feet[i].point.overlap);
    const double force = normal_force(pair, overlap);
    const double rate = fabs(normal_force(pair, 1.1 * overlap) - force) / (0.1 * overlap);
    const double grip = fmax(w->law.routine ? 1 : 0, pair->law->grip[SLIDING].holding[0]);
    const double across = w->law.has_spring[SLIDING] || w->law.has_spring[ROLLING]
                              ? contact_spring_rate(pair->law, overlap)
                              : 2 * grip * force / r->sinking;
    for (size_t i = pair->from; i < pair->from + pair->count; i++) {
      const PairPoint *at = &w->points.items[i];
      const Vec3 first = contact_tangent(at->normal);
      const Vec3 axes[] = {at->normal, first, cross(at->normal, first)};
      for (int k = 0; k < 3; k++)
        sum += r->feet[i].share * at->weight * (k ? across : rate) *
               pair_mobility(w, pair, axes[k], cross(at->arm[0], axes[k]));
    }
    highest = fmax(highest, r->rates[pair->first] += sum);
    if (is_body(w, pair->second))
      highest = fmax(highest, r->rates[pair->second] += sum);
  }
  return 1 / highest;
}

// Sets the world's `loads`. False if the law has failed.
static bool press_all(Relaxation *r) {
  RigidWorld *w = r->world;
  Vec3 moment = {0};
  double pressure = 0;
  memset(w->loads, 0, count_members(w) * sizeof *w->loads);
  for (size_t i = 0; i < w->contacts.count; i++) {
    const RigidPair *pair = w->contacts.items[i].pair;
    const PairPoint *at = &w->points.items[i];
    ContactForce f = {0};
    if (press(r, i, &f))
      return false;
    const double weight = r->feet[i].share * at->weight;
    const Vec3 force = weight * (f.normal * at->normal + f.friction[SLIDING]);
    const Vec3 torque = weight * lever(r, i, f.friction[ROLLING]);
    w->loads[pair->first][0] += force;
    w->loads[pair->first][1] += cross(at->arm[0], force) + torque;
    w->loads[pair->second][0] -= force;
    w->loads[pair->second][1] -= cross(at->arm[1], force) + torque;
    pressure += weight * fabs(f.normal);
    moment += weight * fabs(f.normal) * at->arm[0];
  }
  if (pressure > 0)
    r->centre = moment / pressure;
  return true;
}

// False if the law has failed.
static bool relax(Relaxation *r) {
  const RigidWorld *w = r->world;
  double time_squared = 0;
  for (int round = 0, quiet = 0; quiet < QUIET_ROUNDS && round < MAX_ROUNDS; round++) {
    if (!press_all(r))
      return false;
    if (round % ROUNDS_PER_PACE == 0)
      time_squared = pace(r);
    // Momentum helps with slow modes, but with sliding friction it can flutter. So it comes in
    // turns.
    const double drag = round / ROUNDS_PER_TURN % 2 ? 1 - MOMENTUM : 1;
    double change = 0;
    for (int i = 0; (size_t)i < count_members(w); i++) {
      Vec3 *move = r->moves[i], rates[2] = {r->free[i].acceleration};
      if (is_body(w, i)) {
        rates[0] += w->loads[i][0] / kind_of(w, i)->mass;
        rates[1] = spin_rate(kind_of(w, i), &w->motions[i], w->loads[i][1] + r->free[i].torque);
      }
      const Vec3 shift = time_squared * rates[0] - drag * move[0];
      const Vec3 turn = time_squared * rates[1] - drag * move[1];
      move[0] += shift;
      move[1] += turn;
      change += norm(shift) + member_shape(w, i)->size * norm(turn);
    }
    if (!isfinite(change))
      return false;
    quiet = change <= SETTLED * time_squared * r->pull * (double)w->nbodies ? quiet + 1 : 0;
  }
  return true;
}

// The feet that static friction has failed to hold have sliding friction. False if there are none.
static bool break_loose(Relaxation *r) {
  const double least = 1e-6 * pace(r) * r->pull;
  bool breaks = false;
  for (size_t i = 0; i < r->world->contacts.count; i++) {
    ContactPoint *point = &r->feet[i].point;
    if (point->overlap > 0 && !point->slips[SLIDING] && norm(travel(r, i, SLIDING)) > least)
      breaks = point->slips[SLIDING] = true;
  }
  return breaks;
}

// Moves the bodies as little as gives the feet their overlaps, and keeps those that lift clear.
// Returns the greatest distance by which a foot had missed.
static double pose(const Relaxation *r, double *y) {
  RigidWorld *w = r->world;
  if (r->is_lowered) {
    const PairPoint *at = &w->points.items[r->lowest];
    const double depth = at->gap + r->feet[r->lowest].point.overlap;
    vec3_store(w->motions->position - depth * at->normal, y + Y_POSITION);
    world_place_bodies(w, y);
    return fabs(depth);
  }
  double missed = 0, worst = INFINITY;
  for (int round = 0; round < POSE_ROUNDS && worst > w->tolerance.pair.blur / 16; round++) {
    contacts_follow(w);
    RigidImpulses *m = constraints_load_bodies(w);
    constraints_place(w);
    m->all.count = 0;
    worst = 0;
    for (size_t i = 0; i < w->contacts.count; i++) {
      const double overlap = r->feet[i].point.overlap, gap = w->points.items[i].gap;
      if (overlap <= 0 && gap >= 0)
        continue;
      Constraint *c = m->all.items[m->all.count++] = &m->constraints.items[i];
      c->slack = -(gap + fmax(overlap, 0));
      worst = fmax(worst, fabs(c->slack));
    }
    missed = fmax(missed, worst);
    constraints_close_gaps(w, &m->all, y);
  }
  return missed;
}

// Gives the feet's springs and modes to the world's contacts.
static void store_feet(const Relaxation *r) {
  RigidWorld *w = r->world;
  for (size_t i = 0; i < w->contacts.count; i++) {
    const ContactPoint *point = &r->feet[i].point;
    w->contacts.items[i].is_struck = false;
    w->contacts.items[i].slips[SLIDING] = point->slips[SLIDING];
    for (Channel c = 0; c < CHANNELS; c++)
      if (world_remembers(w, c))
        vec3_store(w->law.has_spring[c] ? point->stretch[c] : r->feet[i].ratios[c],
                   w->memory.items + i * w->width + spring_offset(&w->law, c));
  }
}

// Where overlaps merge, the force of the feet must be multiplied by a share.
static void correct_shares(const Relaxation *r) {
  RigidWorld *w = r->world;
  contacts_follow(w);
  if (loads_press(w, &(LawMoment){.springs = w->memory.items}))
    return;
  FOR_EACH_PAIR (pair, w->active) {
    const double share = loads_share(w, pair);
    for (size_t i = pair->from; share > 0 && i < pair->from + pair->count; i++)
      r->feet[i].share = share;
  }
}

// Without damping, the least imbalance would ring for ever, and keep the solver's steps short.
static void note_residue(const Relaxation *r, const double *start, Arena *scratch) {
  RigidWorld *w = r->world;
  // The bound keeps a true acceleration, where rounding swamps the overlap.
  const double least = fmin(1e-9 + 10 * w->tolerance.pair.blur / r->sinking, 1e-4) * r->pull;
  const size_t n = Y_BODY * w->nbodies + w->memory.count;
  double *y = ARENA_NEW(scratch, double, 2 * n), *rate = y + n;
  memcpy(y, start, Y_BODY * w->nbodies * sizeof *y);
  for (size_t i = 0; i < w->memory.count; i++)
    y[Y_BODY * w->nbodies + i] = w->memory.items[i];
  if (forces_rate(w, 0, y, rate))
    return;
  for (RigidBody *body = w->bodies; body < w->bodies + w->nbodies; body++, rate += Y_BODY)
    for (int k = 0; k < 3; k++) {
      const double along = rate[Y_VELOCITY + k], about = rate[Y_SPIN + k];
      body->residue[0][k] = fabs(along) < least ? along : 0;
      body->residue[1][k] = fabs(about) * body->kind->shape.size < least ? about : 0;
    }
}

static bool settle(Relaxation *r, double *y, Arena *scratch) {
  RigidWorld *w = r->world;
  r->feet = ARENA_NEW(scratch, Foot, w->contacts.count);
  for (size_t i = 0; i < w->contacts.count; i++)
    r->feet[i].share = 1;
  for (int pass = 0; pass < MAX_PASSES; pass++) {
    place_feet(r);
    do
      if (!relax(r))
        return false;
    while (break_loose(r));
    const double missed = pose(r, y);
    store_feet(r);
    correct_shares(r);
    if (missed <= 1e-10 * r->sinking + w->tolerance.pair.blur)
      break;
  }
  return true;
}

// Whether any pair is set down and pressed.
static bool find_loads(Relaxation *r, const double *y) {
  RigidWorld *w = r->world;
  double mass = 0;
  for (size_t i = 0; i < w->nobstacles; i++)
    r->free[w->nbodies + i].acceleration = w->obstacles[i].acceleration;
  for (size_t i = 0; i < w->nbodies; i++) {
    r->free[i] = free_load(&w->bodies[i], 0, y + Y_BODY * i, &w->motions[i]);
    mass += w->bodies[i].kind->mass;
    r->load += w->bodies[i].kind->mass * norm(r->free[i].acceleration);
  }
  bool is_pressed = false;
  FOR_EACH_PAIR (pair, w->pairs)
    if ((pair->was_resting = is_set_down(r, pair, &is_pressed)))
      r->load += fabs(normal_force(pair, 0)) + pair->interface->mass * !is_body(w, pair->second) *
                                                   norm(r->free[pair->second].acceleration);
  r->pull = r->load / mass;
  return is_pressed;
}

static bool overlaps(UNUSED const RigidWorld *w, const RigidPair *pair, const PairPoint *at) {
  return pair->was_resting && at->gap < 0;
}

void equilibrium_find(RigidWorld *w, double *y) {
  if (w->nbodies == 1 && is_dropped(w, 0))
    return;
  SCOPED Arena scratch = {0};
  const size_t count = count_members(w);
  Relaxation r = {w, .free = ARENA_NEW(&scratch, FreeLoad, count),
                  .moves = arena_alloc(&scratch, count, sizeof *r.moves),
                  .rates = ARENA_NEW(&scratch, double, count)};
  const bool is_found = find_loads(&r, y) && find_feet(&r) && settle(&r, y, &scratch);
  FOR_EACH_PAIR (pair, w->pairs)
    pair->was_resting &= is_found;
  contacts_renew(w, 0, overlaps, w->memory.items);
  for (size_t i = 0; i < w->contacts.count; i++)
    w->contacts.items[i].is_struck = false;
  FOR_EACH_PAIR (pair, w->pairs)
    pair->was_resting = false;
  if (is_found && !w->march)
    note_residue(&r, y, &scratch);
}

// A body that starts in equilibrium is meant to be rigid, so its contacts do not ring. But where
// the study gives a damping, or shakes a contact whose stiffness it gives, it means that law.
bool equilibrium_is_calm(const RigidWorld *w, const RigidPair *pair) {
  const ContactParams *p = &pair->interface->params;
  return pair->had && !w->law.routine && !contact_has_damping(p) &&
         (!w->has_drives || p->stiffness == w->default_stiffness);
}
