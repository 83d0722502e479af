#include "models/near_wall/outputs.h"

#include "models/near_wall/dynamics.h"

enum { NEEDS_PLANE = 2 };
enum { FRAME_RINGS = 9 };

#define AT(member) #member, offsetof(NearWallSignals, member) / sizeof(double)

const Signal near_wall_signals[] = {
    {AT(position), VECTOR, "m", "Position of the centre", .needs = 0},
    {AT(velocity), VECTOR, "m s-1", "Velocity of the centre", .needs = 0},
    {AT(angular_velocity), VECTOR, "rad s-1", "Angular velocity", .needs = 0},
    {AT(gap), SCALAR, "m", "Gap to the nearest wall", .has_kinks = true},
    {AT(gap_distance), SCALAR, "1", "Distance from the centre to that wall, in radii",
     .has_kinks = true},
    {AT(force), VECTOR, "N", "Penalty force on the sphere", .needs = 0},
    {AT(surface_force), VECTOR, "N", "Van der Waals and double-layer force", .needs = 0},
    {AT(kinetic_energy), SCALAR, "J", "Kinetic energy of the sphere", .needs = 0},
    {AT(wall_correction_perp), SCALAR, "1", "Drag factor Xt, normal to the wall", .needs = 0},
    {AT(wall_correction_par), SCALAR, "1", "Drag factor Yt, along the wall", .needs = NEEDS_PLANE},
    {AT(wall_correction_twist), SCALAR, "1", "Drag factor Xr, of spin about the normal",
     .needs = 0},
    {AT(wall_correction_roll), SCALAR, "1", "Drag factor Yr, of rolling spin",
     .needs = NEEDS_PLANE},
    {AT(wall_coupling), SCALAR, "1", "Coupling Yc of rolling to sliding", .needs = NEEDS_PLANE},
    {0},
};

INLINE Vec3 centre(const Sphere *sphere, const double *y) {
  const NearWallParams *p = &sphere->params;
  Vec3 position = vec3_load(p->initial_position) + vec3_load(y + Y_SHIFT);
  position[sphere->axis] =
      p->wall_position - p->wall_side * (p->radius + sphere_gaps(sphere, y).gap[0]);
  return position;
}

Objection near_wall_observe(void *self, double t, const double *y, const double *integrals,
                            unsigned needs, double *signals) {
  (void)integrals;
  const Sphere *sphere = self;
  if (needs & NEEDS_PLANE && sphere->params.channel == CHANNEL_TUBE)
    return "a tube has no drag factors across its axis; store wall_correction_perp, along it";
  Motion m;
  sphere_move(sphere, t, y, &m);
  NearWallSignals *out = (NearWallSignals *)signals;
  vec3_store(centre(sphere, y), out->position);
  vec3_store(m.velocity, out->velocity);
  vec3_store(m.spin, out->angular_velocity);
  out->gap = fmin(m.gaps.gap[0], m.gaps.gap[1]);
  out->gap_distance = fabs(1 + out->gap / sphere->params.radius);
  vec3_store(m.penalty * sphere->normal, out->force);
  vec3_store(m.surface_force * sphere->normal, out->surface_force);
  out->kinetic_energy = (sphere->mass * dot(m.velocity, m.velocity) +
                         sphere->moment_of_inertia * dot(m.spin, m.spin)) /
                        2;
  out->wall_correction_perp = m.resistance.Xt;
  out->wall_correction_par = m.resistance.Yt;
  out->wall_correction_twist = m.resistance.Xr;
  out->wall_correction_roll = m.resistance.Yr;
  out->wall_coupling = m.resistance.Yc;
  return NULL;
}

Frame near_wall_frame(void *self, Arena *arena) {
  Sphere *sphere = self;
  sphere->drawn = mesh_unit_sphere(FRAME_RINGS, arena);
  return (Frame){sphere->drawn.nvertices, sphere->drawn.ntriangles,
                 (const int(*)[3])sphere->drawn.triangles};
}

// The integral of the spin is the rotation while its axis is fixed. A true orientation would have
// the solver follow every turn, only to paint a sphere.
void near_wall_place_nodes(void *self, double t, const double *y, double *positions) {
  (void)t;
  const Sphere *sphere = self;
  const NearWallParams *p = &sphere->params;
  const Vec3 c = centre(sphere, y);
  const Mat3 map = scaled(
      p->radius, mul(rotation(vec3_load(y + Y_TURN)), rotation(vec3_load(p->initial_rotation))));
  for (size_t v = 0; v < sphere->drawn.nvertices; v++)
    vec3_store(c + apply(map, vec3_load(sphere->drawn.vertices[v])), positions + 3 * v);
}
