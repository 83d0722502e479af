// Warns where a solution is beyond linear elasticity, or beyond what its mesh resolves.
#include "models/elastostatic/warnings.h"

#include "models/elastostatic/fields.h"
#include "models/elastostatic/outputs.h"
#include "physics/mesh/boxes.h"

const char *const elastic_warnings[] = {"nearly_incompressible", "coarse_contact",
                                        "large_displacement", "coarse_mesh", NULL};
enum { INCOMPRESSIBLE = 1, COARSE_CONTACT = 2, LARGE_DISPLACEMENT = 4, COARSE_MESH = 8 };

// The greatest gradient of the displacement along the surface, which is a strain or a rotation in
// rad.
#define MAX_GRADIENT 0.3
#define MAX_DEPTH 0.1 // The deepest indentation by a sphere, as a share of its radius.
// The greatest error of a gap from sliding round a sphere, as a share of the indentation.
#define MAX_GAP_ERROR 0.02
// The greatest rotation of a body that obstacles hold, in rad.
#define MAX_ROTATION 0.05
// A body bends if the mean square of its displacement's gradient is so many times that of its
// strain.
#define BENDING 10.0
// Boundary elements that bend may be so many thicknesses of the body wide.
#define WIDEST_FACE 1.1
// Above this Poisson's ratio, boundary elements are poor round a cavity. Their error grows as 1 /
// (1 - 2 nu).
#define MAX_CAVITY_RATIO 0.45
// A patch of fewer nodes is coarse. The path of a driven sphere is taken in DRIVEN_LEGS straight
// legs.
enum { FEWEST_TOUCHES = 12, DRIVEN_LEGS = 61 };

static const ObstacleKeys *keys_of(const ElasticSetup *s, size_t obstacle) {
  return s->scene->obstacles.items[obstacle].values;
}

// The share of a path at which it has gone `reached` out of `whole`, or that of its nearer end.
INLINE double share_along(double reached, double whole) {
  const double share = whole != 0 ? reached / whole : 0;
  return share < 0 ? 0 : share > 1 ? 1 : share;
}

INLINE bool lies_outside(Mat3 corners, BoundingBox box) {
  const Vec3 *c = corners.row;
  const Vec3 above = lanes_min(lanes_min(c[0], c[1]), c[2]) - box.high,
             below = lanes_min(lanes_min(-c[0], -c[1]), -c[2]) + box.low;
  return above[0] > 0 || above[1] > 0 || above[2] > 0 || below[0] > 0 || below[1] > 0 ||
         below[2] > 0;
}

typedef struct {
  double t, depth; // the depth is in radii
} Deepest;

// A sphere that has gone into or through the body may touch no node any more. So its path is tried
// against each facet: where it passes the corners, and where it crosses their plane.
KERNEL static Deepest find_deepest_between(const Statics *c, const ObstacleKeys *sphere,
                                           const Equilibrium *e, double from, double to) {
  const ElasticSetup *s = &c->structure.setup;
  const Vec3 first = vec3_load(obstacle_motion(sphere, from).center), start = first - s->shift;
  const Vec3 travel = vec3_load(obstacle_motion(sphere, to).center) - first;
  const double reach = sphere->radius + e->signals.peak_displacement;
  const BoundingBox swept = box_union(box_around(start, reach), box_around(start + travel, reach));
  Deepest deepest = {0};
  for (size_t t = 0; t < s->body->surface.ntriangles; t++) {
    const Mat3 corners = mesh_triangle(&s->body->surface, t);
    if (lies_outside(corners, swept))
      continue;
    const Mat3 x = sub(corners, mat3(start, start, start));
    const Vec3 n = triangle_normal(corners),
               path = travel -
                      displacement_of(c, e, e->response, (size_t)s->body->surface.triangles[t][0]);
    for (int k = 0; k < 4; k++) {
      const double share = k < 3 ? share_along(dot(x.row[k], path), dot(path, path))
                                 : share_along(dot(x.row[0], n), dot(path, n));
      const double depth =
          1 - norm(nearest_on_triangle(x, share * path) - share * path) / sphere->radius;
      if (depth > deepest.depth)
        deepest = (Deepest){from + share * (to - from), depth};
    }
  }
  return deepest;
}

// The path of a driven sphere is taken in straight legs.
static Deepest find_deepest(const Statics *c, const ObstacleKeys *sphere, const Equilibrium *e) {
  const int nlegs = sphere->center_drive ? DRIVEN_LEGS : 1;
  Deepest deepest = {0};
  for (int leg = 0; leg < nlegs; leg++) {
    const Deepest own =
        find_deepest_between(c, sphere, e, e->t * leg / nlegs, e->t * (leg + 1) / nlegs);
    deepest = own.depth > deepest.depth ? own : deepest;
  }
  return deepest;
}

// Gaps are linear in the displacements, which is exact only for planes and without rotation.
static bool has_strayed(const Statics *c, const Equilibrium *e) {
  const ElasticSetup *s = &c->structure.setup;
  double gap_error = 0, depth = 0;
  for (const NodalContact *touch = e->contact.touches;
       touch < e->contact.touches + e->contact.ntouches; touch++) {
    const ObstacleKeys *keys = keys_of(s, touch->obstacle);
    if (keys->shape != OBSTACLE_SPHERE)
      continue;
    if (fabs(touch->gap) > MAX_DEPTH * keys->radius)
      return true;
    const Vec3 u = displacement_of(c, e, e->response, touch->node),
               sideways = cross(u, touch->normal);
    gap_error = fmax(gap_error, dot(sideways, sideways) / (2 * keys->radius));
    depth = fmax(depth, fabs(touch->gap));
  }
  return gap_error > MAX_GAP_ERROR * depth + 1e-12 * s->body->size ||
         norm(vec3_load(e->contact.motion.at + 3)) > MAX_ROTATION * s->body->size;
}

// The square of the displacement's gradient along an edge of a face.
INLINE double edge_gradient(const ElasticBody *body, const ElasticFace *face, int k,
                            const double *u) {
  const int from = face->nodes[k], to = face->nodes[(k + 1) % 3];
  const Vec3 edge = body_vertex(body, (size_t)to) - body_vertex(body, (size_t)from),
             change = vec_at(u, to) - vec_at(u, from);
  return dot(change, change) / dot(edge, edge);
}

// The law holds only while strains and rotations are small.
KERNEL static bool is_distorted(const ElasticBody *body, const double *u, double factor) {
  for (const ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++)
    for (int k = 0; k < 3; k++)
      if (factor * factor * edge_gradient(body, face, k, u) > MAX_GRADIENT * MAX_GRADIENT)
        return true;
  return false;
}

static bool is_beyond(const Statics *c, const Equilibrium *e, double factor) {
  return has_strayed(c, e) || is_distorted(c->structure.setup.body, e->response, factor);
}

// An obstacle is judged where it pressed hardest; or, if it has met no node, where it went deepest.
static unsigned judge_obstacle(Statics *c, size_t obstacle, const Equilibrium *last) {
  const ObstacleKeys *keys = keys_of(&c->structure.setup, obstacle);
  const Deepest deepest =
      keys->shape == OBSTACLE_SPHERE ? find_deepest(c, keys, last) : (Deepest){0};
  const PeakContact hardest = c->hardest[obstacle];
  if (deepest.depth > MAX_DEPTH)
    return LARGE_DISPLACEMENT;
  if (hardest.force == 0 && deepest.depth < 1e-12)
    return 0;
  double factor;
  const Equilibrium *e = statics_solve(c, hardest.force > 0 ? hardest.t : deepest.t, &factor);
  if (e->objection)
    return 0;
  size_t ntouches = 0;
  for (size_t i = 0; i < e->contact.ntouches; i++)
    ntouches += e->contact.touches[i].obstacle == obstacle;
  const bool is_coarse = ntouches < FEWEST_TOUCHES;
  return (is_beyond(c, e, factor) ? LARGE_DISPLACEMENT : 0) | (is_coarse ? COARSE_CONTACT : 0);
}

// A body that bends turns far more than it is strained. Its thickness is 2 V / A.
KERNEL static bool misses_bending(const Statics *c, Equilibrium *e) {
  const ElasticBody *body = c->structure.setup.body;
  SCOPED Arena scratch = {0};
  const double *u = without_rigid_motion(body, e->response, &scratch);
  double area = 0, widths = 0, gradients = 0; // The last two are integrals of their squares.
  for (const ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++) {
    double steepest = 0;
    for (int k = 0; k < 3; k++)
      steepest = fmax(steepest, edge_gradient(body, face, k, u));
    area += face->area;
    widths += 2 * face->area * face->area;
    gradients += face->area * steepest;
  }
  const double volume = body->moments.volume;
  return widths / area > pow(WIDEST_FACE * 2 * volume / area, 2) &&
         gradients / area > BENDING * 2 * field_energy(c, e) / volume + 1e-26;
}

unsigned elastic_boundary_warnings(const Statics *c, Equilibrium *e) {
  const ElasticParams *p = c->structure.setup.params;
  if (p->discretization != BEM)
    return 0;
  return (body_has_cavity(p) && p->poisson_ratio > MAX_CAVITY_RATIO ? INCOMPRESSIBLE : 0) |
         (misses_bending(c, e) ? COARSE_MESH : 0);
}

unsigned elastic_find_warnings(Statics *c, double t) {
  double factor;
  Equilibrium *last = statics_solve(c, t, &factor);
  if (last->objection)
    return 0;
  elastic_measure(c, last, 0);
  unsigned warnings =
      (is_beyond(c, last, factor) ? LARGE_DISPLACEMENT : 0) | elastic_boundary_warnings(c, last);
  for (size_t obstacle = 0; obstacle < c->structure.setup.scene->obstacles.count; obstacle++)
    warnings |= judge_obstacle(c, obstacle, last);
  return warnings;
}
