// Builds the stiffness or flexibility of the free body, for each discretization.
#include "models/elastostatic/operator.h"

#include "base/cache.h"
#include "base/memory.h"
#include "base/number.h"
#include "models/elastostatic/bem.h"
#include "models/elastostatic/fem.h"
#include "models/elastostatic/rounding.h"

#define DENSE_SHARE 0.8 // The dense matrices may take this share of the memory.

static double dense_bytes(const ElasticSetup *s) {
  const double n = (double)s->body->ndofs;
  return 8 * n * n *
         (const double[]){[FEM] = 0, [CONDENSED] = 1, [BEM] = 2}[s->params->discretization];
}

int operator_check_memory(const ElasticSetup *s, Error *err) {
  const double held = (double)s->nheld;
  const double bytes = dense_bytes(s) + 8 * held * (held + 2 * (double)s->body->ndofs);
  if (s->params->discretization == FEM || bytes <= DENSE_SHARE * memory_per_rank())
    return 0;
  return error_set(err,
                   "the dense matrices of %zu surface nodes need %s of memory, and a rank has %s; "
                   "use discretization: fem, a coarser mesh, or fewer ranks on a node",
                   s->body->nnodes, bytes_text(bytes / DENSE_SHARE).text,
                   bytes_text(memory_per_rank()).text);
}

static int condense(const ElasticBody *body, Operator *op, Arena *arena, double *bytes,
                    Error *err) {
  const size_t n = body->ndofs;
  bool *is_given = memset(ARENA_NEW(arena, bool, op->stiffness.n), true, n);
  if (!(op->interior = sparse_factor(&op->stiffness, is_given, arena, bytes, err)))
    return -1;
  sparse_schur(&op->stiffness, op->interior, n, op->flexibility);
  anchor_rigid_modes(body, body->size / (double)n, op->flexibility);
  if (dense_invert(n, op->flexibility) && rounding_spares(op, n))
    return 0;
  return error_set(err, "%s; discretization: fem goes further", rounding_objection);
}

static int invert_boundary(const ElasticBody *body, double nu, Operator *op, Arena *arena,
                           Error *err) {
  const size_t n = body->ndofs;
  double *H = ARENA_NEW(arena, double, n *n);
  bem_assemble(body, nu, H, op->flexibility);
  anchor_rigid_modes(body, 1 / (double)n, H);
  if (!dense_factor(&op->boundary, n, H, arena))
    return error_set(err, "the boundary elements are singular; does the surface cross itself?");
  dense_solve(&op->boundary, n, op->flexibility);
  return 0;
}

static uint64_t key_of(const ElasticSetup *s) {
  uint64_t key = hash_bytes(key_with(s->body->key, s->params->discretization), s->materials,
                            s->nmaterials * sizeof *s->materials);
  if (s->point_bulks)
    key = hash_bytes(key, s->point_bulks, s->body->ncells * sizeof *s->point_bulks);
  return s->nmaterials > 1 ? hash_bytes(key, s->cell_materials, s->body->ncells * sizeof(int))
                           : key;
}

static void *build(const void *setup, Arena *arena, double *bytes, Error *err) {
  const ElasticSetup *s = setup;
  const ElasticBody *body = s->body;
  const int discretization = s->params->discretization;
  Operator *op = ARENA_NEW(arena, Operator, 1);
  op->key = key_of(s);
  if (discretization != FEM)
    op->flexibility = ARENA_NEW(arena, double, body->ndofs * body->ndofs);
  if (discretization == BEM)
    return invert_boundary(body, s->params->poisson_ratio, op, arena, err) ? NULL : op;
  op->stiffness = fem_stiffness(s, arena);
  op->diagonal = ARENA_NEW(arena, double, op->stiffness.n);
  for (size_t row = 0; row < op->stiffness.n; row++)
    op->diagonal[row] = sparse_block(&op->stiffness, row / 3, (int)(row / 3))[4 * (row % 3)];
  *bytes += sparse_bytes(&op->stiffness);
  return discretization == CONDENSED && condense(body, op, arena, bytes, err) ? NULL : op;
}

const Operator *operator_get(const ElasticSetup *setup, Error *err) {
  return cache_get(LEVEL_OPERATOR,
                   (CacheRecipe){key_of(setup), dense_bytes(setup), build, .context = setup}, err);
}

// Gives the surface the forces that the interior passes on to it: f_s - K_si K_ii^-1 f_i.
static void condense_forces(const ElasticBody *body, const Operator *op, double *forces,
                            Arena *arena) {
  const Sparse *K = &op->stiffness;
  double *inner = ARENA_NEW(arena, double, K->n);
  memcpy(inner + body->ndofs, forces + body->ndofs, (K->n - body->ndofs) * sizeof *inner);
  sparse_solve(K, op->interior, 1, &inner);
  for (size_t dof = 0; dof < body->ndofs; dof++)
    forces[dof] -= sparse_row_times(K, dof, inner);
}

void operator_respond(const ElasticSetup *s, const Operator *op, const ElasticLoad *load,
                      double *u) {
  const ElasticBody *body = s->body;
  const size_t n = body->ndofs;
  SCOPED Arena scratch = {0};
  double *values = ARENA_NEW(&scratch, double, 3 * body->nvertices);
  if (load->tractions) {
    bem_add_load(body, s->params->poisson_ratio, load, values);
    dense_solve(&op->boundary, 1, values);
    dense_add(n, 1, values, u);
    return;
  }
  memcpy(values, load->forces, 3 * body->nvertices * sizeof *values);
  if (load->has_weight)
    condense_forces(body, op, values, &scratch);
  dense_multiply_add(n, n, op->flexibility, values, u);
}
