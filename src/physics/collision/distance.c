#include "physics/collision/distance.h"

#include "physics/collision/method.h"
#include "physics/collision/shape_mesh.h"

#define TIE 1e-9 // Triangles whose distances differ by this share meet at the nearest point.
enum { MOST_CELLS = 200000 };

static SurfaceDistance from_point(Vec3 offset, double radius) {
  const double distance = norm(offset);
  return (SurfaceDistance){vec3_if(distance > 0, offset / distance, vec3(1, 0, 0)),
                           distance - radius};
}

// From the intersection of half spaces whose normals, the rows, are at right angles.
static SurfaceDistance from_sides(Mat3 normals, Vec3 heights) {
  const Vec3 outside = lanes_max(heights, lanes_all(0));
  if (dot(outside, outside) > 0)
    return from_point(apply_t(normals, outside), 0);
  const int k = heights[2] > fmax(heights[0], heights[1]) ? 2 : heights[1] > heights[0];
  return (SurfaceDistance){normals.row[k], heights[k]};
}

typedef struct {
  const Mesh *mesh;
  Vec3 point, offset;
  double distance;
  // The height above the triangles that meet at the nearest point, weighted by their angles there.
  // Its sign tells the side (Baerentzen and Aanaes, 2005).
  double height;
} NearestSearch;

static double visit_triangle(void *search, int index) {
  NearestSearch *s = search;
  const Mat3 triangle = mesh_triangle(s->mesh, (size_t)index);
  const int part = nearest_part(triangle, s->point);
  const Vec3 nearest = nearest_on_part(triangle, part, s->point), offset = s->point - nearest;
  const Vec3 normal = triangle_normal(triangle);
  const double distance = norm(offset), area = norm(normal);
  if (distance < (1 - TIE) * s->distance)
    s->height = 0;
  if (distance <= (1 + TIE) * s->distance && area > 0) {
    const double angle =
        part < PART_CORNER ? M_PI
                           : atan2(area, dot(triangle.row[(part - PART_CORNER + 1) % 3] - nearest,
                                             triangle.row[(part - PART_CORNER + 2) % 3] - nearest));
    s->height += angle * dot(normal, offset) / area;
  }
  if (distance < s->distance) {
    s->distance = distance;
    s->offset = offset;
  }
  return (1 + TIE) * s->distance;
}

static SurfaceDistance from_mesh(const CollisionShape *shape, Vec3 point) {
  NearestSearch s = {&shape->mesh->mesh, point / shape->scale, .distance = INFINITY};
  boxes_visit(&shape->mesh->trees[FEATURE_FACE], &s.point, INFINITY, visit_triangle, &s);
  const SurfaceDistance outside = from_point(shape->scale * s.offset, 0);
  return shape->kind == SHAPE_MESH && s.height < 0
             ? (SurfaceDistance){-outside.normal, -outside.distance}
             : outside;
}

SurfaceDistance shape_distance(const CollisionShape *shape, const Vec3 *point) {
  const Vec3 p = *point, signs = vec3(copysign(1, p[0]), copysign(1, p[1]), copysign(1, p[2]));
  switch (shape->kind) {
  case SHAPE_SPHERE:
  case SHAPE_CAPSULE:
    return from_point(p - vec3(0, 0, signs[2] * at_most(fabs(p[2]), shape->half_length)),
                      shape->radius);
  case SHAPE_CYLINDER: {
    const SurfaceDistance side = from_point(p * vec3(1, 1, 0), shape->radius);
    return from_sides(mat3(side.normal, vec3(0, 0, signs[2]), vec3(0, 0, 0)),
                      vec3(side.distance, fabs(p[2]) - shape->half_length, -INFINITY));
  }
  case SHAPE_BOX:
    return from_sides(diagonal(signs), lanes_abs(p) - shape->half_sides);
  case SHAPE_PLANE:
    return (SurfaceDistance){shape->normal, dot(shape->normal, p)};
  default:
    return from_mesh(shape, p);
  }
}

// In the axes of the first shape, which is the smaller.
typedef struct {
  const CollisionShape *first, *second;
  Mat3 rotation; // Into the second's axes.
  Vec3 origin;   // Of the first, in those.
  double sought; // The least depth that must be found.
  double deepest;
  int cells;
} OverlapSearch;

// A point at the depth d in one shape, and within the distance s of the other, shows an overlap of
// d - s. That changes by at most twice the way that the point moves, which rules out most cells.
static void search_cell(OverlapSearch *s, Vec3 middle, Vec3 half) {
  const double radius = norm(half), own = shape_distance(s->first, &middle).distance;
  if (own > radius || s->cells++ > MOST_CELLS)
    return;
  const Vec3 there = s->origin + apply(s->rotation, middle);
  const double other = shape_distance(s->second, &there).distance, depth = -(own + other);
  if (own <= 0 && other <= 0)
    s->deepest = fmax(s->deepest, -fmin(own, other));
  else
    s->deepest = fmax(s->deepest, depth);
  if (other > radius || depth + 2 * radius <= fmax(s->sought, 3 * s->deepest) ||
      radius < s->sought / 4)
    return;
  const int k = half[2] > fmax(half[0], half[1]) ? 2 : half[1] > half[0];
  Vec3 step = {0};
  step[k] = half[k] / 2;
  search_cell(s, middle - step, half - step);
  search_cell(s, middle + step, half - step);
}

double shapes_deep_overlap(const CollisionShape *first, const BodyMotion *a,
                           const CollisionShape *second, const BodyMotion *b) {
  if (first->kind == SHAPE_SHEET || (second->kind != SHAPE_SHEET && second->size < first->size))
    return shapes_deep_overlap(second, b, first, a);
  OverlapSearch s = {first, second, mul_tn(b->rotation, a->rotation),
                     apply_t(b->rotation, origin_offset(a, b)),
                     .sought = fmin(first->thickness, second->thickness) / 4};
  search_cell(&s, vec3(0, 0, 0), first->half_sides);
  return s.deepest;
}
