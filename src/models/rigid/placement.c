#include "models/rigid/placement.h"

#include "base/hash.h"
#include "physics/collision/neighbours.h"
#include "physics/collision/placement.h"
#include "physics/collision/shape_mesh.h"

#define SPACING 1.1          // Of a lattice, over the width of its bodies.
#define SCATTER 0.45         // Of the room between them.
#define ALLOWED_OVERLAP 1e-6 // Of the size. A position that is typed with seven digits passes.
#define STEEPEST_FLOOR 1e-6  // The least z of the normal of a plane on which a body is set down.
// An overlap at the start throws a body if it holds more than both of these.
#define THROWING_FORCE 10.0  // Times the weight.
#define THROWING_ENERGY 0.02 // Force times overlap, over the mass times the typical speed squared.
enum { MAX_LOWERINGS = 10000 };

// How far the body reaches from its centre in this direction of the world.
static double reach_along(const BodyKind *kind, const BodyMotion *motion, Vec3 direction) {
  const Vec3 own = apply_t(motion->rotation, direction);
  return shape_extent(&kind->shape, &own);
}

static BoundingBox bounds_of(const RigidWorld *w, int obstacle) {
  const CollisionShape *shape = member_shape(w, obstacle);
  const BoundingBox box =
      shape->kind == SHAPE_SHEET ? sheet_bounds(shape) : box_around(vec3(0, 0, 0), shape->size);
  const Vec3 centre = place_of(&w->motions[obstacle]);
  return (BoundingBox){box.low + centre, box.high + centre};
}

// Lowers the body from this height until it touches. Once the gap has been seen to fall, the
// secant method takes longer steps than the gap itself would allow.
static double lower_onto(RigidWorld *w, int body, int obstacle, double height) {
  SCOPED Arena scratch = {0};
  const CollisionShape *shape = member_shape(w, body);
  ShapePair *pair = pair_create(shape, member_shape(w, obstacle), &w->tolerance.pair, &scratch);
  const double bottom = bounds_of(w, obstacle).low[2] - 2 * shape->size;
  BodyMotion motion = w->motions[body];
  double gap = NAN, step = NAN;
  for (int round = 0; round < MAX_LOWERINGS && height > bottom; round++, height -= step) {
    motion.position[2] = height;
    const double earlier = gap;
    gap = pair_gap(pair, &motion, &w->motions[obstacle]);
    if (fabs(gap) <= w->tolerance.pair.blur + 1e-13 * shape->size)
      return height;
    const double slope = (earlier - gap) / step;
    step = fmax(gap, fmin(gap / (slope > 0 ? slope : round ? 1e-9 : 1), shape->size / 8));
    step = gap < 0 && slope > 0 ? gap / slope : step;
  }
  return NAN;
}

// The height of the body's lowest point when it lies on the obstacle, or NaN if it cannot.
static double touching_height(RigidWorld *w, int body, int obstacle) {
  const BodyKind *kind = kind_of(w, body);
  const BodyMotion *motion = &w->motions[body];
  const CollisionShape *shape = member_shape(w, obstacle);
  const Vec3 centre = place_of(&w->motions[obstacle]);
  const Vec3 offset = (place_of(motion) - centre) * vec3(1, 1, 0);
  if (shape->kind == SHAPE_PLANE) {
    const Vec3 n = shape->normal;
    const double rise = (reach_along(kind, motion, -n) - dot(n, offset)) / n[2];
    return n[2] > STEEPEST_FLOOR ? centre[2] + (rise - motion->datum[2]) : NAN;
  }
  if (shape->kind == SHAPE_SPHERE)
    return lower_onto(w, body, obstacle, centre[2] + shape->size + kind->shape.size / 8);
  // Any other body is lowered from where the sphere round it would lie.
  const double size = kind->shape.size;
  const double height =
      centre[2] + sheet_touching_height(shape, size, offset[0], offset[1], &w->starts_inside);
  return kind->shape.kind == SHAPE_SPHERE || isnan(height)
             ? height
             : lower_onto(w, body, obstacle, height + size - motion->datum[2]);
}

static void complete_lattice(BodyKind *kind, const BodyMotion *motion) {
  RigidParams *p = &kind->params;
  const double count = p->count, x = p->lattice_x, y = p->lattice_y;
  p->lattice_x = fmin(given_or(x, ceil((isnan(y) ? cbrt(count) : sqrt(count / y)) - 1e-9)), count);
  p->lattice_y = fmin(given_or(y, ceil(sqrt(count / p->lattice_x))), ceil(count / p->lattice_x));
  double room = isnan(p->spacing[0]) && isnan(p->spacing[1]) ? INFINITY : 0;
  for (int k = 0; k < 3; k++) {
    const Vec3 axis = isotropic(1).row[k];
    const double width = reach_along(kind, motion, axis) + reach_along(kind, motion, -axis);
    p->spacing[k] = given_or(p->spacing[k], SPACING * width);
    room = k < 2 ? fmin(room, (SPACING - 1) * width) : room;
  }
  // Bodies that fell exactly onto each other would stay in columns.
  const double layer = p->lattice_x * p->lattice_y;
  p->scatter = given_or(p->scatter, layer > 1 && count > layer ? SCATTER * room : 0);
}

// From the middle of the lattice's lowest layer.
static Vec3 lattice_offset(const BodyKind *kind, int index) {
  const RigidParams *p = &kind->params;
  if (p->count == 1)
    return vec3(0, 0, 0);
  const int nx = (int)p->lattice_x, ny = (int)p->lattice_y;
  const int places[] = {index % nx, index / nx % ny, index / nx / ny};
  const uint64_t key = hash_random((uint64_t)p->scatter_seed, kind->first + (uint64_t)index);
  const Vec3 shift = vec3(hash_unit(hash_random(key, 0)), hash_unit(hash_random(key, 1)), 0.5);
  return vec3(places[0] - (nx - 1) / 2.0, places[1] - (ny - 1) / 2.0, places[2]) *
             vec3_load(p->spacing) +
         p->scatter * (2 * shift - 1);
}

static void describe_start(const RigidParams *p, double *y) {
  memcpy(y + Y_VELOCITY, p->initial_velocity, sizeof p->initial_velocity);
  memcpy(y + Y_SPIN, p->initial_angular_velocity, sizeof p->initial_angular_velocity);
  const Vec3 turn = vec3_load(p->initial_rotation);
  const double angle = norm(turn);
  y[Y_ROTATION] = cos(angle / 2);
  vec3_store((angle > 0 ? sin(angle / 2) / angle : 0) * turn, y + Y_ROTATION + 1);
}

// The height of the lowest point. `home` is where a mesh's file has its centre, if that counts.
static double choose_height(RigidWorld *w, const BodyKind *kind, Vec3 home) {
  const RigidParams *p = &kind->params;
  const double datum = w->motions[kind->first].datum[2];
  if (!isnan(p->initial_position[2]) || !isnan(p->initial_gap))
    return given_or(p->initial_position[2] - datum, p->initial_gap);
  double height = NAN;
  for (int i = 0; i < fmin(p->count, p->lattice_x * p->lattice_y); i++)
    for (size_t obstacle = w->nbodies; obstacle < count_members(w); obstacle++)
      height = fmax(height, touching_height(w, (int)kind->first + i, (int)obstacle));
  const double lowest = home[2] - datum;
  if (w->has_scene && p->shape == RIGID_MESH && !(lowest < height + w->tolerance.pair.skin))
    return lowest;
  return given_or(height, w->has_scene ? lowest : 0);
}

// A body's datum is the height of its centre over its lowest point. So on the plane z = 0 its
// unknown is the gap, which keeps its digits however small it is.
static void place_kind(RigidWorld *w, BodyKind *kind) {
  RigidParams *p = &kind->params;
  double *y = w->start + Y_BODY * kind->first;
  BodyMotion *motions = w->motions + kind->first;
  describe_start(p, y);
  body_unpack(kind, y, motions);
  motions->datum = vec3(0, 0, reach_along(kind, motions, vec3(0, 0, -1)));
  complete_lattice(kind, motions);
  Vec3 home = {0};
  if (w->has_scene && p->shape == RIGID_MESH)
    home = p->mesh_scale * kind->shape.mesh->moments.centroid;
  for (int k = 0; k < 2; k++)
    p->initial_position[k] = given_or(p->initial_position[k], home[k]);
  for (int i = p->count - 1; i >= 0; i--) {
    motions[i] = motions[0];
    motions[i].position =
        vec3(p->initial_position[0], p->initial_position[1], 0) + lattice_offset(kind, i);
  }
  const double height = choose_height(w, kind, home);
  for (int i = 0; i < p->count; i++) {
    double *own = memmove(y + Y_BODY * (size_t)i, y, Y_BODY * sizeof *y);
    motions[i].position[2] += height;
    vec3_store(motions[i].position, own + Y_POSITION);
    const FreeLoad load = free_load(&w->bodies[kind->first + (size_t)i], 0, own, &motions[i]);
    kind->most_pull = fmax(kind->most_pull, norm(load.acceleration));
    kind->load = i ? kind->load : load;
  }
}

void placement_make(RigidWorld *w) {
  for (BodyKind *kind = w->kinds; kind < w->kinds + w->nkinds; kind++)
    place_kind(w, kind);
}

double placement_height(const RigidWorld *w, int body, ShapeKind shape) {
  const BodyKind *kind = kind_of(w, body);
  const BodyMotion *motion = &w->motions[body];
  const Vec3 g = kind->load.acceleration, lowest = motion->position;
  double height = NAN;
  for (int i = (int)w->nbodies; (size_t)i < count_members(w); i++) {
    const Vec3 n = member_shape(w, i)->normal;
    if (member_shape(w, i)->kind != shape)
      continue;
    if (shape == SHAPE_PLANE) {
      const double gap =
          dot(n, place_of(motion) - place_of(&w->motions[i])) - reach_along(kind, motion, -n);
      height = w->nobstacles == 1 || dot(n, g) < 0 ? fmax(height, gap) : height;
    } else {
      const BoundingBox box = bounds_of(w, i);
      const Vec3 work = lanes_max(g * (box.low - lowest), g * (box.high - lowest));
      height = fmax(height, dot(work, vec3(1, 1, 1)) / norm(g));
    }
  }
  return fmax(height, 0);
}

static void name_member(const RigidWorld *w, int member, char *name, size_t size) {
  if (!is_body(w, member)) {
    snprintf(name, size, "obstacle '%s'", obstacle_of(w, member)->item->name);
    return;
  }
  const BodyKind *kind = kind_of(w, member);
  const Vec3 at = place_of(&w->motions[member]);
  char number[32] = "";
  if (kind->params.count > 1)
    snprintf(number, sizeof number, "number %zu of ", (size_t)member - kind->first + 1);
  snprintf(name, size, "%sbody '%s' at (%g, %g, %g)", number, kind->item->name, at[0], at[1],
           at[2]);
}

// Under a law of force, a negative `initial_gap` asks for that much overlap with an obstacle.
static int inspect_pair(RigidWorld *w, Neighbours near, const char **culprit, Error *err) {
  const BodyKind *kind = kind_of(w, near.first);
  const RigidParams *p = &kind->params;
  const CollisionShape *other = member_shape(w, near.second);
  const bool are_bodies = is_body(w, near.second);
  ShapePair *pair = pair_create(&kind->shape, other, &w->tolerance.pair, w->arena);
  const double overlap = pair_overlap(pair, &w->motions[near.first], &w->motions[near.second]);
  const bool may_sink = !are_bodies && kind->has_height && p->contact.law != LAW_IMPULSE;
  const double size = are_bodies ? fmin(kind->shape.size, other->size) : kind->shape.size;
  const double rounding = // A body may be put where the mesh lay before its file was written.
      other->kind == SHAPE_SHEET ? other->scale * norm(other->mesh->rounding) : 0;
  if (overlap <= ALLOWED_OVERLAP * size + w->tolerance.pair.skin + rounding +
                     may_sink * fmax(-p->initial_gap, 0))
    return 0;
  char names[2][200];
  name_member(w, near.first, names[0], sizeof *names);
  name_member(w, near.second, names[1], sizeof *names);
  *culprit = w->has_scene   ? kind_of(w, are_bodies ? near.second : near.first)->item->key
             : p->count > 1 ? "count"
                            : "initial_position_z";
  return error_set(err, "%s and %s overlap by %.3g m at the start", names[0], names[1], overlap);
}

// One body without a scene is spared this, unless it is put somewhere by its centre.
int rigid_inspect(const void *params, const char **culprit, Error *err) {
  const RigidParams *p = params;
  if (!p->scene.is_given && p->count == 1 && isnan(p->initial_position[2]))
    return 0;
  SCOPED Arena scratch = {0};
  RigidWorld *w = world_arrange(p, RIGID_RTOL, 0, &scratch);
  CollisionShape *shapes = ARENA_NEW(&scratch, CollisionShape, count_members(w));
  for (size_t i = 0; i < count_members(w); i++)
    shapes[i] = *member_shape(w, (int)i);
  BroadPhase phase = {0};
  neighbours_find(&phase, shapes, w->motions, w->nbodies, count_members(w), 0, &scratch);
  for (size_t i = 0; i < phase.pairs.count; i++)
    if (inspect_pair(w, phase.pairs.items[i], culprit, err))
      return -1;
  return 0;
}

bool placement_throws(const RigidWorld *w, const RigidPair *pair, double overlap) {
  const BodyKind *kind = w->kinds;
  const ContactPoint point = {.overlap = overlap, .normal = vec3(0, 0, 1)};
  ContactForce force;
  return kind->params.contact.law != LAW_IMPULSE &&
         overlap > fmax(-kind->params.initial_gap, 0) + w->tolerance.pair.skin &&
         !contact_force_at(pair->law, &point, &force) &&
         force.normal > THROWING_FORCE * kind->mass * w->gravity &&
         force.normal * overlap > THROWING_ENERGY * kind->mass * w->speed * w->speed;
}

// Whether a point that is this far beyond a plane stays beyond it.
static bool stays_beyond(double distance, double speed, double acceleration) {
  return distance > 0 && isinf(time_to_meet(distance, speed, -acceleration));
}

bool placement_has_missed(const RigidWorld *w) {
  if (w->has_met || w->has_drives || count_members(w) != 2 ||
      member_shape(w, 1)->kind != SHAPE_SHEET)
    return false;
  const BoundingBox box = bounds_of(w, 1);
  const Vec3 centre = place_of(w->motions), v = w->motions->velocity;
  const Vec3 below = box.low - centre - w->size, above = centre - box.high - w->size;
  const Vec3 g = w->kinds->load.acceleration;
  for (int k = 0; k < 3; k++)
    if (stays_beyond(below[k], -v[k], -g[k]) || stays_beyond(above[k], v[k], g[k]))
      return true;
  return false;
}
