#include "methods/optimize/nsga2.h"

#include "methods/optimize/front.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FEWEST_PARENTS = 10, MOST_TRIES = 10, MATES_MET = 30 };
enum { LINE_PART = 5 }; // One child in so many is bred along a line.
#define CROSSOVER_INDEX 15.0
#define MUTATION_INDEX 5.0
#define LEAPING_SHARE 0.1
#define REFINING_SHARE 0.25
#define SHORT_STEP 0.1
#define LONGEST_LEAP 1.5 // In units of the range.

// What each point of a front adds to it, beyond each other one: the length of max(0, f_j - f_i),
// with the objectives scaled by their ranges. Each objective's best adds without limit.
static double *measure_gaps(const Candidates *c, const size_t *cases, size_t count,
                            Arena *scratch) {
  double *gaps = ARENA_NEW(scratch, double, count *count), *f = ARENA_NEW(scratch, double, count);
  for (size_t k = 0; k < c->goal->nobjectives; k++) {
    size_t least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
      f[i] = candidate_cost(c, cases[i], k);
      least = f[i] < f[least] ? i : least;
      most = f[i] > f[most] ? i : most;
    }
    for (size_t i = 0; i < count; i++)
      for (size_t j = 0; j < count; j++) {
        const double gap = f[j] > f[i] ? (f[j] - f[i]) / (f[most] - f[least]) : 0;
        gaps[i * count + j] += i == least || i == j ? INFINITY : gap * gap;
      }
  }
  return gaps;
}

static size_t find_least(const double *values, const bool *is_dropped, size_t count) {
  size_t least = count;
  for (size_t i = 0; i < count; i++)
    if (!is_dropped[i] && (least == count || values[i] < values[least]))
      least = i;
  return least;
}

// Drops the points that add least, one at a time, until `room` are left at the start of `cases`.
static void thin(const Candidates *c, size_t *cases, size_t count, size_t room, Arena *scratch) {
  const double *gaps = measure_gaps(c, cases, count, scratch);
  double *worth = ARENA_NEW(scratch, double, count);
  size_t *nearest = ARENA_NEW(scratch, size_t, count);
  bool *is_dropped = ARENA_NEW(scratch, bool, count);
  for (size_t left = count; left > room; left--) {
    for (size_t i = 0; i < count; i++)
      if (!is_dropped[i] && (left == count || is_dropped[nearest[i]])) {
        nearest[i] = find_least(gaps + i * count, is_dropped, count);
        worth[i] = gaps[i * count + nearest[i]];
      }
    is_dropped[find_least(worth, is_dropped, count)] = true;
  }
  for (size_t i = 0, kept = 0; i < count; i++)
    if (!is_dropped[i])
      cases[kept++] = cases[i];
}

static void admit(Nsga2 *b, const size_t *cases, size_t count, Arena *scratch) {
  const double *gaps = measure_gaps(&b->candidates, cases, count, scratch);
  const size_t rank = b->count;
  for (size_t i = 0; i < count; i++, b->count++) {
    b->members[b->count] = cases[i];
    b->ranks[b->count] = rank;
    b->worth[b->count] = INFINITY;
    for (size_t j = 0; j < count; j++)
      b->worth[b->count] = fmin(b->worth[b->count], gaps[i * count + j]);
  }
}

// Chooses the next population from the members and the new cases. The feasible ones survive front
// by front, and then the others.
static void select_members(Nsga2 *b, Arena *scratch) {
  Candidates *c = &b->candidates;
  size_t count = b->count, nfeasible = 0;
  size_t *pool = ARENA_NEW(scratch, size_t, count + c->trail->count - b->seen);
  memcpy(pool, b->members, count * sizeof *pool);
  for (; b->seen < c->trail->count; b->seen++)
    if (candidate_is_usable(c, b->seen))
      pool[count++] = b->seen;
  qsort_r(pool, count, sizeof *pool, candidates_compare, c);
  while (nfeasible < count && candidate_violation(c, pool[nfeasible]) == 0)
    nfeasible++;
  b->count = 0;
  for (size_t first = 0, size; first < count && b->count < NSGA2_POPULATION; first += size) {
    const size_t room = NSGA2_POPULATION - b->count;
    size = first < nfeasible ? front_extract(c, pool + first, nfeasible - first, scratch) : 1;
    if (size > room)
      thin(c, pool + first, size, room, scratch);
    admit(b, pool + first, MIN(size, room), scratch);
  }
}

// A binary tournament: the better of two members that are drawn at random.
static size_t choose_parent(const Nsga2 *b, Trail *trail) {
  const size_t first = trail_random_bits(trail) % b->count;
  const size_t second = trail_random_bits(trail) % b->count;
  const bool takes_second = b->ranks[second] != b->ranks[first]
                                ? b->ranks[second] < b->ranks[first]
                                : b->worth[second] > b->worth[first];
  return takes_second ? second : first;
}

// Most mutations are polynomial. Some are uniform leaps, since a front may have parts at both ends
// of a range, and some are short steps, which refine a part that has no near mates.
static double mutate(Trail *trail) {
  const double kind = trail_random(trail), u = 2 * trail_random(trail) - 1;
  if (kind < LEAPING_SHARE)
    return LONGEST_LEAP * u;
  const double step = copysign(1 - pow(1 - fabs(u), 1 / (MUTATION_INDEX + 1)), u);
  return kind < LEAPING_SHARE + REFINING_SHARE ? SHORT_STEP * step : step;
}

// Simulated binary crossover (Deb and Agrawal, 1995), and then mutation.
static void breed(const Nsga2 *b, Trail *trail, double *child) {
  const double *mother = trail_point(trail, b->members[choose_parent(b, trail)]);
  const double *father = trail_point(trail, b->members[choose_parent(b, trail)]);
  for (size_t j = 0; j < trail->d; j++) {
    double x = mother[j];
    if (trail_random(trail) < 0.5) {
      const double u = trail_random(trail), side = trail_random(trail) < 0.5 ? -0.5 : 0.5;
      const double beta = pow(u < 0.5 ? 2 * u : 1 / (2 - 2 * u), 1 / (CROSSOVER_INDEX + 1));
      x = (x + father[j]) / 2 + side * beta * (x - father[j]);
    }
    if (trail_random(trail) < fmin(0.5, 1 / (double)trail->d))
      x += mutate(trail);
    child[j] = fmin(fmax(x, 0), 1);
  }
}

// A point on the line through a member and one of its nearest. Unlike steps along the axes, this
// follows a front that lies slantwise, as along a constraint.
static void breed_along_line(const Nsga2 *b, Trail *trail, double *child) {
  const double *mother = trail_point(trail, b->members[choose_parent(b, trail)]), *father = mother;
  double least = INFINITY;
  for (size_t i = 0; i < MATES_MET; i++) {
    const double *mate = trail_point(trail, b->members[trail_random_bits(trail) % b->count]);
    const double distance = squared_distance(mother, mate, trail->d);
    if (distance > 0 && distance < least) {
      least = distance;
      father = mate;
    }
  }
  const double share = 2 * trail_random(trail) - 1;
  for (size_t j = 0; j < trail->d; j++)
    child[j] = fmin(fmax(mother[j] + share * (father[j] - mother[j]), 0), 1);
}

void nsga2_propose(void *state, Trail *trail, Arena *scratch) {
  Nsga2 *b = state;
  if (b->count < FEWEST_PARENTS)
    candidates_measure_scales(&b->candidates);
  select_members(b, scratch);
  if (b->count < FEWEST_PARENTS) {
    propose_sample(trail, NSGA2_POPULATION, scratch);
    return;
  }
  double *child = ARENA_NEW(scratch, double, trail->d);
  for (size_t i = 0; i < NSGA2_POPULATION; i++) {
    size_t tries = 0;
    do
      (i % LINE_PART ? breed : breed_along_line)(b, trail, child);
    while (++tries < MOST_TRIES && trail_has_tried(trail, child, scratch));
    trail_propose(trail, child);
  }
}
