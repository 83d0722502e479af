// The tables of parameters and keys, and the checks that need no mesh.
#include "models/solid/params.h"

#include "base/rows.h"
#include "models/solid/outputs.h"

#define MAX_POISSON_RATIO 0.49999 // Explicit steps are then 120 times as many as at 0.3.

#define MATERIAL(member) MEMBER_IN(ROW_STRUCT, material, member), PARAM_REAL, SCALAR
#define ROW_STRUCT SolidParams

static int load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  if (scene_load_mesh(content, path, arena, data, err))
    return -1;
  const Mesh *mesh = *data;
  if (!mesh->ntetrahedra)
    return error_set(err, "%s: it has no tetrahedra; mesh its volume, or use model springs", path);
  return volume_check_cells(mesh, path, err) ? -1 : volume_check_seams(mesh, path, err);
}

const Param solid_params[] = {
    VOLUME_PARAMS(SolidParams),
    {MEMBER(mesh), PARAM_FILE, SCALAR, "1", .doc = "Mesh of tetrahedra", .used_when = "shape=mesh",
     .load = load_mesh, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh",
     .used_when = "shape=mesh"},
    {CHOICE(refine_contact), "true", "false|true",
     .doc = "Whether cells are cut where the mesh lands on a corner or an edge",
     .used_when = "shape=mesh"},

    {MATERIAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density"},
    {MATERIAL(young_modulus), "Pa", "1e7", POSITIVE, .doc = "Young's modulus"},
    {MATERIAL(poisson_ratio), "1", "0.3", "(-1, 0.5]", .doc = "Poisson's ratio"},
    {MATERIAL(viscosity), "Pa s", "0", NOT_NEGATIVE,
     .doc = "Shear viscosity; that in bulk is in the ratio of the elastic moduli, up to 10"},
    {MATERIAL(yield_stress), "Pa", NULL, POSITIVE,
     .doc = "Stress at first yield; never if not given"},
    {MATERIAL(hardening), "Pa", "0", NOT_NEGATIVE,
     .doc = "Rise of the flow stress per plastic strain", .used_when = "yield_stress"},
    {MATERIAL(saturation_stress), "Pa", "0", NOT_NEGATIVE, .tells_if_given = true,
     .doc = "Q in Voce's addition Q (1 - exp(-b p)) to the flow stress",
     .used_when = "yield_stress"},
    {MATERIAL(saturation_rate), "1", NULL, NOT_NEGATIVE, .doc = "b in that term",
     .used_when = "saturation_rate"},
    {MATERIAL(kinematic_hardening), "Pa", "0", NOT_NEGATIVE, .tells_if_given = true,
     .doc = "C in the law X' = C ep' - gamma X p' of the back stress", .used_when = "yield_stress"},
    {MATERIAL(kinematic_recovery), "1", "0", NOT_NEGATIVE, .doc = "gamma in that law",
     .used_when = "yield_stress"},
    {MATERIAL(tensile_strength), "Pa", NULL, POSITIVE,
     .doc = "Principal stress that starts a crack; by default from fracture_energy, or else none"},
    {MATERIAL(fracture_energy), "J m-2", NULL, POSITIVE,
     .doc = "Work to open a crack, per area; by default tensile_strength^2 / young_modulus times "
            "1/100 of the body's size"},
    {MATERIAL(separation_threshold), "N", NULL, POSITIVE,
     .doc = "In place of those, the eigenvalue of the separation tensor that splits a node"},

    STAGE_PARAMS("impulse"),
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT SolidRegion
static const Param region_keys[] = {
    STAGE_REGION_KEYS("Total force, spread evenly"),
    {REAL(pressure), "Pa", "0", .doc = "Pressure on its triangles, which turns with them",
     DRIVEN(pressure, LOAD)},
    {MATERIAL(density), "kg m-3", NULL, POSITIVE, .doc = "Density of its cells"},
    {MATERIAL(young_modulus), "Pa", NULL, POSITIVE, .doc = "Young's modulus of its cells"},
    {MATERIAL(poisson_ratio), "1", NULL, "(-1, 0.5]", .doc = "Poisson's ratio of its cells"},
    {MATERIAL(viscosity), "Pa s", NULL, NOT_NEGATIVE, .doc = "Shear viscosity of its cells"},
    {MATERIAL(yield_stress), "Pa", NULL, POSITIVE, .doc = "Stress at which its cells first yield"},
    {MATERIAL(hardening), "Pa", NULL, NOT_NEGATIVE, .doc = "Hardening of its cells"},
    {MATERIAL(saturation_stress), "Pa", NULL, NOT_NEGATIVE, .doc = "Voce's Q of its cells"},
    {MATERIAL(saturation_rate), "1", NULL, NOT_NEGATIVE, .doc = "Voce's b of its cells"},
    {MATERIAL(kinematic_hardening), "Pa", NULL, NOT_NEGATIVE,
     .doc = "Kinematic modulus C of its cells"},
    {MATERIAL(kinematic_recovery), "1", NULL, NOT_NEGATIVE, .doc = "Recovery gamma of its cells"},
    {MATERIAL(separation_threshold), "N", NULL, POSITIVE,
     .doc = "Separation threshold of its cells"},
    {MATERIAL(tensile_strength), "Pa", NULL, POSITIVE, .doc = "Tensile strength of its cells"},
    {MATERIAL(fracture_energy), "J m-2", NULL, POSITIVE, .doc = "Fracture energy of its cells"},
    {0},
};

const SceneForm solid_scene = {offsetof(StageParams, scene),
                               stage_obstacle_keys,
                               region_keys,
                               sizeof(ObstacleKeys),
                               sizeof(SolidRegion),
                               {[ITEM_BODY] = {solid_item_signals, SOLID_ITEM_VALUES},
                                [ITEM_OBSTACLE] = {obstacle_signals, ITEM_VALUES},
                                [ITEM_REGION] = {solid_item_signals, SOLID_ITEM_VALUES}},
                               .has_elements = true};

bool solid_keys_are_given(const SolidKeys *keys) {
  for (size_t i = 0; i < sizeof keys->all / sizeof *keys->all; i++)
    if (!isnan(keys->all[i]))
      return true;
  return false;
}

bool solid_keys_lack_rate(const SolidKeys *keys) {
  return !isnan(keys->yield_stress) && keys->saturation_stress > 0 && isnan(keys->saturation_rate);
}

static int check_material(const SolidKeys *keys, const char **culprit, Error *err) {
  *culprit = "poisson_ratio";
  if (keys->poisson_ratio > MAX_POISSON_RATIO)
    return error_set(err, "poisson_ratio may be %g at most; rubber has about 0.4995",
                     MAX_POISSON_RATIO);
  *culprit = "separation_threshold";
  if (!isnan(keys->separation_threshold) && !isnan(keys->tensile_strength))
    return error_set(err, "give separation_threshold or tensile_strength, not both");
  if (!isnan(keys->separation_threshold) && !isnan(keys->fracture_energy))
    return error_set(err, "give separation_threshold or fracture_energy, not both");
  return 0;
}

static int check_body(const SolidParams *p, const char **culprit, Error *err) {
  if (check_material(&p->material, culprit, err))
    return -1;
  *culprit = "saturation_stress";
  if (solid_keys_lack_rate(&p->material))
    return error_set(err, "saturation_stress needs a saturation_rate");
  return p->volume.shape == VOLUME_MESH ? 0 : volume_check(&p->volume, culprit, err);
}

int solid_check(const void *params, const char **culprit, Error *err) {
  const StageParams *p = params;
  for (size_t b = 0; b < p->scene.bodies.count; b++) {
    const SceneItem *body = &p->scene.bodies.items[b];
    if (!check_body(body->values, culprit, err))
      continue;
    if (!p->scene.is_given)
      return -1;
    *culprit = body->key;
    return error_prefix(err, "body '%s'", body->name);
  }
  for (size_t r = 0; r < p->scene.regions.count; r++) {
    const SceneItem *region = &p->scene.regions.items[r];
    if (!check_material(&((const SolidRegion *)region->values)->material, culprit, err))
      continue;
    *culprit = region->key;
    return error_prefix(err, "region '%s'", region->name);
  }
  return stage_check(p, culprit, err);
}
