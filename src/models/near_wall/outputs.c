#include "models/near_wall/outputs.h"

#include "base/rows.h"
#include "models/near_wall/dynamics.h"

enum { FRAME_RINGS = 9 };

#define ROW_STRUCT NearWallSignals

const Signal near_wall_signals[] = {
    {SIGNAL(position), VECTOR, "m", "Position of the centre", .needs = 0},
    {SIGNAL(velocity), VECTOR, "m s-1", "Velocity of the centre", .needs = 0},
    {SIGNAL(angular_velocity), VECTOR, "rad s-1", "Angular velocity", .needs = 0},
    {SIGNAL(rotation), MATRIX, "1", "Rotation from the sphere's axes to the world's",
     .needs = NEEDS_ROTATION, .is_free = true},
    {SIGNAL(gap), SCALAR, "m", "Gap to the nearest wall", .has_kinks = true},
    {SIGNAL(gap_distance), SCALAR, "1", "Distance from the centre to that wall, in radii",
     .has_kinks = true},
    {SIGNAL(force), VECTOR, "N", "Contact force on the sphere", .needs = 0},
    {SIGNAL(surface_force), VECTOR, "N", "Van der Waals and double-layer force", .needs = 0},
    {SIGNAL(kinetic_energy), SCALAR, "J", "Kinetic energy of the sphere", .needs = 0},
    {SIGNAL(wall_correction_perp), SCALAR, "1", "Drag factor Xt, normal to the wall", .needs = 0},
    {SIGNAL(wall_correction_par), SCALAR, "1", "Drag factor Yt, along the wall",
     .needs = NEEDS_PLANE},
    {SIGNAL(wall_correction_twist), SCALAR, "1", "Drag factor Xr, of spin about the normal",
     .needs = 0},
    {SIGNAL(wall_correction_roll), SCALAR, "1", "Drag factor Yr, of rolling spin",
     .needs = NEEDS_PLANE},
    {SIGNAL(wall_coupling), SCALAR, "1", "Coupling Yc of rolling to sliding", .needs = NEEDS_PLANE},
    {0},
};

// A landing is found just past the solid wall, within the solver's noise.
static double shown_gap(const StokesSphere *sphere, double gap) {
  return fmax(gap, sphere->least_gap);
}

INLINE Vec3 centre(const StokesSphere *sphere, const double *y, double gap) {
  const NearWallParams *p = &sphere->params;
  Vec3 position = vec3_load(p->initial_position) + vec3_load(y + Y_SHIFT);
  position[sphere->kind.axis] =
      p->wall_position - p->wall_side * (p->radius + shown_gap(sphere, gap));
  return position;
}

Objection near_wall_observe(void *self, double t, const double *y, UNUSED const double *integrals,
                            unsigned needs, double *signals) {
  StokesSphere *sphere = self;
  if (needs & NEEDS_PLANE && sphere->params.channel == CHANNEL_TUBE)
    return "a tube has no drag factors across its axis; store wall_correction_perp, along it";
  const SphereMotion *m = sphere_look(sphere, t, y);
  NearWallSignals *out = (NearWallSignals *)signals;
  vec3_store(centre(sphere, y, m->gaps.gap[0]), out->position);
  vec3_store(m->velocity, out->velocity);
  vec3_store(m->spin, out->angular_velocity);
  if (needs & NEEDS_ROTATION) {
    Mat3 turned;
    sphere_rotation(sphere, y, &turned);
    mat3_store(turned, out->rotation);
  }
  out->gap = shown_gap(sphere, fmin(m->gaps.gap[0], m->gaps.gap[1]));
  out->gap_distance = fabs(1 + out->gap / sphere->params.radius);
  vec3_store(m->contact_force * sphere->normal, out->force);
  vec3_store(m->surface_force * sphere->normal, out->surface_force);
  out->kinetic_energy = (sphere->mass * dot(m->velocity, m->velocity) +
                         sphere->moment_of_inertia * dot(m->spin, m->spin)) /
                        2;
  out->wall_correction_perp = m->resistance.Xt;
  out->wall_correction_par = m->resistance.Yt;
  out->wall_correction_twist = m->resistance.Xr;
  out->wall_correction_roll = m->resistance.Yr;
  out->wall_coupling = m->resistance.Yc;
  return NULL;
}

Frame near_wall_frame(void *self, Arena *arena) {
  StokesSphere *sphere = self;
  sphere->drawn = mesh_unit_sphere(FRAME_RINGS, arena);
  return (Frame){sphere->drawn.nvertices, sphere->drawn.ntriangles,
                 (const int(*)[3])sphere->drawn.triangles};
}

void near_wall_place_nodes(void *self, UNUSED double t, const double *y, double *positions) {
  const StokesSphere *sphere = self;
  const NearWallParams *p = &sphere->params;
  const Vec3 c = centre(sphere, y, sphere_gaps(sphere, y).gap[0]);
  Mat3 turned;
  sphere_rotation(sphere, y, &turned);
  const Mat3 map = scaled(p->radius, turned);
  for (size_t v = 0; v < sphere->drawn.nvertices; v++)
    vec3_store(c + apply(map, vec3_load(sphere->drawn.vertices[v])), positions + 3 * v);
}
