#include "models/near_wall/dynamics.h"

#define GAP_SCALE 1e-6      // radii: a stiff penalty acts over very little
#define BALLISTIC 30        // the Stokes number above which a sphere runs through the film
#define ROUNDING_SHARE 1e-3 // surface forces may dwarf the loads, and cancel only to rounding

void sphere_place(const StokesSphere *sphere, int wall, double gap, double *y) {
  const NearWallParams *p = &sphere->params;
  for (int each = 0; each < sphere->kind.nwalls; each++) {
    const double own = each == wall ? gap : p->channel_width - 2 * p->radius - gap;
    y[sphere->kind.gap_index[each]] = sphere->kind.is_exact ? asinh(own / sphere->knee) : own;
  }
}

void near_wall_start(void *self, double *y) {
  const StokesSphere *sphere = self;
  const NearWallParams *p = &sphere->params;
  vec3_store(vec3(0, 0, 0), y + Y_SHIFT);
  sphere_place(sphere, 0, p->initial_gap, y);
  vec3_store(vec3(0, 0, 0), y + Y_TURN);
  if (sphere->kind.scalar_index) {
    const Vec3 turn = vec3_load(p->initial_rotation);
    const double angle = norm(turn);
    y[sphere->kind.scalar_index] = cos(angle / 2);
    vec3_store((angle > 0 ? sin(angle / 2) / angle : 0) * turn, y + Y_TURN);
  }
  if (!p->inertial)
    return;
  vec3_store(vec3_load(p->initial_velocity), y + Y_LINEAR);
  vec3_store(vec3_load(p->initial_angular_velocity), y + Y_ANGULAR);
  y[Y_LINEAR + sphere->kind.axis] *= -p->wall_side / sphere_gaps(sphere, y).stretch;
}

static void fill_in(NearWallParams *p) {
  p->sphere_potential = given_or(p->sphere_potential, 0);
  p->wall_potential = given_or(p->wall_potential, 0);
  p->initial_gap = near_wall_initial_gap(p);
  const double centre = p->wall_position - p->wall_side * (p->radius + p->initial_gap);
  for (int i = 0; i < 3; i++) {
    p->initial_position[i] =
        given_or(p->initial_position[i], i == p->wall_normal_axis ? centre : 0);
    p->force_amplitude[i] = given_or(p->force_amplitude[i], 0);
    p->torque_amplitude[i] = given_or(p->torque_amplitude[i], 0);
  }
}

// The greatest length of that vector in the whole run.
static double greatest_load(const NearWallParams *p, SphereLoadName name) {
  const SphereLoad load = near_wall_load_of(p, name);
  return load.drive ? drive_bounds(load.drive).value : norm(vec3_load(load.values));
}

// The applied force and the buoyant weight together, at time 0.
INLINE Vec3 initial_force(const StokesSphere *sphere) {
  const NearWallParams *p = &sphere->params;
  return vec3_load(p->applied_force) + sphere->buoyant_mass * vec3_load(p->gravity);
}

// A bound on how far the drives change that force.
static double force_change(const StokesSphere *sphere) {
  const NearWallParams *p = &sphere->params;
  return drive_bounds(p->applied_force_drive).change +
         fabs(sphere->buoyant_mass) * drive_bounds(p->gravity_drive).change;
}

// The speed that the loads and the start would cause in open fluid, in m/s.
static double typical_speed(const StokesSphere *sphere) {
  const NearWallParams *p = &sphere->params;
  const double a = p->radius, gap = fabs(p->initial_gap);
  const double torque = greatest_load(p, SPHERE_TORQUE) +
                        greatest_load(p, SPHERE_TORQUE_AMPLITUDE) + sphere->magnetic_torque;
  const double force = norm(initial_force(sphere)) + force_change(sphere) +
                       greatest_load(p, SPHERE_FORCE_AMPLITUDE) + torque / a;
  const double speed = fmin(force / sphere->drag, sqrt(force * (a + gap) / sphere->mass)) +
                       norm(vec3_load(p->initial_velocity)) +
                       a * norm(vec3_load(p->initial_angular_velocity)) +
                       a * greatest_load(p, SPHERE_SHEAR);
  return speed > 0 ? speed : GAP_SCALE * a; // per second; any will do
}

static double greatest_surface_force(const StokesSphere *sphere) {
  const SurfaceForce *surface = &sphere->numbers.surface;
  const Lanes film = lanes_all(sphere->film);
  return surface_attraction(surface, film)[0] + fabs(surface_repulsion(surface, film)[0]);
}

static const double *find_scales(const StokesSphere *sphere, Arena *arena) {
  const NearWallParams *p = &sphere->params;
  const double a = p->radius, speed = typical_speed(sphere);
  double *scale = ARENA_NEW(arena, double, Y_COUNT);
  for (int i = 0; i < 3; i++) {
    scale[Y_SHIFT + i] = a;
    scale[Y_TURN + i] = 1;
    scale[Y_LINEAR + i] = speed;
    scale[Y_ANGULAR + i] = speed / a;
  }
  scale[Y_LINEAR + sphere->kind.axis] +=
      ROUNDING_SHARE * greatest_surface_force(sphere) / sphere->drag;
  if (sphere->kind.is_exact)
    scale[Y_LINEAR + sphere->kind.axis] /= a + p->initial_gap;
  for (int wall = 0; wall < sphere->kind.nwalls; wall++)
    scale[sphere->kind.gap_index[wall]] =
        sphere->finest_gap / (sphere->kind.is_exact ? sphere->knee : 1);
  if (sphere->kind.scalar_index)
    scale[sphere->kind.scalar_index] = 1;
  return scale;
}

// Exact drag has a spring only where one was asked for. A smoothed wall is given the stiffness that
// stops the greatest load one width away.
static double contact_stiffness(const StokesSphere *sphere) {
  const NearWallParams *p = &sphere->params;
  if (sphere->least_gap < 0)
    return given_or(p->contact_stiffness, NODE_STIFFNESS);
  const int axis = sphere->kind.axis;
  const double load = fabs(initial_force(sphere)[axis]) + fabs(p->force_amplitude[axis]) +
                      force_change(sphere) + drive_bounds(p->force_amplitude_drive).change +
                      greatest_surface_force(sphere);
  return p->contact_smoothing > 0 ? load / (p->contact_smoothing * log1p(exp(-1))) : 0;
}

static void describe_walls(StokesSphere *sphere, double rtol) {
  const NearWallParams *p = &sphere->params;
  sphere->normal[sphere->kind.axis] = -p->wall_side;
  sphere->film = fmax(p->roughness, ATOMIC_GAP);
  sphere->least_gap = near_wall_least_gap(p);
  sphere->finest_gap = fmin(GAP_SCALE * p->radius, sphere->kind.is_exact ? sphere->film : INFINITY);
  sphere->noise_gap =
      sphere->kind.is_exact ? 100 * rtol * sphere->finest_gap : 100 * rtol * GAP_SCALE * p->radius;
  SphereNumbers *n = &sphere->numbers;
  const Lanes film = lanes_all(sphere->film * (1 / p->radius));
  n->at_cut_off = resistance_first_order(lanes_all(FIRST_ORDER_CLAMP));
  if (sphere->kind.is_exact)
    resistance_exact(&film, &n->at_cut_off);
  n->surface = surface_create(p);
  channel_create(p, &n->channel);
  const double stokes_number = sphere->mass * typical_speed(sphere) / (sphere->drag * p->radius);
  sphere->knee =
      p->inertial && stokes_number > BALLISTIC ? p->radius + p->initial_gap : sphere->film;
}

INLINE Vecs in_wall_axes(int axis, Vec3 a) {
  return vecs_all(vec3(a[axis], a[(axis + 1) % 3], a[(axis + 2) % 3]));
}

// The numbers that `describe_walls` has left.
static void fill_numbers(StokesSphere *sphere) {
  const NearWallParams *p = &sphere->params;
  const int axis = sphere->kind.axis;
  SphereNumbers *n = &sphere->numbers;
  n->side = lanes_all(sphere->normal[axis]);
  n->radius = lanes_all(p->radius);
  n->per_radius = lanes_all(1 / p->radius);
  n->per_width = lanes_all(sphere->kind.nwalls == 2 ? 1 / p->channel_width : 0);
  n->film = lanes_all(sphere->film);
  n->knee = lanes_all(sphere->knee);
  n->drag = lanes_all(sphere->drag);
  n->spin_drag = lanes_all(sphere->spin_drag);
  n->per_drag = lanes_all(1 / sphere->drag);
  n->per_spin_drag = lanes_all(1 / sphere->spin_drag);
  n->per_virtual_mass = lanes_all(1 / sphere->virtual_mass);
  n->per_inertia = lanes_all(1 / sphere->moment_of_inertia);
  n->contact_stiffness = lanes_all(p->contact_stiffness);
  n->contact_smoothing = lanes_all(p->contact_smoothing);
  n->frequency = lanes_all(p->frequency);
  n->buoyant_mass = lanes_all(sphere->buoyant_mass);
  n->origin = in_wall_axes(axis, vec3_load(p->initial_position));
  n->origin.x = lanes_all(p->wall_position - p->wall_side * p->radius);
  for (SphereLoadName name = 0; name < NSPHERE_LOADS; name++) {
    const SphereLoad load = near_wall_load_of(p, name);
    n->load[name] = in_wall_axes(axis, vec3_load(load.values));
    n->drive[name] = drive_in_all_lanes(load.drive);
  }
}

// No step may span a cycle of the loads. Under exact drag the limit follows the tolerance, or a
// looser solve could take the very same steps, and so show no error.
static double longest_step(const StokesSphere *sphere, double rtol) {
  const double radians = sphere->kind.is_exact ? fmin(pow(rtol / DEFAULT_RTOL, 0.2), 3) : 1;
  return radians / sphere->angular_frequency;
}

// A quaternion makes the solver follow every turn. So it is kept only where a load depends on the
// orientation, or where that is stored and the axis of spin may change.
static bool needs_quaternion(const NearWallParams *p, const SphereKind *kind, const Layout *asked) {
  if (kind->is_magnetic || kind->senses & SENSES_ROTATION)
    return true;
  return (asked->needs & NEEDS_ROTATION || asked->has_frames) &&
         __builtin_popcount(near_wall_spin_axes(p)) > 1;
}

static SphereKind find_kind(const NearWallParams *p, const Layout *asked, size_t *nstate) {
  const int last = p->inertial ? Y_ANGULAR + 3 : Y_LINEAR;
  SphereKind kind = {.axis = p->wall_normal_axis,
                     .nwalls = p->channel == CHANNEL_SLIT ? 2 : 1,
                     .channel = p->channel,
                     .gap_index = {Y_SHIFT + p->wall_normal_axis, last},
                     .is_exact = p->drag == DRAG_EXACT,
                     .inertial = p->inertial,
                     .is_smoothed = p->contact_smoothing > 0,
                     .has_flow = near_wall_components(p, SPHERE_SHEAR),
                     .oscillates = near_wall_components(p, SPHERE_FORCE_AMPLITUDE) ||
                                   near_wall_components(p, SPHERE_TORQUE_AMPLITUDE),
                     .is_magnetic = near_wall_components(p, SPHERE_MOMENT) &&
                                    near_wall_components(p, SPHERE_FIELD)};
  for (SphereLoadName name = 0; name < NSPHERE_LOADS; name++) {
    const Drive *drive = near_wall_load_of(p, name).drive;
    kind.driven |= drive ? 1U << name : 0;
    kind.senses |= drive_senses(drive);
  }
  *nstate = (size_t)(last + kind.nwalls - 1);
  if (needs_quaternion(p, &kind, asked))
    kind.scalar_index = (int)(*nstate)++;
  return kind;
}

void *near_wall_create(void *params, double rtol, Arena *arena, Layout *layout) {
  NearWallParams *p = params;
  fill_in(p);
  const double a = p->radius, volume = 4 * M_PI * a * a * a / 3;
  const double added_density = p->drag == DRAG_EXACT ? p->fluid_density / 2 : 0;
  size_t nstate;
  const SphereKind kind = find_kind(p, layout, &nstate);
  StokesSphere *sphere = ARENA_NEW(arena, StokesSphere, 1);
  *sphere = (StokesSphere){.params = *p,
                           .kind = kind,
                           .nstate = nstate,
                           .mass = p->density * volume,
                           .moment_of_inertia = 0.4 * p->density * volume * a * a,
                           .virtual_mass = (p->density + added_density) * volume,
                           .drag = 6 * M_PI * p->viscosity * a,
                           .spin_drag = 8 * M_PI * p->viscosity * a * a * a,
                           .buoyant_mass = (p->density - p->fluid_density) * volume,
                           .magnetic_torque =
                               greatest_load(p, SPHERE_MOMENT) * greatest_load(p, SPHERE_FIELD),
                           .angular_frequency = kind.oscillates ? 2 * M_PI * p->frequency : 0,
                           .layout = layout,
                           .seen.t = NAN};
  describe_walls(sphere, rtol);
  sphere->longest_step = longest_step(sphere, rtol);
  p->contact_stiffness = sphere->params.contact_stiffness = contact_stiffness(sphere);
  fill_numbers(sphere);
  *layout = (Layout){.nstate = sphere->nstate,
                     .scale = find_scales(sphere, arena),
                     .rings = p->inertial && (!sphere->kind.is_exact || p->contact_stiffness > 0),
                     .nguards = GUARDS_PER_WALL * (size_t)sphere->kind.nwalls,
                     .has_smooth_modes = sphere->kind.is_exact};
  return sphere;
}
