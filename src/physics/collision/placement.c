#include "physics/collision/placement.h"

#include "physics/collision/ball_mesh.h"

#include <stdlib.h>

#define CLEARANCE 1e-4 // radii: a wall that is this nearly one radius away lets the sphere pass
#define LEVEL 1e-3     // rad

// The heights of the centre between which the sphere overlaps something.
typedef struct {
  double low, high;
} HeightRange;

// The triangle, as seen from the point of z = 0 under the sphere.
static Mat3 triangle_from(const CollisionShape *sheet, size_t index, Vec3 foot) {
  return sub(scaled(sheet->scale, mesh_triangle(&sheet->mesh->mesh, index)),
             mat3(foot, foot, foot));
}

static bool is_beside_axis(Mat3 triangle, double radius) {
  const BoundingBox box =
      box_with(box_with(box_around(triangle.row[0], 0), triangle.row[1]), triangle.row[2]);
  if (box.low[0] > radius || box.low[1] > radius || box.high[0] < -radius || box.high[1] < -radius)
    return true;
  const Mat3 shadow = scaled_columns(triangle, vec3(1, 1, 0));
  return norm(nearest_on_triangle(shadow, vec3(0, 0, 0))) > (1 - CLEARANCE) * radius;
}

// The centre moves along the z axis. It is one radius from the triangle at two heights, or none.
static HeightRange overlap_range(Mat3 triangle, double radius) {
  const double slack = 1e-9 * radius + 1e-14 * sqrt(ddot(triangle, triangle));
  HeightRange range = {INFINITY, -INFINITY};
  for (size_t part = 0; part < PARTS; part++) {
    // At the height z, the centre is offset by a + b z from that part's plane, line or point.
    const Vec3 a = -nearest_on_part(triangle, (int)part, vec3(0, 0, 0));
    const Vec3 b = across_feature(triangle, part, vec3(0, 0, 1));
    const double middle = -dot(a, b) / dot(b, b);
    const Vec3 miss = a + middle * b;
    const double half = sqrt((radius * radius - dot(miss, miss)) / dot(b, b));
    for (int side = -1; isfinite(half) && side <= 1; side += 2) {
      const Vec3 centre = vec3(0, 0, middle + side * half);
      if (norm(centre - nearest_on_triangle(triangle, centre)) <= radius + slack)
        range = (HeightRange){fmin(range.low, centre[2]), fmax(range.high, centre[2])};
    }
  }
  return range;
}

static int compare_lows(const void *first, const void *second) {
  const HeightRange *a = first, *b = second;
  return (a->low > b->low) - (a->low < b->low);
}

// Where a vertical line passes through the obstacle.
typedef struct {
  double height;
  Vec3 normal; // on the side from which the corners run anticlockwise; 0 if there is no surface
} Piercing;

static bool is_level(const Piercing *surface) {
  return hypot(surface->normal[0], surface->normal[1]) < LEVEL * fabs(surface->normal[2]);
}

// The nearest surfaces below and above a point. The line runs a little beside it, to miss edges.
static void find_floor_and_roof(const CollisionShape *sheet, double radius, Vec3 centre,
                                Piercing *floor, Piercing *roof) {
  const Vec3 foot = centre * vec3(1, 1, 0) + radius * vec3(0.0123, 0.0071, 0);
  *floor = (Piercing){.height = -INFINITY};
  *roof = (Piercing){.height = INFINITY};
  for (size_t t = 0; t < sheet->mesh->mesh.ntriangles; t++) {
    const Mat3 triangle = triangle_from(sheet, t, foot);
    const Vec3 normal = triangle_normal(triangle), shares = column(cofactor(triangle), 2);
    if (!(shares[0] * normal[2] > 0 && shares[1] * normal[2] > 0 && shares[2] * normal[2] > 0))
      continue;
    const Piercing here = {dot(normal, triangle.row[0]) / normal[2], normal};
    if (here.height < centre[2] && here.height > floor->height)
      *floor = here;
    if (here.height > centre[2] && here.height < roof->height)
      *roof = here;
  }
}

// Whether a place where the sphere fits lies within a solid, or under a ramp. A surface that closes
// round the sphere at z = 0 is taken for a container, though a block would look the same.
static bool is_buried(const CollisionShape *sheet, double radius, Vec3 centre, bool *is_enclosed) {
  Piercing floor, roof;
  find_floor_and_roof(sheet, radius, centre, &floor, &roof);
  if (roof.normal[2] <= 0)
    return false;
  if (is_level(&floor) && !is_level(&roof))
    return true;
  if (floor.normal[2] >= 0)
    return false;
  if (floor.height > radius || roof.height < radius)
    return true;
  *is_enclosed = is_level(&floor);
  return false;
}

// From z = 0 the sphere falls if it can, and else it rises to the first place where it fits.
double sheet_touching_height(const CollisionShape *sheet, double radius, double x, double y,
                             bool *is_enclosed) {
  const Vec3 foot = vec3(x, y, 0);
  SCOPED Arena scratch = {0};
  LIST(HeightRange) ranges = {0};
  for (size_t t = 0; t < sheet->mesh->mesh.ntriangles; t++) {
    const Mat3 triangle = triangle_from(sheet, t, foot);
    if (!is_beside_axis(triangle, radius))
      *LIST_PUSH(&scratch, ranges) = overlap_range(triangle, radius);
  }
  if (!ranges.count)
    return NAN;
  qsort(ranges.items, ranges.count, sizeof *ranges.items, compare_lows);
  double height = ranges.items[0].high;
  for (const HeightRange *next = ranges.items + 1; next < ranges.items + ranges.count; next++) {
    if (next->low >= fmax(height, radius) &&
        !is_buried(sheet, radius, foot + vec3(0, 0, height), is_enclosed))
      break;
    height = fmax(height, next->high);
  }
  return height - radius;
}

BoundingBox sheet_bounds(const CollisionShape *sheet) {
  return (BoundingBox){sheet->scale * sheet->mesh->bounds.low,
                       sheet->scale * sheet->mesh->bounds.high};
}
