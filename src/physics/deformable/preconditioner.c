// The preconditioners of Newton's linear system, and the rules for when each pays. The inverse
// diagonal blocks always serve. Hard systems add the coarse level of clumps.h or, if the model has
// one, a Cholesky factor of an earlier matrix.
#include "physics/deformable/gradients.h"

// Clumps are taken up when a solution needs more than HARD iterations, and dropped at EASY. Their
// matrix is built anew after ITERATIONS_PER_BUILD, or when the logarithm of gamma has changed by
// GAMMA_DRIFT.
enum { HARD = 14, EASY = 5, ITERATIONS_PER_BUILD = 100 };
#define GAMMA_DRIFT 0.4
// A factor is made once a solution takes more iterations than the root of the number of nodes. It
// is renewed when its age has cost as many iterations as a factorisation does.
enum { FRESH_ITERATIONS = 2, ITERATIONS_PER_FACTOR = 30, MOST_FACTORED_NODES = 60000 };

KERNEL static void invert_blocks(void *context, const Share *share) {
  const Motion *m = ((const ConjugateGradients *)context)->motion;
  for (size_t i = share->first; i < share->end; i++) {
    // An axis that is held gets a row of the unit matrix, which is then taken out of the inverse.
    const Vec3 free = m->nodes.freedom[i], both = free * vec3_cycle(free);
    const SymMat3 A = {free * m->blocks[i].diagonal + (1 - free), both * m->blocks[i].off};
    const SymMat3 B = m->nodes.inverse_mass[i] > 0 ? sym_inverse(&A) : (SymMat3){0};
    m->blocks[i] = (SymMat3){free * B.diagonal, B.off};
  }
}

// Each body's matrix is inverted by its Schur complement. A chain has no inertia about its own
// line, so a little is added.
static void invert_rigid_matrices(ConjugateGradients *g) {
  const Nodes *n = &g->motion->nodes;
  memset(g->of_body, 0, n->nbodies * sizeof *g->of_body);
  for (size_t b = 0; b < n->blocks.count; b++) {
    IterationSums *sums = &g->of_body[n->blocks.items[b].body];
    sums->linear = add(sums->linear, g->of_block[b].linear);
    sums->mixed = add(sums->mixed, g->of_block[b].mixed);
    sums->angular = add(sums->angular, g->of_block[b].angular);
  }
  for (IterationSums *s = g->of_body; s < g->of_body + n->nbodies; s++) {
    if (!g->is_free[s - g->of_body])
      continue;
    s->linear = inverse(s->linear);
    const Mat3 carried = mul(s->linear, s->mixed),
               rest = sub(s->angular, mul_tn(s->mixed, carried));
    s->mixed = carried;
    s->angular = inverse(add(rest, isotropic(1e-4 * trace(rest))));
  }
}

// Clumps are taken up when solutions get hard, and dropped when they have become easy.
void preconditioner_prepare_clumps(ConjugateGradients *g) {
  const Motion *m = g->motion;
  const bool is_fresh = g->is_clumped && g->iterations_since < ITERATIONS_PER_BUILD &&
                        fabs(log(g->gamma / g->built_gamma)) < GAMMA_DRIFT;
  g->is_clumped = m->interior.list_ties && g->hardest > (g->is_clumped ? EASY : HARD);
  g->moves_bodies = !g->is_clumped;
  if (g->is_clumped && !is_fresh) {
    g->clumps = clumps_build(g->clumps, m, g->gamma);
    g->built_gamma = g->gamma;
    g->iterations_since = 0;
  }
  if (g->is_clumped)
    clumps_place(g->clumps);
}

void preconditioner_prepare_factor(ConjugateGradients *g) {
  const Motion *m = g->motion;
  if (!m->interior.factor || g->has_no_factor || m->nodes.count > MOST_FACTORED_NODES)
    return;
  const bool is_fresh = g->is_factored && g->iterations_since < ITERATIONS_PER_FACTOR &&
                        fabs(log(g->gamma / g->built_gamma)) < 3 * GAMMA_DRIFT;
  if (!g->is_factored && g->hardest * g->hardest > m->nodes.count)
    g->factored_above = g->gamma / 3;
  g->is_factored = g->factored_above > 0 && g->gamma > g->factored_above;
  if (g->is_factored && !is_fresh) {
    g->is_factored = m->interior.factor(m->interior.self, m->blocks);
    g->has_no_factor = !g->is_factored;
    g->built_gamma = g->gamma;
    g->iterations_since = 0;
  }
  g->moves_bodies = !g->is_factored;
}

KERNEL double preconditioner_apply_factor(const ConjugateGradients *g) {
  const Motion *m = g->motion;
  m->interior.solve(m->interior.self, g->residual, g->guess);
  double product = 0;
  for (size_t i = 0; i < m->nodes.count; i++)
    product += dot(g->residual[i], g->guess[i]);
  return product;
}

void preconditioner_invert(ConjugateGradients *g) {
  nodes_each(&g->motion->nodes, invert_blocks, g);
  invert_rigid_matrices(g);
}

void preconditioner_count(ConjugateGradients *g, size_t iterations) {
  if (!g->is_factored || iterations > FRESH_ITERATIONS)
    g->iterations_since += iterations - (g->is_factored ? FRESH_ITERATIONS : 0);
  g->hardest = iterations >= g->hardest ? iterations : (3 * g->hardest + iterations) / 4;
}
