// Solves the body's equations with its supports, for loads and for the unit forces of contact.
#include "models/elastostatic/restraints.h"

#include "base/cache.h"
#include "base/memory.h"
#include "models/elastostatic/kelvin.h"
#include "models/elastostatic/rounding.h"

#include <stdatomic.h>

// Cached columns may take this share of the memory. Those beyond it are made again for each case.
#define COLUMNS_SHARE 0.05
// Up to so many unknowns, a response keeps the interior even with obstacles.
enum { SMALL_MESH = 30000 };

static bool *held_flags(const ElasticSetup *s, size_t count, Arena *arena) {
  bool *is_held = ARENA_NEW(arena, bool, 3 * s->body->nvertices);
  for (size_t h = 0; h < count; h++)
    is_held[s->held[h]] = true;
  return is_held;
}

// Sets the held areas, and gives their first moments.
static Vec3 *measure_held_hats(const ElasticSetup *s, double *areas, Arena *arena) {
  const ElasticBody *body = s->body;
  const bool *is_held = held_flags(s, s->nheld - s->nfree, arena);
  Vec3 *moments = ARENA_NEW(arena, Vec3, body->ndofs);
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (int c = 0; c < 3; c++) {
      const int *corners = body->surface.triangles[t];
      const int dofs[3] = {3 * corners[0] + c, 3 * corners[1] + c, 3 * corners[2] + c};
      const Mat3 x = mesh_triangle(&body->surface, t);
      for (int k = 0; k < 3 && is_held[dofs[0]] && is_held[dofs[1]] && is_held[dofs[2]]; k++) {
        areas[dofs[k]] += body->facets[t].hat_areas[k];
        moments[dofs[k]] += body->facets[t].hat_areas[k] / 4 * (row_sum(x) + x.row[k]);
      }
    }
  return moments;
}

// Reactions on the rim of a held patch cover only a part of their hats, so they are not among the
// flexibility's columns.
static void integrate_rim(const Structure *st, Restraints *restraints, Arena *arena) {
  const ElasticSetup *s = &st->setup;
  const ElasticBody *body = s->body;
  const size_t n = body->ndofs;
  size_t count = 0, *numbers = ARENA_NEW(arena, size_t, n); // + 1
  for (size_t dof = 0; dof < n; dof++)
    if (restraints->held_areas[dof] > 0 && restraints->held_areas[dof] < body->node_areas[dof / 3])
      numbers[dof] = ++count;
  double *right_sides = ARENA_NEW(arena, double, count *n);
  for (size_t t = 0; t < body->surface.ntriangles; t++) {
    const int *corners = body->surface.triangles[t];
    size_t places[9], dofs[9], found = 0;
    for (size_t i = 0; i < 9; i++) {
      places[found] = i;
      dofs[found] = 3 * (size_t)corners[i / 3] + i % 3;
      found += numbers[dofs[found]] && is_wholly_held(restraints, corners, i % 3);
    }
    for (size_t v = 0; found && v < body->nnodes; v++) {
      Influence influence;
      kelvin_integrate(body, s->params->poisson_ratio, body->mesh.vertices[v], t, &influence);
      for (size_t i = 0; i < found; i++) {
        double *entry = right_sides + (numbers[dofs[i]] - 1) * n + 3 * v;
        vec3_store(vec3_load(entry) + influence.U[places[i] / 3].row[places[i] % 3] /
                                          restraints->held_areas[dofs[i]],
                   entry);
      }
    }
  }
  dense_solve(&st->op->boundary, count, right_sides);
  for (size_t h = 0; h < s->nheld; h++)
    if (numbers[s->held[h]])
      memcpy(restraints->influences + h * n, right_sides + (numbers[s->held[h]] - 1) * n,
             n * sizeof *right_sides);
}

// The rows of balance and the columns of rigid motion are divided by the size, like flexibilities.
static bool factor_capacitance(const Structure *st, Restraints *restraints, Arena *arena) {
  const ElasticSetup *s = &st->setup;
  const ElasticBody *body = s->body;
  const size_t n = body->ndofs, size = s->nheld + RIGID_MODES;
  SCOPED Arena scratch = {0};
  restraints->influences = ARENA_NEW(arena, double, s->nheld *n);
  restraints->held_areas = ARENA_NEW(arena, double, n);
  for (size_t h = 0; h < s->nheld; h++)
    memcpy(restraints->influences + h * n, st->op->flexibility + s->held[h] * n,
           n * sizeof(double));
  const Vec3 *moments = NULL;
  if (s->params->discretization == BEM) {
    moments = measure_held_hats(s, restraints->held_areas, &scratch);
    integrate_rim(st, restraints, &scratch);
  }
  double *matrix = ARENA_NEW(arena, double, size *size);
  for (size_t h = 0; h < s->nheld; h++) {
    const size_t dof = s->held[h];
    const double area = restraints->held_areas[dof];
    Vec3 point = body_vertex(body, dof / 3);
    if (moments && area > 0)
      point = moments[dof] / area;
    const RigidMode wrench = wrench_of(body, point, dof_direction(dof)),
                    motion = dof_wrench(body, dof);
    for (size_t i = 0; i < s->nheld; i++)
      matrix[h * size + i] = restraints->influences[h * n + s->held[i]];
    for (size_t k = 0; k < RIGID_MODES; k++) {
      matrix[h * size + s->nheld + k] = wrench.at[k] / body->size;
      matrix[(s->nheld + k) * size + h] = motion.at[k] / body->size;
    }
  }
  return dense_factor(&restraints->capacitance, size, matrix, arena);
}

// The momentum along each free motion, if the mass were spread evenly over the surface and `u` were
// its velocity.
static void momentum(const ElasticSetup *s, const double *u, double *parts) {
  RigidMode sum = {0};
  for (size_t v = 0; v < s->body->nnodes; v++)
    sum = rigid_add(sum, s->body->node_areas[v],
                    wrench_of(s->body, body_vertex(s->body, v), vec3_load(u + 3 * v)));
  for (size_t q = 0; q < s->nfree; q++)
    parts[q] = rigid_dot(s->free[q], sum);
}

static void factor_inertia(const ElasticSetup *s, DenseLu *inertia, Arena *arena) {
  double *matrix = ARENA_NEW(arena, double, s->nfree * s->nfree);
  for (size_t q = 0; q < s->nfree; q++) {
    double *u = ARENA_NEW(arena, double, s->body->ndofs);
    add_rigid_motion(s->body, &s->free[q], s->body->ndofs, u);
    momentum(s, u, matrix + q * s->nfree);
  }
  dense_factor(inertia, s->nfree, matrix, arena);
}

// Contact keeps a response for each node that touches. With a large interior those would fill the
// memory, so it is left out, and costs one more solve where it is needed.
static size_t count_displacements(const Structure *st) {
  const ElasticSetup *s = &st->setup;
  const size_t all = st->op->stiffness.n, surface = s->body->ndofs;
  const bool is_short = !s->scene->obstacles.count || all <= SMALL_MESH;
  return s->params->discretization == FEM && is_short ? all : surface;
}

static uint64_t key_of(const Structure *st) {
  const ElasticSetup *s = &st->setup;
  const uint64_t key = key_with(st->op->key, s->scene->obstacles.count > 0);
  return hash_bytes(key_with(key, (double)s->nfree), s->held, s->nheld * sizeof *s->held);
}

static void *build(const void *structure, Arena *arena, double *bytes, Error *err) {
  const Structure *st = structure;
  const ElasticSetup *s = &st->setup;
  const bool is_sparse = s->params->discretization == FEM;
  Restraints *restraints = ARENA_NEW(arena, Restraints, 1);
  *restraints =
      (Restraints){key_of(st), count_displacements(st), .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .columns = columns_create(s->body, arena), .arena = arena};
  restraints->length = restraints->ndisplacements + s->nheld;
  const double column_bytes = 8 * (double)restraints->length;
  if (s->scene->obstacles.count)
    restraints->room = (size_t)fmin(3 * (double)s->body->first_sectors[s->body->nnodes],
                                    COLUMNS_SHARE * memory_per_rank() / column_bytes);
  *bytes += (double)restraints->room * column_bytes;
  factor_inertia(s, &restraints->inertia, arena);
  if (is_sparse) {
    restraints->factor =
        sparse_factor(&st->op->stiffness, held_flags(s, s->nheld, arena), arena, bytes, err);
    return restraints->factor ? restraints : NULL;
  }
  if (factor_capacitance(st, restraints, arena))
    return restraints;
  error_write(err, "the reactions of the held nodes are not determined");
  return NULL;
}

Restraints *restraints_get(const Structure *st, Error *err) {
  const ElasticSetup *s = &st->setup;
  const double bytes =
      s->params->discretization == FEM ? 0 : 8 * (double)(s->nheld * (s->nheld + s->body->ndofs));
  return cache_get(LEVEL_RESTRAINTS, (CacheRecipe){key_of(st), bytes, build, .context = st}, err);
}

// What sparse_solve starts from. Sets the reactions to what the load adds to them.
static double *right_side(const Structure *st, const ElasticLoad *load, double *reactions,
                          Arena *arena) {
  const ElasticSetup *s = &st->setup;
  const size_t n = st->op->stiffness.n;
  double *x = memcpy(ARENA_NEW(arena, double, n), load->forces, n * sizeof *x);
  for (size_t h = 0; h < s->nheld; h++) {
    reactions[h] = -x[s->held[h]];
    x[s->held[h]] = load->displacements ? load->displacements[h] : 0;
  }
  return x;
}

static bool respond_sparse(const Structure *st, size_t count, const ElasticLoad *loads,
                           double *const *responses) {
  const ElasticSetup *s = &st->setup;
  const size_t n = st->restraints->ndisplacements;
  SCOPED Arena scratch = {0};
  double **u = ARENA_NEW(&scratch, double *, count);
  for (size_t i = 0; i < count; i++)
    u[i] = right_side(st, &loads[i], responses[i] + n, &scratch);
  sparse_solve(&st->op->stiffness, st->restraints->factor, count, u);
  for (size_t i = 0; i < count; i++) {
    for (size_t h = 0; h < s->nheld; h++)
      responses[i][n + h] += sparse_row_times(&st->op->stiffness, s->held[h], u[i]);
    if (!rounding_repair(s, st->op, st->restraints->factor, &loads[i], u[i], responses[i] + n))
      return false;
    memcpy(responses[i], u[i], n * sizeof **u);
  }
  return true;
}

static void respond_dense(const Structure *st, const ElasticLoad *load, double *u,
                          double *reactions) {
  const ElasticSetup *s = &st->setup;
  const ElasticBody *body = s->body;
  SCOPED Arena scratch = {0};
  double *x = ARENA_NEW(&scratch, double, s->nheld + RIGID_MODES);
  operator_respond(s, st->op, load, u);
  const RigidMode wrench = load_resultant(s, load).wrench;
  for (size_t h = 0; h < s->nheld; h++)
    x[h] = (load->displacements ? load->displacements[h] : 0) - u[s->held[h]];
  for (size_t k = 0; k < RIGID_MODES; k++)
    x[s->nheld + k] = -wrench.at[k] / body->size;
  dense_solve(&st->restraints->capacitance, 1, x);
  dense_multiply_add(body->ndofs, s->nheld, st->restraints->influences, x, u);
  RigidMode motion;
  for (size_t k = 0; k < RIGID_MODES; k++)
    motion.at[k] = x[s->nheld + k] / body->size;
  add_rigid_motion(body, &motion, body->ndofs, u);
  for (size_t h = 0; h < s->nheld; h++) // to the last bit
    u[s->held[h]] = load->displacements ? load->displacements[h] : 0;
  memcpy(reactions, x, s->nheld * sizeof *x);
}

static void remove_free_motion(const Structure *st, double *response) {
  const ElasticSetup *s = &st->setup;
  RigidMode mean, back = {0};
  momentum(s, response, mean.at);
  dense_solve(&st->restraints->inertia, 1, mean.at);
  for (size_t q = 0; q < s->nfree; q++)
    back = rigid_add(back, -mean.at[q], s->free[q]);
  add_rigid_motion(s->body, &back, st->restraints->ndisplacements, response);
}

bool restraints_respond(const Structure *st, size_t count, const ElasticLoad *loads,
                        double *const *responses) {
  if (st->restraints->factor && !respond_sparse(st, count, loads, responses))
    return false;
  for (size_t i = 0; i < count; i++) {
    if (!st->restraints->factor)
      respond_dense(st, &loads[i], responses[i], responses[i] + st->restraints->ndisplacements);
    if (st->setup.nfree)
      remove_free_motion(st, responses[i]);
  }
  return true;
}

typedef struct {
  Structure *structure;
  const size_t *numbers;
  atomic_bool has_failed;
} MissingColumns;

// Another thread may have made the same meanwhile, with the same bits.
static void make_columns(void *context, size_t first, size_t count) {
  MissingColumns *missing = context;
  Structure *st = missing->structure;
  const size_t *numbers = missing->numbers + first;
  Restraints *restraints = st->restraints;
  SCOPED Arena scratch = {0};
  ElasticLoad loads[SPARSE_BATCH] = {0};
  double *made[SPARSE_BATCH] = {0};
  for (size_t i = 0; i < count; i++) {
    loads[i] = load_unit(&st->setup, numbers[i], &scratch);
    made[i] = ARENA_NEW(&scratch, double, restraints->length);
  }
  if (!restraints_respond(st, count, loads, made)) {
    missing->has_failed = true;
    return;
  }
  pthread_mutex_lock(&restraints->mutex);
  for (size_t i = 0; i < count; i++) {
    const bool shares = restraints->room && !restraints->columns[numbers[i]];
    st->columns[numbers[i]] =
        memcpy(ARENA_NEW(shares ? restraints->arena : st->arena, double, restraints->length),
               made[i], restraints->length * sizeof **made);
    if (shares) {
      restraints->columns[numbers[i]] = st->columns[numbers[i]];
      restraints->room--;
    }
  }
  pthread_mutex_unlock(&restraints->mutex);
}

bool restraints_fetch_columns(Structure *st, size_t count, const size_t *numbers) {
  SCOPED Arena scratch = {0};
  size_t nmissing = 0, *missing = ARENA_NEW(&scratch, size_t, count);
  pthread_mutex_lock(&st->restraints->mutex);
  for (const size_t *number = numbers; number < numbers + count; number++)
    if (!st->columns[*number] && !(st->columns[*number] = st->restraints->columns[*number]))
      missing[nmissing++] = *number;
  pthread_mutex_unlock(&st->restraints->mutex);
  MissingColumns job = {st, missing, false};
  cache_spread(nmissing, SPARSE_BATCH, make_columns, &job);
  return !job.has_failed;
}
