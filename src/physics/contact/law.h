// The force at one point of overlap, under any of the laws but `impulse`. docs/rigid.md has the
// equations.
#pragma once

#include "base/mat3.h"
#include "physics/contact/params.h"

// Friction resists both alike. The speed of rolling is the radius times the angular velocity, and
// its force is the torque over the radius. That channel includes the spin about the normal.
typedef enum { SLIDING, ROLLING, CHANNELS } Channel;

// The coefficients of Coulomb friction in a channel.
typedef struct {
  Lanes holding, slipping;
} Grip;

// A case's own law has the same numbers in every lane; law_lanes.h has the equations.
typedef struct {
  const ContactParams *params; // completed
  bool has_friction[CHANNELS];
  bool has_spring[CHANNELS]; // whose stretch the model must integrate
  bool may_pull;
  RoutineCall *routine;
  const bool *is_differentiating;
  double unit_damping, unit_weight; // of the UnitImpact that `damping` came from

  // All from here on is in lanes.
  Grip grip[CHANNELS];
  // The coefficients against rolling and against spin, as shares of that channel's grip. They scale
  // those parts of its speed and of its torque, so that the limit of the torque is an ellipsoid.
  Lanes rolling_share, spinning_share;
  Lanes stiffness, stiffness_exponent, depth_exponent, speed_exponent;
  Lanes tangential_stiffness, static_friction, static_speed, dynamic_speed;
  // These change at events; see dashpots.h.
  Lanes damping;             // C, or Hunt and Crossley's alpha
  Lanes mass, typical_speed; // kg and m/s, of one point
  Lanes tangential_ratio;    // the least damping of the tangential springs, over critical
  Lanes calm_speed;          // m/s: slower vibrations along the normal are critically damped
  Lanes breakaway_speed;     // m/s: a slower slip keeps its static friction
} ContactLaw;

// Vectors are in any one frame. Those of sliding lie in the tangent plane.
typedef struct {
  double t, overlap, separation; // s, m, m/s
  double least_slip;             // m/s: a routine's friction is taken as linear below this
  Vec3 normal;                   // of unit length, towards the body
  Vec3 speed[CHANNELS];          // of the body over the support
  Vec3 stretch[CHANNELS];        // of the springs, m; read only where the law has one
  bool slips[CHANNELS];          // their mode, likewise
} ContactPoint;

// On the body.
typedef struct {
  double normal;
  Vec3 friction[CHANNELS];
  Vec3 stretch_rate[CHANNELS];
  double margin[CHANNELS]; // N; `slips` must flip when this turns negative
} ContactForce;

ContactLaw contact_law(const ContactParams *params, double mass, const bool *is_differentiating,
                       Arena *arena);
// Gives a law the numbers of other parameters. Its routine, and which channels it has, stay.
void contact_law_adopt(ContactLaw *law, const ContactParams *params, double mass);

// At no overlap it goes on as at the very least, so that a step can end just past the parting.
Objection contact_force_at(const ContactLaw *law, const ContactPoint *point, ContactForce *force);

// Of a tangential spring, in N/m.
double contact_spring_rate(const ContactLaw *law, double overlap);

// The common exponents cost a tenth of `pow`.
INLINE double contact_power(double x, double exponent) {
  return exponent == 1.5    ? x * sqrt(x)
         : exponent == 1    ? x
         : exponent == 0.5  ? sqrt(x)
         : exponent == 0.25 ? sqrt(sqrt(x))
         : exponent == 0    ? 1
                            : pow(x, exponent);
}

// The first axis of a right-handed frame whose third is the normal. For z it is x.
INLINE Vec3 contact_tangent(Vec3 n) {
  const double sign = copysign(1, n[2]), a = -1 / (sign + n[2]); // Duff and others, 2017
  return vec3(1 + sign * n[0] * n[0] * a, sign * n[0] * n[1] * a, -sign * n[0]);
}
