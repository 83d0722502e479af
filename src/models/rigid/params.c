#include "models/rigid/params.h"

#include "physics/collision/shape.h"

enum { MAX_BODIES = 10000, MAX_BODIES_WITH_EVENTS = 300 };

#define ROW_STRUCT RigidParams

const Param rigid_params[] = {
    {CHOICE(shape), "sphere", "sphere|box|mesh|cylinder|capsule", .doc = "Shape of the body"},
    {REAL(radius), "m", "0.05", POSITIVE, .doc = "Radius of the sphere, cylinder or capsule",
     .used_when = "shape=sphere|cylinder|capsule"},
    {REAL(length), "m", "0.1", POSITIVE,
     .doc = "Length along the body's z, without a capsule's caps",
     .used_when = "shape=cylinder|capsule"},
    {REAL_VECTOR(edges), "m", "0.1", POSITIVE, .doc = "Edges of the box", .used_when = "shape=box"},
    {MEMBER(mesh), PARAM_FILE, SCALAR, "1", .doc = "Closed mesh of the body",
     .used_when = "shape=mesh", .load = shape_load_body, .companion = mesh_companion},
    {CHOICE(support), "plane", "plane|mesh",
     .doc = "Without a scene: the plane z = 0, or the obstacle", .is_shared = true},
    {MEMBER(obstacle), PARAM_FILE, SCALAR, "1", .doc = "Fixed mesh, open or closed",
     FOR_ALL_IF("support=mesh"), .load = shape_load_sheet, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh or obstacle",
     .used_when = "shape=mesh or support=mesh"},

    {REAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density, unless the mass is given",
     .used_when = "no mass"},
    {REAL(mass), "kg", NULL, POSITIVE, .doc = "Mass"},
    {REAL_VECTOR(moment_of_inertia), "kg m2", NULL, POSITIVE,
     .doc = "Moment of inertia about the body's own axis through its centre of mass"},
    {REAL_VECTOR(gravity), "m s-2", "0 0 -9.81", .doc = "Gravity", DRIVEN(gravity, LOAD)},
    {REAL_VECTOR(applied_force), "N", "0",
     .doc = "Force at the centre of mass, in the world's axes", DRIVEN(applied_force, FEEDBACK)},
    {REAL_VECTOR(applied_torque), "N m", "0", .doc = "Torque on the body, in the world's axes",
     DRIVEN(applied_torque, FEEDBACK)},

    {REAL_VECTOR(initial_position), "m", NULL,
     .doc = "Initial centre of mass; by default over the origin"},
    {REAL(initial_gap), "m", NULL,
     .doc = "Initial height of the lowest point; by default the body lies on its support",
     .used_when = "no initial_position_z"},
    {REAL_VECTOR(initial_rotation), "rad", "0", .doc = "Initial rotation vector"},
    {REAL_VECTOR(initial_velocity), "m s-1", "0", .doc = "Initial velocity"},
    {REAL_VECTOR(initial_angular_velocity), "rad s-1", "0", .doc = "Initial angular velocity"},

    {INTEGER(count), "1", "[1, 10000]", .doc = "Number of such bodies, which start on a lattice"},
    {REAL(lattice_x), "1", NULL, "[1, 10000]",
     .doc = "Places of the lattice along x; by default it is nearly a cube"},
    {REAL(lattice_y), "1", NULL, "[1, 10000]", .doc = "Places of the lattice along y"},
    {REAL_VECTOR(spacing), "m", NULL, POSITIVE,
     .doc = "Distance between its places; by default 1.1 times the body's width"},
    {REAL(scatter), "m", NULL, NOT_NEGATIVE,
     .doc = "Greatest random shift from a place along x and y; by default a little, unless the "
            "spacing is given"},
    {INTEGER(scatter_seed), "0", "[0, 2e9]", .doc = "Seed of those shifts"},

    {CHOICE(stepping), "auto", "auto|events|time",
     .doc = "Whether each touch is located as an event, or passed by time steps; with auto, "
            "events while they are affordable",
     .is_shared = true},
    CONTACT_PARAMS(RigidParams),
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT RigidObstacleKeys

const Param rigid_obstacle_keys[] = {
    OBSTACLE_KEYS_LOADING(shape_load_sheet),
    {REAL(young_modulus), "Pa", NULL, POSITIVE,
     .doc = "Young's modulus, for Hertz's stiffness; by default the obstacle is rigid"},
    {REAL(poisson_ratio), "1", "0.3", "(-1, 0.5]", .doc = "Poisson's ratio",
     .used_when = "young_modulus"},
    {REAL(stiffness), "1", NULL, POSITIVE, .doc = "Stiffness K, in place of the bodies' own"},
    {REAL(restitution), "1", NULL, "[0, 1]", .doc = "Coefficient of restitution, likewise"},
    {REAL(static_friction), "1", NULL, NOT_NEGATIVE, .doc = "Static friction, likewise"},
    {REAL(dynamic_friction), "1", NULL, NOT_NEGATIVE, .doc = "Sliding friction, likewise"},
    {REAL(rolling_friction), "1", NULL, NOT_NEGATIVE, .doc = "Rolling friction, likewise"},
    {REAL(spinning_friction), "1", NULL, NOT_NEGATIVE, .doc = "Spinning friction, likewise"},
    {0},
};

static int check_body(const RigidParams *p, const char **culprit, Error *err) {
  *culprit = "initial_gap";
  if (p->support == SUPPORT_PLANE && !p->scene.is_given && p->contact.law == LAW_IMPULSE &&
      isnan(p->initial_position[2]) && p->initial_gap < 0)
    return error_set(err, "initial_gap is negative, but the impulse law allows no overlap");
  const double places[] = {p->lattice_x, p->lattice_y};
  for (int k = 0; k < 2; k++) {
    *culprit = k ? "lattice_y" : "lattice_x";
    if (p->count > 1 && places[k] > floor(places[k]))
      return error_set(err, "%s must be a whole number", *culprit);
  }
  return contact_check(&p->contact, culprit, err);
}

static int check_obstacle(const RigidParams *p, const RigidObstacleKeys *keys, Error *err) {
  const bool has_spring = !isnan(keys->young_modulus) || !isnan(keys->stiffness);
  if (p->contact.law == LAW_USER &&
      (has_spring || !isnan(keys->restitution) || !isnan(keys->static_friction) ||
       !isnan(keys->dynamic_friction)))
    return error_set(err, "the routine gives the whole force, so an obstacle may have only its own "
                          "rolling_friction and spinning_friction");
  if (p->contact.law < LAW_IMPULSE && isnan(keys->stiffness) && !isnan(keys->young_modulus) &&
      p->contact.stiffness_exponent != 1.5)
    return error_set(err, "young_modulus gives Hertz's law, whose stiffness_exponent is 1.5; "
                          "for another exponent, give the stiffness");
  return 0;
}

static int check_scene(const RigidParams *p, const char **culprit, Error *err) {
  const Scene *scene = &p->scene;
  *culprit = "support";
  if (p->support == SUPPORT_MESH)
    return error_set(err, "a scene has only the obstacles that it lists; move the mesh to "
                          "scene.obstacles");
  if (scene->regions.count) {
    *culprit = scene->regions.items[0].key;
    return error_set(err, "a rigid body has no regions");
  }
  for (const SceneItem *item = scene->obstacles.items;
       item && item < scene->obstacles.items + scene->obstacles.count; item++) {
    *culprit = item->key;
    if (check_obstacle(p, item->values, err))
      return error_prefix(err, "obstacle '%s'", item->name);
  }
  return scene_check(scene, culprit, err);
}

int rigid_check(const void *params, const char **culprit, Error *err) {
  const RigidParams *p = params;
  const SceneList *bodies = &p->scene.bodies;
  int count = 0;
  for (const SceneItem *item = bodies->items; item < bodies->items + bodies->count; item++) {
    count += ((const RigidParams *)item->values)->count;
    if (!check_body(item->values, culprit, err))
      continue;
    *culprit = p->scene.is_given ? item->key : *culprit;
    return p->scene.is_given ? error_prefix(err, "body '%s'", item->name) : -1;
  }
  *culprit = bodies->items[bodies->count - 1].key;
  if (count > MAX_BODIES)
    return error_set(err, "the scene has %d bodies, and the limit is %d", count, MAX_BODIES);
  *culprit = "stepping";
  if (p->stepping == STEPPING_EVENTS && count > MAX_BODIES_WITH_EVENTS)
    return error_set(err, "the scene has %d bodies, and events allow %d; take 'stepping: time'",
                     count, MAX_BODIES_WITH_EVENTS);
  return p->scene.is_given ? check_scene(p, culprit, err) : 0;
}
