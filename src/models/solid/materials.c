// Combines the material keys of a body and its regions, and gives each cell its material.
#include "models/solid/materials.h"

#include "physics/scene/meshing.h"

// Irwin's length E G / strength^2, as a share of the body's size, if only one of the two is given.
// It is some tenths of a millimetre in glass, ceramics and acrylic.
#define BRITTLE_LENGTH 0.01

static const SolidKeys *keys_of_body(const Scene *scene, size_t body) {
  return &((const SolidParams *)scene->bodies.items[body].values)->material;
}

// NULL unless the region lies on the body.
static const SolidKeys *keys_of_region(const Scene *scene, size_t region, size_t body) {
  const SceneItem *item = &scene->regions.items[region];
  return region_body(scene, item) == body ? &((const SolidRegion *)item->values)->material : NULL;
}

static bool has_strength(const SolidKeys *keys) {
  return keys && !(isnan(keys->tensile_strength) && isnan(keys->fracture_energy) &&
                   isnan(keys->separation_threshold));
}

bool materials_can_break(const Scene *scene, size_t body) {
  bool can_break = has_strength(keys_of_body(scene, body));
  for (size_t r = 0; r < scene->regions.count; r++)
    can_break |= has_strength(keys_of_region(scene, r, body));
  return can_break;
}

// A region's criterion of fracture replaces the body's, whichever that is.
static SolidKeys overlay(SolidKeys keys, const SolidKeys *own) {
  if (has_strength(own))
    keys.separation_threshold = NAN;
  if (!isnan(own->separation_threshold))
    keys.tensile_strength = keys.fracture_energy = NAN;
  for (size_t i = 0; i < sizeof keys.all / sizeof *keys.all; i++)
    keys.all[i] = given_or(own->all[i], keys.all[i]);
  return keys;
}

void materials_complete(SolidKeys *keys, double size) {
  const double per_stress = BRITTLE_LENGTH * size / keys->young_modulus;
  keys->tensile_strength =
      given_or(keys->tensile_strength, sqrt(keys->fracture_energy / per_stress));
  keys->fracture_energy =
      given_or(keys->fracture_energy, per_stress * keys->tensile_strength * keys->tensile_strength);
}

Material materials_law(const SolidKeys *keys) {
  const bool is_kinematic = keys->yield_stress > 0 && keys->kinematic_hardening > 0;
  const bool saturates = keys->yield_stress > 0 && keys->saturation_stress > 0;
  return (Material){keys->young_modulus,
                    keys->poisson_ratio,
                    given_or(keys->yield_stress, INFINITY),
                    keys->hardening,
                    .tensile_strength = given_or(keys->tensile_strength, INFINITY),
                    .kinematic_hardening = is_kinematic ? keys->kinematic_hardening : 0,
                    .kinematic_recovery = is_kinematic ? keys->kinematic_recovery : 0,
                    .saturation_stress = saturates ? keys->saturation_stress : 0,
                    .saturation_rate = saturates ? keys->saturation_rate : 0};
}

// What a region gives and lacks, if one of its own keys of hardening would have no effect.
static const char *unmet_need(const SolidKeys *own, const SolidKeys *keys) {
  const bool hardens =
      !(isnan(own->hardening) && isnan(own->kinematic_hardening) && isnan(own->saturation_stress));
  if (hardens && isnan(keys->yield_stress))
    return "a hardening, but no yield_stress";
  if (solid_keys_lack_rate(keys))
    return "a saturation_stress, but no saturation_rate";
  if (!isnan(own->saturation_rate) && isnan(keys->saturation_stress))
    return "a saturation_rate, but no saturation_stress";
  if (!isnan(own->kinematic_recovery) && isnan(keys->kinematic_hardening))
    return "a kinematic_recovery, but no kinematic_hardening";
  return NULL;
}

static SolidMaterial material_of(const SolidKeys *keys) {
  const Material law = materials_law(keys);
  const double shear = j2_shear_modulus(&law), bulk = j2_bulk_modulus(&law);
  return (SolidMaterial){
      law,
      keys->density,
      given_or(keys->separation_threshold, INFINITY),
      isnan(keys->separation_threshold) ? given_or(keys->fracture_energy, INFINITY) : 0,
      keys->viscosity / shear,
      shear,
      bulk,
      tet10_pointwise_bulk(bulk, shear)};
}

// Each region divides the kinds of cell that there are so far. So the later of two regions applies.
int materials_assign(const Scene *scene, size_t body, const Mesh *placed, double size, Arena *arena,
                     const SolidMaterial **cell_materials, const char **culprit, Error *err) {
  SCOPED Arena scratch = {0};
  const SolidParams *params = scene->bodies.items[body].values;
  SolidKeys *kinds = NULL;
  size_t nkinds = 0, *kind_of = ARENA_NEW(&scratch, size_t, placed->ntetrahedra);
  *ARENA_PUSH(&scratch, kinds, nkinds) = *keys_of_body(scene, body);
  for (size_t r = 0; r < scene->regions.count; r++) {
    const SolidKeys *own = keys_of_region(scene, r, body);
    if (!own || !solid_keys_are_given(own))
      continue;
    const SceneItem *item = &scene->regions.items[r];
    bool *nodes = ARENA_NEW(&scratch, bool, placed->nvertices);
    bool *cells = ARENA_NEW(&scratch, bool, placed->ntetrahedra);
    size_t *successors = ARENA_NEW(&scratch, size_t, nkinds);
    *culprit = item->key;
    if (region_select(item, placed, nodes, err) ||
        meshing_select_material(scene, &params->volume, item, placed, nodes, cells, err))
      return -1;
    for (size_t t = 0; t < placed->ntetrahedra; t++) {
      if (cells[t] && !successors[kind_of[t]]) {
        const SolidKeys keys = overlay(kinds[kind_of[t]], own);
        if (unmet_need(own, &keys))
          return error_set(err, "region '%s' has %s", item->name, unmet_need(own, &keys));
        successors[kind_of[t]] = nkinds;
        *ARENA_PUSH(&scratch, kinds, nkinds) = keys;
      }
      kind_of[t] = cells[t] ? successors[kind_of[t]] : kind_of[t];
    }
  }
  SolidMaterial *materials = ARENA_NEW(arena, SolidMaterial, nkinds);
  for (size_t k = 0; k < nkinds; k++) {
    materials_complete(&kinds[k], size);
    materials[k] = material_of(&kinds[k]);
  }
  for (size_t t = 0; t < placed->ntetrahedra; t++)
    cell_materials[t] = &materials[kind_of[t]];
  return 0;
}
