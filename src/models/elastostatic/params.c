#include "models/elastostatic/params.h"

#include "models/elastostatic/body.h"

#define AT(member) #member, offsetof(ElasticParams, member)
#define REAL(member) AT(member), PARAM_REAL, SCALAR
#define REGION(member) #member, offsetof(RegionKeys, member)
#define SWITCH PARAM_CHOICE, SCALAR, "1", "false", "false|true"
#define POSITIVE "(0, inf)"
#define BUILT_IN "shape=box|sphere|hollow_sphere"

const Param elastic_params[] = {
    {AT(discretization), PARAM_CHOICE, SCALAR, "1", "fem", "fem|condensed|bem",
     .doc = "Tetrahedra, the same condensed onto the surface, or boundary elements"},
    {AT(shape), PARAM_CHOICE, SCALAR, "1", "box", "box|sphere|hollow_sphere|mesh",
     .doc = "Shape of the body"},
    {AT(edges), PARAM_REAL, VECTOR, "m", "0.1", POSITIVE, .doc = "Edges of the box",
     .used_when = "shape=box"},
    {REAL(radius), "m", "0.05", POSITIVE, .doc = "Outer radius",
     .used_when = "shape=sphere|hollow_sphere"},
    {REAL(inner_radius), "m", "0.025", POSITIVE, .doc = "Radius of the cavity",
     .used_when = "shape=hollow_sphere"},
    {AT(resolution), PARAM_INTEGER, SCALAR, "1", "8", "[2, 1000]",
     .doc = "Cells along the longest edge, or a quarter of the equator", .used_when = BUILT_IN},
    {AT(focus), PARAM_REAL, VECTOR, "m", "0",
     .doc = "Point, from the body's centre, towards which cells shrink", .used_when = BUILT_IN},
    {REAL(focus_radius), "m", "0", "[0, inf)",
     .doc = "Radius of the ball of smallest cells about the focus; 0: no focus",
     .used_when = BUILT_IN},
    {AT(mesh), PARAM_FILE, SCALAR, "1", .doc = "Mesh of tetrahedra, or for bem a closed surface",
     .used_when = "shape=mesh", .load = mesh_file_load, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh",
     .used_when = "shape=mesh"},
    {REAL(initial_gap), "m", NULL,
     .doc = "Height of the lowest point; by default 0, but in a scene that of the mesh"},

    {REAL(young_modulus), "Pa", "200e9", POSITIVE, .doc = "Young's modulus"},
    {REAL(poisson_ratio), "1", "0.3", "(-1, 0.5]", .doc = "Poisson's ratio"},
    {REAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density"},
    {AT(gravity), PARAM_REAL, VECTOR, "m s-2", "0 0 -9.81", .doc = "Gravity at time 1",
     .is_shared = true},
    {0},
};

static const Param region_keys[] = {
    SELECTOR_KEYS(RegionKeys),
    {REGION(fixed), SWITCH, .doc = "Holds all three components"},
    {REGION(displacement), PARAM_REAL, VECTOR, "m",
     .doc = "Displacement at time 1 of the components that it holds"},
    {REGION(displacement_gradient), PARAM_REAL, MATRIX, "1",
     .doc = "Times the position, adds to that displacement; entries not given are 0"},
    {REGION(pressure), PARAM_REAL, SCALAR, "Pa", "0", .doc = "Pressure at time 1"},
    {REGION(force), PARAM_REAL, VECTOR, "N", "0", .doc = "Total force at time 1, spread evenly"},
    {REGION(measured), SWITCH,
     .doc = "The displacement and reaction force are those of such regions"},
    {0},
};

static const Param obstacle_keys[] = {
    OBSTACLE_KEYS,
    {"measured", offsetof(ElasticObstacle, measured), SWITCH,
     .doc = "The force, area and pressure of contact are those of such obstacles"},
    {0},
};

const SceneForm elastic_scene = {offsetof(ElasticParams, scene), obstacle_keys, region_keys,
                                 sizeof(ElasticObstacle), sizeof(RegionKeys)};

static int check_shape(const ElasticParams *p, const char **culprit, Error *err) {
  const MeshFile *file = p->mesh;
  VolumeShape shape = {p->shape, .radius = p->radius, p->inner_radius,
                       .focus_radius = p->focus_radius};
  memcpy(shape.edges, p->edges, sizeof shape.edges);
  if (p->shape != SHAPE_MESH && volume_check(&shape, culprit, err))
    return -1;
  *culprit = "mesh";
  if (p->shape == SHAPE_MESH && p->discretization != BEM && !file->mesh.ntetrahedra)
    return error_set(err,
                     "the mesh has no tetrahedra; use discretization: bem, or mesh its volume");
  return 0;
}

static int check_poisson_ratio(const ElasticParams *p, Error *err) {
  const bool has_cavity = body_has_cavity(p);
  if (p->discretization != BEM && p->poisson_ratio > 0.49)
    return error_set(err, "linear tetrahedra lock at a poisson_ratio above 0.49%s",
                     has_cavity ? "" : "; discretization: bem takes up to 0.499");
  if (has_cavity && p->poisson_ratio > 0.49)
    return error_set(err, "round a cavity, boundary elements fail at a poisson_ratio above 0.49");
  if (p->poisson_ratio > 0.499)
    return error_set(err, "boundary elements lose the pressure at a poisson_ratio above 0.499");
  return 0;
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
  *culprit = "poisson_ratio";
  return check_poisson_ratio(body_params(params), err);
}
