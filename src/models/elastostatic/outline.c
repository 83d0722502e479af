// Describes the body and its regions to the mesher, which fits the cells to them.
#include "models/elastostatic/outline.h"

#include "base/lanes.h"
#include "models/elastostatic/mesh_file.h"

enum { BOUNDARY_CUBES = 64, BOUNDARY_NODES = 900 };

static double run_length(const Drive *drive) {
  return drive_last_time(drive) > 0 ? drive_last_time(drive) : 1;
}

// The value at time 1 of a load in proportion to time that would end at the peak of the drive.
INLINE Vec3 at_time_one(const double given[3], const Drive *drive) {
  Vec3 value = outline_peak(given, drive);
  for (int k = 0; k < 3; k++)
    value[k] /= drive_varies(drive, k) ? run_length(drive) : 1;
  return value;
}

static BodyOutline outline_body(const Scene *scene, size_t body) {
  const ElasticParams *p = scene->bodies.items[body].values;
  return (BodyOutline){p->volume,
                       p->mesh ? &((const MeshFile *)p->mesh)->mesh : NULL,
                       p->mesh_scale,
                       p->young_modulus,
                       p->poisson_ratio,
                       p->density,
                       .position = lanes_all(NAN),
                       .gap = given_or(p->initial_gap, scene->is_given ? NAN : 0),
                       .gravity = at_time_one(p->gravity, p->gravity_drive)};
}

static RegionOutline outline_region(const void *values) {
  const ElasticRegionKeys *keys = values;
  RegionOutline region = {keys->fixed, region_has_material(keys),
                          at_time_one(keys->displacement, keys->displacement_drive),
                          at_time_one(keys->force, keys->force_drive),
                          .pressure = given_or(keys->pressure, 0)};
  for (int k = 0; k < 3; k++)
    region.is_held |= !isnan(keys->displacement[k]);
  if (keys->pressure_drive)
    region.pressure = drive_bounds(keys->pressure_drive).value / run_length(keys->pressure_drive);
  return region;
}

// Boundary elements bend rightly only if their faces are no wider than half the thickness. But
// their cost grows with the cube of the nodes, of which each square of the surface has four.
static double boundary_cell(const double edges[3]) {
  const Vec3 e = vec3_load(edges);
  double cell = fmin(fmin(fmin(e[0], e[1]), e[2]) / 2, cbrt(e[0] * e[1] * e[2] / BOUNDARY_CUBES));
  for (;; cell *= 1.05) {
    const Vec3 counts = lanes_max(e / cell, lanes_all(2));
    if (!(8 * dot(counts, vec3_cycle(counts)) > BOUNDARY_NODES))
      return cell;
  }
}

MeshPlan elastic_mesh_plan(const ElasticParams *p) {
  static const SceneOutliner cells = {true, 216, 2.5, outline_body, outline_region, NULL},
                             faces = {true,         BOUNDARY_CUBES, 2,
                                      outline_body, outline_region, boundary_cell};
  return mesh_plan(&p->scene, 0, p->discretization == BEM ? &faces : &cells);
}
