// The equations of the laws of force, for four points at once. They may be those of one body, or
// one point of each of four cases whose laws are of one kind.
#pragma once

#include "base/lane_algebra.h"
#include "physics/contact/law.h"

#define LEAST_OVERLAP 1e-30 // m
#define RESTICK 1e-5 // of the limit: a spring that starts fully stretched must go on slipping

// As ContactPoint and ContactForce, with a point in each lane.
typedef struct {
  double t, least_slip; // Only a routine reads these.
  // In s, if the stretches lag by a time step that their rates are to make up; else 0. The springs'
  // further pull then acts as a dashpot, which makes that step an implicit one.
  double step;
  Lanes overlap, separation;
  Vecs normal;
  Vecs speed[CHANNELS], stretch[CHANNELS];
  Mask slips[CHANNELS];
} ContactPoints;

typedef struct {
  Lanes normal;
  Vecs friction[CHANNELS], stretch_rate[CHANNELS];
  Lanes margin[CHANNELS];
} ContactForces;

// Laws of one kind can share lanes. It is not 0.
uint64_t contact_law_kind(const ContactLaw *law);
// Puts one case's law into a lane of `pack`, which then refers to that case's parameters.
void contact_law_load(ContactLaw *pack, int lane, const ContactLaw *law);

// Puts one of these laws into each lane of `pack`. They must differ in their numbers alone.
// The numbers that never change are read from the `originals`, which many laws share in the cache.
INLINE void contact_law_gather(ContactLaw *pack, const ContactLaw *const originals[LANES],
                               const ContactLaw *const laws[LANES]) {
  memcpy(pack, originals[0], offsetof(ContactLaw, grip));
#pragma GCC unroll 24
  for (size_t at = offsetof(ContactLaw, grip); at < sizeof *pack; at += sizeof(Lanes)) {
    const ContactLaw *const *from = at < offsetof(ContactLaw, damping) ? originals : laws;
    double numbers[LANES];
    for (int lane = 0; lane < LANES; lane++)
      memcpy(&numbers[lane], (const char *)from[lane] + at, sizeof(double));
    *(Lanes *)((char *)pack + at) = (Lanes){numbers[0], numbers[1], numbers[2], numbers[3]};
  }
}

// Asks the processor for what contact_law_gather will read of this law.
INLINE void contact_law_prefetch(const ContactLaw *law) {
  for (size_t at = offsetof(ContactLaw, damping); at < sizeof *law; at += sizeof(Lanes))
    __builtin_prefetch((const char *)law + at);
}

// Under any law. The lanes after the first `count` must repeat the last of those.
Objection contact_forces_at(const ContactLaw *law, const ContactPoints *points, int count,
                            ContactForces *forces);

// As contact_power. If one lane has a common exponent, all must have it.
INLINE Lanes law_power(Lanes x, Lanes exponent) {
  if (exponent[0] == 1.5)
    return x * lanes_sqrt(x);
  if (exponent[0] == 1)
    return x;
  if (exponent[0] == 0.5)
    return lanes_sqrt(x);
  if (exponent[0] == 0.25)
    return lanes_sqrt(lanes_sqrt(x));
  if (exponent[0] == 0)
    return lanes_all(1);
  double powers[LANES];
  for (int i = 0; i < LANES; i++)
    powers[i] = i && x[i] == x[i - 1] && exponent[i] == exponent[i - 1] ? powers[i - 1]
                                                                        : pow(x[i], exponent[i]);
  return (Lanes){powers[0], powers[1], powers[2], powers[3]};
}

INLINE Lanes law_overlap(Lanes overlap) {
  return lanes_max(overlap, lanes_all(LEAST_OVERLAP));
}

INLINE Lanes law_spring_rate(const ContactLaw *law, Lanes overlap) {
  return law->tangential_stiffness * law_power(overlap, law->stiffness_exponent - 1);
}

// Of the normal force, at this speed.
INLINE Lanes law_damping(const ContactLaw *law, Lanes overlap, Lanes elastic, Lanes speed) {
  if (law->params->law == LAW_HUNT_CROSSLEY)
    return elastic * law->damping * speed;
  const Mask damps = law->damping != 0;
  if (!lanes_any(damps))
    return lanes_all(0);
  return lanes_select(damps,
                      law->damping * law_power(overlap, law->depth_exponent) *
                          law_power(speed, law->speed_exponent),
                      lanes_all(0));
}

// A dashpot that is critical for Hertz's law, and fades out towards `calm_speed`.
INLINE Lanes law_calming(const ContactLaw *law, Lanes overlap, Lanes force, Lanes speed) {
  return 2 * lanes_sqrt(1.5 * lanes_max(force, lanes_all(0)) / overlap * law->mass) * speed *
         (1 - lanes_abs(speed) / law->calm_speed);
}

// The coefficient rises to `peak` at static_speed, and falls to `slipping` at dynamic_speed. Both
// branches are haversines. The first starts at -static_speed, and so is a sine.
INLINE Vecs law_smooth_friction(const ContactLaw *law, Lanes peak, Lanes slipping, Lanes load,
                                Vecs velocity) {
  const Lanes speed = vecs_norm(velocity), low = law->static_speed, high = law->dynamic_speed;
  const Mask rises = speed <= low, turns = rises | (speed < high);
  Lanes coefficient = slipping;
  if (lanes_any(turns)) {
    const SinCos angle = lanes_sincos_turns(lanes_select(rises, speed, speed - low) /
                                            lanes_select(rises, 4 * low, 2 * (high - low)));
    const Lanes falling = peak + (slipping - peak) * (0.5 * (1 - angle.cos));
    coefficient = lanes_select(rises, peak * angle.sin, lanes_select(turns, falling, slipping));
  }
  return vecs_scaled(lanes_select(speed == 0, lanes_all(0), -coefficient * load / speed), velocity);
}

// A spring and a dashpot side by side, behind a Coulomb slider. While the spring stiffens its force
// is kept, and while it softens its stretch, so it never gains energy (Thornton and others, 2011).
INLINE void law_spring_friction(const ContactLaw *law, const ContactPoints *at, Lanes overlap,
                                Lanes elastic, Channel c, ContactForces *force) {
  const Lanes rate = law_spring_rate(law, overlap), zero = {0};
  const Lanes dashpot =
      lanes_max(law_damping(law, overlap, elastic, law->typical_speed) / law->typical_speed,
                2 * law->tangential_ratio * lanes_sqrt(rate * law->mass)) +
      at->step * rate;
  const Vecs stretch = at->stretch[c], trial = vecs_mix(rate, stretch, dashpot, at->speed[c]);
  const Grip grip = law->grip[c];
  const Lanes pull = vecs_norm(trial);
  const Lanes limit =
      lanes_select(at->slips[c], grip.slipping, grip.holding) * lanes_abs(force->normal);
  const Lanes held = lanes_select(pull > limit, limit / pull, lanes_all(1));
  const Lanes stiffening =
      lanes_max((1 - law->stiffness_exponent) * at->separation, zero) /
      lanes_max(1e-3 * vecs_norm(stretch), overlap); // bounded, as overlap ends
  force->friction[c] = vecs_scaled(-held, trial);
  force->stretch_rate[c] =
      vecs_add(at->speed[c], vecs_mix((held - 1) / dashpot, trial, -stiffening, stretch));
  const Mask has_two_grips = grip.holding > grip.slipping;
  if (!lanes_any(has_two_grips))
    return;
  const Lanes to_break =
      lanes_max(dashpot * (law->breakaway_speed - vecs_norm(at->speed[c])), limit - pull);
  force->margin[c] = lanes_select(
      has_two_grips, lanes_select(at->slips[c], pull - (1 - RESTICK) * limit, to_break),
      lanes_all(INFINITY));
}

INLINE void law_friction(const ContactLaw *law, const ContactPoints *at, Lanes overlap,
                         Lanes elastic, Channel c, ContactForces *force) {
  force->stretch_rate[c] = (Vecs){0};
  force->margin[c] = lanes_all(INFINITY);
  if (c == SLIDING && law->routine)
    return;
  if (law->has_spring[c])
    law_spring_friction(law, at, overlap, elastic, c, force);
  else if (law->has_friction[c])
    force->friction[c] =
        law_smooth_friction(law, c == SLIDING ? law->static_friction : law->grip[c].holding,
                            law->grip[c].slipping, lanes_abs(force->normal), at->speed[c]);
  else
    force->friction[c] = (Vecs){0};
}

// Under a routine, `force` comes with the normal force and the sliding friction that it gave.
INLINE void law_forces(const ContactLaw *law, const ContactPoints *at, ContactForces *force) {
  const Lanes overlap = law_overlap(at->overlap), speed = lanes_abs(at->separation), zero = {0};
  Lanes elastic = force->normal, normal = force->normal;
  if (!law->routine) {
    elastic = law->stiffness * law_power(overlap, law->stiffness_exponent);
    const Lanes damping = law_damping(law, overlap, elastic, speed);
    normal = elastic - lanes_select(at->separation < 0, -damping, damping);
  }
  const Mask is_calm = (speed < law->calm_speed) & (at->overlap > 0);
  if (lanes_any(is_calm))
    normal -= lanes_select(is_calm, law_calming(law, overlap, elastic, at->separation), zero);
  if (!law->may_pull) { // Once the surfaces have let go, nothing rubs either.
    force->friction[SLIDING] = vecs_select(normal < 0, (Vecs){0}, force->friction[SLIDING]);
    normal = lanes_max(zero, normal);
  }
  force->normal = normal;
  law_friction(law, at, overlap, elastic, SLIDING, force);
  law_friction(law, at, overlap, elastic, ROLLING, force);
}
