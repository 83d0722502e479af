// Assembles and factors Newton's matrix, as a preconditioner.
//
// Followers are merged into their leaders. The pattern of the matrix, and with it the order of
// elimination, is found again only after a crack. The bonds of cracks are left out.
#include "models/solid/factor.h"

#include "base/subarena.h"
#include "models/solid/tangent.h"
#include "physics/linalg/sparse.h"

typedef struct NewtonFactor {
  const Nodes *nodes;
  Arena *arena; // Of all that follows.
  size_t count; // Of the nodes that there were.
  Sparse matrix;
  SparseFactor *factor;
  bool *is_held;
  double *values;
} NewtonFactor;

static void add_block(void *factor, int row, int column, const Mat3 *block) {
  const NewtonFactor *f = factor;
  double *values =
      sparse_block(&f->matrix, (size_t)f->nodes->leader[row], f->nodes->leader[column]);
  for (int i = 0; i < 9; i++)
    values[i] += block->row[i / 3][i % 3];
}

static void lay_out(NewtonFactor *f, const Elements *e) {
  const Nodes *n = &e->stage->motion.nodes;
  const Cells *cells = &e->stage->cells;
  const size_t count = n->count;
  Arena *arena = f->arena ? f->arena : subarena_create(n->arena);
  arena_free(arena);
  SCOPED Arena scratch = {0};
  int *rows = ARENA_NEW(&scratch, int, TET10_NODES * cells->all.count);
  double(*points)[3] = arena_alloc(&scratch, count, sizeof *points);
  for (size_t i = 0; i < TET10_NODES * cells->all.count; i++)
    rows[i] = n->leader[cells->all.items[i / TET10_NODES].nodes[i % TET10_NODES]];
  bool *is_held = ARENA_NEW(arena, bool, 3 * count);
  for (size_t i = 0; i < 3 * count; i++) {
    points[i / 3][i % 3] = n->start[i / 3][i % 3];
    is_held[i] = n->mobility[i / 3][i % 3] == 0;
  }
  const Sparse matrix = sparse_create(count, points, 3, rows, TET10_NODES, cells->all.count, arena);
  *f = (NewtonFactor){
      n, arena, count, matrix, .is_held = is_held, .values = ARENA_NEW(arena, double, 3 * count)};
}

bool factor_prepare(void *elements, const SymMat3 *outer_blocks) {
  Elements *e = elements;
  const Nodes *n = &e->stage->motion.nodes;
  NewtonFactor *f = e->factor = e->factor ? e->factor : ARENA_NEW(n->arena, NewtonFactor, 1);
  if (f->count != n->count)
    lay_out(f, e);
  memset(f->matrix.values, 0, f->matrix.starts[f->matrix.n / 3] * sizeof(double[3][3]));
  tangent_list_blocks(e, add_block, f);
  for (int i = 0; i < (int)n->count; i++)
    add_block(f, i, i, (Mat3[]){sym_matrix(&outer_blocks[i])});
  if (f->factor)
    return sparse_refactor(&f->matrix, f->factor);
  return (f->factor = sparse_factor(&f->matrix, f->is_held, f->arena, &(double){0}, &(Error){""}));
}

// A node that is newer than the factor moves with the one that it stems from, and by itself.
static size_t row_of(const NewtonFactor *f, size_t node) {
  return 3 * (node < f->count ? node : (size_t)f->nodes->origin[node]);
}

void factor_solve(void *elements, const Vec3 *residual, Vec3 *guess) {
  const NewtonFactor *f = ((const Elements *)elements)->factor;
  const Nodes *n = f->nodes;
  memset(f->values, 0, f->matrix.n * sizeof *f->values);
  for (size_t i = 0; i < n->count; i++)
    for (size_t axis = 0, row = row_of(f, i); axis < 3; axis++)
      f->values[row + axis] += f->is_held[row + axis] ? 0 : residual[i][axis];
  sparse_solve(&f->matrix, f->factor, 1, &f->values);
  for (size_t i = 0; i < n->count; i++) {
    const Vec3 whole = vec3_load(f->values + row_of(f, i));
    guess[i] = whole + (double)(i >= f->count) * guess[i];
  }
}
