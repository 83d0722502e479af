// The projected Gauss-Seidel method (Jean, 1999). Each contact in turn gets the impulses that would
// be right if all others kept theirs. Every impulse acts equally on both bodies, so the momenta are
// conserved however early the sweeps end.
//
// Sweeps alone are slow for tall stacks, and for heavy bodies on light ones. So the gain of a sweep
// is taken for a gradient, and the impulses go on along a conjugate direction, their trend
// (Silcowitz-Hansen, Niebe and Erleben, 2010). In the sliding channel's gain and trend, the part
// along the normal is that of the normal impulse.
#include "physics/contact/impulse.h"

// What the sweeps leave undone is made up for in the next steps, which start from their result.
// Some are made even within the tolerance, or else a stack would sway at that level for ever.
enum { MAX_SWEEPS = 200, USUAL_SWEEPS = 25 };
#define POLISHED 1e-4 // Of the tolerance. No more sweeps are then of any use.

INLINE void push_bodies(const Constraint *c, Vec3 impulse, Vec3 torque) {
  for (int side = 0; side < 2 && c->bodies[side]; side++, impulse = -impulse, torque = -torque) {
    ImpulseBody *b = c->bodies[side];
    b->change[0] += 1 / b->mass * impulse;
    b->change[1] += apply_t(b->inverse_inertia, cross(c->arm[side], impulse) + torque);
  }
}

// The change of the point's velocity per impulse in this direction.
INLINE Vec3 response_to(const Constraint *c, Vec3 direction) {
  Vec3 sum = {0};
  for (int side = 0; side < 2 && c->bodies[side]; side++) {
    const ImpulseBody *b = c->bodies[side];
    sum += 1 / b->mass * direction +
           cross(apply_t(b->inverse_inertia, cross(c->arm[side], direction)), c->arm[side]);
  }
  return sum;
}

// Friction takes one mass in all directions, the least, so that it ends up opposite to the slip.
INLINE void prepare(Constraint *c) {
  constraint_start(c);
  c->response = response_to(c, c->normal);
  c->mass = 1 / dot(c->normal, c->response);
  if (c->discs[SLIDING].coefficient > 0) {
    const Vec3 first = contact_tangent(c->normal), second = cross(c->normal, first);
    const Vec3 along = response_to(c, first);
    const double a = dot(first, along), b = dot(second, along);
    const double d = dot(second, response_to(c, second));
    c->slip_mass = 2 / (a + d + sqrt((a - d) * (a - d) + 4 * b * b));
  }
  if (c->discs[ROLLING].coefficient > 0) {
    const double arm = fmax(c->rolling_arm, c->spinning_arm);
    double mobility = 0;
    for (int side = 0; side < 2 && c->bodies[side]; side++)
      mobility += sqrt(ddot(c->bodies[side]->inverse_inertia, c->bodies[side]->inverse_inertia));
    c->discs[ROLLING].turning = 1 / (mobility * arm * arm);
  }
}

// Moves the disc's impulse against the slip, within its limit. Returns the increase.
INLINE Vec3 rub(Disc *d, Vec3 slip, double mass, double load) {
  const Vec3 before = d->impulse, trial = before - mass * (d->before + slip);
  const double squares = dot(trial, trial), limit = d->coefficient * load;
  d->slips = squares > limit * limit;
  d->impulse = (d->slips ? limit / sqrt(squares) : 1) * trial;
  return d->impulse - before;
}

// Returns the square of the speed by which the contact was wrong.
INLINE double relax(Constraint *c) {
  Vec3 gained[2], torque = {0};
  constraint_relate(c, true, gained);
  const double trial = c->impulse - c->mass * (c->before + dot(c->normal, gained[0]));
  c->presses = trial > 0 || c->impulse != 0 || c->preload > 0;
  if (!c->presses)
    return 0;
  const double load = trial > c->preload ? trial : c->preload, increase = load - c->impulse;
  c->impulse = load;
  Vec3 impulse = increase * c->normal;
  if (c->discs[SLIDING].coefficient > 0)
    impulse += rub(&c->discs[SLIDING], tangential(gained[0] + increase * c->response, c->normal),
                   c->slip_mass, load);
  double squares = dot(impulse, impulse);
  Disc *rolling = &c->discs[ROLLING];
  if (rolling->coefficient > 0) {
    const Vec3 force = c->gains[ROLLING] =
        rub(rolling, constraint_lever(c, gained[1]), rolling->turning, load);
    torque = constraint_lever(c, force);
    squares += dot(force, force);
  }
  push_bodies(c, c->gains[SLIDING] = impulse, torque);
  return squares / (c->mass * c->mass);
}

// A contact that has let go takes no part.
INLINE void follow_trend(Constraint *c, double share) {
  if (!c->presses || c->impulse == 0) {
    c->trends[SLIDING] = c->trends[ROLLING] = vec3(0, 0, 0);
    return;
  }
  const Vec3 impulse = share * c->trends[SLIDING], force = share * c->trends[ROLLING];
  const double load = dot(impulse, c->normal);
  c->trends[SLIDING] = impulse + c->gains[SLIDING];
  c->trends[ROLLING] = force + c->gains[ROLLING];
  if (share == 0)
    return;
  c->impulse += load;
  c->discs[SLIDING].impulse += impulse - load * c->normal;
  c->discs[ROLLING].impulse += force;
  push_bodies(c, impulse, constraint_lever(c, force));
}

KERNEL bool impulses_sweep(Constraint *const *constraints, size_t count, double tolerance,
                           int more) {
  for (size_t i = 0; i < count; i++) {
    Constraint *c = constraints[i];
    prepare(c);
    for (Channel k = 0; k < CHANNELS; k++) {
      c->discs[k].impulse *= (double)(c->discs[k].coefficient > 0 && c->impulse > 0);
      c->gains[k] = c->trends[k] = vec3(0, 0, 0);
    }
    c->discs[SLIDING].impulse = tangential(c->discs[SLIDING].impulse, c->normal);
    push_bodies(c, c->impulse * c->normal + c->discs[SLIDING].impulse,
                constraint_lever(c, c->discs[ROLLING].impulse));
  }
  double earlier = 0;
  for (int sweep = 1;; sweep++) {
    double worst = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
      const double squares = relax(constraints[i]);
      worst = squares > worst ? squares : worst;
      sum += constraints[i]->mass * squares;
    }
    const bool is_polished = worst <= POLISHED * POLISHED * tolerance * tolerance;
    if (is_polished || sweep >= (worst <= tolerance * tolerance ? USUAL_SWEEPS : MAX_SWEEPS + more))
      return is_polished;
    for (size_t i = 0; i < count; i++)
      follow_trend(constraints[i], sum < earlier ? sum / earlier : 0);
    earlier = sum;
  }
}
