// Time steps under a law of force: the velocity Verlet method, as in the discrete element method.
// Dashpots and springs of friction take the velocities of the step's middle.
#include "models/rigid/contacts.h"
#include "models/rigid/equilibrium.h"
#include "models/rigid/loads.h"
#include "models/rigid/march.h"
#include "physics/contact/law_lanes.h"

#define STEPS_PER_IMPACT 20.0 // In the shortest that the present speeds allow.
#define STABLE_SHARE 0.9      // Of a bound on the stable step, which is itself on the safe side.
// A corner of a body meets about this share of its mass, and so does each corner of a flat face.
#define CORNER_MASS 0.25
#define MOST_TANGENTIAL_RATIO 0.2 // Of critical damping. More would need shorter steps.
enum { STEPS_PER_LOOK = 32 };

static double normal_force(const ContactLaw *law, double overlap, double separation) {
  ContactForce force;
  const ContactPoint point = {
      .overlap = overlap, .separation = separation, .normal = vec3(0, 0, 1)};
  return contact_force_at(law, &point, &force) ? NAN : force.normal;
}

// For the choice of steps, a routine is taken for the power law that it follows at the depth of a
// typical impact of the lightest body.
void march_fit_routine(RigidWorld *w) {
  RigidMarch *m = w->march;
  double mass = INFINITY, overlap = 1e-12 * w->size;
  for (size_t k = 0; k < w->nkinds; k++)
    mass = fmin(mass, w->kinds[k].mass / 2);
  while (overlap < w->size &&
         !(normal_force(&w->law, overlap, 0) * overlap > mass * w->speed * w->speed))
    overlap *= 1.5;
  const double force = fabs(normal_force(&w->law, overlap, 0));
  m->exponent = fmin(fmax(log2(force / normal_force(&w->law, overlap / 2, 0)), 1), 8);
  m->routine_stiffness = force / pow(overlap, m->exponent);
  m->damping = fabs(normal_force(&w->law, overlap, -w->speed) - force) / w->speed /
               (2 * sqrt(m->exponent * force / overlap * mass));
}

static double stiffness_of(const RigidWorld *w, const RigidPair *pair) {
  return w->law.routine ? w->march->routine_stiffness : pair->interface->params.stiffness;
}

// Adds each contact's stiffness and damping per mass to the sums of its bodies.
INLINE void add_frequencies(RigidWorld *w, const RigidPair *pair, size_t contact) {
  RigidMarch *m = w->march;
  const PairPoint *at = &w->points.items[contact];
  const ContactLaw *law = pair->law;
  const Lanes overlap = law_overlap(lanes_all(-at->gap));
  const double secant = stiffness_of(w, pair) * contact_power(overlap[0], m->exponent - 1);
  const double rate = m->exponent * secant, critical = 2 * sqrt(rate * law->mass[0]);
  const double damping = law->routine
                             ? m->damping * critical
                             : law_damping(law, overlap, secant * overlap, law->typical_speed)[0] /
                                   law->typical_speed[0];
  const Vec3 n = at->normal, first = contact_tangent(n), second = cross(n, first);
  const double along = at->weight * pair_mobility(w, pair, n, cross(at->arm[0], n));
  double springs = rate * along, dashpots = (damping + (law->calm_speed[0] > 0) * critical) * along;
  if (w->width) {
    const double across = at->weight *
                          at_least(pair_mobility(w, pair, first, cross(at->arm[0], first)),
                                   pair_mobility(w, pair, second, cross(at->arm[0], second))) *
                          (w->law.has_friction[ROLLING] ? 1.7 : 1);
    const bool has_springs = law->has_spring[SLIDING] || law->has_spring[ROLLING];
    const double spring = has_springs ? law_spring_rate(law, overlap)[0] : secant;
    springs = at_least(spring * across, springs);
    if (has_springs)
      dashpots = at_least(
          at_least(damping, 2 * law->tangential_ratio[0] * sqrt(spring * law->mass[0])) * across,
          dashpots);
  }
  for (int side = 0; side < 2; side++) {
    double *sums = m->frequencies + 2 * (size_t)(side ? pair->second : pair->first);
    sums[0] += springs;
    sums[1] += dashpots / 2;
  }
}

// The steps are stable while h^2 stiffness + 2 h damping < 4, both per mass.
KERNEL static void look_at_contacts(RigidWorld *w) {
  RigidMarch *m = w->march;
  memset(m->frequencies, 0, 2 * count_members(w) * sizeof *m->frequencies);
  for (size_t i = 0; i < w->contacts.count; i++)
    add_frequencies(w, w->contacts.items[i].pair, i);
  m->stable_step = INFINITY;
  for (const double *sums = m->frequencies; sums < m->frequencies + 2 * w->nbodies; sums += 2)
    m->stable_step = at_most(STABLE_SHARE * 4 / (sums[1] + sqrt(sums[1] * sums[1] + 4 * sums[0])),
                             m->stable_step);
  FOR_EACH_PAIR (pair, w->pairs) {
    const bool is_round =
        member_shape(w, pair->first)->kind == SHAPE_SPHERE &&
        (!is_body(w, pair->second) || member_shape(w, pair->second)->kind == SHAPE_SPHERE);
    m->inertia = at_most(
        (is_round ? 1 : CORNER_MASS) * pair->interface->mass / stiffness_of(w, pair), m->inertia);
  }
}

// An impact at the speed v reaches the depth p at which m v^2 / 2 = K p^(M + 1) / (M + 1), and
// lasts about 3 p / v. Even a body at rest may come to move as fast as a fall by its own overlap.
double march_forces_pace(RigidWorld *w) {
  RigidMarch *m = w->march;
  if (m->steps % STEPS_PER_LOOK == 0) {
    look_at_contacts(w);
    m->slowest = fmax(sqrt(m->pull * pow(m->inertia * m->pull, 1 / m->exponent)), 1e-6 * w->speed);
  }
  if (isinf(m->inertia))
    return INFINITY;
  const double speed = fmax(2 * m->speed, m->slowest), power = m->exponent + 1;
  const double depth = pow(power / 2 * m->inertia * speed * speed, 1 / power);
  return fmin(3 * depth / speed / STEPS_PER_IMPACT, m->stable_step);
}

// A pair's dashpots are set when a point arrives, as for an impact without weight. So all its
// impacts have the same shape, whose damping is found once. Returns whether the pair is struck.
static bool set_dashpots(RigidWorld *w, RigidPair *pair, double t, const double *y) {
  ContactLaw *law = pair->law, *shared = &pair->interface->law;
  Encounter encounter = loads_encounter(w, pair, t, y);
  law->mass = lanes_all(encounter.mass);
  if (law->routine)
    return false;
  if (!w->has_started && equilibrium_is_calm(w, pair)) {
    law->calm_speed = lanes_all(INFINITY);
    w->march->has_calm = true;
  } else if (!pair->had) {
    law->calm_speed = lanes_all(0);
  }
  const bool is_hit = (w->has_started || !pair->had) && encounter.speed > w->tolerance.dead &&
                      !encounter_is_gentle(law->params, &encounter);
  if (w->width) {
    dashpots_follow(law, &encounter);
    law->tangential_ratio = lanes_min(law->tangential_ratio, lanes_all(MOST_TANGENTIAL_RATIO));
  }
  encounter.pull = 0;
  law->unit_damping = shared->unit_damping;
  law->unit_weight = shared->unit_weight;
  dashpots_meet(law, &encounter);
  shared->unit_damping = law->unit_damping;
  shared->unit_weight = law->unit_weight;
  if (!contact_has_damping(&w->reported->contact)) // The result stores that of the first contact.
    *contact_damping(&w->reported->contact) = law->damping[0];
  return is_hit;
}

// Contacts that start calm stay so until something hits.
INLINE void greet_arrivals(RigidWorld *w, double t, const double *y) {
  const RigidPair *latest = NULL;
  bool is_hit = false;
  for (const RigidContact *c = w->contacts.items;
       w->contacts.count && c < w->contacts.items + w->contacts.count; c++)
    if ((c->is_new || !w->has_started) && c->pair != latest) {
      is_hit |= set_dashpots(w, c->pair, t, y);
      latest = c->pair;
    }
  if (!is_hit || !w->march->has_calm)
    return;
  w->march->has_calm = false;
  FOR_EACH_PAIR (pair, w->pairs)
    pair->law->calm_speed = lanes_all(0);
}

KERNEL Objection march_forces_press(RigidWorld *w, double t, double lag, const double *y) {
  RigidMarch *m = w->march;
  world_place(w, t, y);
  march_renew(w, w->has_started ? 0 : w->tolerance.pair.skin, lag);
  greet_arrivals(w, t, y);
  double *rates = LIST_RESERVE(w->arena, m->rates, w->memory.count);
  const Objection objection = loads_find(w, &(LawMoment){t, w->memory.items, rates, lag});
  if (objection)
    return objection;
  for (size_t i = 0; i < w->memory.count; i++)
    w->memory.items[i] += lag * rates[i];
  for (size_t i = 0; w->can_break_loose && i < w->contacts.count; i++)
    w->contacts.items[i].slips[SLIDING] ^= w->pressed.items[i].margin < 0;
  for (size_t i = 0; i < count_members(w); i++)
    m->forces[1][i] = w->loads[i][0];
  for (size_t i = 0; i < w->nbodies; i++) {
    const BodyKind *kind = w->bodies[i].kind;
    const FreeLoad load = free_load(&w->bodies[i], t, y + Y_BODY * i, &w->motions[i]);
    if (kind->is_driven)
      m->pull = at_least(norm(load.acceleration), m->pull);
    m->kicks[i][0] = load.acceleration + 1 / kind->mass * w->loads[i][0];
    m->kicks[i][1] = march_twist(kind, &w->motions[i], load.torque + w->loads[i][1]);
  }
  return NULL;
}

INLINE void kick(const Vec3 rates[2], double h, double *y) {
  vec3_store(vec3_load(y + Y_VELOCITY) + h * rates[0], y + Y_VELOCITY);
  vec3_store(vec3_load(y + Y_SPIN) + h * rates[1], y + Y_SPIN);
}

KERNEL Objection march_forces_step(RigidWorld *w, double t, double h, double *y) {
  RigidMarch *m = w->march;
  for (size_t i = 0; i < w->nbodies; i++) {
    kick(m->kicks[i], h / 2, y + Y_BODY * i);
    march_drift(w->bodies[i].kind, h, y + Y_BODY * i);
  }
  const Objection objection = march_forces_press(w, t + h, h, y);
  for (size_t i = 0; i < w->nbodies; i++)
    kick(m->kicks[i], h / 2, y + Y_BODY * i);
  return objection;
}
