// Builds sparse matrices of blocks, and solves with them when some unknowns are prescribed.
#include "physics/linalg/sparse.h"

#include "base/cache.h"
#include "base/memory.h"
#include "base/number.h"
#include "physics/linalg/factor.h"

Incidence incidence_list(size_t nnodes, const int *nodes, size_t count, Arena *arena) {
  const Incidence list = {ARENA_NEW(arena, size_t, nnodes + 1), ARENA_NEW(arena, int, count)};
  for (size_t i = 0; i < count; i++)
    list.starts[nodes[i]]++;
  for (size_t v = 0; v < nnodes; v++)
    list.starts[v + 1] += list.starts[v];
  for (size_t i = count; i--;)
    list.places[--list.starts[nodes[i]]] = (int)i;
  return list;
}

// Takes the nodes from the last to the first, and puts each before the others in the lists of its
// neighbours. While there is no room for those lists, it only counts.
static void link_neighbours(Sparse *A, const Incidence *stars, const int *corners, size_t ncorners,
                            Arena *scratch) {
  size_t *latest = ARENA_NEW(scratch, size_t, A->n / A->width); // that met each node, plus 1
  for (size_t v = A->n / A->width; v--;)
    for (size_t i = stars->starts[v]; i < stars->starts[v + 1]; i++) {
      const int *cell = corners + (size_t)stars->places[i] / ncorners * ncorners;
      for (const int *other = cell; other < cell + ncorners; latest[*other++] = v + 1)
        if (latest[*other] != v + 1 && A->columns)
          A->columns[--A->starts[*other]] = (int)v;
        else if (latest[*other] != v + 1)
          A->starts[*other]++;
    }
}

Sparse sparse_create(size_t nnodes, double (*points)[3], size_t width, const int *corners,
                     size_t ncorners, size_t ncells, Arena *arena) {
  SCOPED Arena scratch = {0};
  const Incidence stars = incidence_list(nnodes, corners, ncells * ncorners, &scratch);
  Sparse A = {nnodes * width, width, .starts = ARENA_NEW(arena, size_t, nnodes + 1)};
  link_neighbours(&A, &stars, corners, ncorners, &scratch);
  for (size_t v = 0; v < nnodes; v++)
    A.starts[v + 1] += A.starts[v];
  A.columns = ARENA_NEW(arena, int, A.starts[nnodes]);
  link_neighbours(&A, &stars, corners, ncorners, &scratch);
  A.values = arena_alloc(arena, A.starts[nnodes], width * width * sizeof *A.values);
  A.points = memcpy(arena_alloc(arena, nnodes, sizeof *points), points, nnodes * sizeof *points);
  return A;
}

double *sparse_block(const Sparse *A, size_t node, int other) {
  size_t at = A->starts[node];
  for (size_t count = A->starts[node + 1] - at; count > 1; count -= count / 2)
    at += A->columns[at + count / 2] <= other ? count / 2 : 0;
  return A->values + at * A->width * A->width;
}

double sparse_row_times(const Sparse *A, size_t row, const double *x) {
  const size_t w = A->width, node = row / w, within = row % w;
  double sum = 0;
  for (size_t i = A->starts[node]; i < A->starts[node + 1]; i++)
    for (size_t k = 0; k < w; k++)
      sum += A->values[(i * w + within) * w + k] * x[(size_t)A->columns[i] * w + k];
  return sum;
}

double sparse_bytes(const Sparse *A) {
  const size_t nblocks = A->starts[A->n / A->width];
  return (double)(nblocks * (sizeof *A->columns + A->width * A->width * sizeof *A->values));
}

bool sparse_refactor(const Sparse *A, SparseFactor *factor) {
  return factor_eliminate(A, factor);
}

SparseFactor *sparse_factor(const Sparse *A, const bool *is_given, Arena *arena, double *bytes,
                            Error *err) {
  SparseFactor *f = ARENA_NEW(arena, SparseFactor, 1);
  if (factor_analyse(A, is_given, f, arena, err))
    return NULL;
  size_t count = 0;
  for (size_t s = 0; s < f->nsupernodes; s++)
    count += f->supernodes[s].ncolumns * f->supernodes[s].nrows;
  const double needed = 8 * (double)count;
  *bytes += needed;
  if (needed > memory_per_rank()) {
    error_write(err, "the sparse factor needs %s of memory, and this rank has %s",
                bytes_text(needed).text, bytes_text(memory_per_rank()).text);
    return NULL;
  }
  double *values = ARENA_NEW(arena, double, count);
  for (size_t s = 0; s < f->nsupernodes; s++) {
    f->supernodes[s].values = values;
    values += f->supernodes[s].ncolumns * f->supernodes[s].nrows;
  }
  if (factor_eliminate(A, f))
    return f;
  error_write(
      err, "the matrix is not positive definite, or rounding swamps it: is the body too slender?");
  return NULL;
}

// Moves the given unknowns to the right-hand side, whose entries lie `stride` apart. It gets no
// negative zeros, whose sign would tell whether the substitution had skipped them.
static void reduce(const Sparse *A, const SparseFactor *f, const double *x, size_t stride,
                   double *b) {
  const size_t w = A->width;
  for (size_t row = 0; row < A->n; row++)
    if (f->places[row] >= 0)
      b[(size_t)f->places[row] * stride] = x[row] + 0.0;
  for (size_t row = 0; row < A->n; row++) {
    if (f->places[row] >= 0 || x[row] == 0)
      continue;
    for (size_t i = A->starts[row / w]; i < A->starts[row / w + 1]; i++)
      for (size_t k = 0; k < w; k++) {
        const int place = f->places[(size_t)A->columns[i] * w + k];
        if (place >= 0)
          b[(size_t)place * stride] -= A->values[(i * w + row % w) * w + k] * x[row];
      }
  }
}

void sparse_solve(const Sparse *A, const SparseFactor *f, size_t count, double *const *x) {
  SCOPED Arena scratch = {0};
  for (size_t first = 0; f->n && first < count; first += SPARSE_BATCH, arena_reset(&scratch)) {
    const size_t width = count - first < SPARSE_BATCH ? count - first : SPARSE_BATCH;
    const size_t stride = width <= LANES ? LANES : SPARSE_BATCH;
    double *b = ARENA_NEW(&scratch, double, stride * f->n);
    for (size_t c = 0; c < width; c++)
      reduce(A, f, x[first + c], stride, b + c);
    factor_substitute(f, stride / LANES, (Lanes *)b, &scratch);
    for (size_t row = 0; row < A->n; row++)
      for (size_t c = 0; f->places[row] >= 0 && c < width; c++)
        x[first + c][row] = b[(size_t)f->places[row] * stride + c];
  }
}

typedef struct {
  const Sparse *A;
  const SparseFactor *factor;
  size_t n;
  double *complement;
} Schur;

// Column j holds the first rows of A x, where x is 1 at j, 0 at the other given unknowns, and in
// balance elsewhere.
static void condense_columns(void *schur, size_t first, size_t count) {
  const Schur *s = schur;
  SCOPED Arena scratch = {0};
  double *x[SPARSE_BATCH] = {0};
  for (size_t c = 0; c < count; c++) {
    x[c] = ARENA_NEW(&scratch, double, s->A->n);
    x[c][first + c] = 1;
  }
  sparse_solve(s->A, s->factor, count, x);
  for (size_t row = first; row < s->n; row++)
    for (size_t c = 0; c < count && first + c <= row; c++)
      s->complement[(first + c) * s->n + row] = s->complement[row * s->n + first + c] =
          sparse_row_times(s->A, row, x[c]);
}

void sparse_schur(const Sparse *A, const SparseFactor *factor, size_t n, double *complement) {
  cache_spread(n, SPARSE_BATCH, condense_columns, &(Schur){A, factor, n, complement});
}
