// What a model of finite elements tells of its bodies, so that their meshes can fit the problem.
#pragma once

#include "physics/mesh/volume.h"
#include "physics/scene/scene.h"

typedef struct {
  VolumeShape shape;
  const Mesh *file; // If the shape is a mesh.
  double mesh_scale;
  double young_modulus, poisson_ratio, density;
  double yield_stress; // NaN or 0 if it never yields.
  // The centre is at the origin, unless a component of the position is a number, or the gap under
  // the lowest point is.
  Vec3 position;
  double gap;
  Vec3 rotation, velocity, gravity, force;
  bool refines_file; // Where it lands on a corner or an edge.
} BodyOutline;

// In statics these are the values at time 1, and the velocity is a displacement.
typedef struct {
  bool is_held, has_material;
  Vec3 velocity, force;
  double pressure;
  const Drive *displacement; // It adds to what the velocity gives, in the components that vary.
} RegionOutline;

// A load that may be driven, with each component at its peak.
INLINE Vec3 outline_peak(const double steady[3], const Drive *drive) {
  double value[3] = {steady[0], steady[1], steady[2]};
  drive_peak(drive, value);
  return vec3(given_or(value[0], 0), given_or(value[1], 0), given_or(value[2], 0));
}

typedef struct {
  bool is_static;
  double cubes;            // About so many fill a built-in shape that needs no more.
  double cells_per_radius; // Within a patch of contact.
  BodyOutline (*body)(const Scene *scene, size_t body);
  RegionOutline (*region)(const void *values);
  // Optional: the size of a box's cells, if that does not follow from `cubes`.
  double (*box_cell)(const double edges[3]);
} SceneOutliner;

// Where a built-in shape's centre starts.
INLINE Vec3 outline_center(const BodyOutline *body) {
  const Vec3 up = rotation(body->rotation).row[2], e = vec3_load(body->shape.edges);
  const double depth = body->shape.shape == VOLUME_BOX
                           ? (fabs(up[0]) * e[0] + fabs(up[1]) * e[1] + fabs(up[2]) * e[2]) / 2
                           : body->shape.radius;
  return vec3(given_or(body->position[0], 0), given_or(body->position[1], 0),
              given_or(body->position[2], given_or(body->gap + depth, 0)));
}
