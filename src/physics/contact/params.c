#include "physics/contact/params.h"

#define STATIC_SHARE 1e-4       // of the typical speed
#define DYNAMIC_OVER_STATIC 3.0 // of the speeds
#define IMPULSE_RESTITUTION 0.5

int contact_check(const ContactParams *p, const char **culprit, Error *err) {
  *culprit = "young_modulus";
  if (p->law < LAW_IMPULSE && isnan(p->stiffness) && !isnan(p->young_modulus) &&
      p->stiffness_exponent != 1.5)
    return error_set(err, "young_modulus gives Hertz's law, whose stiffness_exponent is 1.5; "
                          "for another exponent, give the stiffness");
  *culprit = "dynamic_speed";
  if (p->law < LAW_IMPULSE && p->friction_law == FRICTION_SMOOTH &&
      p->dynamic_speed < p->static_speed)
    return error_set(err, "dynamic_speed (%g) must be at least static_speed (%g)", p->dynamic_speed,
                     p->static_speed);
  return 0;
}

void contact_pair_frictions(ContactParams *p) {
  p->dynamic_friction = given_or(p->dynamic_friction, p->static_friction);
  p->static_friction = given_or(p->static_friction, p->dynamic_friction);
}

void contact_complete(ContactParams *p, double speed) {
  const double M1 = p->stiffness_exponent, nu = p->poisson_ratio;
  if (p->law == LAW_IMPULSE)
    p->restitution = given_or(p->restitution, IMPULSE_RESTITUTION);
  // With this exponent a dashpot gives one restitution at all speeds (Tsuji and others, 1992).
  p->damping_depth_exponent = given_or(p->damping_depth_exponent, fmax((M1 - 1) / 2, 0));
  contact_pair_frictions(p);
  p->dynamic_friction = given_or(p->dynamic_friction, 0);
  p->static_friction = given_or(p->static_friction, 0);
  p->spinning_friction = given_or(p->spinning_friction, p->rolling_friction);
  if (isnan(p->static_speed))
    p->static_speed = fmin(STATIC_SHARE * speed, p->dynamic_speed / DYNAMIC_OVER_STATIC);
  p->dynamic_speed = given_or(p->dynamic_speed, DYNAMIC_OVER_STATIC * p->static_speed);
  // The ratio of the tangential to the normal rate is that of a Hertz contact (Mindlin, 1949).
  p->tangential_stiffness =
      given_or(p->tangential_stiffness, 2 * (1 - nu) / (2 - nu) * M1 * p->stiffness);
}
