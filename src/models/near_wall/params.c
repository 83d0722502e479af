#include "models/near_wall/params.h"

#include "base/mat3.h"
#include "base/rows.h"

#include <math.h>

#define ROW_STRUCT NearWallParams
#define IF_INERTIAL .used_when = "inertial=true"
#define IF_CHARGED .used_when = "sphere_potential and wall_potential"

#define DEFAULT_GAP 9      // radii
#define GAP_ROUNDING 1e-9  // radii: a centre one radius from the wall may round to an overlap
#define AXIS_ROUNDING 1e-9 // rad: a quarter turn may leave this much of a vector along its old axis

const Param near_wall_params[] = {
    {REAL(radius), "m", "100e-6", POSITIVE, .doc = "Radius of the sphere"},
    {REAL(density), "kg m-3", "1010", POSITIVE, .doc = "Density of the sphere"},
    {REAL(viscosity), "Pa s", "8.5e-4", POSITIVE, .doc = "Viscosity of the fluid"},
    {REAL(fluid_density), "kg m-3", "1000", NOT_NEGATIVE, .doc = "Density of the fluid"},
    {CHOICE(drag), "exact", "exact|first_order", .doc = "Correction of the drag for the wall"},
    {CHOICE(inertial), "false", "false|true",
     .doc = "Whether the sphere has inertia, with its added mass"},

    {REAL(wall_position), "m", "0", .doc = "Where the wall cuts its normal axis"},
    {INTEGER(wall_normal_axis), "2", "[0, 2]",
     .doc = "Axis normal to the wall: 0, 1, 2 for x, y, z"},
    {INTEGER(wall_side), "-1", "[-1, 1]", .doc = "Side of the wall: -1 a floor, 1 a ceiling"},
    {CHOICE(channel), "none", "none|slit|tube",
     .doc = "A second wall facing the first, or a tube standing on it"},
    {REAL(channel_width), "m", "1e-3", POSITIVE,
     .doc = "Width of the slit, or diameter of the tube", .used_when = "channel=slit|tube"},

    {REAL(contact_stiffness), "N m-1", NULL, NOT_NEGATIVE,
     .doc = "Stiffness of a soft contact; by default the wall is solid, or 1e-6 with first_order",
     .former_fallback = "1e-06"},
    {REAL(contact_smoothing), "m", "0", NOT_NEGATIVE, .doc = "Softplus width of the penalty"},
    {REAL(roughness), "m", "0", NOT_NEGATIVE,
     .doc = "Gap below which exact drag and surface forces stop growing, if over 0.165 nm"},
    {REAL(hamaker_constant), "J", "0", NOT_NEGATIVE, .doc = "Strength of van der Waals attraction"},
    {REAL(sphere_potential), "V", NULL, .doc = "Surface potential of the sphere; by default 0"},
    {REAL(wall_potential), "V", NULL, .doc = "Surface potential of the wall; by default 0"},
    {REAL(salt_concentration), "mol m-3", "150", POSITIVE, .doc = "Concentration of 1:1 salt",
     IF_CHARGED},
    {REAL(relative_permittivity), "1", "78.4", POSITIVE, .doc = "Permittivity of the fluid",
     IF_CHARGED},
    {REAL(temperature), "K", "298.15", POSITIVE, .doc = "Temperature of the double layer",
     IF_CHARGED},

    {REAL_VECTOR(gravity), "m s-2", "0 0 -9.81", .doc = "Gravity", DRIVEN(gravity, LOAD)},
    {REAL_VECTOR(applied_force), "N", "0", .doc = "Force on the sphere",
     DRIVEN(applied_force, FEEDBACK)},
    {REAL_VECTOR(applied_torque), "N m", "0", .doc = "Torque on the sphere",
     DRIVEN(applied_torque, FEEDBACK)},
    {REAL_VECTOR(force_amplitude), "N", NULL,
     .doc = "Amplitude of the oscillating force; by default 0", DRIVEN(force_amplitude, LOAD)},
    {REAL_VECTOR(torque_amplitude), "N m", NULL,
     .doc = "Amplitude of the oscillating torque; by default 0", DRIVEN(torque_amplitude, LOAD)},
    {REAL(frequency), "Hz", "1", NOT_NEGATIVE, .doc = "Frequency of the oscillating loads",
     .used_when = "force_amplitude_x or force_amplitude_y or force_amplitude_z or "
                  "torque_amplitude_x or torque_amplitude_y or torque_amplitude_z"},
    {REAL_VECTOR(shear_rate), "s-1", "0", .doc = "Flow velocity per distance from the wall",
     DRIVEN(shear_rate, LOAD)},
    {REAL_VECTOR(magnetic_moment), "A m2", "0", .doc = "Magnetic moment, in the sphere's own axes",
     DRIVEN(magnetic_moment, LOAD)},
    {REAL_VECTOR(magnetic_field), "T", "0", .doc = "Uniform magnetic flux density",
     DRIVEN(magnetic_field, LOAD)},

    {REAL(initial_gap), "m", NULL,
     .doc = "Initial gap to the wall; by default 9 radii, or midway in a narrower slit"},
    {REAL_VECTOR(initial_position), "m", NULL, .doc = "Initial centre, in place of the gap"},
    {REAL_VECTOR(initial_rotation), "rad", "0", .doc = "Initial rotation vector"},
    {REAL_VECTOR(initial_velocity), "m s-1", "0", .doc = "Initial velocity", IF_INERTIAL},
    {REAL_VECTOR(initial_angular_velocity), "rad s-1", "0", .doc = "Initial angular velocity",
     IF_INERTIAL},
    {0},
};

#define COMPONENTS(name)                                                                           \
  { #name "_x", #name "_y", #name "_z" }
#define LOAD_OF(member)                                                                            \
  (SphereLoad) {                                                                                   \
    COMPONENTS(member), p->member, p->member##_drive                                               \
  }

SphereLoad near_wall_load_of(const NearWallParams *p, SphereLoadName name) {
  switch (name) {
  case SPHERE_GRAVITY:
    return LOAD_OF(gravity);
  case SPHERE_FORCE:
    return LOAD_OF(applied_force);
  case SPHERE_FORCE_AMPLITUDE:
    return LOAD_OF(force_amplitude);
  case SPHERE_TORQUE:
    return LOAD_OF(applied_torque);
  case SPHERE_TORQUE_AMPLITUDE:
    return LOAD_OF(torque_amplitude);
  case SPHERE_SHEAR:
    return LOAD_OF(shear_rate);
  case SPHERE_MOMENT:
    return LOAD_OF(magnetic_moment);
  default:
    return LOAD_OF(magnetic_field);
  }
}

static unsigned components_of(const double *values, const Drive *drive) {
  unsigned bits = 0;
  for (int i = 0; i < 3; i++)
    bits |= (unsigned)(given_or(values[i], 0) != 0 || drive_varies(drive, i)) << i;
  return bits;
}

unsigned near_wall_components(const NearWallParams *p, SphereLoadName name) {
  const SphereLoad load = near_wall_load_of(p, name);
  const bool floats = name == SPHERE_GRAVITY && p->density == p->fluid_density;
  return floats ? 0 : components_of(load.values, load.drive);
}

// What moves the sphere along the wall rolls it about the third axis.
unsigned near_wall_spin_axes(const NearWallParams *p) {
  unsigned spins = components_of(p->initial_angular_velocity, NULL);
  unsigned slides = components_of(p->initial_velocity, NULL);
  for (SphereLoadName name = 0; name <= SPHERE_SHEAR; name++)
    *(near_wall_load_turns(name) ? &spins : &slides) |= near_wall_components(p, name);
  const int first = (p->wall_normal_axis + 1) % 3, second = (p->wall_normal_axis + 2) % 3;
  return spins | (slides >> first & 1) << second | (slides >> second & 1) << first;
}

double near_wall_initial_gap(const NearWallParams *p) {
  const double centre = p->initial_position[p->wall_normal_axis];
  if (!isnan(centre))
    return p->wall_side * (p->wall_position - centre) - p->radius;
  if (!isnan(p->initial_gap))
    return p->initial_gap;
  return fmin(DEFAULT_GAP * p->radius,
              p->channel == CHANNEL_SLIT ? p->channel_width / 2 - p->radius : INFINITY);
}

double near_wall_least_gap(const NearWallParams *p) {
  if (p->drag == DRAG_FIRST_ORDER)
    return -INFINITY;
  return p->contact_stiffness > 0 ? -DEEPEST_OVERLAP * p->radius : 0;
}

static int check_start(const NearWallParams *p, const char **culprit, Error *err) {
  const int axis = p->wall_normal_axis;
  const bool by_centre = !isnan(p->initial_position[axis]);
  *culprit = by_centre ? (const char *[])COMPONENTS(initial_position)[axis] : "initial_gap";
  if (by_centre && !isnan(p->initial_gap))
    return error_set(err, "give initial_gap or %s, not both", *culprit);
  double gap = near_wall_initial_gap(p);
  if (p->channel == CHANNEL_SLIT)
    gap = fmin(gap, p->channel_width - 2 * p->radius - gap);
  if (gap < near_wall_least_gap(p) - GAP_ROUNDING * p->radius)
    return error_set(err, "%s leaves a gap of %g m, so the sphere would start inside the wall",
                     *culprit, gap);
  return 0;
}

// The torque m x B lies along a tube if both vectors lie across it, and is zero if both lie along
// it.
static int check_magnet_in_tube(const NearWallParams *p, const char **culprit, Error *err) {
  const int axis = p->wall_normal_axis;
  const Mat3 turned = rotation(vec3_load(p->initial_rotation));
  const Vec3 moment = apply(turned, vec3_load(p->magnetic_moment));
  double along = fabs(moment[axis]), size = norm(moment);
  for (int i = 0; i < 3; i++)
    if (drive_varies(p->magnetic_moment_drive, i)) {
      along += fabs(turned.row[axis][i]);
      size += 1;
    }
  const unsigned field = near_wall_components(p, SPHERE_FIELD);
  for (int i = 0; i < 3; i++)
    if (field >> i & 1 && (i == axis ? size - along : along) > AXIS_ROUNDING * size) {
      *culprit = near_wall_load_of(p, SPHERE_FIELD).names[i];
      return error_set(err,
                       "%s would tilt the sphere, but in a tube it turns only about the axis, "
                       "which is %c; keep the field and magnetic_moment across that axis",
                       *culprit, "xyz"[axis]);
    }
  return 0;
}

static int check_along_tube(const NearWallParams *p, SphereLoad cause, unsigned components,
                            const char **culprit, Error *err) {
  for (int i = 0; i < 3; i++)
    if (components >> i & 1 && i != p->wall_normal_axis) {
      *culprit = cause.names[i];
      return error_set(err,
                       "%s must be 0: in a tube the sphere moves only along and about the "
                       "axis, which is %c (wall_normal_axis)",
                       *culprit, "xyz"[p->wall_normal_axis]);
    }
  return 0;
}

// Drag in a tube is known on its axis alone.
static int check_tube(const NearWallParams *p, const char **culprit, Error *err) {
  for (SphereLoadName name = 0; name <= SPHERE_SHEAR; name++)
    if (check_along_tube(p, near_wall_load_of(p, name), near_wall_components(p, name), culprit,
                         err))
      return -1;
  const SphereLoad starts[] = {
      {COMPONENTS(initial_velocity), p->initial_velocity, NULL},
      {COMPONENTS(initial_angular_velocity), p->initial_angular_velocity, NULL}};
  for (int i = 0; p->inertial && i < 2; i++)
    if (check_along_tube(p, starts[i], components_of(starts[i].values, NULL), culprit, err))
      return -1;
  return check_magnet_in_tube(p, culprit, err);
}

// Without inertia the velocities follow from the loads, so the loads cannot follow from them.
static int check_feedback(const NearWallParams *p, const char **culprit, Error *err) {
  for (SphereLoadName name = 0; name < NSPHERE_LOADS && !p->inertial; name++) {
    const SphereLoad load = near_wall_load_of(p, name);
    if (!(drive_senses(load.drive) & (SENSES_VELOCITY | SENSES_ANGULAR_VELOCITY)))
      continue;
    *culprit = load.names[drive_varies(load.drive, 0) ? 0 : drive_varies(load.drive, 1) ? 1 : 2];
    return error_set(err,
                     "%.*s depends on a velocity, which needs 'inertial: true': without inertia, "
                     "the velocities follow from the loads",
                     (int)strlen(*culprit) - 2, *culprit);
  }
  return 0;
}

int near_wall_check(const void *params, const char **culprit, Error *err) {
  const NearWallParams *p = params;
  if (p->wall_side == 0) {
    *culprit = "wall_side";
    return error_set(err, "wall_side must be -1, for a floor, or 1, for a ceiling");
  }
  if (components_of(p->shear_rate, p->shear_rate_drive) >> p->wall_normal_axis & 1) {
    *culprit = near_wall_load_of(p, SPHERE_SHEAR).names[p->wall_normal_axis];
    return error_set(err, "%s must be 0, since nothing flows through the wall", *culprit);
  }
  if (p->channel != CHANNEL_NONE && p->channel_width <= 2 * p->radius) {
    *culprit = "channel_width";
    return error_set(err, "channel_width (%g m) must exceed the sphere's diameter (%g m)",
                     p->channel_width, 2 * p->radius);
  }
  if (p->channel == CHANNEL_TUBE && check_tube(p, culprit, err))
    return -1;
  return check_feedback(p, culprit, err) ? -1 : check_start(p, culprit, err);
}
