// Each centre follows a parabola. A body with two equal moments of inertia turns steadily about its
// axis of symmetry, which precesses steadily about the angular momentum:
//
//   R(t) = exp(t precession) exp(t twirl) R(0),   spin(t) = precession + exp(t precession) twirl
//
// Any other body has such a form only if its spin is constant. Then the twirl is 0.
#include "models/rigid/flight.h"

#define LONGEST_TURN 0.25 // rad in a step, over which Gauss's rule gives a signal's mean to 1e-10
#define LEAST_WOBBLE 1e-9 // of the spin: a sphere with less than this across its roll only rolls

typedef struct {
  double w;
  Vec3 v;
} Versor;

INLINE Versor compose(Versor a, Versor b) {
  return (Versor){a.w * b.w - dot(a.v, b.v), a.w * b.v + b.w * a.v + cross(a.v, b.v)};
}

// The part of the spin that is the twirl. It is NaN if the body is no symmetric top.
INLINE Vec3 twirl_of(const BodyKind *kind, const BodyMotion *motion) {
  const Mat3 J = kind->inertia;
  const bool is_diagonal = J.row[0][1] == 0 && J.row[0][2] == 0 && J.row[1][2] == 0;
  for (int i = 0; is_diagonal && i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const Vec3 axis = column(motion->rotation, i);
    if (J.row[j][j] == J.row[k][k])
      return (1 - J.row[i][i] / J.row[j][j]) * dot(motion->spin, axis) * axis;
  }
  return vec3(NAN, NAN, NAN);
}

// Returns the longest step, or NaN if the body's flight has no closed form.
INLINE double take_off(RigidBody *body, const BodyMotion *motion) {
  const BodyKind *kind = body->kind;
  const bool is_steady = norm(spin_rate(kind, motion, vec3(0, 0, 0))) == 0;
  RigidFlight *f = &body->flight;
  f->twirl = is_steady ? vec3(0, 0, 0) : twirl_of(kind, motion);
  if (kind->is_driven || norm(kind->load.torque) > 0 || isnan(f->twirl[0]))
    return NAN;
  f->precession = motion->spin - f->twirl;
  const double wobble = norm(tangential(motion->spin, body->roll_axis));
  f->turns = wobble > 0;
  return wobble > LEAST_WOBBLE * norm(motion->spin)
             ? LONGEST_TURN / (norm(f->precession) + norm(f->twirl))
             : INFINITY;
}

KERNEL bool rigid_take_off(RigidWorld *w, const double *y) {
  if (w->contacts.count)
    return false;
  world_place_bodies(w, y);
  w->flight_step = INFINITY;
  for (size_t i = 0; i < w->nbodies && !isnan(w->flight_step); i++)
    w->flight_step = at_most(w->flight_step, take_off(&w->bodies[i], &w->motions[i]));
  return !isnan(w->flight_step);
}

// The quaternion is what is left of R(t) once the roll is taken off.
INLINE void turn(const RigidBody *body, const double *start, double t, double *y) {
  const RigidFlight *f = &body->flight;
  const double rates[] = {norm(f->precession), norm(f->twirl)};
  const Lanes angles = {rates[0] * t, rates[1] * t, start[Y_ROLL], -y[Y_ROLL]};
  const SinCos half = lanes_sincos_turns(angles * (0.25 / M_PI));
  const Versor precessed = {half.cos[0], half.sin[0] / rates[0] * f->precession};
  Versor q = {start[Y_ROTATION], vec3_load(start + Y_ROTATION + 1)};
  if (rates[1] > 0) {
    const Vec3 across = 2 * cross(precessed.v, f->twirl);
    vec3_store(vec3_load(start + Y_SPIN) + (precessed.w * across + cross(precessed.v, across)),
               y + Y_SPIN);
    q = compose((Versor){half.cos[1], half.sin[1] / rates[1] * f->twirl}, q);
  }
  q = compose(precessed, compose((Versor){half.cos[2], half.sin[2] * body->roll_axis}, q));
  q = compose((Versor){half.cos[3], half.sin[3] * body->roll_axis}, q);
  y[Y_ROTATION] = q.w;
  vec3_store(q.v, y + Y_ROTATION + 1);
}

KERNEL void rigid_fly(void *self, const double *start, double elapsed, double *y) {
  const RigidWorld *w = self;
  for (const RigidBody *body = w->bodies; body < w->bodies + w->nbodies;
       body++, start += Y_BODY, y += Y_BODY) {
    const Vec3 velocity = vec3_load(start + Y_VELOCITY);
    const Vec3 gain = elapsed * body->kind->load.acceleration;
    memcpy(y, start, Y_BODY * sizeof *y);
    vec3_store(vec3_load(start + Y_POSITION) + elapsed * (velocity + 0.5 * gain), y + Y_POSITION);
    vec3_store(velocity + gain, y + Y_VELOCITY);
    y[Y_ROLL] += elapsed * dot(vec3_load(start + Y_SPIN), body->roll_axis);
    if (body->flight.turns)
      turn(body, start, elapsed, y);
  }
}
