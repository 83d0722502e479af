// Describes the bodies and regions to the mesher, which fits the cells to them.
#include "models/solid/outline.h"

#include "models/solid/materials.h"

#define DENT_STRAIN 0.02 // Tabor's typical strain, 0.2 a / R, under a contact with a / R = 0.1.

// The stress that sets the size of a dent. Saturating laws may multiply it within that strain.
static double denting_stress(const SolidKeys *keys) {
  const Material m = materials_law(keys);
  return keys->yield_stress + material_saturation(&m, DENT_STRAIN) +
         material_back_stress(&m, DENT_STRAIN);
}

static BodyOutline outline_body(const Scene *scene, size_t body) {
  const SolidParams *p = scene->bodies.items[body].values;
  const StageParams *common = &p->common;
  return (BodyOutline){p->volume,
                       p->mesh,
                       p->mesh_scale,
                       p->material.young_modulus,
                       p->material.poisson_ratio,
                       p->material.density,
                       denting_stress(&p->material),
                       vec3_load(common->initial_position),
                       given_or(common->initial_gap, scene->is_given ? NAN : 0),
                       vec3_load(common->initial_rotation),
                       vec3_load(common->initial_velocity),
                       outline_peak(common->gravity, common->gravity_drive),
                       outline_peak(common->applied_force, common->applied_force_drive),
                       p->refine_contact};
}

static RegionOutline outline_region(const void *values) {
  const SolidRegion *keys = values;
  const StageRegion *common = &keys->common;
  RegionOutline region = {common->fixed || common->path || common->displacement_drive,
                          solid_keys_are_given(&keys->material),
                          .force = outline_peak(common->force, common->force_drive),
                          .pressure = keys->pressure, .displacement = common->displacement_drive};
  drive_peak(keys->pressure_drive, &region.pressure);
  for (int k = 0; k < 3; k++) {
    region.is_held |= !isnan(common->velocity[k]) || !isnan(common->displacement_amplitude[k]);
    region.velocity[k] = given_or(common->velocity[k], 0);
  }
  return region;
}

// Cracks run between cells, so a body that may break needs more than its stresses alone would.
int solid_create_mesh(const Scene *scene, size_t body, Arena *arena, Mesh *mesh, Error *err) {
  const SceneOutliner outliner = {false, materials_can_break(scene, body) ? 216 : 64, 1.5,
                                  outline_body, .region = outline_region};
  const MeshPlan plan = mesh_plan(scene, body, &outliner);
  return mesh_plan_build(&plan, arena, mesh, err);
}
