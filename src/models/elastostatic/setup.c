// Works out which degrees of freedom a case holds, which rigid motions stay free, and how large its
// loads are.
#include "models/elastostatic/setup.h"

#include "models/elastostatic/load.h"
#include "models/elastostatic/regions.h"
#include "physics/mesh/flatness.h"
#include "physics/scene/meshing.h"

// Nodes that are closer to a line than this share of the body's size hold no rotation about it.
#define LEAST_LEVER 1e-5
// Loads are in balance if their resultant is below this share of them.
#define BALANCED 1e-11
#define AGREEING 1e-9 // Two displacements agree if they differ by less than this share.
// Drives are compared at so many times. A prime is seldom in step with them.
enum { AGREEING_TIMES = 31 };

INLINE Vec3 start_of(const ElasticSetup *s, size_t node) {
  return body_vertex(s->body, node) + s->shift;
}

double setup_gap(const ElasticSetup *s, size_t obstacle, size_t node, double t, Vec3 *normal) {
  const ObstacleKeys *keys = s->scene->obstacles.items[obstacle].values;
  double center[3] = {keys->center[0], keys->center[1], keys->center[2]};
  drive_value(keys->center_drive, t, NULL, center);
  const Vec3 offset = start_of(s, node) - vec3_load(center) - t * vec3_load(keys->velocity);
  const bool is_plane = keys->shape == OBSTACLE_PLANE;
  const Vec3 out = is_plane || norm(offset) == 0 ? vec3_load(keys->normal) : offset;
  *normal = out / norm(out);
  const double gap = dot(offset, *normal) - (is_plane ? 0 : keys->radius);
  return fabs(gap) < 1e-15 * (s->body->size + norm(offset)) ? 0 : gap; // touching, but for rounding
}

// The value of a key at time t, or else with its drive at its peak and the rest at time 1.
typedef struct {
  double at[MATRIX];
} KeyValue;

static KeyValue key_at(const double *given, const Drive *drive, Shape shape, double t) {
  KeyValue value = {0};
  if (isnan(t))
    drive_peak(drive, value.at);
  else
    drive_value(drive, t, NULL, value.at);
  for (int c = 0; c < (int)shape; c++)
    value.at[c] = given_or(drive_varies(drive, c) ? value.at[c] : given_or(t, 1) * given[c], 0);
  return value;
}

// With a time of NaN it gives the setup's own `amounts`.
void setup_amounts_at(const ElasticSetup *s, double t, double *all) {
  const ElasticParams *p = s->params;
  const KeyValue gravity = key_at(p->gravity, p->gravity_drive, VECTOR, t);
  vec3_store(p->density / s->modulus * vec3_load(gravity.at), all);
  for (size_t r = 0; r < s->scene->regions.count; r++) {
    const ElasticRegionKeys *keys = s->regions[r].keys;
    double *amounts = all + FIRST_REGION_AMOUNT + r * REGION_AMOUNTS;
    const KeyValue d = key_at(keys->displacement, keys->displacement_drive, VECTOR, t);
    const KeyValue force = key_at(keys->force, keys->force_drive, VECTOR, t);
    const KeyValue gradient =
        key_at(keys->displacement_gradient, keys->displacement_gradient_drive, MATRIX, t);
    memcpy(amounts + AMOUNT_GRADIENT, gradient.at, sizeof gradient.at);
    for (size_t c = 0; c < 3; c++) {
      const double shifted = dot(vec3_load(gradient.at + 3 * c), s->shift);
      amounts[AMOUNT_FORCE + c] = force.at[c] / s->modulus;
      amounts[AMOUNT_WEIGHT + c] = given_or(keys->density, 0) / s->modulus * gravity.at[c];
      amounts[AMOUNT_DISPLACEMENT + c] = d.at[c] + shifted;
    }
    amounts[AMOUNT_PRESSURE] =
        key_at(&keys->pressure, keys->pressure_drive, SCALAR, t).at[0] / s->modulus;
  }
}

// What is held follows from which keys are given, so a sweep of their values may pass through 0.
static void read_holds(ElasticSetup *s, ElasticRegion *region) {
  const ElasticRegionKeys *keys = region->keys;
  const double *d = keys->displacement;
  bool has_gradient = false;
  for (size_t i = 0; i < 9; i++)
    if (!isnan(keys->displacement_gradient[i]))
      has_gradient = region->holds[i / 3] = true;
  const bool holds_all = keys->fixed || (has_gradient && isnan(d[0]) && isnan(d[1]) && isnan(d[2]));
  for (size_t c = 0; c < 3; c++)
    region->holds[c] |= holds_all || !isnan(d[c]);
  s->is_driven |= keys->displacement_drive || keys->displacement_gradient_drive ||
                  keys->pressure_drive || keys->force_drive;
}

// The size of the terms in what a region prescribes.
static double prescribed_scale(const ElasticSetup *s, size_t region) {
  const double *own = region_amounts(s->amounts, region);
  const Mat3 gradient = mat3_load(own + AMOUNT_GRADIENT);
  return norm(vec3_load(own + AMOUNT_DISPLACEMENT)) +
         sqrt(ddot(gradient, gradient)) * s->body->size;
}

// Two regions may hold the same component of a node only if they agree.
static int hold_dofs(ElasticSetup *s, const double *amounts, const char **culprit, Error *err) {
  const SceneItem *items = s->scene->regions.items;
  s->nheld = 0;
  for (size_t dof = 0; dof < s->body->ndofs; dof++)
    for (size_t r = 0; r < s->scene->regions.count; r++) {
      if (!s->regions[r].nodes[dof / 3] || !s->regions[r].holds[dof % 3])
        continue;
      if (!s->nheld || s->held[s->nheld - 1] != dof) {
        s->held[s->nheld] = dof;
        s->owners[s->nheld++] = r;
        continue;
      }
      const size_t owner = s->owners[s->nheld - 1];
      const double scale = prescribed_scale(s, owner) + prescribed_scale(s, r);
      const double first = prescribed(s, amounts, owner, dof);
      const double second = prescribed(s, amounts, r, dof);
      const Vec3 x = start_of(s, dof / 3);
      *culprit = items[r].key;
      if (fabs(first - second) > AGREEING * scale)
        return error_set(
            err,
            "regions '%s' and '%s' give the node at (%g, %g, %g) different displacements along %c",
            items[owner].name, items[r].name, x[0], x[1], x[2], "xyz"[dof % 3]);
    }
  return 0;
}

static void limit_point_bulks(ElasticSetup *s, Arena *arena) {
  bool has_rubber = false;
  for (const Elasticity *m = s->materials; m < s->materials + s->nmaterials; m++)
    has_rubber |= m->bulk > LEAST_POINT_BULK * m->shear;
  if (!has_rubber || !s->body->ncells)
    return;
  bool *is_clamped = ARENA_NEW(arena, bool, s->body->nnodes);
  for (size_t h = 2; h < s->nheld; h++)
    is_clamped[s->held[h] / 3] |= s->held[h - 2] / 3 == s->held[h] / 3;
  s->point_bulks = flatness_point_bulks(&s->body->mesh, is_clamped, arena);
}

// An orthonormal basis of some of the rigid modes.
typedef struct {
  RigidMode modes[RIGID_MODES];
  size_t count;
} ModeBasis;

static RigidMode outside(const ModeBasis *span, RigidMode a) {
  for (size_t k = 0; k < span->count; k++)
    a = rigid_add(a, -rigid_dot(a, span->modes[k]), span->modes[k]);
  return a;
}

// Adds the row that lies farthest outside the span, and returns its index; or `count` if none does.
static size_t widen(ModeBasis *span, const RigidMode *rows, size_t count) {
  size_t best = count;
  double farthest = LEAST_LEVER * LEAST_LEVER;
  for (size_t i = 0; i < count && span->count < RIGID_MODES; i++) {
    const RigidMode rest = outside(span, rows[i]);
    if (rigid_dot(rest, rest) > farthest) {
      farthest = rigid_dot(rest, rest);
      best = i;
    }
  }
  if (best < count) {
    const RigidMode rest = outside(span, outside(span, rows[best]));
    span->modes[span->count++] = rigid_add((RigidMode){0}, 1 / sqrt(rigid_dot(rest, rest)), rest);
  }
  return best;
}

static ModeBasis span_of(ModeBasis span, const RigidMode *rows, size_t count) {
  while (widen(&span, rows, count) < count)
    continue;
  return span;
}

// Completes the basis, with motions along the axes where it can.
static ModeBasis completed(ModeBasis span) {
  RigidMode axes[RIGID_MODES] = {0};
  for (int k = 0; k < RIGID_MODES; k++)
    axes[k].at[k] = 1;
  return span_of(span, axes, RIGID_MODES);
}

static int refuse_motion(RigidMode motion, const char *cure, Error *err) {
  int largest = 0;
  for (int k = 1; k < RIGID_MODES; k++)
    largest = fabs(motion.at[k]) > fabs(motion.at[largest]) ? k : largest;
  return error_set(err, "the body is not held: it can %s %c. %s",
                   largest < 3 ? "slide along" : "turn about", "xyz"[largest % 3], cure);
}

// Without friction, obstacles push only along their normals.
static int check_obstacles_hold(const ElasticSetup *s, ModeBasis span, Arena *arena, Error *err) {
  const size_t nnodes = s->body->nnodes, count = s->scene->obstacles.count * nnodes;
  RigidMode *rows = ARENA_NEW(arena, RigidMode, count);
  for (size_t i = 0; i < count; i++) {
    Vec3 normal;
    setup_gap(s, i / nnodes, i % nnodes, 0, &normal);
    rows[i] = wrench_of(s->body, body_vertex(s->body, i % nnodes), normal);
  }
  span = span_of(span, rows, count);
  const ElasticLoad load = load_create(s, s->amounts, arena);
  const Resultant total = load_resultant(s, &load);
  const RigidMode rest = outside(&span, total.wrench);
  return sqrt(rigid_dot(rest, rest)) > BALANCED * total.scale
             ? refuse_motion(
                   rest, "The loads drive that, and obstacles have no friction; hold a region", err)
             : 0;
}

static int pin_free_motions(ElasticSetup *s, Arena *arena, Error *err) {
  const size_t ndofs = s->body->ndofs;
  RigidMode *rows = ARENA_NEW(arena, RigidMode, s->nheld);
  for (size_t h = 0; h < s->nheld; h++)
    rows[h] = dof_wrench(s->body, s->held[h]);
  ModeBasis span = span_of((ModeBasis){0}, rows, s->nheld);
  if (span.count == RIGID_MODES)
    return 0;
  const ModeBasis all = completed(span);
  memcpy(s->free, all.modes + span.count, (RIGID_MODES - span.count) * sizeof *s->free);
  if (!s->scene->obstacles.count)
    return refuse_motion(s->free[0], "Give a region 'fixed: true' or a displacement", err);
  if (check_obstacles_hold(s, span, arena, err))
    return -1;
  rows = ARENA_NEW(arena, RigidMode, ndofs);
  for (size_t dof = 0; dof < ndofs; dof++)
    rows[dof] = dof_wrench(s->body, dof);
  for (; span.count < RIGID_MODES; s->nfree++)
    if ((s->held[s->nheld++] = widen(&span, rows, ndofs)) == ndofs)
      return error_set(err, "the body is too slender for obstacles to hold it; hold a region");
  return 0;
}

int setup_create(ElasticSetup *s, const ElasticParams *params, Arena *arena, const char **culprit,
                 Error *err) {
  const ElasticParams *p = body_params(params);
  const Scene *scene = &params->scene;
  *s = (ElasticSetup){p, scene, .body = body_get(p, err),
                      .namounts = FIRST_REGION_AMOUNT + scene->regions.count * REGION_AMOUNTS};
  *culprit = "resolution";
  if (!s->body)
    return -1;
  if (!isnan(p->initial_gap) || !scene->is_given)
    s->shift = vec3(0, 0, given_or(p->initial_gap, 0) - s->body->bottom);
  s->held = ARENA_NEW(arena, size_t, s->body->ndofs + RIGID_MODES);
  s->owners = ARENA_NEW(arena, size_t, s->body->ndofs);
  s->amounts = ARENA_NEW(arena, double, s->namounts);
  if (regions_select(s, arena, culprit, err))
    return -1;
  s->is_driven = p->gravity_drive;
  for (size_t r = 0; r < scene->regions.count; r++)
    read_holds(s, &s->regions[r]);
  setup_amounts_at(s, NAN, s->amounts);
  if (hold_dofs(s, s->amounts, culprit, err))
    return -1;
  double *amounts = ARENA_NEW(arena, double, s->namounts);
  for (int k = 1; s->is_driven && k <= AGREEING_TIMES; k++) {
    setup_amounts_at(s, scene->meshing->last_time * k / AGREEING_TIMES, amounts);
    if (hold_dofs(s, amounts, culprit, err))
      return -1;
  }
  limit_point_bulks(s, arena);
  *culprit = scene->bodies.items[0].key;
  return pin_free_motions(s, arena, err);
}
