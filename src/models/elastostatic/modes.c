// Adds and removes rigid motions of the body.
#include "models/elastostatic/modes.h"

void add_rigid_motion(const ElasticBody *body, const RigidMode *motion, size_t ndofs, double *u) {
  for (size_t v = 0; v < ndofs / 3; v++)
    vec_add_at(u, (int)v, rigid_displacement(body, motion, v));
}

const double *without_rigid_motion(const ElasticBody *body, const double *u, Arena *arena) {
  Vec3 centre = {0}, mean = {0}, spin = {0};
  for (size_t v = 0; v < body->nnodes; v++) {
    centre += body_vertex(body, v) / (double)body->nnodes;
    mean += vec3_load(u + 3 * v) / (double)body->nnodes;
  }
  Mat3 inertia = isotropic(0);
  for (size_t v = 0; v < body->nnodes; v++) {
    const Vec3 x = body_vertex(body, v) - centre;
    inertia = add(inertia, sub(isotropic(dot(x, x)), outer(x, x)));
    spin += cross(x, vec3_load(u + 3 * v) - mean);
  }
  const Vec3 turn = apply(inverse(inertia), spin);
  double *rest = ARENA_NEW(arena, double, body->ndofs);
  for (size_t v = 0; v < body->nnodes; v++)
    vec3_store(vec3_load(u + 3 * v) - mean - cross(turn, body_vertex(body, v) - centre),
               rest + 3 * v);
  return rest;
}

void anchor_rigid_modes(const ElasticBody *body, double factor, double *matrix) {
  for (size_t j = 0; j < body->ndofs; j++) {
    const RigidMode motion = rigid_add((RigidMode){0}, factor, dof_wrench(body, j));
    add_rigid_motion(body, &motion, body->ndofs, matrix + j * body->ndofs);
  }
}
