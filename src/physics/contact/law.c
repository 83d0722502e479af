#include "physics/contact/law_lanes.h"

void contact_law_adopt(ContactLaw *law, const ContactParams *p, double mass) {
  const double turning = fmax(p->rolling_friction, p->spinning_friction);
  law->params = p;
  law->unit_weight = NAN;
  law->grip[SLIDING] = (Grip){lanes_all(fmax(p->static_friction, p->dynamic_friction)),
                              lanes_all(p->dynamic_friction)};
  law->grip[ROLLING] = (Grip){lanes_all(turning), lanes_all(turning)};
  law->rolling_share = lanes_all(turning > 0 ? p->rolling_friction / turning : 1);
  law->spinning_share = lanes_all(turning > 0 ? p->spinning_friction / turning : 1);
  law->stiffness = lanes_all(p->stiffness);
  law->stiffness_exponent = lanes_all(p->stiffness_exponent);
  law->depth_exponent = lanes_all(p->damping_depth_exponent);
  law->speed_exponent = lanes_all(p->damping_speed_exponent);
  law->tangential_stiffness = lanes_all(p->tangential_stiffness);
  law->static_friction = lanes_all(p->static_friction);
  law->static_speed = lanes_all(p->static_speed);
  law->dynamic_speed = lanes_all(p->dynamic_speed);
  law->damping =
      lanes_all(given_or(p->law == LAW_POWER ? p->damping : p->hunt_crossley_damping, 0));
  law->mass = lanes_all(mass);
  law->typical_speed = lanes_all(1);
}

ContactLaw contact_law(const ContactParams *p, double mass, const bool *is_differentiating,
                       Arena *arena) {
  ContactLaw law = {.may_pull = p->tension == TENSION_AUTO ? p->law == LAW_USER : p->tension,
                    .is_differentiating = is_differentiating};
  contact_law_adopt(&law, p, mass);
  for (int c = 0; c < CHANNELS; c++) {
    law.has_friction[c] = law.grip[c].holding[0] > 0;
    law.has_spring[c] =
        p->law < LAW_IMPULSE && p->friction_law == FRICTION_STICK && law.has_friction[c];
  }
  if (p->law == LAW_USER)
    law.routine = routine_open(p->routine, p->upar, arena);
  return law;
}

// Tells apart the branches of law_power, in three bits.
static uint64_t exponent_kind(double e) {
  return e == 1.5 ? 1 : e == 1 ? 2 : e == 0.5 ? 3 : e == 0.25 ? 4 : e == 0 ? 5 : 6;
}

uint64_t contact_law_kind(const ContactLaw *law) {
  const ContactParams *p = law->params;
  const double exponents[] = {p->stiffness_exponent, p->stiffness_exponent - 1,
                              p->damping_depth_exponent, p->damping_speed_exponent};
  uint64_t kind = (uint64_t)p->law << 1 | law->may_pull;
  for (size_t i = 0; i < sizeof exponents / sizeof *exponents; i++)
    kind = kind << 3 | exponent_kind(exponents[i]);
  for (Channel c = 0; c < CHANNELS; c++)
    kind = kind << 2 | (uint64_t)(law->has_friction[c] + law->has_spring[c]);
  return kind;
}

void contact_law_load(ContactLaw *pack, int lane, const ContactLaw *law) {
  const size_t shared = offsetof(ContactLaw, grip);
  memcpy(pack, law, shared);
  lanes_copy_in((char *)pack + shared, lane, (const char *)law + shared, sizeof *law - shared);
}

double contact_spring_rate(const ContactLaw *law, double overlap) {
  return law_spring_rate(law, law_overlap(lanes_all(overlap)))[0];
}

// Coulomb's friction jumps at no slip, where no step would be short enough. So a routine's friction
// is a straight line from there to `least_slip`, which changes nothing if it is smooth.
INLINE Objection call_routine(const ContactLaw *law, const ContactPoints *at, int lane,
                              double *normal, Vec3 *friction) {
  const Vec3 n = vecs_lane(at->normal, lane), slip = vecs_lane(at->speed[SLIDING], lane);
  const Vec3 first = contact_tangent(n), second = cross(n, first);
  const double overlap = law_overlap(at->overlap)[lane], separation = at->separation[lane];
  const double pen = law->params->pen_sign ? overlap : -overlap;
  const double u = dot(first, slip), v = dot(second, slip);
  const double squares = u * u + v * v;
  const bool creeps = squares > 0 && squares < at->least_slip * at->least_slip;
  const double share = creeps ? sqrt(squares) / at->least_slip : 1;
  double result[3], at_rest[3];
  Objection objection =
      routine_call(law->routine, at->t, pen, (double[]){u / share, v / share, separation},
                   *law->is_differentiating, result);
  if (creeps && !objection)
    objection = routine_call(law->routine, at->t, pen, (double[]){0, 0, separation},
                             *law->is_differentiating, at_rest);
  if (objection)
    return objection;
  for (int k = 0; creeps && k < 3; k++)
    result[k] = at_rest[k] + share * (result[k] - at_rest[k]);
  *normal = isfinite(result[0] + result[1] + result[2]) ? result[2] : NAN; // before any clamp
  *friction = result[0] * first + result[1] * second;
  return NULL;
}

KERNEL Objection contact_forces_at(const ContactLaw *law, const ContactPoints *at, int count,
                                   ContactForces *forces) {
  forces->normal = lanes_all(0);
  forces->friction[SLIDING] = (Vecs){0};
  for (int lane = 0; law->routine && lane < count; lane++) {
    double normal;
    Vec3 friction;
    const Objection objection = call_routine(law, at, lane, &normal, &friction);
    if (objection)
      return objection;
    const Mask rest = (Lanes){0, 1, 2, 3} >= lanes_all(lane);
    forces->normal = lanes_select(rest, lanes_all(normal), forces->normal);
    forces->friction[SLIDING] = vecs_select(rest, vecs_all(friction), forces->friction[SLIDING]);
  }
  law_forces(law, at, forces);
  return NULL;
}

KERNEL Objection contact_force_at(const ContactLaw *law, const ContactPoint *at,
                                  ContactForce *force) {
  ContactPoints points; // An initialiser would first clear it all, which is slow.
  points.t = at->t;
  points.least_slip = at->least_slip;
  points.step = 0;
  points.overlap = lanes_all(at->overlap);
  points.separation = lanes_all(at->separation);
  points.normal = vecs_all(at->normal);
  for (Channel c = 0; c < CHANNELS; c++) {
    points.speed[c] = vecs_all(at->speed[c]);
    points.stretch[c] = vecs_all(at->stretch[c]);
    points.slips[c] = lanes_all(at->slips[c]) != 0;
  }
  ContactForces forces;
  const Objection objection = contact_forces_at(law, &points, 1, &forces);
  if (objection)
    return objection;
  force->normal = forces.normal[0];
  for (Channel c = 0; c < CHANNELS; c++) {
    force->friction[c] = vecs_lane(forces.friction[c], 0);
    force->stretch_rate[c] = vecs_lane(forces.stretch_rate[c], 0);
    force->margin[c] = forces.margin[c][0];
  }
  return NULL;
}
