// Carries the load of a pair from the contacts of one mode to those of the next.
//
// Within a mode the weights are constant, so the forces have the potential sum of w p^(M + 1), for
// the depths p and the law's exponent M. A point that is born or dies at zero depth changes
// nothing. But where a corner slides over an edge, or a face turns on a face, points come and go
// under load. The new points then get the weights that keep the force and the torque as nearly as
// their places allow, and keep the potential exactly. Uneven weights would push a flat landing to
// one side, so they are evened out again if the depth grows much beyond that at which they were
// fitted.
#include "physics/collision/manifold.h"
#include "physics/linalg/dense.h"

// A point that hardly touches cannot take over a whole load, nor may the weights fade away.
#define GREATEST_GAIN 100.0
// Where the normal turns, no weights can keep the force. So the fit changes none by more than this.
#define GREATEST_CHANGE 8.0
// Weights that are in their nominal proportions to this factor count as even.
#define EVEN (1 + 1e-9)
#define SAME_SIDE 0.8 // The cosine within which a new point takes over an old one's friction.
// Of the load. It keeps the weights from changing much to mend a small part of the torque.
#define RIDGE_TERM 1e-2
enum { WRENCH = 6, ROUNDS = 20 };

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
// `even` is the ratio of each weight to its nominal one before the fit. Returns the greatest
// change.
static double fit_wrench(const Manifold *m, ShapePair *pair, Vec3 pivot, const double *wanted,
                         double even) {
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
    return 0;
  double greatest = 0;
  dense_multiply_add(WRENCH, WRENCH, matrix, lacking, pull);
  for (size_t i = 0; i < pair->held.count; i++) {
    unit_wrench(m, new_point(m, i), pivot, row);
    const double change =
        dot(vec3_load(row), vec3_load(pull)) + dot(vec3_load(row + 3), vec3_load(pull + 3));
    if (depth_of(new_point(m, i)) <= m->noise)
      continue;
    HeldPoint *held = &pair->held.items[i];
    const double before = held->weight, start = even * held->nominal_weight;
    held->weight =
        at_least(at_most(before * exp(change), start * GREATEST_CHANGE), start / GREATEST_CHANGE);
    greatest = at_least(fabs(held->weight / before - 1), greatest);
  }
  return greatest;
}

static double new_potential(const Manifold *m, const ShapePair *pair) {
  double sum = 0;
  for (size_t i = 0; i < pair->held.count; i++)
    sum +=
        pair->held.items[i].weight * pow(depth_of(new_point(m, i)), pair->tolerance->exponent + 1);
  return sum;
}

// The fit begins from the nominal weights, so that its changes do not add up from event to event.
static void keep_load(Manifold *m, ShapePair *pair, int rounds) {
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
  if (!(new_potential(m, pair) > 0))
    return;
  HeldPoint *first = pair->held.items, *end = first + pair->held.count;
  for (HeldPoint *held = first; held < end; held++)
    held->weight = m->stiffening * held->nominal_weight;
  const double nominal = new_potential(m, pair);
  const double gain = at_least(at_most(potential / nominal, GREATEST_GAIN), 1 / GREATEST_GAIN);
  for (HeldPoint *held = first; held < end; held++)
    held->weight *= gain;
  for (int round = 0; round < rounds; round++)
    if (fit_wrench(m, pair, pivot, wanted, gain * m->stiffening) < 1e-5)
      break;
  const double correction = gain * nominal / new_potential(m, pair);
  for (HeldPoint *held = first; held < end; held++)
    held->weight *= correction;

  double least = INFINITY, most = 0;
  for (const HeldPoint *held = first; held < end; held++) {
    least = at_most(held->weight / held->nominal_weight, least);
    most = at_least(held->weight / held->nominal_weight, most);
  }
  m->fitted_depth = most > EVEN * least ? manifold_held_depth(m) : 0;
}

void manifold_hand_over(Manifold *m, ShapePair *pair, double least_depth) {
  int lost = 0; // The number of loaded points of the last mode that do not go on as they were.
  bool gains = false;
  for (size_t i = 0; i < m->nheld; i++)
    lost += depth_of(&m->points.items[i]) > least_depth;
  const bool was_loaded = lost;
  for (size_t i = 0; i < pair->held.count; i++) {
    const ManifoldPoint *p = new_point(m, i);
    HeldPoint *held = &pair->held.items[i];
    held->origin = find_origin(m, p);
    held->normal = p->at.normal;
    held->radial = p->at.radial;
    const HeldPoint *from = held->origin < 0 ? NULL : &m->held[held->origin];
    held->nominal_weight = from && p->held >= 0 ? from->nominal_weight : p->weight;
    held->weight = from ? from->weight * (held->nominal_weight / from->nominal_weight)
                        : m->stiffening * p->weight;
    lost -= p->held >= 0 && depth_of(p) > least_depth;
    gains |= p->held < 0 && depth_of(p) > least_depth;
  }
  if (!m->nheld)
    m->fitted_depth = 0;
  if (manifold_has_outgrown_fit(m))
    keep_load(m, pair, 0);
  else if (was_loaded && (lost || gains) && !uses_impulses(m))
    keep_load(m, pair, ROUNDS);
}
