#include "models/affine/shape.h"

// Motion stretches the body; the quadrature allows for this much more aspect ratio than at rest.
#define STRETCH_ALLOWANCE 2.0
// The quadrature may err by this times rtol, which is well below the solver's own global error.
#define QUADRATURE_TOLERANCE 100.0
// The default gaps of a body of this radius, in m. Those of other bodies are in proportion.
#define USUAL_GAP 1e-4
#define USUAL_RADIUS 0.05
// The longest edge of a cell of friction, over the body's extent. A face of a box then has 128
// cells, and the torque that resists its spin is 0.4% too high.
#define CELL_SHARE 0.18

int affine_load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  AffineSolid *solid = ARENA_NEW(arena, AffineSolid, 1);
  Mesh *mesh = &solid->mesh;
  if (mesh_parse_solid(content, path, arena, mesh, &solid->moments, err))
    return -1;
  solid->facets = facets_create(mesh, arena);
  *data = solid;
  return 0;
}

bool affine_is_large(const void *params) {
  const AffineParams *p = params;
  return p->shape == AFFINE_MESH && facets_share_threads(&((const AffineSolid *)p->mesh)->facets);
}

static const AffineSolid *unit_cube(Arena *arena) {
  AffineSolid *cube = ARENA_NEW(arena, AffineSolid, 1);
  cube->mesh = mesh_unit_cube();
  cube->moments = (MeshMoments){.volume = 1, .second = isotropic(1.0 / 12)};
  cube->facets = facets_create(&cube->mesh, arena);
  return cube;
}

double shape_reach_of_solid(const AffineShape *shape, const double *direction) {
  const Vec3 stretched = vec3_load(direction) * shape->stretch;
  return facets_reach(&shape->solid->facets, &stretched);
}

// The radius is the geometric mean of half the body's extents along the axes.
static double default_gap(const AffineShape *shape) {
  double cube = 1;
  for (int i = 0; i < 3; i++) {
    const double down[3] = {i == 0, i == 1, i == 2}, up[3] = {-down[0], -down[1], -down[2]};
    cube *= (shape_reach(shape, down) + shape_reach(shape, up)) / (2 * USUAL_RADIUS);
  }
  return USUAL_GAP * cbrt(cube);
}

// Where repulsion_pressure is given, rest_gap is a mere unit. A sphere of this size then carries
// 2 pi size d0 A s^(nu - 1) / (nu - 1).
static double working_gap(const AffineShape *shape, const AffineParams *p) {
  if (isnan(p->repulsion_pressure))
    return p->rest_gap;
  const double order = p->repulsion_exponent - 1,
               weight = p->density * shape->volume * STANDARD_GRAVITY;
  const double at_rest_gap = 2 * M_PI * shape->size * p->rest_gap * p->repulsion_pressure / order;
  return p->rest_gap * pow(at_rest_gap / weight, 1 / order);
}

void shape_measure(AffineShape *shape, AffineParams *params, Arena *arena) {
  if (params->shape == AFFINE_ELLIPSOID) {
    shape->stretch = vec3_load(params->semi_axes);
  } else if (params->shape == AFFINE_BOX) {
    shape->stretch = vec3_load(params->edges);
    shape->solid = unit_cube(arena);
  } else {
    shape->stretch = params->mesh_scale * vec3(1, 1, 1);
    shape->solid = params->mesh;
  }
  const MeshMoments sphere = {.volume = 4 * M_PI / 3, .second = isotropic(4 * M_PI / 15)};
  const MeshMoments *unit = shape->solid ? &shape->solid->moments : &sphere;
  Vec3 a = shape->stretch;
  shape->volume = a[0] * a[1] * a[2] * unit->volume;
  shape->size = cbrt(shape->volume / sphere.volume);
  shape->second = scaled(a[0] * a[1] * a[2], mul(diagonal(a), scaled_columns(unit->second, a)));

  const double usual_gap = default_gap(shape);
  params->rest_gap = given_or(params->rest_gap, usual_gap);
  params->adhesion_gap = given_or(params->adhesion_gap, usual_gap);
  shape->working_gap = working_gap(shape, params);
}

void shape_create(AffineShape *shape, AffineParams *params, const Powers *powers, double rtol,
                  Arena *arena) {
  shape_measure(shape, params, arena);
  const Vec3 a = shape->stretch;
  shape->tolerance = QUADRATURE_TOLERANCE * rtol;
  if (shape->solid) {
    shape->workspace = facets_workspace(&shape->solid->facets, arena);
    return;
  }
  double aspect = fmax(a[0], fmax(a[1], a[2])) / fmin(a[0], fmin(a[1], a[2]));
  double gap = fmax(shape->working_gap, params->adhesion_pressure > 0 ? params->adhesion_gap : 0);
  ring_rule_choose(&shape->rule, powers, gap / shape->size, STRETCH_ALLOWANCE * aspect,
                   shape->tolerance);
}

void shape_divide(AffineShape *shape, const AffineParams *params, double load, Arena *arena) {
  shape->cells = facets_divide(&shape->solid->facets, &shape->solid->mesh, CELL_SHARE, arena);
  const double at_rest_gap = params->repulsion_pressure * 4 * M_PI * shape->size * shape->size;
  shape->friction_reach = params->rest_gap * pow(at_rest_gap / (NEGLIGIBLE_LOAD * load),
                                                 1.0 / params->repulsion_exponent);
}
