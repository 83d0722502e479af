#include "physics/contact/dashpots.h"

#include "physics/contact/restitution.h"

// The weight over the peak force, in the slowest impact that still rebounds as `restitution` says.
// Slower ones are damped as this one, or else the damping would fade and the body never rest.
#define LASTING_WEIGHT 0.25
#define GENTLE_FORCE                                                                               \
  2.0 // Times the weight. It is that of a fall by 1.6 overlaps under Hertz's law.
// Damping ratios of the tangential springs. In an impact they are elastic, but for a trace that
// makes slip a matter of rates. In lasting contact they must not ring.
#define IMPACT_RATIO 1e-3
#define LASTING_RATIO 2.0
#define BREAKAWAY 8.0 // times the speed at which the dashpot alone would reach the static limit

// The units of a UnitImpact with the encounter's energy: mass speed^2 = force overlap.
typedef struct {
  double overlap, force, speed;
} ImpactUnits;

static double overlap_under(const ContactParams *p, double force) {
  return pow(force / p->stiffness, 1 / p->stiffness_exponent);
}

static double impact_force(const ContactParams *p, const Encounter *e) {
  const double K = p->stiffness, M1 = p->stiffness_exponent;
  const double twice_energy =
      e->mass * e->speed * e->speed + 2 * K * pow(e->overlap, M1 + 1) / (M1 + 1);
  return K * pow(twice_energy / K, M1 / (M1 + 1));
}

bool encounter_is_gentle(const ContactParams *p, const Encounter *e) {
  return impact_force(p, e) < GENTLE_FORCE * e->mass * e->pull;
}

void encounter_bear_load(const ContactParams *p, Encounter *e) {
  const double pull = p->stiffness * contact_power(e->overlap, p->stiffness_exponent) / e->mass;
  if (pull > e->gravity) {
    e->pull = e->gravity > 0 ? e->pull / e->gravity * pull : pull;
    e->gravity = pull;
  }
}

static ImpactUnits impact_units(const ContactParams *p, const Encounter *e) {
  const double force = fmax(impact_force(p, e), e->mass * e->gravity / LASTING_WEIGHT);
  const double overlap = overlap_under(p, force);
  return (ImpactUnits){overlap, force, sqrt(force * overlap / e->mass)};
}

// A load that sets in at once moves a point a little before its spring holds. That must not count
// as breaking loose, or a block that comes to a stop on a slope would not stay there.
void dashpots_follow(ContactLaw *law, const Encounter *e) {
  const ContactParams *p = law->params;
  const ImpactUnits units = impact_units(p, e);
  const double lasting = pow(e->mass * e->gravity / (LASTING_WEIGHT * units.force), 4);
  const double rate =
      p->tangential_stiffness * contact_power(units.overlap, p->stiffness_exponent - 1);
  law->typical_speed = lanes_all(units.speed);
  law->tangential_ratio = lanes_all(fmax(IMPACT_RATIO, lasting * LASTING_RATIO));
  const double holding = law->grip[SLIDING].holding[0];
  const bool can_hold = e->gravity <= hypot(1, holding) * e->pull;
  law->breakaway_speed = lanes_all(can_hold * lasting * BREAKAWAY * holding * e->gravity /
                                   (2 * LASTING_RATIO) * sqrt(e->mass / rate));
}

// Hunt and Crossley's law is the power law with M2 = 1, M3 = M1 and C = alpha K.
void dashpots_meet(ContactLaw *law, const Encounter *e) {
  const ContactParams *p = law->params;
  if (contact_has_damping(p) || isnan(p->restitution))
    return;
  const ImpactUnits units = impact_units(p, e);
  const bool is_power = p->law == LAW_POWER;
  const UnitImpact impact = {p->stiffness_exponent,
                             is_power ? p->damping_speed_exponent : 1,
                             is_power ? p->damping_depth_exponent : p->stiffness_exponent,
                             law->may_pull,
                             e->mass * e->pull / units.force,
                             e->tolerance};
  if (!(fabs(impact.weight - law->unit_weight) <= e->tolerance * impact.weight)) {
    law->unit_damping = damping_for_restitution(&impact, p->restitution, law->unit_damping);
    law->unit_weight = impact.weight;
  }
  law->damping =
      lanes_all(law->unit_damping / contact_power(units.speed, impact.speed_exponent) *
                (is_power ? units.force / contact_power(units.overlap, impact.depth_exponent) : 1));
}
