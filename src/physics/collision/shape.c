#include "physics/collision/shape_mesh.h"

#include "physics/mesh/rounding.h"

#define LEAST_DETAIL 2e-5 // Of the size; see shape_mesh.
enum { DRAWN_RINGS = 9 }; // An odd number, so that one ring is the equator.

// If all corners lie at two levels along an axis, rounding has left both levels flat.
static bool has_two_levels(const Corners *corners, int axis) {
  const double first = corners->items[0].point[axis];
  double second = first;
  for (size_t i = 0; i < corners->count; i++) {
    const double level = corners->items[i].point[axis];
    if (second == first)
      second = level;
    if (level != first && level != second)
      return false;
  }
  return true;
}

// The hull's corners are in the order of the vertices.
static double *hull_weights(const ShapeMesh *solid, Arena *arena) {
  double *weights = ARENA_NEW(arena, double, solid->mesh.nvertices);
  for (size_t v = 0, i = 0; v < solid->mesh.nvertices && i < solid->hull.count; v++)
    if (norm(vec3_load(solid->mesh.vertices[v]) - solid->hull.items[i].point) == 0)
      weights[v] = solid->hull.items[i++].weight;
  return weights;
}

static void move_by(Mesh *mesh, Vec3 shift) {
  for (size_t v = 0; v < mesh->nvertices; v++)
    vec3_store(vec3_load(mesh->vertices[v]) + shift, mesh->vertices[v]);
}

// The mass and the hull are those of the file. Mending judges the rounding by the digits, so it
// works on a copy that has not been moved.
int shape_load_body(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  ShapeMesh *solid = ARENA_NEW(arena, ShapeMesh, 1);
  *data = solid;
  Mesh *mesh = &solid->mesh;
  if (mesh_parse_body(content, path, arena, mesh, err) || mesh_check_solid(mesh, path, err))
    return -1;
  const double rounding = mesh_rounding(mesh);
  mesh_moments(mesh, &solid->moments);
  Mesh mended = mesh_scaled(mesh, 1, arena);
  seams_mend(&mended);
  move_by(&mended, -solid->moments.centroid);
  move_by(mesh, -solid->moments.centroid);
  if (mesh_corners(mesh, rounding, 0, arena, &solid->hull, err) ||
      mesh_corners(mesh, rounding, LEAST_DETAIL, arena, &solid->coarse_hull, err))
    return error_prefix(err, "%s", path);
  for (int axis = 0; axis < 3; axis++)
    solid->rounding[axis] = has_two_levels(&solid->hull, axis) ? 0 : rounding;
  solid->area = mesh_size(mesh).area;
  solid->centroid_error = rounding * solid->area * mesh_longest_side(mesh) / solid->moments.volume;

  SCOPED Arena scratch = {0};
  const double *weights = hull_weights(solid, &scratch);
  *mesh = mended;
  solid->is_solid = true;
  shape_mesh_prepare(solid, weights, arena);
  return 0;
}

int shape_load_sheet(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  ShapeMesh *sheet = ARENA_NEW(arena, ShapeMesh, 1);
  *data = sheet;
  if (mesh_parse(content, path, arena, &sheet->mesh, err))
    return -1;
  sheet->rounding = mesh_rounding(&sheet->mesh) * vec3(1, 1, 1);
  seams_mend(&sheet->mesh);
  shape_mesh_prepare(sheet, NULL, arena);
  return 0;
}

// `second` is the mean of X X^T over the solid.
static Mat3 gyration_of(Mat3 second) {
  return sub(isotropic(trace(second)), second);
}

CollisionShape shape_sphere(double radius) {
  static HullCorner centre = {.weight = 1};
  return (CollisionShape){SHAPE_SPHERE,
                          radius,
                          .half_sides = radius * vec3(1, 1, 1),
                          .size = radius,
                          .thickness = 2 * radius / 3,
                          .volume = 4 * M_PI / 3 * radius * radius * radius,
                          .gyration = isotropic(0.4 * radius * radius),
                          .corners = {1, &centre}};
}

CollisionShape shape_cylinder(double radius, double length) {
  const double r = radius, h = length / 2;
  return (CollisionShape){SHAPE_CYLINDER,
                          r,
                          h,
                          .half_sides = vec3(r, r, h),
                          .size = hypot(r, h),
                          .thickness = r * length / (r + length),
                          .volume = M_PI * r * r * length,
                          .gyration = gyration_of(diagonal(vec3(r * r / 4, r * r / 4, h * h / 3)))};
}

// The centroid of each cap lies 3/8 of the radius beyond the end of the cylinder.
CollisionShape shape_capsule(double radius, double length, Arena *arena) {
  if (length == 0)
    return shape_sphere(radius);
  const double r = radius, h = length / 2;
  const double tube = M_PI * r * r * length, caps = 4 * M_PI / 3 * r * r * r, volume = tube + caps;
  const double across = (tube / 4 + caps / 5) * r * r;
  const double along = tube * h * h / 3 + caps * (h * h + 0.75 * h * r + r * r / 5);
  HullCorner *ends = ARENA_NEW(arena, HullCorner, 2);
  ends[0] = (HullCorner){vec3(0, 0, -h), 1};
  ends[1] = (HullCorner){vec3(0, 0, h), 1};
  return (CollisionShape){SHAPE_CAPSULE,
                          r,
                          h,
                          .half_sides = vec3(r, r, h + r),
                          .size = h + r,
                          .thickness = volume / (M_PI * r * (length + 2 * r)),
                          .volume = volume,
                          .gyration = gyration_of(diagonal(vec3(across, across, along) / volume)),
                          .corners = {2, ends}};
}

CollisionShape shape_box(const double edges[3], Arena *arena) {
  const Vec3 e = vec3_load(edges);
  const Mesh cube = mesh_unit_cube();
  ShapeMesh *solid = ARENA_NEW(arena, ShapeMesh, 1);
  *solid = (ShapeMesh){mesh_scaled(&cube, 1, arena), .is_solid = true, .pending = arena};
  const Corners corners = {cube.nvertices, ARENA_NEW(arena, HullCorner, cube.nvertices)};
  for (size_t v = 0; v < corners.count; v++) {
    corners.items[v] = (HullCorner){e * vec3_load(cube.vertices[v]), 1};
    vec3_store(corners.items[v].point, solid->mesh.vertices[v]);
  }

  const double volume = e[0] * e[1] * e[2];
  return (CollisionShape){SHAPE_BOX,           .half_sides = e / 2,
                          .size = norm(e / 2), .thickness = volume / dot(e, vec3_cycle(e)),
                          .volume = volume,    .gyration = gyration_of(diagonal(e * e / 12)),
                          .corners = corners,  .mesh = solid,
                          .scale = 1};
}

void shape_prepare_features(const CollisionShape *shape) {
  ShapeMesh *box = (ShapeMesh *)shape->mesh;
  if (!box || !box->pending)
    return;
  shape_mesh_prepare(box, (const double[]){1, 1, 1, 1, 1, 1, 1, 1}, box->pending);
  box->pending = NULL;
}

CollisionShape shape_plane(const double normal[3]) {
  const Vec3 direction = vec3_load(normal);
  return (CollisionShape){SHAPE_PLANE, .normal = direction / norm(direction),
                          .thickness = INFINITY};
}

CollisionShape shape_sheet(const ShapeMesh *mesh, double scale) {
  return (CollisionShape){SHAPE_SHEET,
                          .half_sides = scale * lanes_max(-mesh->bounds.low, mesh->bounds.high),
                          .size = scale * mesh->extent,
                          .thickness = INFINITY,
                          .mesh = mesh,
                          .scale = scale};
}

CollisionShape shape_mesh(const ShapeMesh *mesh, double scale, bool keeps_detail, Arena *arena) {
  const MeshMoments *unit = &mesh->moments;
  const Corners *hull = keeps_detail ? &mesh->hull : &mesh->coarse_hull;
  CollisionShape shape = shape_sheet(mesh, scale);
  shape.kind = SHAPE_MESH;
  shape.thickness = 2 * scale * unit->volume / mesh->area;
  shape.volume = scale * scale * scale * unit->volume;
  shape.gyration = gyration_of(scaled(scale * scale / unit->volume, unit->second));
  shape.corners = (Corners){hull->count, ARENA_NEW(arena, HullCorner, hull->count)};
  for (size_t i = 0; i < hull->count; i++)
    shape.corners.items[i] = (HullCorner){scale * hull->items[i].point, hull->items[i].weight};
  return shape;
}

// Landing flat is unstable: each bounce may multiply a tilt by thousands. So if the lowest corners
// at the start are level but for rounding, they are made exactly level. If they make a face that is
// under the centre of mass but for rounding, it is put exactly there.
void shape_level_base(CollisionShape *shape, const Vec3 *direction) {
  if (shape->kind != SHAPE_MESH)
    return;
  const ShapeMesh *solid = shape->mesh;
  const Vec3 up = *direction;
  HullCorner *first = shape->corners.items, *end = first + shape->corners.count;
  shape->roughness = ROUNDING_SPREAD * shape->scale * norm(up * solid->rounding);
  double lowest = INFINITY, weight = 0;
  for (const HullCorner *c = first; c < end; c++)
    lowest = fmin(lowest, dot(up, c->point));

  Vec3 middle = {0};
  size_t count = 0;
  for (HullCorner *c = first; c < end; c++) {
    const double height = dot(up, c->point) - lowest;
    if (height > shape->roughness + 1e-14 * shape->size)
      continue;
    c->point -= height * up;
    middle += c->weight * c->point;
    weight += c->weight;
    count++;
  }
  const Vec3 offset = middle / weight - lowest * up;
  if (count >= 3 &&
      norm(offset) <= LEAST_DETAIL * shape->size + shape->scale * solid->centroid_error)
    for (HullCorner *c = first; c < end; c++)
      c->point -= offset;
}

double shape_extent(const CollisionShape *shape, const Vec3 *direction) {
  const Vec3 d = *direction;
  if (shape->kind == SHAPE_CYLINDER)
    return shape->half_length * fabs(d[2]) + shape->radius * hypot(d[0], d[1]);
  double farthest = -INFINITY;
  for (size_t i = 0; i < shape->corners.count; i++)
    farthest = fmax(farthest, dot(d, shape->corners.items[i].point));
  return farthest + shape->radius;
}

// The round shapes are made from a sphere, half of whose rings go to each end. Those of a cylinder
// are pressed flat.
Mesh shape_surface(const CollisionShape *shape, Arena *arena) {
  if (shape->kind > SHAPE_CYLINDER)
    return shape->mesh ? mesh_scaled(&shape->mesh->mesh, shape->scale, arena) : (Mesh){0};
  const int rings = DRAWN_RINGS + (shape->kind != SHAPE_SPHERE);
  const Mesh mesh = mesh_unit_sphere(rings, arena);
  const double step = M_PI / (rings + 1);
  for (size_t v = 0; v < mesh.nvertices; v++) {
    Vec3 point = vec3_load(mesh.vertices[v]);
    const double across = hypot(point[0], point[1]), end = copysign(1, point[2]);
    if (shape->kind != SHAPE_SPHERE && across > 0) {
      const double latitude = atan2(fabs(point[2]), across) - step / 2;
      point =
          cos(latitude) / across * vec3(point[0], point[1], 0) + vec3(0, 0, end * sin(latitude));
    }
    point[2] = shape->kind == SHAPE_CYLINDER ? 0 : point[2];
    vec3_store(shape->radius * point + vec3(0, 0, end * shape->half_length), mesh.vertices[v]);
  }
  return mesh;
}
