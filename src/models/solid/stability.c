// Bounds the highest frequency of the mesh, and so the stable explicit step.
#include "models/solid/stability.h"

#include "base/hash.h"
#include "models/solid/cohesion.h"
#include "models/solid/tangent.h"

enum { LANCZOS_STEPS = 24, BISECTIONS = 30 };
enum { LEAST_AGE = 8 * LANCZOS_STEPS }; // In steps, so that gauging takes little of the time.
#define LANCZOS_MARGIN 1.02             // The estimate comes from below.
// Leapfrog keeps energy only while its step stays the same. So the rates are held this much above
// their bounds, until the bounds exceed them or have fallen by the second factor.
#define HEADROOM 1.06
#define SLACK 1.5

// Of a symmetric tridiagonal matrix that is not negative, by the signs of Sturm's sequence.
static double greatest_eigenvalue(const double *diagonal, const double *beside, int count) {
  double low = 0, high = 0;
  for (int i = 0; i < count; i++)
    high += diagonal[i];
  for (int halving = 0; halving < BISECTIONS; halving++) {
    const double middle = (low + high) / 2;
    double pivot = middle - diagonal[0];
    for (int i = 1; i < count && pivot > 0; i++)
      pivot = middle - diagonal[i] - beside[i] * beside[i] / pivot;
    *(pivot > 0 ? &high : &low) = middle;
  }
  return high;
}

// The greatest eigenvalue of (of_stiffness K + of_damping C) / M. All nodes count as free, which
// can only raise it.
KERNEL static double lanczos(Elements *e, double of_stiffness, double of_damping) {
  const Nodes *n = &e->stage->motion.nodes;
  SCOPED Arena scratch = {0};
  Vec3 *latest = ARENA_NEW(&scratch, Vec3, n->count), *next = ARENA_NEW(&scratch, Vec3, n->count);
  for (size_t i = 0; i < 3 * n->count; i++)
    next[i / 3][i % 3] = (hash_unit(hash_random(0, i)) - 0.5) / sqrt(n->mass[i / 3]);
  double diagonal[LANCZOS_STEPS] = {0}, beside[LANCZOS_STEPS] = {0};
  int count = 0;
  for (; count < LANCZOS_STEPS; count++) {
    Vec3 square = {0}, product = {0}, *const earlier = latest;
    for (size_t i = 0; i < n->count; i++)
      square += n->mass[i] * next[i] * next[i];
    const double size = beside[count] = sqrt(lanes_sum(square));
    if (count && !(size > 1e-8 * diagonal[0]))
      break;
    latest = next;
    next = earlier;
    for (size_t i = 0; i < n->count; i++)
      latest[i] *= 1 / size;
    const Lanes *slots = tangent_apply(e, of_stiffness, of_damping, latest, 1);
    for (size_t i = 0; i < n->count; i++) {
      const Vec3 force = elements_sum(e, slots, i);
      product += force * latest[i];
      next[i] = 1 / n->mass[i] * force - size * earlier[i];
    }
    diagonal[count] = lanes_sum(product);
    for (size_t i = 0; i < n->count; i++)
      next[i] -= diagonal[count] * latest[i];
  }
  return LANCZOS_MARGIN * greatest_eigenvalue(diagonal, beside, count);
}

// Those of the fastest elements by themselves.
static Rates element_rates(const Elements *e) {
  Rates most = {0};
  for (const Patch *p = e->patches.items; p < e->patches.items + e->patches.count; p++)
    most = (Rates){fmax(most.stiffness, p->rate),
                   fmax(most.damping, p->material->damping_time * p->rate)};
  return most;
}

static void gauge(Elements *e) {
  Stability *s = &e->stability;
  const Rates alone = element_rates(e);
  tangent_find_slopes(e, e->committed);
  s->gauged = (Rates){lanczos(e, 1, 0), alone.damping > 0 ? lanczos(e, 0, 1) : 0};
  s->element_rate = alone.stiffness;
  s->age = 0;
  for (size_t k = 0; k < e->batches.count; k++)
    e->batches.items[k].per_gauged_rate = 1 / e->batches.items[k].rate;
  for (size_t p = 0; p < e->patches.count; p++)
    e->patches.items[p].growth = 1;
}

// A crack may set any element free at any step.
static Rates bounds(const Elements *e) {
  const Rates alone = element_rates(e), gauged = e->stability.gauged;
  if (e->stage->nbroken)
    return (Rates){alone.stiffness + cohesion_rate(e->cohesion), alone.damping};
  double growth = 0;
  for (size_t p = 0; p < e->patches.count; p++)
    growth = fmax(growth, e->patches.items[p].growth);
  return (Rates){fmin(alone.stiffness, growth * gauged.stiffness),
                 fmin(alone.damping, growth * gauged.damping)};
}

static double held_rate(double held, double bound) {
  return bound > held || SLACK * bound < held ? HEADROOM * bound : held;
}

static void hold(Elements *e) {
  Rates *held = &e->stability.held;
  const Rates bound = bounds(e);
  *held =
      (Rates){held_rate(held->stiffness, bound.stiffness), held_rate(held->damping, bound.damping)};
}

void stability_start(Elements *e) {
  gauge(e);
  hold(e);
}

void stability_follow(Elements *e) {
  Stability *s = &e->stability;
  if (++s->age >= LEAST_AGE && !e->stage->nbroken &&
      (bounds(e).stiffness > fmin(s->held.stiffness, SLACK * s->gauged.stiffness) ||
       SLACK * element_rates(e).stiffness < s->element_rate))
    gauge(e);
  hold(e);
}

void stability_bound(void *elements, double *stiffness, double *damping) {
  const Elements *e = elements;
  double drag = 0;
  for (size_t b = 0; b < e->stage->motion.nodes.nbodies; b++)
    drag = fmax(drag, e->stage->bodies[b]->drag_rate);
  *stiffness = e->stability.held.stiffness;
  *damping = e->stability.held.damping + drag;
}
