#include "solver/integrate/large_vector.h"

#include "base/simd.h"

#include <omp.h>
#include <stdlib.h>

enum { CACHE_LINE = 64, PIECES = 128, LEAST_SHARED_LENGTH = 16000 };

// z = a x + b y, or z = a if x is NULL; or else the squares of x y, summed per piece.
typedef struct {
  double a, b;
  const double *x, *y;
  double *z, *sums;
  size_t length;
} VectorOperation;

KERNEL static void run_pieces(const VectorOperation *operation, size_t first, size_t end) {
  const VectorOperation o = *operation;
  const size_t count = o.length / LANES;
  const Lanes *x = (const Lanes *)o.x, *y = (const Lanes *)o.y;
  Lanes *z = (Lanes *)o.z;
  for (size_t piece = first; o.sums && piece < end; piece++) {
    Lanes squares[2] = {0};
    for (size_t i = count / 2 * piece / PIECES; i < count / 2 * (piece + 1) / PIECES; i++)
      for (size_t k = 0; k < 2; k++)
        squares[k] += (x[2 * i + k] * y[2 * i + k]) * (x[2 * i + k] * y[2 * i + k]);
    o.sums[piece] = lanes_sum(squares[0] + squares[1]);
  }
  const size_t from = count * first / PIECES, to = o.sums ? 0 : count * end / PIECES;
  for (size_t i = from; !x && i < to; i++)
    z[i] = lanes_all(o.a);
  for (size_t i = from; x && !y && i < to; i++)
    z[i] = o.a * x[i];
  for (size_t i = from; y && i < to; i++)
    z[i] = o.a * x[i] + o.b * y[i];
}

static void run(VectorOperation operation, N_Vector like) {
  operation.length = (size_t)NV_LENGTH_S(like);
  if (operation.length < LEAST_SHARED_LENGTH || omp_in_parallel() || omp_get_max_threads() == 1) {
    run_pieces(&operation, 0, PIECES);
    return;
  }
#pragma omp parallel
  {
    const size_t thread = (size_t)omp_get_thread_num(), count = (size_t)omp_get_num_threads();
    run_pieces(&operation, thread * PIECES / count, (thread + 1) * PIECES / count);
  }
}

static void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
  run((VectorOperation){a, b, vector_data(x), vector_data(y), .z = vector_data(z)}, z);
}

static void scale(double c, N_Vector x, N_Vector z) {
  run((VectorOperation){c, .x = vector_data(x), .z = vector_data(z)}, z);
}

static void fill(double c, N_Vector z) {
  run((VectorOperation){c, .z = vector_data(z)}, z);
}

static double weighted_rms(N_Vector x, N_Vector w) {
  double sums[PIECES], sum = 0;
  run((VectorOperation){.x = vector_data(x), .y = vector_data(w), .sums = sums}, x);
  for (size_t piece = 0; piece < PIECES; piece++)
    sum += sums[piece];
  return sqrt(sum / (double)NV_LENGTH_S(x));
}

// Aligned, since loads that straddle cache lines cost twice as much.
static N_Vector give_data(N_Vector v) {
  if (!v)
    return NULL;
  NV_OWN_DATA_S(v) = SUNTRUE;
  NV_DATA_S(v) = aligned_alloc(CACHE_LINE, (size_t)NV_LENGTH_S(v) * sizeof(double));
  if (NV_DATA_S(v))
    return v;
  N_VDestroy(v);
  return NULL;
}

static N_Vector clone_vector(N_Vector v) {
  return give_data(N_VCloneEmpty_Serial(v));
}

N_Vector large_vector_create(size_t length, SUNContext context) {
  N_Vector v = give_data(N_VNewEmpty_Serial((sunindextype)length, context));
  if (!v)
    return NULL;
  v->ops->nvclone = clone_vector;
  v->ops->nvlinearsum = linear_sum;
  v->ops->nvscale = scale;
  v->ops->nvconst = fill;
  v->ops->nvwrmsnorm = weighted_rms;
  fill(0, v);
  return v;
}
