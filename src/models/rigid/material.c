// Young's modulus and Poisson's ratio belong to one side, and combine as in Hertz's theory. The
// other coefficients belong to a pair of surfaces. So an obstacle's own replace those of the body,
// and two bodies that differ take a value between theirs. docs/rigid.md has the rules.
#include "models/rigid/material.h"

#include "models/rigid/placement.h"
#include "models/rigid/stepping.h"

#define USUAL_STIFFNESS 1e7
#define DEEPEST_REST 5e-3    // Of the telling length.
#define DEEPEST_SINKING 5e-4 // m, so that a large body is no softer than stone.
#define SHALLOWEST_REST 1e-8 // Of the size. Rounding would blur a smaller overlap.
#define LEAST_BLURS 1e5      // Times the rounding of a gap, which a large obstacle raises.
#define DEEPEST_IMPACT 0.09  // Of the size, which keeps it below the warning.
// Of the size, in an impact among many bodies. Their time steps shrink with the overlap.
#define SHALLOWEST_STEPPED 0.03

// The length beside which an overlap must be small. It is the height of a flat body. A tall one
// leans by the overlap over its width, which moves its centre by the height times that.
static double telling_length(const CollisionShape *shape) {
  const Vec3 half = shape->half_sides;
  const double width = fmin(half[0], half[1]);
  return fmin(shape->size, 2 * fmin(half[2], width * width / half[2]));
}

static const double *start_of(const RigidWorld *w, const BodyKind *kind) {
  return w->start + Y_BODY * kind->first;
}

// Of the first landing on a level plane, in J.
static double falling_energy(const RigidWorld *w, const BodyKind *kind) {
  const double *y = start_of(w, kind), speed = y[Y_VELOCITY + 2];
  return kind->mass * (speed * speed / 2 + kind->most_pull * fmax(y[Y_POSITION + 2], 0));
}

// The most that the start can put into an impact, in J. On the plane, a sphere keeps the energy
// that it has along the plane, and any other body may fall over. Other members may add their speed.
static double impact_energy(const RigidWorld *w, const BodyKind *kind) {
  if (w->is_level && kind->shape.kind == SHAPE_SPHERE)
    return falling_energy(w, kind);
  const int top = (int)kind->first + kind->params.count - 1;
  const BodyMotion *start = &w->motions[top];
  double fall = fmax(placement_height(w, top, SHAPE_SHEET), placement_height(w, top, SHAPE_SPHERE));
  if (w->nobstacles != 1 || w->obstacles->shape.kind == SHAPE_PLANE)
    fall = fmax(fall, placement_height(w, top, SHAPE_PLANE) + start->datum[2]);
  const double speed = norm(start->velocity) + (w->nbodies > 1 || w->has_drives ? w->speed : 0);
  const Vec3 own_spin = apply_t(start->rotation, start->spin);
  return kind->mass * (speed * speed / 2 + kind->most_pull * fall) +
         dot(own_spin, apply(kind->inertia, own_spin)) / 2;
}

// The corners of a rounded mesh weigh little, so it may be softer than one point of weight 1. This
// is its share of that point's overlap^exponent, when it is pressed in to this depth.
static double firmness(const CollisionShape *shape, Vec3 up, double depth, double exponent) {
  if (shape->kind != SHAPE_MESH)
    return 1;
  const HullCorner *first = shape->corners.items, *end = first + shape->corners.count;
  double lowest = INFINITY, sum = 0;
  for (const HullCorner *c = first; c < end; c++)
    lowest = fmin(lowest, dot(up, c->point));
  for (const HullCorner *c = first; c < end; c++) {
    const double share = 1 - (dot(up, c->point) - lowest) / depth;
    sum += share > 0 ? c->weight * pow(share, exponent) : 0;
  }
  return fmin(sum, 1);
}

// A mesh may tumble, so it is tried as it starts and in the 26 directions of a lattice.
static double least_firmness(const CollisionShape *shape, Vec3 up, double depth, double exponent) {
  double least = firmness(shape, up, depth, exponent);
  for (int i = 0; shape->kind == SHAPE_MESH && i < 27; i++) {
    const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
    const Vec3 way = vec3(x, y, z);
    if (x || y || z)
      least = fmin(least, firmness(shape, way / norm(way), depth, exponent));
  }
  return least;
}

// A rounded mesh needs more than Hertz's stiffness by one over this, so that the load of the start
// presses it in as deeply as Hertz's sphere.
static double elastic_firmness(const RigidWorld *w, const BodyKind *kind, double hertz) {
  if (kind->shape.kind != SHAPE_MESH)
    return 1;
  const double at_rest = pow(kind->mass * kind->most_pull / hertz, 1 / 1.5);
  const double in_impact = pow(2.5 * falling_energy(w, kind) / hertz, 1 / 2.5);
  const Vec3 up = quaternion_rotation(start_of(w, kind)).row[2];
  if (in_impact > at_rest)
    return firmness(&kind->shape, up, in_impact, 2.5);
  return at_rest > 0 ? firmness(&kind->shape, up, at_rest, 1.5) : 1;
}

// With no material, a body is meant to be rigid, so even on one point it must sink in little. It
// may have to carry `load`, in N.
static double rigid_stiffness(const RigidWorld *w, const BodyKind *kind, double load) {
  const CollisionShape *shape = &kind->shape;
  const Vec3 up = quaternion_rotation(start_of(w, kind)).row[2];
  const double M1 = kind->params.contact.stiffness_exponent;
  const double own = kind->mass * kind->most_pull, weight = fmax(own, load);
  // A crowd is as soft at any size, or else large bodies would need more time steps.
  const bool is_crowd = w->tolerance.pair.is_stepped && w->nbodies > MOST_BODIES_FOR_EVENTS;
  const double sinking =
      fmin(DEEPEST_REST * telling_length(shape), is_crowd ? INFINITY : DEEPEST_SINKING);
  const double at_rest = weight / pow(sinking, M1) / firmness(shape, up, sinking, M1);
  const double depth = DEEPEST_IMPACT * shape->size;
  const double in_impact = (M1 + 1) * (impact_energy(w, kind) + weight * depth) /
                           pow(depth, M1 + 1) / least_firmness(shape, up, depth, M1 + 1);
  const double shallowest =
      fmax(SHALLOWEST_REST * shape->size, LEAST_BLURS * w->tolerance.pair.blur);
  const double resolved = own > 0 ? own / pow(shallowest, M1) : INFINITY;
  const double affordable = is_crowd && in_impact > 0
                                ? in_impact * pow(DEEPEST_IMPACT / SHALLOWEST_STEPPED, M1 + 1)
                                : INFINITY;
  return fmax(fmin(fmin(USUAL_STIFFNESS, resolved), affordable), fmax(at_rest, in_impact));
}

// One stiffness serves all pairs that have no material. The bodies at the bottom of a pile share
// its weight, and are taken to be as many as the root of the whole number.
static double default_stiffness(RigidWorld *w) {
  if (w->default_stiffness > 0)
    return w->default_stiffness;
  double weight = 0;
  for (size_t i = 0; i < w->nbodies; i++)
    weight += w->bodies[i].kind->mass * w->bodies[i].kind->most_pull;
  for (const BodyKind *kind = w->kinds; kind < w->kinds + w->nkinds; kind++)
    w->default_stiffness =
        fmax(w->default_stiffness, rigid_stiffness(w, kind, weight / sqrt((double)w->nbodies)));
  return w->default_stiffness;
}

// Of one side, in 1/Pa. A side without a modulus is rigid.
static double compliance(const ContactParams *p) {
  return given_or((1 - p->poisson_ratio * p->poisson_ratio) / p->young_modulus, 0);
}

// These two take the one value that is given, if the other is NaN.
static double mean(double a, double b, double share_of_b) {
  return a == b ? a : given_or(a + share_of_b * (b - a), fmax(a, b));
}
static double harmonic_mean(double a, double b) {
  return a == b ? a : given_or(2 / (1 / a + 1 / b), fmax(a, b));
}

// Each body stores a share of an impact's energy that goes with its compliance, and gives back the
// square of its own restitution of that.
static ContactParams blend(const ContactParams *a, const ContactParams *b) {
  ContactParams p = *a;
  const double softness = compliance(a) + compliance(b);
  const double share = compliance(a) > 0 && compliance(b) > 0 ? compliance(b) / softness : 0.5;
  if (a->restitution != b->restitution)
    p.restitution =
        sqrt(mean(a->restitution * a->restitution, b->restitution * b->restitution, share));
  p.damping = mean(a->damping, b->damping, share);
  p.hunt_crossley_damping = mean(a->hunt_crossley_damping, b->hunt_crossley_damping, share);
  p.stiffness = harmonic_mean(a->stiffness, b->stiffness);
  p.tangential_stiffness = harmonic_mean(a->tangential_stiffness, b->tangential_stiffness);
  p.static_friction = fmin(a->static_friction, b->static_friction);
  p.dynamic_friction = fmin(a->dynamic_friction, b->dynamic_friction);
  p.rolling_friction = fmin(a->rolling_friction, b->rolling_friction);
  p.spinning_friction = fmin(a->spinning_friction, b->spinning_friction);
  return p;
}

static ContactParams material_of(const RigidWorld *w, int member) {
  ContactParams p = w->kinds->params.contact;
  if (is_body(w, member)) {
    p = kind_of(w, member)->params.contact;
  } else {
    const RigidObstacleKeys *keys = &obstacle_of(w, member)->keys;
    p.young_modulus = keys->young_modulus;
    p.poisson_ratio = keys->poisson_ratio;
    p.static_friction = keys->static_friction;
    p.dynamic_friction = keys->dynamic_friction;
    p.rolling_friction = keys->rolling_friction;
    p.spinning_friction = keys->spinning_friction;
  }
  contact_pair_frictions(&p);
  return p;
}

static ContactParams overridden(const ContactParams *body, const ContactParams *obstacle,
                                const RigidObstacleKeys *keys) {
  ContactParams p = *body;
  p.stiffness = given_or(keys->stiffness, p.stiffness);
  p.restitution = given_or(keys->restitution, p.restitution);
  if (!isnan(keys->restitution))
    p.damping = p.hunt_crossley_damping = NAN;
  p.static_friction = given_or(obstacle->static_friction, p.static_friction);
  p.dynamic_friction = given_or(obstacle->dynamic_friction, p.dynamic_friction);
  p.rolling_friction = given_or(obstacle->rolling_friction, p.rolling_friction);
  p.spinning_friction = given_or(obstacle->spinning_friction, p.spinning_friction);
  return p;
}

// Hertz's stiffness is 4/3 E* sqrt(R), where 1/E* is the sum of the compliances. Mindlin's ratio of
// the tangential stiffness to it is that of each side, averaged as for springs in series.
static void set_stiffness(RigidWorld *w, const int members[2], const ContactParams sides[2],
                          ContactParams *p) {
  const double softness = compliance(&sides[0]) + compliance(&sides[1]);
  if (!isnan(p->stiffness) || softness == 0) {
    p->poisson_ratio =
        mean(sides[0].poisson_ratio, sides[1].poisson_ratio, 0.5 * is_body(w, members[1]));
    if (isnan(p->stiffness)) // A given damping was chosen for the usual stiffness.
      p->stiffness = contact_has_damping(p) ? USUAL_STIFFNESS : default_stiffness(w);
    return;
  }
  const double radius =
      shapes_hertz_radius(member_shape(w, members[0]), member_shape(w, members[1]));
  const double hertz = p->stiffness = 4.0 / 3 / softness * sqrt(radius);
  double shear = 0, least = 1;
  for (int i = 0; i < 2; i++) {
    const double nu = sides[i].poisson_ratio;
    shear += compliance(&sides[i]) / softness * (2 - nu) / (2 * (1 - nu));
    least = is_body(w, members[i]) ? fmin(least, elastic_firmness(w, kind_of(w, members[i]), hertz))
                                   : least;
  }
  p->stiffness /= least;
  p->tangential_stiffness = given_or(p->tangential_stiffness, 1.5 * p->stiffness / shear);
}

static void complete(const RigidWorld *w, ContactParams *p) {
  if (p->law == LAW_USER) // Its rolling friction has no spring, and should hardly creep.
    p->static_speed = given_or(p->static_speed, 1e-8 * w->speed);
  contact_complete(p, sqrt(STANDARD_GRAVITY * w->size));
}

static RigidInterface *create_interface(RigidWorld *w, int first, int second) {
  RigidInterface *interface = ARENA_NEW(w->arena, RigidInterface, 1);
  const ContactParams sides[] = {material_of(w, first), material_of(w, second)};
  ContactParams *p = &interface->params;
  interface->mass = kind_of(w, first)->mass;
  if (is_body(w, second)) {
    *p = blend(&sides[0], &sides[1]);
    interface->mass = harmonic_mean(interface->mass, kind_of(w, second)->mass) / 2;
  } else {
    *p = overridden(&sides[0], &sides[1], &obstacle_of(w, second)->keys);
  }
  interface->tolerance = w->tolerance.pair;
  interface->tolerance.is_hertzian =
      isnan(p->stiffness) && compliance(&sides[0]) + compliance(&sides[1]) > 0;
  if (p->law < LAW_IMPULSE)
    set_stiffness(w, (int[]){first, second}, sides, p);
  complete(w, p);
  interface->law = w->law;
  contact_law_adopt(&interface->law, p, interface->mass);
  return interface;
}

RigidInterface *material_interface(RigidWorld *w, int first, int second) {
  const size_t row = (size_t)(kind_of(w, first) - w->kinds);
  const size_t column = is_body(w, second) ? (size_t)(kind_of(w, second) - w->kinds)
                                           : w->nkinds + (size_t)second - w->nbodies;
  RigidInterface **interface = &w->interfaces[row * (w->nkinds + w->nobstacles) + column];
  return *interface ? *interface : (*interface = create_interface(w, first, second));
}

// All pairs have the same channels of friction, so that any of their contacts can share lanes.
void material_prepare(RigidWorld *w) {
  ContactParams *all = ARENA_NEW(w->arena, ContactParams, 1);
  *all = material_of(w, 0);
  for (int i = 0; (size_t)i < count_members(w);
       i += is_body(w, i) ? kind_of(w, i)->params.count : 1) {
    const ContactParams own = material_of(w, i);
    w->can_break_loose |= own.static_friction > own.dynamic_friction;
    all->static_friction = fmax(all->static_friction, own.static_friction);
    all->dynamic_friction = fmax(all->dynamic_friction, own.dynamic_friction);
    all->rolling_friction = fmax(all->rolling_friction, own.rolling_friction);
    all->spinning_friction = fmax(all->spinning_friction, own.spinning_friction);
  }
  complete(w, all);
  w->law = contact_law(all, w->kinds->mass, &w->layout->is_differentiating, w->arena);
  w->interfaces = ARENA_NEW(w->arena, RigidInterface *, w->nkinds * (w->nkinds + w->nobstacles));
}

void material_report(RigidWorld *w, ContactParams *reported) {
  const int other = w->nobstacles ? (int)w->nbodies : w->nbodies > 1;
  const ContactParams *p = &material_interface(w, 0, other)->params;
  const ContactParams given = *reported;
  reported->stiffness = given_or(given.stiffness, p->stiffness);
  reported->tangential_stiffness = given_or(given.tangential_stiffness, p->tangential_stiffness);
  reported->restitution = given_or(given.restitution, p->restitution);
  complete(w, reported);
  if (isnan(reported->restitution) && !contact_has_damping(p)) {
    reported->restitution = 1;
    *contact_damping(reported) = 0;
  }
}
