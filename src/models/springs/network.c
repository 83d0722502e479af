// The forces and matrices of the springs, which are evaluated four at a time.
#include "models/springs/network.h"

#include "physics/deformable/clumps.h"
#include "physics/linalg/compare.h"

#include <stdlib.h>

enum { SORTED_RUN = 64 };
// A step may miss a plastic stretch of so many tolerances of position. By default that is 0.3% of
// the stretch at yield.
#define MISSED_FLOW 30.0
// It keeps a collapsed spring, or an empty lane, from dividing by zero.
#define NO_LENGTH 1e-280

// The matrices need no more digits than these, and take half the cache.
typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));

// Four springs, as one share sees them: it owns every `a`, and `to` is `b` or its sink.
typedef struct {
  int a[LANES], b[LANES], to[LANES];
  Floats direction[LANES];
  Lanes along, across; // the chosen matrix is along n n^T + across I
} SpringBatch;

typedef struct {
  Lanes rest, stiffness, damping;
  Floats slope, pull; // K = slope n n^T + pull (I - n n^T)
  int springs[LANES]; // -1 for an empty lane
} Coefficients;

typedef struct Batches {
  LIST(SpringBatch) batches;
  LIST(Coefficients) coefficients;
} Batches;

// Springs that follow each other seldom share a node, so their sums need not wait for each other.
static int compare_springs(const void *first, const void *second) {
  const Spring *s = first, *t = second;
  return compare_lists((int[]){s->a / SORTED_RUN, s->b - s->a, s->a, !s->is_edge},
                       (int[]){t->a / SORTED_RUN, t->b - t->a, t->a, !t->is_edge}, 4);
}

void network_sort(Network *net) {
  Spring *springs = net->springs.items;
  size_t count = 0;
  qsort(springs, net->springs.count, sizeof *springs, compare_springs);
  for (size_t s = 0; s < net->springs.count; s++)
    if (!count || springs[s].a != springs[count - 1].a || springs[s].b != springs[count - 1].b)
      springs[count++] = springs[s];
  net->springs.count = count;
}

static void arrange_share(void *network, const Share *share) {
  const Network *net = network;
  Batches *own = &net->of_share[share->index];
  const int idle = (int)share->sink;
  size_t count = 0;
  own->batches.count = own->coefficients.count = 0;
  for (size_t s = 0; s < net->springs.count; s++) {
    const Spring *spring = &net->springs.items[s];
    const bool owns_a = share_owns(share, spring->a);
    if (!spring_is_active(spring) || !(owns_a || share_owns(share, spring->b)))
      continue;
    const size_t lane = count++ % LANES;
    if (!lane) {
      *LIST_PUSH(net->nodes->arena, own->batches) = (SpringBatch){.a = {idle, idle, idle, idle},
                                                                  .b = {idle, idle, idle, idle},
                                                                  .to = {idle, idle, idle, idle}};
      *LIST_PUSH(net->nodes->arena, own->coefficients) =
          (Coefficients){.springs = {-1, -1, -1, -1}};
    }
    SpringBatch *batch = &own->batches.items[own->batches.count - 1];
    Coefficients *c = &own->coefficients.items[own->batches.count - 1];
    batch->a[lane] = owns_a ? spring->a : spring->b;
    batch->b[lane] = owns_a ? spring->b : spring->a;
    batch->to[lane] = (int)share_slot(share, batch->b[lane]);
    c->rest[lane] = spring->rest;
    c->stiffness[lane] = spring->stiffness;
    c->damping[lane] = spring->stiffness * net->materials[spring->body].damping_time;
    c->springs[lane] = (int)s;
  }
}

void network_arrange(Network *net) {
  if (!net->of_share)
    net->of_share = ARENA_NEW(net->nodes->arena, Batches, net->nodes->nshares);
  nodes_each(net->nodes, arrange_share, net);
}

// Creep takes two steps of backward Euler, one at the old strain and one at the new. Their lengths
// are chosen so that the two are exact for a strain that changes steadily, however long the step.
UniaxialResponse spring_respond(const Network *net, const Spring *spring, double strain, double t,
                                Uniaxial *plastic) {
  const Material *m = &net->materials[spring->body].law;
  const double relaxation = m->creep_viscosity / (1 + m->hardening);
  double second = 0;
  *plastic = spring->plastic;
  if (relaxation > 0 && t > net->committed_time) {
    const double x = (t - net->committed_time) / relaxation, decay = exp(-x);
    const double mean_decay = -expm1(-x) / x;
    second = relaxation * fmax(1 / mean_decay - 1, 0);
    uniaxial_apply_strain(m, plastic, spring->strain, relaxation * fmax(mean_decay / decay - 1, 0));
  }
  return uniaxial_apply_strain(m, plastic, strain, second);
}

static void commit(void *network, double t) {
  Network *net = network;
  const size_t count = net->yields ? net->springs.count : 0;
#pragma omp parallel for if (count && net->nodes->nshares > 1)
  for (size_t s = 0; s < count; s++) {
    Spring *spring = &net->springs.items[s];
    const double strain = spring_strain(spring, net->nodes->now);
    Uniaxial plastic;
    spring_respond(net, spring, strain, t, &plastic);
    spring->plastic = plastic;
    spring->strain = strain;
  }
  net->committed_time = t;
}

// The plastic stretch that is lost if the spring turns back within the step, since only the ends of
// steps enter its history. Its length is taken to follow a parabola.
static double missed_flow(const Network *net, const Spring *spring, const Particle *accepted,
                          double t) {
  const Particle *ends[] = {accepted, net->nodes->now};
  double rates[2], lengths[2];
  for (int k = 0; k < 2; k++)
    rates[k] = dot(spring_span(spring, ends[k]), ends[k][spring->b].v - ends[k][spring->a].v);
  if (!(rates[0] * rates[1] < 0))
    return 0;
  for (int k = 0; k < 2; k++) {
    lengths[k] = norm(spring_span(spring, ends[k]));
    rates[k] /= lengths[k];
  }
  const int nearer = fabs(rates[1]) < fabs(rates[0]);
  const double beyond =
      (t - net->committed_time) * rates[nearer] * rates[nearer] / (2 * (rates[0] - rates[1]));
  Uniaxial seen, peak;
  spring_respond(net, spring, lengths[nearer] / spring->rest - 1, t, &seen);
  spring_respond(net, spring, (lengths[nearer] + beyond) / spring->rest - 1, t, &peak);
  return spring->rest * fabs(peak.plastic_strain - seen.plastic_strain);
}

// Error control cannot see this: while a spring flows its force is steady, and steps grow long.
static Objection veto(void *network, const Particle *accepted, double t, double tolerance) {
  const Network *net = network;
  bool misses = false;
#pragma omp parallel for reduction(|| : misses) if (net->nodes->nshares > 1)
  for (size_t s = 0; s < net->springs.count; s++) {
    const Spring *spring = &net->springs.items[s];
    misses = misses || (spring_is_active(spring) &&
                        missed_flow(net, spring, accepted, t) > MISSED_FLOW * tolerance);
  }
  return misses ? "a spring yields and turns back within a step" : NULL;
}

#define EACH_LANE(i) _Pragma("GCC unroll 4") for (int i = 0; i < LANES; i++) // NOLINT

// The dot products of four pairs, whose fourth lanes are zero.
INLINE Lanes dots(const Vec3 u[LANES], const Vec3 v[LANES]) {
  const Vec3 p = u[0] * v[0], q = u[1] * v[1], r = u[2] * v[2], s = u[3] * v[3];
  const Lanes pq = SHUFFLE(p, q, 0, 4, 2, 6) + SHUFFLE(p, q, 1, 5, 3, 7);
  const Lanes rs = SHUFFLE(r, s, 0, 4, 2, 6) + SHUFFLE(r, s, 1, 5, 3, 7);
  return SHUFFLE(pq, rs, 0, 1, 6, 7) + SHUFFLE(pq, rs, 2, 3, 4, 5);
}

INLINE Lanes widen(Floats x) {
  return (Lanes){x[0], x[1], x[2], x[3]};
}
INLINE Floats narrow(Lanes x) {
  return __builtin_convertvector(x, Floats);
}

static void respond_inelastically(const Network *net, const Coefficients *c, double t,
                                  const double *lengths, double *stretches, double *slopes) {
  for (int i = 0; i < LANES && c->springs[i] >= 0; i++) {
    const Spring *spring = &net->springs.items[c->springs[i]];
    Uniaxial plastic;
    const UniaxialResponse response =
        spring_respond(net, spring, lengths[i] / spring->rest - 1, t, &plastic);
    stretches[i] = spring->rest * response.stress;
    slopes[i] *= response.tangent;
  }
}

// Asks for a later item of an array, since those of large meshes lie beyond the core's own cache.
INLINE void fetch_ahead(const void *item, size_t size) {
  enum { CACHE_LINE = 64, LEAD = 12 };
  for (size_t at = 0; at < size; at += CACHE_LINE)
    __builtin_prefetch((const char *)item + LEAD * size + at);
}

KERNEL static void add_forces(void *network, const Share *share, double t, Vec3 *forces) {
  const Network *net = network;
  const Particle *now = net->nodes->now;
  const Batches own = net->of_share[share->index];
  const bool yields = net->yields;
  for (size_t k = 0; k < own.batches.count; k++) {
    SpringBatch *batch = &own.batches.items[k];
    Coefficients *c = &own.coefficients.items[k];
    fetch_ahead(batch, sizeof *batch);
    fetch_ahead(c, sizeof *c);
    Vec3 span[LANES], rate[LANES];
    EACH_LANE(i) {
      span[i] = now[batch->b[i]].x - now[batch->a[i]].x;
      rate[i] = now[batch->b[i]].v - now[batch->a[i]].v;
    }
    const Lanes length = lanes_sqrt(dots(span, span) + NO_LENGTH), per_length = 1 / length;
    Lanes stretch = length - c->rest, slope = c->stiffness;
    if (yields) {
      Lanes copies[] = {length, stretch, slope};
      respond_inelastically(net, c, t, (double *)&copies[0], (double *)&copies[1],
                            (double *)&copies[2]);
      stretch = copies[1];
      slope = copies[2];
    }
    const Lanes pull = c->stiffness * stretch * per_length;
    const Lanes factor = pull + c->damping * dots(span, rate) * per_length * per_length;
    c->slope = narrow(slope);
    c->pull = narrow(pull);
    EACH_LANE(i) {
      batch->direction[i] = narrow(per_length[i] * span[i]);
      forces[batch->a[i]] += factor[i] * span[i];
      forces[batch->to[i]] -= factor[i] * span[i];
    }
  }
}

// Adds (along n n^T + across I) (x_a - x_b) to a, and takes it from b.
INLINE void apply_batch(const SpringBatch *batch, const Lanes *along, const Lanes *across,
                        const Vec3 *x, size_t stride, Vec3 *sum) {
  Vec3 n[LANES], change[LANES];
  fetch_ahead(batch, sizeof *batch);
  EACH_LANE(i) {
    n[i] = widen(batch->direction[i]);
    change[i] = x[stride * (size_t)batch->a[i]] - x[stride * (size_t)batch->b[i]];
  }
  const Lanes factor = *along * dots(n, change);
  EACH_LANE(i) {
    const Vec3 force = factor[i] * n[i] + (*across)[i] * change[i];
    sum[batch->a[i]] += force;
    sum[batch->to[i]] -= force;
  }
}

// A spring under compression would make K indefinite across it; that part is left out.
KERNEL static void linearise(void *network, const Share *share, const Linearisation *chosen) {
  const Batches own = ((const Network *)network)->of_share[share->index];
  const Linearisation l = *chosen;
  for (size_t k = 0; k < own.batches.count; k++) {
    SpringBatch *batch = &own.batches.items[k];
    const Coefficients *c = &own.coefficients.items[k];
    fetch_ahead(c, sizeof *c);
    typedef int FloatMask __attribute__((vector_size(sizeof(Floats))));
    const Lanes pull = widen((Floats)((FloatMask)c->pull & (c->pull > 0)));
    const Lanes slope = widen(l.shift ? c->slope : narrow(c->stiffness)) - pull;
    const Lanes along = l.of_stiffness * slope + l.of_damping * c->damping;
    const Lanes across = l.of_stiffness * pull;
    batch->along = along;
    batch->across = across;
    if (l.shift)
      apply_batch(batch, (Lanes[]){-l.of_damping * slope}, (Lanes[]){-l.of_damping * pull},
                  &l.shift->x, 2, l.forces);
    EACH_LANE(i) {
      const Vec3 n = widen(batch->direction[i]), scaled_n = along[i] * n;
      const SymMat3 block = {scaled_n * n + across[i], scaled_n * vec3_cycle(n)};
      sym_add(&l.blocks[batch->a[i]], &block);
      sym_add(&l.blocks[batch->to[i]], &block);
    }
  }
}

KERNEL static void multiply(void *network, const Share *share, const Vec3 *x, Vec3 *sum) {
  const Batches own = ((const Network *)network)->of_share[share->index];
  for (const SpringBatch *batch = own.batches.items; batch != own.batches.items + own.batches.count;
       batch++)
    apply_batch(batch, &batch->along, &batch->across, x, 1, sum);
}

// Yielding is ignored.
KERNEL static void list_ties(void *network, double of_stiffness, double of_damping,
                             Clumps *clumps) {
  const Network *net = network;
  for (const Spring *s = net->springs.items; s < net->springs.items + net->springs.count; s++) {
    if (!spring_is_active(s))
      continue;
    const double rest = s->rest * (1 + s->plastic.plastic_strain);
    const double length = norm(spring_span(s, net->nodes->now));
    const double across = length > rest ? of_stiffness * s->stiffness * (1 - rest / length) : 0;
    const double whole = of_stiffness + of_damping * net->materials[s->body].damping_time;
    clumps_tie(clumps, s->a, s->b, whole * s->stiffness - across, across);
  }
}

Interior network_interior(Network *net) {
  return (Interior){net,
                    2,
                    add_forces,
                    linearise,
                    multiply,
                    .commit = commit,
                    .veto = net->yields ? veto : NULL,
                    .list_ties = list_ties};
}
