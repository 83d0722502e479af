#include "models/rigid/body.h"

static CollisionShape shape_of(const RigidParams *p, Arena *arena) {
  switch (p->shape) {
  case RIGID_BOX:
    return shape_box(p->edges, arena);
  case RIGID_CYLINDER:
    return shape_cylinder(p->radius, p->length);
  case RIGID_CAPSULE:
    return shape_capsule(p->radius, p->length, arena);
  case RIGID_MESH: {
    CollisionShape shape = shape_mesh(p->mesh, p->mesh_scale, p->contact.law == LAW_IMPULSE, arena);
    const Vec3 up = rotation(vec3_load(p->initial_rotation)).row[2];
    shape_level_base(&shape, &up);
    return shape;
  }
  default:
    return shape_sphere(p->radius);
  }
}

// Given moments are principal ones, so they replace a mesh's products of inertia too.
static void set_inertia(BodyKind *kind) {
  RigidParams *p = &kind->params;
  kind->mass = p->mass = given_or(p->mass, p->density * kind->shape.volume);
  const Mat3 uniform = scaled(kind->mass, kind->shape.gyration);
  double *moments = p->moment_of_inertia;
  const bool is_given = !isnan(moments[0]) || !isnan(moments[1]) || !isnan(moments[2]);
  for (int i = 0; i < 3; i++)
    moments[i] = given_or(moments[i], uniform.row[i][i]);
  kind->inertia = is_given ? diagonal(vec3_load(moments)) : uniform;
  kind->inverse_inertia = inverse(kind->inertia);
  const Mat3 rest = sub(kind->inertia, isotropic(moments[0]));
  kind->is_isotropic = ddot(rest, rest) == 0;
  kind->is_uniform_sphere = kind->is_isotropic && p->shape == RIGID_SPHERE;
}

void body_kind_create(BodyKind *kind, const SceneItem *item, Arena *arena) {
  kind->item = item;
  kind->params = *(const RigidParams *)item->values;
  const RigidParams *p = &kind->params;
  kind->shape = shape_of(p, arena);
  kind->swing = kind->shape.size - (p->shape == RIGID_CYLINDER ? 0 : kind->shape.radius);
  set_inertia(kind);
  kind->is_driven = p->gravity_drive || p->applied_force_drive || p->applied_torque_drive;
  kind->load = (FreeLoad){vec3_load(p->gravity) + vec3_load(p->applied_force) / kind->mass,
                          vec3_load(p->applied_torque)};
  kind->most_pull = norm(kind->load.acceleration) + drive_bounds(p->gravity_drive).change +
                    drive_bounds(p->applied_force_drive).change / kind->mass;
  kind->has_height = isnan(p->initial_position[2]) && !isnan(p->initial_gap);
}

void body_sense(const BodyMotion *motion, DriveState *state) {
  vec3_store(place_of(motion), state->position);
  vec3_store(motion->velocity, state->velocity);
  mat3_store(motion->rotation, state->rotation);
  vec3_store(motion->spin, state->angular_velocity);
}

void body_find_load(const BodyKind *kind, double t, const BodyMotion *motion, FreeLoad *load) {
  const RigidParams *p = &kind->params;
  double gravity[3], force[3], torque[3];
  memcpy(gravity, p->gravity, sizeof gravity);
  memcpy(force, p->applied_force, sizeof force);
  memcpy(torque, p->applied_torque, sizeof torque);
  DriveState state;
  body_sense(motion, &state);
  drive_value(p->gravity_drive, t, NULL, gravity);
  (p->count > 1 ? drive_value_unheld : drive_value)(p->applied_force_drive, t, &state, force);
  (p->count > 1 ? drive_value_unheld : drive_value)(p->applied_torque_drive, t, &state, torque);
  *load = (FreeLoad){vec3_load(gravity) + vec3_load(force) / kind->mass, vec3_load(torque)};
}
