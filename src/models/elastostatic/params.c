// The tables of parameters and keys, and the checks that need no mesh.
#include "models/elastostatic/params.h"

#include "base/rows.h"
#include "models/elastostatic/outputs.h"

#define ROW_STRUCT ElasticParams
#define SWITCH PARAM_CHOICE, SCALAR, "1", "false", "false|true"

const Param elastic_params[] = {
    {CHOICE(discretization), "fem", "fem|condensed|bem",
     .doc = "Tetrahedra, the same condensed onto the surface, or boundary elements"},
    VOLUME_PARAMS(ElasticParams),
    {MEMBER(mesh), PARAM_FILE, SCALAR, "1",
     .doc = "Mesh of tetrahedra, or for bem a closed surface", .used_when = "shape=mesh",
     .load = mesh_file_load, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh",
     .used_when = "shape=mesh"},
    {REAL(initial_gap), "m", NULL,
     .doc = "Height of the lowest point; by default 0, but in a scene that of the mesh"},

    {REAL(young_modulus), "Pa", "200e9", POSITIVE, .doc = "Young's modulus"},
    {REAL(poisson_ratio), "1", "0.3", "(-1, 0.5]", .doc = "Poisson's ratio"},
    {REAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density"},
    {REAL_VECTOR(gravity), "m s-2", "0 0 -9.81", .doc = "Gravity at time 1", .is_shared = true,
     DRIVEN(gravity, LOAD)},
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT ElasticRegionKeys
static const Param region_keys[] = {
    SELECTOR_KEYS(ElasticRegionKeys),
    {MEMBER(fixed), SWITCH, .doc = "Holds all three components"},
    {REAL_VECTOR(displacement), "m",
     .doc = "Displacement at time 1 of the components that it holds", DRIVEN(displacement, LOAD)},
    {REAL_MATRIX(displacement_gradient), "1",
     .doc = "Times the position, adds to that displacement; entries not given are 0",
     DRIVEN(displacement_gradient, LOAD)},
    {REAL(pressure), "Pa", .doc = "Pressure at time 1", DRIVEN(pressure, LOAD)},
    {REAL_VECTOR(force), "N", .doc = "Total force at time 1, spread evenly", DRIVEN(force, LOAD)},
    {REAL(young_modulus), "Pa", NULL, POSITIVE, .doc = "Young's modulus of its cells"},
    {REAL(poisson_ratio), "1", NULL, "(-1, 0.5]", .doc = "Poisson's ratio of its cells"},
    {REAL(density), "kg m-3", NULL, POSITIVE, .doc = "Density of its cells"},
    {MEMBER(measured), SWITCH,
     .doc = "The displacement and reaction force are those of such regions"},
    {0},
};

static const Param obstacle_keys[] = {
    OBSTACLE_KEYS,
    {MEMBER_OF(ElasticObstacle, measured), SWITCH,
     .doc = "The force, area and pressure of contact are those of such obstacles"},
    {0},
};

const SceneForm elastic_scene = {
    offsetof(ElasticParams, scene),
    obstacle_keys,
    region_keys,
    sizeof(ElasticObstacle),
    sizeof(ElasticRegionKeys),
    {[ITEM_BODY] = {elastic_signals, sizeof(ElasticSignals) / sizeof(double)},
     [ITEM_OBSTACLE] = {elastic_obstacle_signals, sizeof(ContactSignals) / sizeof(double)},
     [ITEM_REGION] = {elastic_region_signals, sizeof(ElasticRegionSignals) / sizeof(double)}},
    .has_elements = true};

static int check_shape(const ElasticParams *p, const char **culprit, Error *err) {
  const MeshFile *file = p->mesh;
  if (p->volume.shape != VOLUME_MESH && volume_check(&p->volume, culprit, err))
    return -1;
  *culprit = "mesh";
  if (p->volume.shape == VOLUME_MESH && p->discretization != BEM && !file->mesh.ntetrahedra)
    return error_set(err,
                     "the mesh has no tetrahedra; use discretization: bem, or mesh its volume");
  return 0;
}

static int check_poisson_ratio(const ElasticParams *p, double nu, Error *err) {
  if (nu > 0.499999)
    return error_set(err, "poisson_ratio may be 0.499999 at most; rubber has about 0.4995");
  if (p->discretization == BEM && nu > 0.49 && body_has_cavity(p))
    return error_set(err, "round a cavity, boundary elements fail at a poisson_ratio above 0.49; "
                          "use discretization: fem");
  if (p->discretization == BEM && nu > 0.4999)
    return error_set(err, "boundary elements lose the pressure at a poisson_ratio above 0.4999; "
                          "use discretization: fem");
  return 0;
}

static int check_region(const ElasticParams *p, const SceneItem *region, Error *err) {
  const ElasticRegionKeys *keys = region->values;
  if (p->discretization == BEM && region_has_material(keys))
    return error_set(err, "boundary elements take one material; use discretization: fem");
  return check_poisson_ratio(p, keys->poisson_ratio, err);
}

int elastic_check(const void *params, const char **culprit, Error *err) {
  const Scene *scene = &((const ElasticParams *)params)->scene;
  if (scene->bodies.count > 1) {
    *culprit = scene->bodies.items[1].key;
    return error_set(err, "elastostatic takes one body; the others may be rigid obstacles");
  }
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const SceneItem *item = &scene->obstacles.items[i];
    *culprit = item->key;
    if (((const ObstacleKeys *)item->values)->shape == OBSTACLE_MESH)
      return error_set(err, "obstacle '%s': elastostatic takes planes and spheres only",
                       item->name);
  }
  if (scene_check(scene, culprit, err) || check_shape(body_params(params), culprit, err))
    return -1;
  for (const SceneItem *region = scene->regions.items;
       region < scene->regions.items + scene->regions.count; region++) {
    *culprit = region->key;
    if (check_region(body_params(params), region, err))
      return error_prefix(err, "region '%s'", region->name);
  }
  *culprit = "poisson_ratio";
  return check_poisson_ratio(body_params(params), body_params(params)->poisson_ratio, err);
}
