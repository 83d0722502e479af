#include "contact/law.h"

#include "base/smooth_step.h"

#define LEAST_OVERLAP 1e-30 // m
// Of a tangential spring. Some damping in series with the slider makes slip a matter of rates.
#define LEAST_DAMPING_RATIO 1e-3

ContactLaw contact_law(const ContactParams *p, double mass, const bool *is_differentiating,
                       Arena *arena) {
  ContactLaw law = {p,
                    {{fmax(p->static_friction, p->dynamic_friction), p->dynamic_friction},
                     {p->rolling_friction, p->rolling_friction}},
                    .mass = mass,
                    .is_differentiating = is_differentiating};
  for (int c = 0; c < CHANNELS; c++)
    law.has_spring[c] =
        p->law < LAW_IMPULSE && p->friction_law == FRICTION_STICK && law.grip[c].holding > 0;
  if (p->law == LAW_USER)
    law.routine = routine_open(p->routine, p->upar, arena);
  return law;
}

// The common exponents cost a tenth of `pow`.
static double power(double x, double exponent) {
  return exponent == 1.5    ? x * sqrt(x)
         : exponent == 1    ? x
         : exponent == 0.5  ? sqrt(x)
         : exponent == 0.25 ? sqrt(sqrt(x))
         : exponent == 0    ? 1
                            : pow(x, exponent);
}

// Of the normal force, at this speed.
static double damping_force(const ContactParams *p, double overlap, double elastic, double speed) {
  if (p->law == LAW_HUNT_CROSSLEY)
    return elastic * p->hunt_crossley_damping * speed;
  return p->damping == 0 ? 0
                         : p->damping * power(overlap, p->damping_depth_exponent) *
                               power(speed, p->damping_speed_exponent);
}

// The rising branch is the haversine from -static_speed to static_speed, written without its
// cancellation at 0.
INLINE Vec3 smooth_friction(const ContactParams *p, Grip grip, double load, Vec3 velocity) {
  const double speed = grip.holding + grip.slipping > 0 ? norm(velocity) : 0;
  if (speed == 0)
    return vec3(0, 0, 0);
  const double coefficient = speed < p->static_speed
                                 ? grip.holding * sin(M_PI / 2 * speed / p->static_speed)
                                 : smooth_step(STEP_HAVERSINE, speed, p->static_speed, grip.holding,
                                               p->dynamic_speed, grip.slipping, 0);
  return -coefficient * load / speed * velocity;
}

// A spring and a dashpot side by side, behind a Coulomb slider. While the spring stiffens its force
// is kept, and while it softens its stretch, so it never gains energy (Thornton and others, 2011).
INLINE void spring_friction(const ContactLaw *law, const ContactPoint *at, double overlap,
                            double elastic, Channel c, ContactForce *force) {
  const ContactParams *p = law->params;
  const double rate = p->tangential_stiffness * power(overlap, p->stiffness_exponent - 1);
  const double dashpot = fmax(damping_force(p, overlap, elastic, p->static_speed) / p->static_speed,
                              2 * LEAST_DAMPING_RATIO * sqrt(rate * law->mass));
  const Vec3 stretch = at->stretch[c], trial = rate * stretch + dashpot * at->speed[c];
  const Grip grip = law->grip[c];
  const double pull = norm(trial);
  const double limit = (at->slips[c] ? grip.slipping : grip.holding) * fabs(force->normal);
  const Vec3 held = (pull > limit ? limit / pull : 1) * trial;
  const double stiffening = fmax((1 - p->stiffness_exponent) * at->separation, 0) /
                            fmax(overlap, 1e-3 * norm(stretch)); // bounded, as overlap ends
  force->friction[c] = -held;
  force->stretch_rate[c] = at->speed[c] + (held - trial) / dashpot - stiffening * stretch;
  force->margin[c] = grip.holding == grip.slipping ? INFINITY
                     : at->slips[c]                ? pull - limit
                                                   : limit - pull;
}

INLINE Objection call_routine(const ContactLaw *law, const ContactPoint *at, double overlap,
                              ContactForce *force) {
  const Vec3 first = contact_tangent(at->normal), second = cross(at->normal, first);
  const double velocity[] = {dot(first, at->speed[SLIDING]), dot(second, at->speed[SLIDING]),
                             at->separation};
  double result[3];
  const Objection objection =
      routine_call(law->routine, at->t, law->params->pen_sign ? overlap : -overlap, velocity,
                   *law->is_differentiating, result);
  if (objection)
    return objection;
  force->normal = isfinite(result[0] + result[1] + result[2]) ? result[2] : NAN; // before any clamp
  force->friction[SLIDING] = result[0] * first + result[1] * second;
  return NULL;
}

KERNEL Objection contact_force_at(const ContactLaw *law, const ContactPoint *at,
                                  ContactForce *force) {
  const ContactParams *p = law->params;
  const double overlap = at->overlap > LEAST_OVERLAP ? at->overlap : LEAST_OVERLAP;
  double elastic = 0;
  // By members: a whole struct is cleared by a string instruction, which costs more than the law.
  for (Channel c = 0; c < CHANNELS; c++) {
    force->stretch_rate[c] = vec3(0, 0, 0);
    force->margin[c] = INFINITY;
  }
  if (p->law == LAW_USER) {
    const Objection objection = call_routine(law, at, overlap, force);
    if (objection)
      return objection;
  } else {
    elastic = p->stiffness * power(overlap, p->stiffness_exponent);
    force->normal = elastic - copysign(damping_force(p, overlap, elastic, fabs(at->separation)),
                                       at->separation);
  }
  if (force->normal < 0 && !p->tension) { // the surfaces have let go, so nothing rubs either
    force->normal = 0;
    force->friction[SLIDING] = vec3(0, 0, 0);
  }
  const Grip smooth[] = {{p->static_friction, p->dynamic_friction}, law->grip[ROLLING]};
  for (Channel c = p->law == LAW_USER ? ROLLING : SLIDING; c < CHANNELS; c++)
    if (law->has_spring[c])
      spring_friction(law, at, overlap, elastic, c, force);
    else
      force->friction[c] = smooth_friction(p, smooth[c], fabs(force->normal), at->speed[c]);
  return NULL;
}
