#include "models/affine/planes.h"

#include "models/affine/contact.h"

#define LEAST_FACING 1e-3 // A plane whose unit normal has less z than this is a wall, and no floor.
#define GAP_ROUNDING 1e-9 // Of the body's size. A smaller gap at the start was meant as none.

// The rows are two directions along the plane, and then its normal. Those of a floor are I.
INLINE Mat3 axes_of(const ObstacleKeys *keys) {
  const Vec3 given = vec3_load(keys->normal), n = given / norm(given);
  const Vec3 along = fabs(n[1]) < 0.9 ? cross(vec3(0, 1, 0), n) : cross(vec3(0, 0, 1), n);
  const Vec3 first = along / norm(along);
  return mat3(first, cross(n, first), n);
}

static AffinePlane *read_planes(const Scene *scene, Arena *arena) {
  AffinePlane *planes = ARENA_NEW(arena, AffinePlane, scene->obstacles.count);
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const ObstacleKeys *keys = scene->obstacles.items[i].values;
    planes[i] = (AffinePlane){axes_of(keys), *keys};
  }
  return planes;
}

PlaneView plane_view(const AffinePlane *plane, double t, const double *y) {
  const ObstacleMotion at = obstacle_motion(&plane->keys, t);
  const Vec3 n = plane->axes.row[2];
  PlaneView view = {.height = dot(n, vec3_load(y + Y_C) - vec3_load(at.center)),
                    .rise = dot(n, vec3_load(y + Y_C_DOT) - vec3_load(at.velocity))};
  vec3_store(apply_t(mat3_load(y + Y_P), n), view.row);
  vec3_store(apply_t(mat3_load(y + Y_P_DOT), n), view.rate);
  return view;
}

static double gap_to(const AffineShape *shape, const AffinePlane *plane, double t,
                     const double *y) {
  const PlaneView view = plane_view(plane, t, y);
  return view.height - shape_reach(shape, view.row);
}

double affine_gap_to(const AffineBody *body, const AffinePlane *plane, double t, const double *y) {
  return gap_to(&body->shape, plane, t, y);
}

// Sets c and P. Unless its height is given, the body is lowered along z until it is `initial_gap`
// from the first plane that it meets.
static void place_body(const AffineShape *shape, const AffineParams *p, const AffinePlane *planes,
                       size_t count, double *y) {
  mat3_store(rotation(vec3_load(p->initial_rotation)), y + Y_P);
  for (int i = 0; i < 3; i++)
    y[Y_C + i] = given_or(p->initial_position[i], 0);
  if (!isnan(p->initial_position[2]))
    return;
  double height = NAN;
  for (const AffinePlane *plane = planes; plane < planes + count; plane++) {
    const double facing = plane->axes.row[2][2];
    if (facing > LEAST_FACING)
      height = fmax(height,
                    (given_or(p->initial_gap, p->rest_gap) - gap_to(shape, plane, 0, y)) / facing);
  }
  const double above_origin = shape_reach(shape, y + Y_P + 6) + p->initial_gap;
  y[Y_C + 2] = given_or(height, given_or(above_origin, 0));
}

void planes_create(AffineBody *body, const Scene *scene, Arena *arena) {
  body->planes = read_planes(scene, arena);
  body->pack.kind.nplanes = scene->obstacles.count;
  for (int lane = 0; lane < LANES; lane++)
    body->pack.planes[lane] = body->planes;
  double y[Y_END] = {0};
  place_body(&body->shape, &body->params, body->planes, scene->obstacles.count, y);
  vec3_store(vec3_load(y + Y_C), body->params.initial_position);
}

static int check_start(const AffineParams *params, const Scene *scene, const char **culprit,
                       Error *err) {
  SCOPED Arena scratch = {0};
  AffineParams p = *params;
  AffineShape shape = {0};
  shape_measure(&shape, &p, &scratch);
  const AffinePlane *planes = read_planes(scene, &scratch);
  double y[Y_END] = {0};
  place_body(&shape, &p, planes, scene->obstacles.count, y);
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const SceneItem *item = &scene->obstacles.items[i];
    const double gap = gap_to(&shape, &planes[i], 0, y);
    *culprit = scene->is_given ? item->key : "initial_position_z";
    if (!(gap > fmin(GAP_ROUNDING * shape.size, given_or(p.initial_gap, p.rest_gap) / 2)))
      return error_set(err,
                       "the body touches or intersects obstacle '%s' at the start, with a gap of "
                       "%.3g m; move the plane or the body's initial_position. At rest, the gap is "
                       "about %.3g m",
                       item->name, gap, shape.working_gap);
  }
  return 0;
}

int planes_check(const AffineParams *params, const Scene *scene, const char **culprit, Error *err) {
  if (scene->bodies.count > 1) {
    *culprit = scene->bodies.items[1].key;
    return error_set(err, "model 'affine' has one body; for several, use rigid, springs or solid");
  }
  if (scene->regions.count) {
    *culprit = scene->regions.items[0].key;
    return error_set(err, "model 'affine' has no nodes, and so takes no regions");
  }
  if (!scene->is_given && isnan(params->initial_position[2]))
    return 0;
  return scene_check(scene, culprit, err) ? -1 : check_start(params, scene, culprit, err);
}

bool planes_are_level(const AffineBody *body) {
  const AffinePlane *plane = body->planes;
  return body->pack.kind.nplanes == 1 && plane->keys.normal[0] == 0 && plane->keys.normal[1] == 0 &&
         plane->keys.normal[2] > 0 && plane->keys.velocity[2] == 0 &&
         !drive_varies(plane->keys.center_drive, 2);
}

bool planes_are_floor(const AffineBody *body) {
  return planes_are_level(body) && body->planes->keys.center[2] == 0 &&
         !obstacle_moves(&body->planes->keys);
}

// One plane of each of the four cases.
typedef struct {
  Mats axes;
  Vecs center, velocity;
} LanePlanes;

INLINE Vecs gather_vectors(const double *a, const double *b, const double *c, const double *d) {
  return (Vecs){{a[0], b[0], c[0], d[0]}, {a[1], b[1], c[1], d[1]}, {a[2], b[2], c[2], d[2]}};
}

// As obstacle_motion, in lanes.
INLINE LanePlanes planes_at(const AffinePack *pack, size_t i, const Lanes *t) {
  const AffinePlane *const *of = pack->planes;
#define GATHER(member)                                                                             \
  gather_vectors((const double *)&of[0][i].member, (const double *)&of[1][i].member,               \
                 (const double *)&of[2][i].member, (const double *)&of[3][i].member)
  Lanes center[3], rate[3] = {0};
  vecs_store(GATHER(keys.center), center);
  const DriveLanes drives = {{of[0][i].keys.center_drive, of[1][i].keys.center_drive,
                              of[2][i].keys.center_drive, of[3][i].keys.center_drive}};
  if (drives.of[0] || drives.of[1] || drives.of[2] || drives.of[3])
    drive_motion_lanes(&drives, t, center, rate, NULL);
  const Vecs steady = GATHER(keys.velocity);
  return (LanePlanes){{GATHER(axes.row[0]), GATHER(axes.row[1]), GATHER(axes.row[2])},
                      vecs_add(vecs_load(center), vecs_scaled(*t, steady)),
                      vecs_add(vecs_load(rate), steady)};
}

// Each plane is the floor of its own axes, which move with it.
KERNEL void planes_touch(const AffinePack *pack, bool is_output, size_t first, size_t end,
                         const Lanes *t, const Lanes *y, AffineContact *sum) {
  const Mats P = mats_load(y + Y_P), P_dot = mats_load(y + Y_P_DOT);
  const Mats L = mats_mul(P_dot, mats_inverse(P));
  const Lanes det_P = mats_det(P);
  const Mask is_sound = body_is_sound(false, pack, y, det_P);
  *sum = (AffineContact){.force.z = lanes_select(is_sound, lanes_all(0), lanes_all(NAN))};
  for (size_t i = first; i < end; i++) {
    const LanePlanes plane = planes_at(pack, i, t);
    const Mats Q = plane.axes;
    const Vecs velocity = mats_apply(Q, vecs_sub(vecs_load(y + Y_C_DOT), plane.velocity));
    Lanes own[Y_G];
    vecs_store(mats_apply(Q, vecs_sub(vecs_load(y + Y_C), plane.center)), own + Y_C);
    mats_store(mats_mul(Q, P), own + Y_P);
    vecs_store(velocity, own + Y_C_DOT);
    mats_store(mats_mul(Q, P_dot), own + Y_P_DOT);
    const Lanes creep2 = creep_squared(&pack->constants, plane.velocity, velocity);
    const AffineContact one =
        contact(false, is_output, pack, own, det_P, mats_mul_nt(mats_mul(Q, L), Q), is_sound,
                pack->kind.has_coulomb ? &creep2 : NULL);
    const Vecs force = mats_apply(mats_transpose(Q), one.force);
    sum->force = vecs_add(sum->force, force);
    sum->moment = mats_add(sum->moment, mats_mul(mats_mul_tn(Q, one.moment), Q));
    sum->loss += one.loss;
    sum->power += vecs_dot(force, plane.velocity);
  }
}
