#include "methods/boundary/edge.h"

#include "methods/boundary/kd_tree.h"

#include <sys/param.h>

enum { FEWEST_IN_ROUND = 8, MOST_IN_ROUND = 2048, GROWTH = 8 }; // A round adds 1/GROWTH.
// One case in so many is a uniform one, or a probe of a near miss.
enum { UNIFORM_PART = 4, NEAR_MISS_PART = 8 };
enum { CANDIDATES_PER_CASE = 8, PROJECTIONS = 3 };
enum { SIDE_FALSE, SIDE_TRUE, SIDE_UNKNOWN, NSIDES };
// Points keep this far from the cube's faces, where an open distribution has no value.
#define MARGIN 1e-9

static FormulaValue event_of(const Trail *trail, size_t i) {
  return outcome_criterion(trail->outcome, trail->rows[i], 0);
}

static size_t side_of(const Trail *trail, size_t i) {
  return isnan(event_of(trail, i).value) ? SIDE_UNKNOWN : event_of(trail, i).value != 0;
}

// Builds the tree of the cases whose side is between `first` and `last`.
static KdTree plant_tree(const Trail *trail, size_t first, size_t last, Arena *scratch) {
  size_t *numbers = ARENA_NEW(scratch, size_t, trail->count), count = 0;
  for (size_t i = 0; i < trail->count; i++)
    if (side_of(trail, i) >= first && side_of(trail, i) <= last)
      numbers[count++] = i;
  return kd_tree_create(trail->points, trail->d, numbers, count, scratch);
}

static double clip(double u) {
  return fmin(fmax(u, MARGIN), 1 - MARGIN);
}

// Draws a point about the midpoint between a case and the nearest case of the other side. Its
// standard deviation is half their distance. Either side is chosen equally often, so that a small
// region gets its share.
static void draw_near_edge(Trail *trail, const KdTree *sides, double *x) {
  const size_t side = trail_random_bits(trail) % 2;
  const double *own = sides[side].points + trail_random_bits(trail) % sides[side].count * trail->d;
  const NearestPoint other = kd_tree_nearest(&sides[!side], own);
  for (size_t j = 0; j < trail->d; j++)
    x[j] =
        clip((own[j] + other.point[j] + other.distance * normal_quantile(trail_random(trail))) / 2);
}

// Moves the point onto the plane that lies halfway between the nearest case of either side.
static void project(const KdTree *sides, double *x) {
  const size_t d = sides->d;
  const NearestPoint a = kd_tree_nearest(&sides[0], x), b = kd_tree_nearest(&sides[1], x);
  const double length = squared_distance(a.point, b.point, d);
  const double shift = (b.distance * b.distance - a.distance * a.distance) / (2 * length);
  for (size_t j = 0; length > 0 && j < d; j++)
    x[j] = clip(x[j] + shift * (b.point[j] - a.point[j]));
}

// All the points that give one whole number are the same case, so they move to their middle.
static void round_whole_numbers(const Study *study, double *x) {
  for (size_t j = 0; j < study->nranges; j++) {
    const Setting *range = range_at(study, j);
    const double count = range_count_values(range);
    if (count > 0 && range->distribution.family == UNIFORM)
      x[j] = (floor(x[j] * count) + 0.5) / count;
  }
}

// A scout draws a candidate point and gives its worth, which is the radius about it within which
// the event is in doubt.
typedef double Scout(Trail *trail, const KdTree *sides, double *x);

// A point on the edge is worth most if it is far from all cases, and equally far from both sides.
static double scout_edge(Trail *trail, const KdTree *sides, double *x) {
  draw_near_edge(trail, sides, x);
  for (int k = 0; k < PROJECTIONS; k++)
    project(sides, x);
  round_whole_numbers(trail->study, x);
  const double a = kd_tree_nearest(&sides[0], x).distance;
  const double b = kd_tree_nearest(&sides[1], x).distance;
  return fmin(a, b) - fabs(a - b);
}

// A region that no case has hit often shows as a small margin nearby. At the slope to its
// neighbour, a case's margin lasts for some distance, and a point beyond that is in doubt.
static double scout_near_miss(Trail *trail, const KdTree *sides, double *x) {
  for (size_t j = 0; j < trail->d; j++)
    x[j] = trail_random(trail);
  round_whole_numbers(trail->study, x);
  const NearestPoint both[] = {kd_tree_nearest(&sides[0], x), kd_tree_nearest(&sides[1], x)};
  const size_t side = both[1].distance < both[0].distance;
  const NearestPoint own = both[side];
  const NearestPoint next = own.point ? kd_tree_neighbour(&sides[side], own.point) : own;
  if (!next.point || both[!side].distance < 2 * own.distance) // The second test finds a known edge.
    return 0;
  const double margin = event_of(trail, own.number).margin;
  const double slope = fabs(event_of(trail, next.number).margin - margin) / next.distance;
  return slope > 0 ? own.distance - fabs(margin) / slope : 0;
}

// Takes the worthiest candidates in turn, until the round has `count`. Each caps the worth of the
// others at their distance, as a failed case does.
static void propose_worthiest(Trail *trail, const KdTree *sides, Scout *scout, size_t ncandidates,
                              size_t count, Arena *scratch) {
  const size_t d = trail->d;
  double *points = ARENA_NEW(scratch, double, ncandidates *d);
  double *worth = ARENA_NEW(scratch, double, ncandidates);
  size_t kept = 0;
  for (size_t i = 0; i < ncandidates; i++) {
    double *x = points + kept * d;
    worth[kept] = scout(trail, sides, x);
    if (!(worth[kept] > MARGIN) || trail_has_tried(trail, x, scratch))
      continue;
    worth[kept] = fmin(worth[kept], kd_tree_nearest(&sides[SIDE_UNKNOWN], x).distance);
    kept++;
  }
  while (kept && trail->nproposed < count) {
    size_t best = 0;
    for (size_t i = 1; i < kept; i++)
      best = worth[i] > worth[best] ? i : best;
    if (!(worth[best] > MARGIN))
      return;
    trail_propose(trail, points + best * d);
    for (size_t i = 0; i < kept; i++) {
      const double squared = squared_distance(points + i * d, points + best * d, d);
      if (squared < worth[i] * worth[i])
        worth[i] = sqrt(squared);
    }
  }
}

void edge_propose(UNUSED void *state, Trail *trail, Arena *scratch) {
  const size_t count = trail->count
                           ? MIN(MAX(trail->count / GROWTH, FEWEST_IN_ROUND), MOST_IN_ROUND)
                           : (size_t)16 << MIN(trail->d, 4);
  KdTree sides[NSIDES];
  for (size_t side = 0; side < NSIDES; side++)
    sides[side] = plant_tree(trail, side, side, scratch);
  propose_worthiest(trail, sides, scout_near_miss, CANDIDATES_PER_CASE * count,
                    count / NEAR_MISS_PART, scratch);
  if (sides[SIDE_FALSE].count && sides[SIDE_TRUE].count)
    propose_worthiest(trail, sides, scout_edge, CANDIDATES_PER_CASE * count,
                      count - count / UNIFORM_PART, scratch);
  trail_propose_uniform(trail, count - trail->nproposed);
}

// Climbs from a point to one that is farther from all cases, by a compass search.
static double climb(const KdTree *tree, double *x, double radius) {
  for (double step = radius / 2; step > radius / 200;) {
    const double before = radius;
    for (size_t k = 0; k < 2 * tree->d; k++) {
      const double kept = x[k / 2];
      x[k / 2] = clip(kept + (k % 2 ? step : -step));
      const double distance = kd_tree_nearest(tree, x).distance;
      x[k / 2] = distance > radius ? x[k / 2] : kept;
      radius = fmax(radius, distance);
    }
    step /= radius > 1.001 * before ? 1 : 2;
  }
  return radius;
}

// The probes are random, and many lie on the cube's faces, since the widest gaps mostly do.
double edge_resolution(const Trail *trail) {
  enum { PROBES = 20000, MOST_CLIMBS = 300 };
  SCOPED Arena scratch = {0};
  const KdTree tree = plant_tree(trail, SIDE_FALSE, SIDE_TRUE, &scratch);
  double *x = ARENA_NEW(&scratch, double, trail->d), widest = 0;
  for (size_t i = 0, climbs = 0; tree.count && i < MIN(PROBES, 1000 + 8 * tree.count); i++) {
    for (size_t j = 0; j < trail->d; j++)
      x[j] = clip(1.2 * hash_unit(hash_random(j, i)) - 0.1);
    const double radius = kd_tree_nearest(&tree, x).distance;
    if (radius > widest || (radius > 0.8 * widest && climbs++ * trail->d < MOST_CLIMBS))
      widest = fmax(widest, climb(&tree, x, radius));
  }
  return tree.count ? 2 * widest : NAN;
}
