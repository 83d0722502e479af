// Newton's linear system, with the positions eliminated:
//
//   (M + gamma C + gamma^2 K) dv = M b_v - gamma K b_x,   dx = b_x + gamma dv
//
// by conjugate gradients. They are preconditioned by the 3 x 3 blocks on the diagonal, plus the six
// rigid motions of each free body, which stiff bodies would otherwise be slow to find; or, where
// that is not enough, those of clumps of nodes, or the interior's factor of an earlier matrix.
#include "physics/deformable/gradients.h"

// A stiff chain may need one iteration per node. So many more are allowed.
enum { SPARE_ITERATIONS = 500 };
// The root mean square of the residual over the mass bounds the error. It must fall to this share
// of the step's tolerance. The gain of an iteration is no guide: on slender bodies it stalls long
// before the end.
#define TOLERANCE 0.2
// After so many iterations, a bound as large as the solution will do. If that exceeds the
// tolerance, Newton's method iterates again anyway.
enum { PATIENCE = 4 };

// With a factor, the iteration also ends once the error's energy has fallen by this factor.
#define FACTORED_TOLERANCE 1e-6

INLINE Vec3 arm(const ConjugateGradients *g, int body, size_t node) {
  return g->motion->nodes.now[node].x - g->motion->nodes.now[g->pivot[body]].x;
}

INLINE Vec3 touch_sum(const Touch *touch, const Vec3 *x, size_t stride) {
  Vec3 sum = touch->weights[0] * x[stride * (size_t)touch->nodes[0]];
  for (int k = 1; k < touch->count; k++)
    sum += touch->weights[k] * x[stride * (size_t)touch->nodes[k]];
  return sum;
}

INLINE void linearise_touch(const ConjugateGradients *g, const Share *share, const Touch *touch) {
  const double gamma = g->gamma, drag = gamma * (touch->drag + gamma * touch->grip);
  const Vec3 n = touch->normal, x = touch_sum(touch, &g->shift->x, 2);
  const Vec3 force = gamma * ((touch->stiffness - touch->grip) * dot(n, x) * n +
                              touch->grip * (x - dot(touch->slip, x) * touch->slip));
  SymMat3 H = {0};
  sym_add_outer(&H, gamma * (gamma * touch->stiffness + touch->damping) - drag, n, drag);
  sym_add_outer(&H, -drag, touch->slip, 0);
  for (int k = 0; k < touch->count; k++) {
    const size_t slot = share_slot(share, touch->nodes[k]);
    const double w = touch->weights[k];
    g->residual[slot] -= w * force;
    g->motion->blocks[slot].diagonal += w * w * H.diagonal;
    g->motion->blocks[slot].off += w * w * H.off;
  }
}

// Inner forces do not resist a rigid motion, so this comes before their blocks are added.
INLINE void sum_rigid_matrix(const ConjugateGradients *g, const NodeBlock *block,
                             IterationSums *sums) {
  Mat3 linear = {0}, mixed = {0}, angular = {0};
  for (size_t i = block->first; i < block->end; i++) {
    const Mat3 A = sym_matrix(&g->motion->blocks[i]);
    const Vec3 r = arm(g, block->body, i);
    const Mat3 B = mat3(cross(r, A.row[0]), cross(r, A.row[1]), cross(r, A.row[2]));
    linear = add(linear, A);
    mixed = add(mixed, B);
    angular = add(angular, mul(hat(r), B));
  }
  *sums = (IterationSums){.linear = linear, .mixed = mixed, .angular = angular};
}

KERNEL static void linearise_outside(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Motion *m = g->motion;
  const Nodes *n = &m->nodes;
  for (size_t i = share->first; i < share->end; i++) {
    m->blocks[i] = (SymMat3){lanes_all(n->mass[i] + g->gamma * n->drag[i]), {0}};
    g->residual[i] = n->mass[i] * g->shift[i].v;
    g->dv[i] = g->direction[i] = g->image[i] = lanes_all(0);
  }
  for (size_t c = 0; c < m->collider.chunks.count; c++) {
    const PairChunk *chunk = &m->collider.chunks.items[c];
    for (size_t i = 0, count = chunk_touches(chunk, share); i < count; i++)
      linearise_touch(g, share, &chunk->touches.items[i]);
  }
  for (size_t b = share->first_block; b < share->end_block; b++)
    if (g->is_free[n->blocks.items[b].body])
      sum_rigid_matrix(g, &n->blocks.items[b], &g->of_block[b]);
}

static Linearisation inside(const ConjugateGradients *g) {
  return (Linearisation){g->gamma * g->gamma, g->gamma, g->motion->blocks, g->shift, g->residual};
}

static void linearise_inside(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Motion *m = g->motion;
  m->interior.linearise(m->interior.self, share, (Linearisation[]){inside(g)});
}

// Takes a step along the direction, and preconditions the new residual.
KERNEL static void advance(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Nodes *n = &g->motion->nodes;
  const double step = g->step;
  for (size_t b = share->first_block; b < share->end_block; b++) {
    const NodeBlock block = n->blocks.items[b];
    const bool is_free = g->moves_bodies && g->is_free[block.body];
    const Vec3 pivot = n->now[g->pivot[block.body]].x;
    Vec3 product = {0}, error = {0}, size = {0}, force = {0}, torque = {0};
    for (size_t i = block.first; i < block.end; i++) {
      const Vec3 r = g->residual[i] - step * g->image[i], z = sym_apply(&g->motion->blocks[i], r);
      const Vec3 change = n->mobility[i] * r;
      g->dv[i] += step * g->direction[i];
      g->residual[i] = r;
      g->guess[i] = z;
      product += r * z;
      error += change * change;
      size += g->dv[i] * g->dv[i];
      if (is_free) {
        const Vec3 lever = n->now[i].x - pivot;
        force += r;
        torque += lever * vec3_cycle(r) - vec3_cycle(lever) * r;
      }
    }
    g->of_block[b].product = lanes_sum(product);
    g->of_block[b].error = lanes_sum(error);
    g->of_block[b].size = lanes_sum(size);
    g->of_block[b].rigid = (RigidVector){force, vec3_cycle(torque)};
  }
}

// Leaves each body's rigid part of the preconditioned residual in its rigid.
static IterationSums sum_residual(ConjugateGradients *g) {
  const Nodes *n = &g->motion->nodes;
  IterationSums all = {0};
  for (size_t body = 0; body < n->nbodies; body++)
    g->of_body[body].rigid = (RigidVector){0};
  for (size_t b = 0; b < n->blocks.count; b++) {
    RigidVector *rigid = &g->of_body[n->blocks.items[b].body].rigid;
    all.product += g->of_block[b].product;
    all.error += g->of_block[b].error;
    all.size += g->of_block[b].size;
    rigid->linear += g->of_block[b].rigid.linear;
    rigid->angular += g->of_block[b].rigid.angular;
  }
  for (IterationSums *s = g->of_body; s < g->of_body + n->nbodies; s++) {
    if (!g->moves_bodies || !g->is_free[s - g->of_body])
      continue;
    const RigidVector load = s->rigid;
    s->rigid.angular = apply(s->angular, load.angular - apply_t(s->mixed, load.linear));
    s->rigid.linear = apply(s->linear, load.linear) - apply(s->mixed, s->rigid.angular);
    all.product += dot(load.linear, s->rigid.linear) + dot(load.angular, s->rigid.angular);
  }
  return all;
}

KERNEL static void turn(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Nodes *n = &g->motion->nodes;
  const double kept = g->turn;
  for (size_t b = share->first_block; b < share->end_block; b++) {
    const NodeBlock block = n->blocks.items[b];
    const bool is_free = g->moves_bodies && g->is_free[block.body];
    const RigidVector rigid = g->of_body[block.body].rigid;
    const Vec3 base = rigid.linear - cross(rigid.angular, n->now[g->pivot[block.body]].x);
    for (size_t i = block.first; i < block.end; i++) {
      Vec3 p = g->guess[i] + kept * g->direction[i];
      if (is_free)
        p += base + cross(rigid.angular, n->now[i].x);
      g->direction[i] = p;
    }
  }
}

KERNEL static void multiply(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Motion *m = g->motion;
  const Nodes *n = &m->nodes;
  const double gamma = g->gamma;
  const Vec3 *p = g->direction;
  Vec3 *q = g->image;
  for (size_t i = share->first; i < share->end; i++)
    q[i] = (n->mass[i] + gamma * n->drag[i]) * p[i];
  m->interior.multiply(m->interior.self, share, p, q);
  for (size_t c = 0; c < m->collider.chunks.count; c++) {
    const PairChunk *chunk = &m->collider.chunks.items[c];
    for (size_t i = 0, count = chunk_touches(chunk, share); i < count; i++) {
      const Touch *touch = &chunk->touches.items[i];
      const Vec3 u = touch_sum(touch, p, 1), normal = touch->normal;
      const double drag = gamma * (touch->drag + gamma * touch->grip);
      const double along = gamma * (gamma * touch->stiffness + touch->damping) - drag;
      const Vec3 force =
          along * dot(normal, u) * normal + drag * (u - dot(touch->slip, u) * touch->slip);
      for (int k = 0; k < touch->count; k++)
        q[share_slot(share, touch->nodes[k])] += touch->weights[k] * force;
    }
  }
  for (size_t b = share->first_block; b < share->end_block; b++) {
    Vec3 product = {0};
    for (size_t i = n->blocks.items[b].first; i < n->blocks.items[b].end; i++)
      product += p[i] * q[i];
    g->of_block[b].product = lanes_sum(product);
  }
}

// The rigid part of what is left over is added too, which keeps momentum.
KERNEL static void finish(void *context, const Share *share) {
  const ConjugateGradients *g = context;
  const Nodes *n = &g->motion->nodes;
  for (size_t i = share->first; i < share->end; i++) {
    const RigidVector *rigid = &g->of_body[n->body[i]].rigid;
    const Vec3 dv = g->dv[i] + rigid->linear + cross(rigid->angular, arm(g, n->body[i], i));
    g->x[i] = (Particle){g->b[i].x + g->gamma * dv, dv};
  }
}

static ConjugateGradients *create(Motion *m) {
  const Nodes *n = &m->nodes;
  ConjugateGradients *g = ARENA_NEW(n->arena, ConjugateGradients, 1);
  Vec3 **const vectors[] = {&g->dv, &g->residual, &g->guess, &g->direction, &g->image};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
    *vectors[i] = ARENA_NEW(n->arena, Vec3, n->nslots);
  g->motion = m;
  g->shift = ARENA_NEW(n->arena, Particle, n->nslots);
  // Nodes that are split off may each start a block.
  g->of_block = ARENA_NEW(n->arena, IterationSums, n->blocks.count + n->capacity - n->count);
  g->of_body = ARENA_NEW(n->arena, IterationSums, n->nbodies);
  g->is_free = ARENA_NEW(n->arena, bool, n->nbodies);
  g->pivot = ARENA_NEW(n->arena, int, n->nbodies);
  for (size_t i = n->count; i-- > 0;) {
    g->is_free[n->body[i]] = true;
    g->pivot[n->body[i]] = (int)i;
  }
  for (size_t i = 0; i < n->count; i++)
    if (n->inverse_mass[i] == 0 || lanes_sum(n->freedom[i]) < 3)
      g->is_free[n->body[i]] = g->is_free[n->body[n->leader[i]]] = false;
  return g;
}

static void set_up(ConjugateGradients *g) {
  Motion *m = g->motion;
  const Nodes *n = &m->nodes;
  const Hold *const followers = n->followers.items;
  nodes_copy(n, g->b, g->shift);
  for (size_t f = 0; f < n->followers.count; f++)
    g->shift[followers[f].node] = g->shift[n->leader[followers[f].node]];
  nodes_each(n, linearise_outside, g);
  preconditioner_prepare_clumps(g);
  if (m->interior.prepare_blocks)
    m->interior.prepare_blocks(m->interior.self, (Linearisation[]){inside(g)});
  preconditioner_prepare_factor(g);
  nodes_each(n, linearise_inside, g);
  nodes_fold(n, g->residual);
  for (size_t f = 0; f < n->followers.count; f++)
    sym_add(&m->blocks[n->leader[followers[f].node]], &m->blocks[followers[f].node]);
  preconditioner_invert(g);
}

static Objection conclude(ConjugateGradients *g, size_t iterations) {
  const Nodes *n = &g->motion->nodes;
  preconditioner_count(g, iterations);
  if (!g->moves_bodies) {
    g->moves_bodies = true;
    g->step = 0;
    nodes_each(n, advance, g);
    sum_residual(g);
  }
  nodes_each(n, finish, g);
  return NULL;
}

Objection motion_solve(void *self, double gamma, const double *b, double *x) {
  Motion *m = self;
  const Nodes *n = &m->nodes;
  ConjugateGradients *g = m->gradients = m->gradients ? m->gradients : create(m);
  const double tolerance = TOLERANCE * fmin(m->velocity_tolerance, m->position_tolerance / gamma);
  const double allowed = 3 * (double)n->count * tolerance * tolerance;
  g->gamma = gamma;
  g->b = (const Particle *)b;
  g->x = (Particle *)x;
  g->step = 0;
  set_up(g);
  double before = INFINITY, negligible = 0;
  for (size_t iteration = 0; iteration < n->count + SPARE_ITERATIONS; iteration++) {
    nodes_each(n, advance, g);
    IterationSums sums = sum_residual(g);
    if (iteration && sums.error < (iteration < PATIENCE ? allowed : fmax(allowed, sums.size)))
      return conclude(g, iteration);
    if (g->is_clumped)
      sums.product += clumps_correct(g->clumps, g->residual, g->guess);
    if (g->is_factored) {
      sums.product = preconditioner_apply_factor(g);
      negligible = iteration ? negligible : FACTORED_TOLERANCE * sums.product;
    }
    if (!isfinite(sums.product))
      break;
    if (sums.product <= negligible)
      return conclude(g, iteration);
    g->turn = sums.product / before;
    before = sums.product;
    nodes_each(n, turn, g);
    for (size_t f = 0; f < n->followers.count; f++)
      g->direction[n->followers.items[f].node] =
          g->direction[n->leader[n->followers.items[f].node]];
    if (m->interior.prepare_product)
      m->interior.prepare_product(m->interior.self, g->direction);
    nodes_each(n, multiply, g);
    nodes_fold(n, g->image);
    double curvature = 0;
    for (size_t k = 0; k < n->blocks.count; k++)
      curvature += g->of_block[k].product;
    g->step = sums.product / curvature;
  }
  return "the linear solver does not converge";
}
