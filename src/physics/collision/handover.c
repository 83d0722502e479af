// Carries the load of a pair from the contacts of one mode to those of the next.
//
// Within a mode the weights are constant, so the forces have the potential sum of w p^(M + 1), for
// the depths p and the law's exponent M. A point that is born or dies at zero depth changes
// nothing. But where a corner slides over an edge, or a face turns on a face, points come and go
// under load. The new points then get the weights that keep the force and the torque as nearly as
// their places allow, and keep the potential exactly.
#include "physics/collision/manifold.h"
#include "physics/linalg/dense.h"

#define WEIGHT_RANGE 30.0   // The fit leaves a weight within this factor of the nominal one.
#define GREATEST_GAIN 100.0 // A point that hardly touches cannot take over a whole load.
#define SAME_SIDE 0.8       // The cosine within which a new point takes over an old one's friction.
// Of the load. It keeps the weights from changing much to mend a small part of the torque.
#define RIDGE_TERM 1e-2
enum { WRENCH = 6, ROUNDS = 4 };

static const ManifoldPoint *new_point(const Manifold *m, size_t index) {
  return &m->points.items[m->order.items[index].index];
}

// The nearest of the old points, unless this one has only just come into contact.
static int find_origin(const Manifold *m, const ManifoldPoint *p) {
  if (p->held >= 0)
    return p->held;
  int origin = -1;
  double least = depth_of(p) > m->noise ? INFINITY : 8 * m->play + m->reach;
  for (size_t i = 0; i < m->nheld; i++) {
    const ManifoldPoint *old = &m->points.items[i];
    const double distance = norm(old->at.points[0] - p->at.points[0]);
    if (distance < least && dot(old->at.normal, p->at.normal) > SAME_SIDE) {
      least = distance;
      origin = (int)i;
    }
  }
  return origin;
}

// The force of unit size, and its torque about the pivot over the size of the shapes.
static void unit_wrench(const Manifold *m, const ManifoldPoint *p, Vec3 pivot,
                        double wrench[WRENCH]) {
  vec3_store(p->at.normal, wrench);
  vec3_store(cross(p->at.points[0] - pivot, p->at.normal) / m->size, wrench + 3);
}

// One step of ridge regression, which changes the logarithms of the weights as little as it can.
static void fit_wrench(const Manifold *m, ShapePair *pair, Vec3 pivot, const double *wanted) {
  double matrix[WRENCH * WRENCH] = {0}, lacking[WRENCH], row[WRENCH], pull[WRENCH] = {0}, load = 0;
  memcpy(lacking, wanted, sizeof lacking);
  for (size_t i = 0; i < pair->held.count; i++) {
    const double force =
        pair->held.items[i].weight * pow(depth_of(new_point(m, i)), pair->tolerance->exponent);
    unit_wrench(m, new_point(m, i), pivot, row);
    dense_add(WRENCH, -force, row, lacking);
    for (size_t k = 0; k < WRENCH; k++)
      dense_add(WRENCH, force * row[k], row, matrix + k * WRENCH);
    load += force;
  }
  for (size_t k = 0; k < WRENCH; k++)
    matrix[k * WRENCH + k] += RIDGE_TERM * load;
  if (!dense_invert(WRENCH, matrix))
    return;
  dense_multiply_add(WRENCH, WRENCH, matrix, lacking, pull);
  for (size_t i = 0; i < pair->held.count; i++) {
    unit_wrench(m, new_point(m, i), pivot, row);
    const double change =
        dot(vec3_load(row), vec3_load(pull)) + dot(vec3_load(row + 3), vec3_load(pull + 3));
    if (depth_of(new_point(m, i)) > m->noise)
      pair->held.items[i].weight *= floored(capped(1 + change, 1.5), 0.7);
  }
}

static double new_potential(const Manifold *m, const ShapePair *pair) {
  double sum = 0;
  for (size_t i = 0; i < pair->held.count; i++)
    sum +=
        pair->held.items[i].weight * pow(depth_of(new_point(m, i)), pair->tolerance->exponent + 1);
  return sum;
}

static void keep_load(const Manifold *m, ShapePair *pair) {
  double potential = 0, wanted[WRENCH] = {0}, row[WRENCH];
  Vec3 pivot = {0};
  for (size_t i = 0; i < pair->held.count; i++)
    pivot += new_point(m, i)->at.points[0] / (double)pair->held.count;
  for (size_t i = 0; i < m->nheld; i++) {
    const ManifoldPoint *old = &m->points.items[i];
    const double force = m->held[i].weight * pow(depth_of(old), pair->tolerance->exponent);
    unit_wrench(m, old, pivot, row);
    dense_add(WRENCH, force, row, wanted);
    potential += force * depth_of(old);
  }
  if (!(potential > 0 && new_potential(m, pair) > 0))
    return;
  for (int round = 0; round < ROUNDS; round++)
    fit_wrench(m, pair, pivot, wanted);
  for (size_t i = 0; i < pair->held.count; i++) {
    HeldPoint *held = &pair->held.items[i];
    const double nominal = m->stiffening * held->nominal_weight;
    held->weight = floored(capped(held->weight, WEIGHT_RANGE * nominal), nominal / WEIGHT_RANGE);
  }
  const double factor = potential / new_potential(m, pair);
  for (size_t i = 0; i < pair->held.count; i++)
    pair->held.items[i].weight *= floored(capped(factor, GREATEST_GAIN), 1 / WEIGHT_RANGE);
}

void manifold_hand_over(const Manifold *m, ShapePair *pair, double least_depth) {
  int lost = 0; // The number of loaded points of the last mode that do not go on as they were.
  bool gains = false;
  double old_depth = 0;
  for (size_t i = 0; i < m->nheld; i++) {
    lost += depth_of(&m->points.items[i]) > least_depth;
    old_depth = floored(depth_of(&m->points.items[i]), old_depth);
  }
  for (size_t i = 0; i < pair->held.count; i++) {
    const ManifoldPoint *p = new_point(m, i);
    HeldPoint *held = &pair->held.items[i];
    held->origin = find_origin(m, p);
    held->normal = p->at.normal;
    held->radial = p->at.radial;
    held->nominal_weight = p->held < 0 ? p->weight : m->held[p->held].nominal_weight;
    const HeldPoint *from = held->origin < 0 ? NULL : &m->held[held->origin];
    held->weight = from ? from->weight * (held->nominal_weight / from->nominal_weight)
                        : m->stiffening * p->weight;
    lost -= p->held >= 0 && depth_of(p) > least_depth;
    gains |= p->held < 0 && depth_of(p) > least_depth;
  }
  if ((lost || gains) && old_depth > least_depth && !uses_impulses(m))
    keep_load(m, pair);
}
