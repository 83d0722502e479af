#include "models/rigid/march.h"

#include "models/rigid/constraints.h"
#include "models/rigid/contacts.h"
#include "models/rigid/equilibrium.h"

// Of the thinnest body's half width: the farthest that a point moves in a step, at its speed or by
// the loads from rest, and the margin of the list of pairs beyond what a step can reach.
#define LONGEST_MOVE 0.05
#define MARGIN 0.4
#define LONGEST_FOLLOWING 0.01 // Of that half width; see march_renew.
#define SPEEDING 1.5 // Allows for a pair's having been faster within a step than it is at the end.
#define LEAST_STEPS 1000.0 // In the whole run.
#define RESOLUTION 1e-4    // Of an output. Shorter steps do not remove the slop or the residuals.

enum { FIRST_SOLVES = 50 }; // At most, so that a tall stack carries its weight from the start.

// The error is of second order in the step, so that goes with the root of the tolerance.
void march_prepare(RigidWorld *w) {
  const size_t count = count_members(w), nstate = (Y_BODY * w->nbodies + 7) / 8 * 8;
  RigidMarch *m = w->march = ARENA_NEW(w->arena, RigidMarch, 1);
  *m = (RigidMarch){.shapes = ARENA_NEW(w->arena, CollisionShape, count),
                    .thickness = INFINITY,
                    .travel = INFINITY,
                    .refinement = fmin(sqrt(w->rtol / RIGID_RTOL), 1),
                    .stable_step = INFINITY,
                    .frequencies = ARENA_NEW(w->arena, double, 2 * count),
                    .inertia = INFINITY,
                    .exponent = w->law.params->stiffness_exponent,
                    .forces = {ARENA_NEW(w->arena, Vec3, count), ARENA_NEW(w->arena, Vec3, count)},
                    .kicks = arena_alloc(w->arena, w->nbodies, sizeof *m->kicks),
                    .blows = ARENA_NEW(w->arena, Vec3, count)};
  for (size_t i = 0; i < count; i++) {
    const Vec3 half = (m->shapes[i] = *member_shape(w, (int)i)).half_sides;
    if (i < w->nbodies)
      m->thickness = fmin(m->thickness, fmin(half[0], fmin(half[1], half[2])));
  }
  // Under impulses a contact remembers those of its two channels, and then the normal one.
  w->width = has_impulses(w)
                 ? 7
                 : spring_offset(&w->law, ROLLING) + (w->law.has_friction[ROLLING] ? 3 : 0);
  if (w->law.routine)
    march_fit_routine(w);

  double *scale = ARENA_NEW(w->arena, double, nstate);
  for (size_t i = 0; i < nstate; i++) {
    const size_t k = i % Y_BODY;
    scale[i] = k < Y_ROTATION   ? w->size
               : k < Y_VELOCITY ? 1
               : k < Y_SPIN     ? w->speed
                                : w->speed / w->size;
  }
  Layout *layout = w->layout;
  layout->form = FORM_MESH;
  layout->nstate = nstate;
  layout->scale = scale;
  layout->nguards = has_impulses(w);
  layout->is_marched = layout->has_whole_steps = layout->never_rings = true;
  layout->loosest_rtol = RIGID_RTOL;
  layout->resolution = RESOLUTION;
  layout->impact_threshold = NAN;
  layout->kink_noise = INFINITY; // The steps are finer than anything that an output could resolve.
  if (has_impulses(w))
    return;
  march_commit(w, 0, w->start);
  equilibrium_find(w, w->start);
  m->steps = 0;
}

// Pairs that stay near keep their contacts. Both lists are in rising order.
static void list_pairs(RigidWorld *w) {
  RigidMarch *m = w->march;
  neighbours_find(&m->phase, m->shapes, w->motions, w->nbodies, count_members(w), m->margin,
                  w->arena);
  RigidPairs old = w->pairs;
  size_t next = 0;
  w->pairs = m->kept;
  w->pairs.count = 0;
  for (size_t i = 0; i <= m->phase.pairs.count; i++) {
    const bool is_end = i == m->phase.pairs.count;
    const Neighbours near = is_end ? (Neighbours){(int)w->nbodies, 0} : m->phase.pairs.items[i];
    RigidPair *pair = NULL;
    for (; !pair && next < old.count; next++) {
      RigidPair *candidate = old.items[next];
      const int order = candidate->first != near.first ? candidate->first - near.first
                                                       : candidate->second - near.second;
      if (order > 0)
        break;
      if (order == 0)
        pair = candidate;
      else // One that has contacts must be there to let go of them.
        *(candidate->count ? LIST_PUSH(w->arena, w->pairs) : LIST_PUSH(w->arena, m->spare)) =
            candidate;
    }
    if (!pair && !is_end)
      pair = contacts_pair_up(w, m->spare.count ? m->spare.items[--m->spare.count] : NULL,
                              near.first, near.second);
    if (pair)
      *LIST_PUSH(w->arena, w->pairs) = pair;
  }
  m->kept = old;
  m->costly.count = 0;
  FOR_EACH_PAIR (pair, w->pairs) {
    const ShapeKind second = member_shape(w, pair->second)->kind;
    const bool is_round = member_shape(w, pair->first)->kind == SHAPE_SPHERE;
    if (is_round ? second == SHAPE_MESH || second == SHAPE_SHEET : second != SHAPE_SPHERE)
      *LIST_PUSH(w->arena, m->costly) = pair;
  }
  m->travel = 0;
}

// A pair follows the points that it holds until something else could have come into reach, or until
// they could have run some way off their features.
KERNEL void march_renew(RigidWorld *w, double reach, double elapsed) {
  RigidMarch *m = w->march;
  FOR_EACH_PAIR (pair, m->costly) {
    const BodyMotion *a = &w->motions[pair->first], *b = &w->motions[pair->second];
    const double turning = norm(a->spin) * kind_of(w, pair->first)->swing +
                           norm(b->spin) * member_shape(w, pair->second)->size;
    pair->travel += SPEEDING * elapsed * (norm(a->velocity - b->velocity) + turning);
  }
  contacts_renew(w, reach, NULL, w->memory.items);
  FOR_EACH_PAIR (pair, m->costly)
    if (isnan(pair->clear)) {
      const double gap = pair_clearance(PLACED(w, pair), &(PairOutlook){0}).gap;
      const double most = reach + LONGEST_FOLLOWING * m->refinement * m->thickness;
      pair->clear = pair->count ? at_most(gap, most) : gap;
      pair->travel = 0;
    }
}

// An obstacle counts with the greatest speed that it will ever have.
KERNEL static void measure_speeds(RigidWorld *w, const double *y) {
  RigidMarch *m = w->march;
  double squares = 0, turning = 0;
  for (size_t i = 0; i < w->nbodies; i++, y += Y_BODY) {
    const Vec3 velocity = vec3_load(y + Y_VELOCITY),
               rim = w->bodies[i].kind->swing * vec3_load(y + Y_SPIN);
    squares = at_least(dot(velocity, velocity), squares);
    turning = at_least(dot(rim, rim), turning);
  }
  m->speed = sqrt(squares) + sqrt(turning);
  for (size_t i = 0; i < w->nobstacles; i++)
    m->speed = at_least(w->obstacles[i].bounds.rate, m->speed);
  m->pull = at_least(m->pull, w->gravity);
}

// Chooses the next step, and lists the pairs anew if it could bring others into reach.
void march_commit(void *self, double t, const double *y) {
  RigidWorld *w = self;
  RigidMarch *m = w->march;
  measure_speeds(w, y);
  const double longest = m->step > 0 ? MARCH_GROWTH * m->step : INFINITY;
  const double move = LONGEST_MOVE * m->thickness;
  m->step = fmin(fmin(move / m->speed, LONGEST_MOVE * sqrt(m->thickness / m->pull)),
                 w->layout->last_time / LEAST_STEPS);
  // A point may gain speed within the step, so the margin allows for twice its longest move.
  const double needed = (has_impulses(w) ? 2 * MARCH_FORESIGHT : 4) * m->refinement * move;
  if (2 * m->travel + needed > m->margin) {
    m->margin = MARGIN * m->thickness + needed;
    world_place(w, t, y);
    list_pairs(w);
    m->steps = 0;
  }
  if (!has_impulses(w))
    m->step = fmin(m->step, march_forces_pace(w));
  m->step = fmin(m->refinement * m->step, longest);
  m->steps++;
}

// A step that would leave only a sliver of the way shares that way evenly with the next.
Objection march_step(void *self, double t, double *h, double *y) {
  RigidWorld *w = self;
  RigidMarch *m = w->march;
  const double way = fmin(*h, w->layout->last_time - t);
  *h = way <= m->step ? way : way < 2 * m->step ? way / 2 : m->step;
  Vec3 *earlier = m->forces[0];
  m->forces[0] = m->forces[1];
  m->forces[1] = earlier;
  m->from = t;
  m->to = t + *h;
  const double speed = m->speed;
  Objection objection = NULL;
  if (has_impulses(w))
    march_impulses_step(w, t, *h, y);
  else
    objection = march_forces_step(w, t, *h, y);
  measure_speeds(w, y);
  m->travel += *h * fmax(speed, m->speed);
  return objection;
}

// Finds the forces of the start under impulses, by steps that are then thrown away.
static void find_first_forces(RigidWorld *w, double t, const double *y) {
  double *copy = constraints_load_bodies(w)->state;
  int solves = 0;
  do {
    w->march->is_unforeseen = true;
    march_impulses_step(w, t, w->march->step, memcpy(copy, y, Y_BODY * w->nbodies * sizeof *y));
  } while (++solves < FIRST_SOLVES && !w->impulses->solver.has_converged);
}

// At the start, and where a drive switches, the forces are found anew. The only other events report
// the impacts of the latest step.
Jump march_jump(RigidWorld *w, double t, double *y) {
  RigidMarch *m = w->march;
  Jump jump = {.is_abrupt = m->has_blows};
  if (m->has_blows) {
    for (size_t i = 0; i < count_members(w); i++)
      w->loads[i][0] = m->blows[i];
    constraints_report(w, &jump);
  } else if (!has_impulses(w)) {
    march_commit(w, t, y);
    jump.objection = march_forces_press(w, t, 0, y);
  } else if (!w->has_started) {
    march_commit(w, t, y);
    if (m->step > 0)
      find_first_forces(w, t, y);
  }
  m->is_unforeseen = !jump.is_abrupt;
  m->steps *= w->has_started; // The first step looks at the contacts that the start has found.
  m->has_blows = false;
  m->from = m->to = t;
  return jump;
}

// Under impulses the force is the mean over the step.
void march_find_loads(RigidWorld *w, double t) {
  const RigidMarch *m = w->march;
  const double share = m->to > m->from && !has_impulses(w) ? (t - m->from) / (m->to - m->from) : 1;
  for (size_t i = 0; i < count_members(w); i++)
    w->loads[i][0] = m->forces[1][i] + (share - 1) * (m->forces[1][i] - m->forces[0][i]);
}
