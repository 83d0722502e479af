// What the scenes of all mesh models share: the keys of obstacles, and regions of nodes.
//
// A model takes scenes by putting a Scene in its parameters and declaring a SceneForm. It mounts
// the rows below in its own tables, and adds what else it needs:
//
//   typedef struct { Selector selector; int fixed; } Region;
//   static const Param region_keys[] = {SELECTOR_KEYS(Region), {"fixed", ...}, {0}};
//   static const Param obstacle_keys[] = {OBSTACLE_KEYS, {0}};
//   static const SceneForm form = {offsetof(Params, scene), obstacle_keys, region_keys,
//                                  sizeof(ObstacleKeys), .region_size = sizeof(Region)};
//
// `check`, `inspect` and `create` then find the case's values in params->scene, to be read only.
// Those of a body are a `const Params *`: the parameters, with the body's own in their place. Rows
// with `is_shared` cannot be a body's own. A number without a default is NaN if it is not given.
// To point at an item in the study, give its `key` as the culprit.
#pragma once

#include "base/drive/drive.h"
#include "base/rows.h"
#include "physics/mesh/mesh.h"

enum { OBSTACLE_PLANE, OBSTACLE_SPHERE, OBSTACLE_MESH };

// A model with more keys makes this the first member of its own struct.
typedef struct {
  int shape;
  double center[3], normal[3], radius, velocity[3];
  const void *mesh; // a Mesh
  double mesh_scale;
  const Drive *center_drive;
} ObstacleKeys;

// The motion of an obstacle's `center`, with its steady `velocity` added. Obstacles do not turn.
typedef struct {
  double center[3], velocity[3], acceleration[3];
} ObstacleMotion;

ObstacleMotion obstacle_motion(const ObstacleKeys *keys, double t);
// Bounds on its travel from where it was at `from`, on its speed and on its acceleration.
DriveBounds obstacle_bounds(const ObstacleKeys *keys, double from, double to);
bool obstacle_moves(const ObstacleKeys *keys);

// The nodes of one body that meet all the conditions that are given.
typedef struct {
  const char *body, *group;
  double box[2][3], near[3], within;
} Selector;

// Loads a Mesh, for the row of a file. The row's companion is mesh_companion.
int scene_load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err);

// Checks the obstacles and the selectors, which must be the first member of a region's values.
int scene_check(const Scene *scene, const char **culprit, Error *err);

// The index of the body that a region lies on, in a scene that has passed the check.
size_t region_body(const Scene *scene, const SceneItem *region);

// Sets a flag for each vertex of that body's mesh, which must stand where it starts. Fails if the
// mesh has no such group, or if nothing is selected.
int region_select(const SceneItem *region, const Mesh *mesh, bool *selected, Error *err);

// Sets a flag for each triangle of the region, given its vertices. Fails if its group has faces
// inside the body.
int region_select_triangles(const SceneItem *region, const Mesh *mesh, const bool *vertices,
                            bool *selected, Error *err);

// Sets a flag for each tetrahedron of the region, given its vertices. Fails if it has none.
int region_select_tetrahedra(const SceneItem *region, const Mesh *mesh, const bool *vertices,
                             bool *selected, Error *err);

// Fails if the region reaches into a tetrahedron that is not among those selected for it.
int region_check_bounds(const SceneItem *region, const Mesh *mesh, const bool *selected,
                        Error *err);

// clang-format off
// A model may load an obstacle's mesh in its own way, as long as the result starts with a Mesh.
#define OBSTACLE_KEYS OBSTACLE_KEYS_LOADING(scene_load_mesh)
#define OBSTACLE_KEYS_LOADING(load_mesh) \
  {MEMBER_OF(ObstacleKeys, shape), PARAM_CHOICE, SCALAR, "1", "plane", "plane|sphere|mesh", \
   .doc = "Shape of the obstacle"}, \
  {MEMBER_OF(ObstacleKeys, center), PARAM_REAL, VECTOR, "m", "0", \
   .doc = "A point of the plane, the sphere's centre, or where the mesh's origin goes", \
   DRIVEN_OF(ObstacleKeys, center, MOTION)}, \
  {MEMBER_OF(ObstacleKeys, normal), PARAM_REAL, VECTOR, "1", "0 0 1", \
   .doc = "Direction out of the plane", .used_when = "shape=plane"}, \
  {MEMBER_OF(ObstacleKeys, radius), PARAM_REAL, SCALAR, "m", "0.05", "(0, inf)", \
   .doc = "Radius of the sphere", .used_when = "shape=sphere"}, \
  {MEMBER_OF(ObstacleKeys, mesh), PARAM_FILE, SCALAR, "1", .doc = "Mesh, open or closed", \
   .used_when = "shape=mesh", .load = (load_mesh), .companion = mesh_companion}, \
  {MEMBER_OF(ObstacleKeys, mesh_scale), PARAM_REAL, SCALAR, "1", "1", "(0, inf)", \
   .doc = "Metres per unit of the mesh", .used_when = "shape=mesh"}, \
  {MEMBER_OF(ObstacleKeys, velocity), PARAM_REAL, VECTOR, "m s-1", "0", .doc = "Steady velocity"}

#define SELECTOR_KEYS(T) \
  {MEMBER_IN(T, selector, body), PARAM_NAME, SCALAR, "1", \
   .doc = "Its body, if there are several"}, \
  {MEMBER_IN(T, selector, group), PARAM_NAME, SCALAR, "1", \
   .doc = "Nodes of a physical group of Gmsh, or of a side of a built-in shape"}, \
  {MEMBER_IN(T, selector, box), PARAM_REAL, CORNERS, "m", \
   .doc = "Nodes that start between two corners"}, \
  {MEMBER_IN(T, selector, near), PARAM_REAL, VECTOR, "m", \
   .doc = "The node that starts nearest to this"}, \
  {MEMBER_IN(T, selector, within), PARAM_REAL, SCALAR, "m", NULL, "[0, inf)", \
   .doc = "Instead all nodes within this distance of the point 'near'"}
// clang-format on
