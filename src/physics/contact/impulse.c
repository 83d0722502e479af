// Newton's method on the modes of the contacts (open, sticking or slipping) and on the directions
// of slip. Its unknowns are the changes of the motions, six to a body. Each island, which is a set
// of bodies that contacts join, is solved by itself.
#include "physics/contact/impulse.h"

#include "base/hash.h"
#include "physics/mesh/topology.h"

#include <float.h>

enum { FREEDOMS = 6, MAX_ROUNDS = 30, MAX_GUESSES = 2000 };
enum { SOFTEST = 8, SOFTEST_ANSWER = 2 }; // In decades above CONTACT_GIVE.
#define SETTLED 1e-7 // Of the impulses; Newton's method then leaves its square.
// The normal dampers over those of friction. Where either could carry a load, as in a groove,
// friction then stays well within its limit, where its direction would be ill-determined.
#define FIRMER 20.0
#define SWEPT 1e-2 // The tolerance of sweeps, over the speeds. They must go far below it.
#define GAP_GIVE 1e-4
// A damper is sized for the whole island, but for no more than this many times its lighter body.
// Beyond that, rounding would swamp the body's own mass.
#define MOST_MASS_RATIO 1e4

typedef struct {
  ImpulseBody **bodies;
  size_t nbodies;
  Constraint **constraints, **end;
  double *system;  // Room for the equations of several bodies.
  double firmness; // The dampers of friction over the constraints' masses.
} Island;

// A x = b by rows, with b as the last column.
typedef struct {
  double *entries;
  size_t n;
} System;

INLINE double *system_row(System A, size_t row) {
  return A.entries + row * (A.n + 1);
}

INLINE void system_add(System A, size_t row, size_t column, Mat3 block) {
  for (size_t i = 0; i < 3; i++) {
    double *at = system_row(A, row + i) + column;
    vec3_store(vec3_load(at) + block.row[i], at);
  }
}

INLINE void system_push(System A, size_t row, Vec3 impulse) {
  for (size_t i = 0; i < 3; i++)
    system_row(A, row + i)[A.n] += impulse[i];
}

// The inertia's part of the equations for a correction to the changes.
INLINE void system_start(System A, ImpulseBody *const *bodies) {
  memset(A.entries, 0, A.n * (A.n + 1) * sizeof *A.entries);
  for (size_t at = 0; at < A.n; at += FREEDOMS) {
    const ImpulseBody *b = bodies[at / FREEDOMS];
    system_add(A, at, at, isotropic(b->mass));
    system_add(A, at + 3, at + 3, b->inertia);
    system_push(A, at, b->mass * (b->unhindered[0] - b->change[0]));
    system_push(A, at + 3, apply_t(b->inertia, b->unhindered[1] - b->change[1]));
  }
}

// Gauss's elimination, with partial pivoting. The solution replaces the last column.
INLINE void system_solve(System A) {
  for (size_t k = 0; k < A.n; k++) {
    double *pivot = system_row(A, k), *best = pivot;
    for (size_t i = k + 1; i < A.n; i++)
      if (fabs(system_row(A, i)[k]) > fabs(best[k]))
        best = system_row(A, i);
    for (size_t j = k; best != pivot && j <= A.n; j++) {
      const double kept = pivot[j];
      pivot[j] = best[j];
      best[j] = kept;
    }
    const double per_pivot = 1 / pivot[k];
    for (size_t j = k + 1; j <= A.n; j++)
      pivot[j] *= per_pivot;
    for (size_t i = k + 1; i < A.n; i++) {
      double *row = system_row(A, i);
      const double factor = row[k];
      if (factor != 0)
#pragma omp simd
        for (size_t j = k + 1; j <= A.n; j++)
          row[j] -= factor * pivot[j];
    }
  }
  for (size_t k = A.n; k-- > 0;)
    for (size_t i = 0; i < k; i++)
      system_row(A, i)[A.n] -= system_row(A, i)[k] * system_row(A, k)[A.n];
}

INLINE Vec3 system_solution(System A, size_t row) {
  return vec3(system_row(A, row)[A.n], system_row(A, row + 1)[A.n], system_row(A, row + 2)[A.n]);
}

// A constraint's impulse and torque near the present changes. If the point's velocity grows by u
// and the relative angular velocity by w, they are
//
//   impulse - yield u,   torque - coupling u - resistance w.
typedef struct {
  Vec3 impulse, torque;
  Mat3 yield, coupling, resistance;
} Linearised;

// r x A, column by column, and the same for A^T.
INLINE Mat3 crossed_columns(Vec3 r, Mat3 A) {
  return mat3(r[1] * A.row[2] - r[2] * A.row[1], r[2] * A.row[0] - r[0] * A.row[2],
              r[0] * A.row[1] - r[1] * A.row[0]);
}
INLINE Mat3 crossed_rows(Vec3 r, Mat3 A) {
  return mat3(cross(r, A.row[0]), cross(r, A.row[1]), cross(r, A.row[2]));
}

INLINE void system_couple(System A, const Constraint *c, const Linearised *l) {
  const int sides = A.n > FREEDOMS && c->bodies[1] ? 2 : 1;
  for (int i = 0; i < sides; i++) {
    const size_t row = A.n > FREEDOMS ? FREEDOMS * (size_t)c->bodies[i]->slot : 0;
    system_push(A, row, (i ? -1.0 : 1.0) * l->impulse);
    system_push(A, row + 3, (i ? -1.0 : 1.0) * (cross(c->arm[i], l->impulse) + l->torque));
    const Mat3 turning = add(crossed_columns(c->arm[i], l->yield), l->coupling);
    for (int j = 0; j < sides; j++) {
      const size_t column = A.n > FREEDOMS ? FREEDOMS * (size_t)c->bodies[j]->slot : 0;
      const double sign = i == j ? 1 : -1;
      system_add(A, row, column, scaled(sign, l->yield));
      system_add(A, row, column + 3, scaled(sign, crossed_rows(c->arm[j], l->yield)));
      system_add(A, row + 3, column, scaled(sign, turning));
      system_add(A, row + 3, column + 3,
                 scaled(sign, add(crossed_rows(c->arm[j], turning), l->resistance)));
    }
  }
}

INLINE double damper_of(const Island *island, const Constraint *c) {
  return c->weight * c->mass * island->firmness;
}

// How a disc's impulse falls with its slip, where `span` projects on the directions of slip.
INLINE Mat3 disc_yield(const Disc *d, double damper, Mat3 span) {
  return d->slips ? scaled(d->turning, sub(span, outer(d->direction, d->direction)))
                  : scaled(damper, span);
}

// The equations of the present modes, which are linear but for the directions of slip.
INLINE void add_constraint(const Island *island, Constraint *c, System A) {
  const ContactSpeeds gained = constraint_speeds(c, true);
  c->separation = c->before + gained.separation;
  if (!c->presses && c->preload == 0)
    return;
  const Vec3 n = c->normal;
  const double damper = damper_of(island, c), stiffness = c->presses ? FIRMER * damper : 0;
  const double load = c->preload - stiffness * c->separation;
  Linearised l = {load * n, .yield = outer(stiffness * n, n)};
  const Disc *d = &c->discs[SLIDING];
  if (d->coefficient > 0) {
    const Mat3 yield = disc_yield(d, damper, sub(isotropic(1), outer(n, n)));
    const Vec3 drag = d->slips * d->coefficient * d->direction;
    l.impulse -= load * drag + apply_t(yield, d->before + gained.slip[SLIDING]);
    l.yield = add(l.yield, sub(yield, outer(stiffness * drag, n)));
  }
  d = &c->discs[ROLLING];
  if (d->coefficient > 0) {
    const Mat3 yield = disc_yield(d, damper, isotropic(1));
    const Mat3 lever =
        add(isotropic(c->rolling_arm), outer((c->spinning_arm - c->rolling_arm) * n, n));
    const Vec3 drag = d->slips * d->coefficient * apply_t(lever, d->direction);
    l.torque = -load * drag - apply_t(lever, apply_t(yield, d->before + gained.slip[ROLLING]));
    l.coupling = outer(-stiffness * drag, n);
    l.resistance = mul(lever, mul(yield, lever));
  }
  system_couple(A, c, &l);
}

// Returns the impulse by which the mode that was assumed is wrong.
INLINE double revise_disc(Disc *d, Vec3 slip, double damper, double load) {
  const double speed = norm(slip), limit = d->coefficient * load;
  const bool slipped = d->slips;
  const double along = slipped ? dot(d->direction, slip) : 0;
  const double across = slipped ? norm(cross(d->direction, slip)) : 0;
  // A slip that has grown from nearly nothing hardly turns, but holding it to its course took an
  // impulse.
  const double held = d->turning * across;
  d->slips = damper * speed > limit && !(slipped && along < 0 && load > 0);
  if (d->slips) {
    d->direction = slip / speed;
    d->turning = limit / speed;
  }
  d->impulse = -(d->slips ? d->turning : damper) * slip;
  if (d->slips && slipped)
    return fmax(limit * across / speed, held);
  return d->slips ? damper * speed - limit : slipped ? limit - damper * along : 0;
}

// The separation that the solution of the system adds at a constraint.
INLINE double corrected_by(System A, const Constraint *c) {
  double sum = 0;
  for (int i = 0; i < (A.n > FREEDOMS && c->bodies[1] ? 2 : 1); i++) {
    const size_t row = A.n > FREEDOMS ? FREEDOMS * (size_t)c->bodies[i]->slot : 0;
    sum += (i ? -1 : 1) *
           dot(c->normal, system_solution(A, row) + cross(system_solution(A, row + 3), c->arm[i]));
  }
  return sum;
}

// True if the modes were right, and the sum of the normal impulses has stayed. The correction has
// made up for the rounding in each separation, which a new one would bring back into the impulse.
INLINE bool revise(const Island *island, System A, double *sum) {
  double total = 0, wrong = 0;
  for (Constraint **at = island->constraints; at < island->end; at++) {
    Constraint *c = *at;
    const double damper = damper_of(island, c);
    const double pressure = -FIRMER * damper * (c->separation + corrected_by(A, c));
    const bool took_part = c->presses || c->preload > 0;
    if (c->presses != (pressure > 0))
      wrong = fmax(wrong, fabs(pressure));
    c->presses = pressure > 0;
    // A point that is only now taken in would show a far too great impulse.
    c->impulse = c->preload + (took_part && pressure > 0 ? pressure : 0);
    total += c->impulse;
    const ContactSpeeds gained = constraint_speeds(c, true);
    for (Channel k = 0; k < CHANNELS; k++) {
      Disc *d = &c->discs[k];
      const double error =
          d->coefficient > 0 ? revise_disc(d, d->before + gained.slip[k], damper, c->impulse) : 0;
      wrong = took_part && error > wrong ? error : wrong;
    }
  }
  wrong = fmax(wrong, fabs(total - *sum) / FIRMER);
  *sum = total;
  return wrong <= SETTLED * total;
}

// Returns the square of the solution over that of the changes. It is NaN if they are not finite.
INLINE double add_solution(const Island *island, System A) {
  double added = 0, sum = DBL_MIN;
  for (size_t row = 0; row < A.n; row += 3) {
    Vec3 *change = &island->bodies[row / FREEDOMS]->change[row / 3 % 2];
    const Vec3 correction = system_solution(A, row);
    *change += correction;
    added += dot(correction, correction);
    sum += dot(*change, *change);
  }
  return added / sum + 0 * sum;
}

// A round loses eight digits of its correction to the dampers' stiffness, which the next wins back.
// Between bodies the last must be small, so that their momenta are kept to all digits.
INLINE bool settle_system(const Island *island, System A) {
  double sum = 0;
  for (int round = 0; round < MAX_ROUNDS; round++) {
    system_start(A, island->bodies);
    for (Constraint **c = island->constraints; c < island->end; c++)
      add_constraint(island, *c, A);
    system_solve(A);
    const double squares = add_solution(island, A);
    if (revise(island, A, &sum) &&
        (A.n == FREEDOMS || !(squares > SETTLED) || round > MAX_ROUNDS / 2))
      return isfinite(squares);
  }
  return false;
}

// A single body is so common that it gets a copy of the code with its size fixed.
KERNEL static bool settle(const Island *island) {
  double entries[FREEDOMS * (FREEDOMS + 1)];
  return island->nbodies == 1
             ? settle_system(island, (System){entries, FREEDOMS})
             : settle_system(island, (System){island->system, FREEDOMS * island->nbodies});
}

// All points press, and those that were slipping go on as they would without impulses.
KERNEL static void guess(const Island *island) {
  for (size_t i = 0; i < island->nbodies; i++)
    memcpy(island->bodies[i]->change, island->bodies[i]->unhindered, sizeof(Vec3[2]));
  for (Constraint **at = island->constraints; at < island->end; at++) {
    Constraint *c = *at;
    constraint_start(c);
    c->presses = true;
    const ContactSpeeds gained = constraint_speeds(c, true);
    for (Channel k = 0; k < CHANNELS; k++) {
      Disc *d = &c->discs[k];
      d->slips = false;
      d->direction = d->impulse = vec3(0, 0, 0);
      d->turning = 0;
      if (!d->was_at_rest && d->coefficient > 0)
        revise_disc(d, d->before + gained.slip[k], damper_of(island, c), 0);
    }
  }
}

// The same sequence of guesses for every problem, so that the result is repeatable.
static void guess_wildly(const Island *island, uint64_t attempt) {
  uint64_t draws = 0;
  for (Constraint **at = island->constraints; at < island->end; at++) {
    Constraint *c = *at;
    const Vec3 first = contact_tangent(c->normal), second = cross(c->normal, first);
    c->presses = hash_random(attempt, draws++) % 3;
    for (Disc *d = c->discs; d < c->discs + CHANNELS; d++) {
      const double angle = 2 * M_PI * hash_unit(hash_random(attempt, draws++));
      d->slips = hash_random(attempt, draws++) % 2;
      d->direction = cos(angle) * first + sin(angle) * second;
    }
  }
}

// Soft dampers are easy, and each solution is a good guess for stiffer ones.
static bool stiffen(Island *island, int from, int to) {
  bool settled = false;
  for (int decades = from; decades >= to; decades--) {
    island->firmness = 1 / (CONTACT_GIVE * pow(10, decades));
    settled = settle(island);
  }
  return settled;
}

// The last resort for several bodies. Sweeps need no guess of the modes, but give fewer digits.
static bool sweep_island(const Island *island) {
  double speed = 0;
  guess(island);
  for (Constraint **c = island->constraints; c < island->end; c++) {
    speed = fmax(speed, fabs((*c)->before + constraint_speeds(*c, true).separation));
    (*c)->impulse = 0;
  }
  for (int round = 0; round < MAX_ROUNDS; round++) {
    for (size_t i = 0; i < island->nbodies; i++)
      memcpy(island->bodies[i]->change, island->bodies[i]->unhindered, sizeof(Vec3[2]));
    if (impulses_sweep(island->constraints, (size_t)(island->end - island->constraints),
                       SWEPT * speed, 0))
      return true;
  }
  return false;
}

// With high friction the problem is far from convex. A solution always exists, but may lie nowhere
// near the first guess.
static bool solve_island(Island *island) {
  island->firmness = 1 / CONTACT_GIVE;
  guess(island);
  if (settle(island))
    return true;
  for (uint64_t attempt = 0; attempt < MAX_GUESSES / (island->nbodies * island->nbodies);
       attempt++) {
    guess(island);
    if (attempt)
      guess_wildly(island, attempt);
    if (stiffen(island, attempt % 8 ? 0 : SOFTEST - (int)(attempt / 8 % SOFTEST), 0))
      return true;
  }
  // Where two points are about to slip together, Newton's method may cycle among their modes.
  // Slightly softer dampers end that, and change the impulses by about 1e-7.
  for (int decades = 1; decades <= SOFTEST_ANSWER; decades++) {
    guess(island);
    if (stiffen(island, SOFTEST, decades))
      return true;
  }
  return island->nbodies > 1 && sweep_island(island);
}

static bool close_island(Island *island) {
  const System A = {island->system, FREEDOMS * island->nbodies};
  system_start(A, island->bodies);
  for (Constraint **at = island->constraints; at < island->end; at++) {
    const Constraint *c = *at;
    const Vec3 push = c->mass / GAP_GIVE * c->normal;
    system_couple(A, c, &(Linearised){c->slack * push, .yield = outer(push, c->normal)});
  }
  system_solve(A);
  return isfinite(add_solution(island, A));
}

static Island island_of(ImpulseSolver *s, Constraint **constraints, size_t count) {
  const size_t n = FREEDOMS * s->members.count;
  double mass = 0;
  for (size_t i = 0; i < s->members.count; i++) {
    s->members.items[i]->slot = (int)i;
    mass += s->members.items[i]->mass;
  }
  for (Constraint **c = constraints; c < constraints + count; c++) {
    (*c)->mass = mass;
    for (int side = 0; n > FREEDOMS && side < 2 && (*c)->bodies[side]; side++)
      (*c)->mass = fmin((*c)->mass, MOST_MASS_RATIO * (*c)->bodies[side]->mass);
  }
  return (Island){s->members.items, s->members.count, constraints, constraints + count,
                  .system = LIST_RESERVE(s->arena, s->system, n * (n + 1))};
}

static int *join_bodies(ImpulseSolver *s, const ConstraintGroup *group) {
  int *sets = LIST_RESERVE(s->arena, s->sets, s->nbodies);
  for (size_t i = 0; i < s->nbodies; i++)
    sets[i] = (int)i;
  for (Constraint **c = group->items; c < group->items + group->count; c++)
    if ((*c)->bodies[1])
      sets_join(sets, (int)((*c)->bodies[0] - s->bodies), (int)((*c)->bodies[1] - s->bodies));
  return sets;
}

static bool for_each_island(ImpulseSolver *s, const ConstraintGroup *group,
                            bool (*solve)(Island *)) {
  int *sets = join_bodies(s, group);
  for (int first = 0; first < (int)s->nbodies; first++) {
    if (sets[first] != first)
      continue;
    s->members.count = s->island.count = 0;
    for (int i = first; i < (int)s->nbodies; i++)
      if (i == first || sets_find(sets, i) == first)
        *LIST_PUSH(s->arena, s->members) = &s->bodies[i];
    for (Constraint **c = group->items; c < group->items + group->count; c++)
      if (sets[(*c)->bodies[0] - s->bodies] == first ||
          sets_find(sets, (int)((*c)->bodies[0] - s->bodies)) == first)
        *LIST_PUSH(s->arena, s->island) = *c;
    Island island = island_of(s, s->island.items, s->island.count);
    if (s->island.count && !solve(&island))
      return false;
  }
  return true;
}

bool impulses_solve(ImpulseSolver *s, const ConstraintGroup *group) {
  for (ImpulseBody *b = s->bodies; b < s->bodies + s->nbodies; b++)
    memcpy(b->change, b->unhindered, sizeof b->change);
  if (s->tolerance == 0)
    return for_each_island(s, group, solve_island);
  s->has_converged = impulses_sweep(group->items, group->count, s->tolerance, s->more_sweeps);
  return true;
}

void impulses_close_gaps(ImpulseSolver *s, const ConstraintGroup *group) {
  for (ImpulseBody *b = s->bodies; b < s->bodies + s->nbodies; b++)
    b->change[0] = b->change[1] = b->unhindered[0] = b->unhindered[1] = vec3(0, 0, 0);
  for_each_island(s, group, close_island);
}
