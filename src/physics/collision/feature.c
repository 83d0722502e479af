#include "physics/collision/feature.h"

#include "physics/collision/method.h"

INLINE Vec3 own_point(const PlacedShape *owner, Vec3 point) {
  return apply_t(owner->rotation, point - owner->origin);
}

INLINE void place_on_mesh(ShapeFeature *f) {
  const CollisionShape *shape = f->owner->shape;
  const ShapeMesh *m = shape->mesh;
  const int *vertices = f->kind == FEATURE_CORNER  ? &m->corners.items[f->index].vertex
                        : f->kind == FEATURE_RIDGE ? m->ridges.items[f->index].ends
                                                   : m->mesh.triangles[f->index];
  f->npoints = f->kind == FEATURE_CORNER ? 1 : f->kind == FEATURE_RIDGE ? 2 : 3;
  const Mat3 axes = transpose(f->owner->rotation);
  for (int k = 0; k < f->npoints; k++)
    f->points[k] =
        f->owner->origin + apply_t(axes, shape->scale * vec3_load(m->mesh.vertices[vertices[k]]));
  if (f->kind != FEATURE_CORNER)
    f->axis = apply_t(axes, f->kind == FEATURE_RIDGE ? m->ridges.items[f->index].direction
                                                     : m->normals[f->index]);
}

KERNEL void feature_place(const PlacedShape *owner, FeatureKind kind, int index, ShapeFeature *f) {
  const CollisionShape *shape = owner->shape;
  f->owner = owner;
  f->kind = kind;
  f->index = index;
  f->radius = kind == FEATURE_CORNER || kind == FEATURE_RIDGE ? shape->radius : 0;
  if (shape->mesh) {
    place_on_mesh(f);
    return;
  }
  f->npoints = kind == FEATURE_RIDGE ? 2 : 1;
  f->axis = apply(owner->rotation,
                  vec3_if(shape->kind == SHAPE_PLANE, shape->normal, vec3(0, 0, index ? 1 : -1)));
  const Vec3 end = shape->half_length * f->axis;
  f->points[0] = kind == FEATURE_RIDGE ? owner->origin - end : owner->origin + end;
  f->points[1] = owner->origin + end;
}

typedef struct {
  BoxVisitor *visit;
  void *context;
  double scale;
} ScaledVisit;

static double visit_scaled(void *context, int index) {
  const ScaledVisit *v = context;
  return v->visit(v->context, index) / v->scale;
}

void features_visit(const PlacedShape *owner, FeatureKind kind, Vec3 point, double reach,
                    BoxVisitor *visit, void *context) {
  static const int counts[SHAPE_PLANE + 1][FEATURE_KINDS] = {[SHAPE_CAPSULE] = {2, 0, 1, 0},
                                                             [SHAPE_CYLINDER] = {0, 2, 1, 2},
                                                             [SHAPE_PLANE] = {0, 0, 0, 1}};
  const CollisionShape *shape = owner->shape;
  for (int i = 0; i < counts[shape->kind][kind]; i++)
    visit(context, i);
  if (shape->mesh && kind != FEATURE_RIM) {
    const Vec3 own = own_point(owner, point) / shape->scale;
    boxes_visit(&shape->mesh->trees[kind], &own, reach / shape->scale, visit_scaled,
                &(ScaledVisit){visit, context, shape->scale});
  }
}

// Of a rim or a disc, and 0 for any other feature.
INLINE double circle_radius(const ShapeFeature *f) {
  return f->owner->shape->radius - f->radius;
}

Vec3 feature_middle(const ShapeFeature *f) {
  Vec3 sum = f->points[0];
  for (int k = 1; k < f->npoints; k++)
    sum += f->points[k];
  return sum / (double)f->npoints;
}

double feature_span(const ShapeFeature *f) {
  const Vec3 middle = feature_middle(f);
  double squared = 0;
  for (int k = 0; k < f->npoints; k++)
    squared = at_least(dot(f->points[k] - middle, f->points[k] - middle), squared);
  return sqrt(squared) + f->owner->shape->radius;
}

double feature_extent(const ShapeFeature *f, Vec3 direction) {
  const CollisionShape *shape = f->owner->shape;
  double farthest = -INFINITY;
  for (int k = 0; k < f->npoints; k++)
    farthest = at_least(dot(direction, f->points[k]), farthest);
  return farthest +
         shape->radius * (shape->kind == SHAPE_CYLINDER ? norm(cross(direction, f->axis)) : 1);
}

Vec3 feature_nearest(const ShapeFeature *f, Vec3 point) {
  if (f->kind == FEATURE_CORNER)
    return f->points[0];
  const Vec3 offset = point - f->points[0], along = dot(offset, f->axis) * f->axis;
  if (f->kind != FEATURE_RIM)
    return f->kind == FEATURE_RIDGE ? f->points[0] + along : point - along;
  return f->points[0] + circle_radius(f) * perpendicular_towards(f->axis, offset);
}

double feature_excess(const ShapeFeature *f, Vec3 point) {
  if (f->kind == FEATURE_RIDGE)
    return at_least(
        at_least(dot(f->points[0] - point, f->axis), dot(point - f->points[1], f->axis)), 0);
  if (f->kind != FEATURE_FACE || f->owner->shape->kind == SHAPE_PLANE)
    return 0;
  if (f->npoints == 1)
    return at_least(norm(point - f->points[0]) - circle_radius(f), 0);
  const Mat3 triangle = mat3(f->points[0], f->points[1], f->points[2]);
  const int part = nearest_part(triangle, point);
  return part == PART_FACE ? 0 : norm(point - nearest_on_part(triangle, part, point));
}

INLINE double steepest(const Vec3 *slopes, size_t count, Vec3 direction) {
  double rise = -1;
  for (size_t i = 0; i < count; i++)
    rise = at_least(dot(slopes[i], direction), rise);
  return rise;
}

static double rise_on_mesh(const ShapeFeature *f, Vec3 point, Vec3 direction) {
  const ShapeMesh *m = f->owner->shape->mesh;
  const Vec3 own = apply_t(f->owner->rotation, direction);
  if (f->kind == FEATURE_CORNER) {
    const SharpCorner *corner = &m->corners.items[f->index];
    return steepest(&m->slopes.items[corner->first_slope], corner->nslopes, own);
  }
  const SharpRidge *ridge = &m->ridges.items[f->index];
  if (!ridge->is_seam)
    return steepest(ridge->slopes, 3, own);
  SharpRidge seam = *ridge;
  const Vec3 at = own_point(f->owner, point) / f->owner->shape->scale;
  return seam_is_sharp_at(m, &at, &seam) ? steepest(seam.slopes, 3, own) : INFINITY;
}

// A rim's point may also be the centre of its disc, from which the surface goes every way.
double feature_rise(const ShapeFeature *f, Vec3 point, Vec3 direction) {
  if (f->kind == FEATURE_FACE)
    return 0;
  if (f->owner->shape->mesh)
    return rise_on_mesh(f, point, direction);
  if (f->kind != FEATURE_RIM)
    return f->kind == FEATURE_CORNER ? -dot(direction, f->axis) : 0;
  const Vec3 radial = (point - f->points[0]) / circle_radius(f), across = cross(direction, f->axis);
  const double in_disc = dot(radial, radial) < 0.25
                             ? norm(across)
                             : at_least(-dot(direction, radial), fabs(dot(across, radial)));
  return at_least(-dot(direction, f->axis), in_disc);
}

double feature_weight(const ShapeFeature *f) {
  const ShapeMesh *m = f->owner->shape->mesh;
  if (!m || f->kind == FEATURE_FACE)
    return 1;
  return f->kind == FEATURE_CORNER ? m->corners.items[f->index].weight
                                   : m->ridges.items[f->index].weight;
}
