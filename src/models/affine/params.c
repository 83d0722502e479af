#include "models/affine/params.h"

#include "base/rows.h"
#include "models/affine/planes.h"

#define ROW_STRUCT AffineParams
#define IF_SOFT .used_when = "drive=frozen|couple|contraction"
#define IF_VISCOUS .used_when = "friction_law=viscous|both"
#define IF_ADHESIVE .used_when = "adhesion_pressure"

_Static_assert(MAX_EXPONENT == 40, "the ranges of the exponents below");

const Param affine_params[] = {
    {CHOICE(shape), "ellipsoid", "ellipsoid|box|mesh", .doc = "Reference shape"},
    {REAL_VECTOR(semi_axes), "m", "0.05", POSITIVE, .doc = "Semi-axes of the ellipsoid",
     .used_when = "shape=ellipsoid"},
    {REAL_VECTOR(edges), "m", "0.1", POSITIVE, .doc = "Edges of the box", .used_when = "shape=box"},
    {MEMBER(mesh), PARAM_FILE, SCALAR, "1", .doc = "File of a closed surface or a volume mesh",
     .used_when = "shape=mesh", .load = affine_load_mesh, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh",
     .used_when = "shape=mesh"},

    {REAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density"},
    {REAL(c1), "Pa", "8000", POSITIVE, .doc = "First Mooney-Rivlin modulus", IF_SOFT},
    {REAL(c2), "Pa", "2000", NOT_NEGATIVE, .doc = "Second Mooney-Rivlin modulus", IF_SOFT},
    {REAL(viscosity), "Pa s", "200", NOT_NEGATIVE, .doc = "Viscosity of the material", IF_SOFT},
    {REAL(remodel_viscosity), "Pa s", "4000", POSITIVE, .doc = "Resistance to remodelling",
     .used_when = "drive=couple|contraction"},

    {CHOICE(drive), "frozen", "frozen|couple|contraction|rigid",
     .doc = "What moves the relaxed shape"},
    {REAL(frequency), "Hz", "5", NOT_NEGATIVE, .doc = "Frequency of the drive",
     .used_when = "drive=contraction|couple"},
    {REAL_VECTOR(log_stretch), "1", "0.2 0 -0.2",
     .doc = "Amplitude of the logarithmic stretch; if driven, that stretch itself",
     .used_when = "drive=contraction", DRIVEN(log_stretch, MOTION)},
    {REAL_VECTOR(spin), "rad s-1", "0 9 0", .doc = "Spin of the axes of stretch",
     .used_when = "drive=contraction"},
    {REAL_MATRIX(couple_offset), "Pa", "0",
     .doc = "Remodelling couple, besides the oscillating one", .used_when = "drive=couple",
     DRIVEN(couple_offset, LOAD)},
    {REAL_MATRIX(couple_amplitude), "Pa", "0", .doc = "Amplitude of the remodelling couple",
     .used_when = "drive=couple", DRIVEN(couple_amplitude, LOAD)},
    {CHOICE(volume), "fixed", "fixed|free", .doc = "Whether remodelling may change the volume",
     .used_when = "drive=couple"},

    {REAL_VECTOR(gravity), "m s-2", "0 0 -9.81", .doc = "Gravity", DRIVEN(gravity, LOAD)},
    {REAL_VECTOR(applied_force), "N", "0", .doc = "Force on the body, spread as its mass is",
     DRIVEN(applied_force, FEEDBACK)},
    {REAL_VECTOR(applied_torque), "N m", "0", .doc = "Torque on the body",
     DRIVEN(applied_torque, FEEDBACK)},
    {REAL(rest_gap), "m", NULL, POSITIVE,
     .doc = "Gap at which repulsion carries the weight; by default 1/500 of the radius"},
    {REAL(repulsion_pressure), "Pa", NULL, POSITIVE, .doc = "Repulsion at the rest gap"},
    {INTEGER(repulsion_exponent), "8", "[4, 40]", .doc = "Exponent of the repulsion"},
    {REAL(gap_damping), "s m-1", "2", NOT_NEGATIVE, .doc = "Damping of motion across the gap"},
    {INTEGER(gap_damping_exponent), "6", "[2, 40]", .doc = "Exponent of the gap damping"},
    {CHOICE(friction_law), "viscous", "viscous|coulomb|both",
     .doc = "Law of friction; the coefficients that are given select it"},
    {REAL(viscous_friction), "s m-1", "40", NOT_NEGATIVE, .doc = "Viscous friction", IF_VISCOUS},
    {INTEGER(viscous_friction_exponent), "6", "[2, 40]", .doc = "Exponent of the viscous friction",
     IF_VISCOUS},
    {REAL(dynamic_friction), "1", "0", NOT_NEGATIVE, .doc = "Coefficient of Coulomb's friction",
     .used_when = "friction_law=coulomb|both"},
    {REAL(adhesion_pressure), "Pa", NULL, NOT_NEGATIVE,
     .doc = "Strength of the adhesion; by default 0"},
    {REAL(adhesion_gap), "m", NULL, POSITIVE,
     .doc = "Gap beyond which adhesion attracts; by default 1/500 of the radius", IF_ADHESIVE},
    {INTEGER(adhesion_exponent), "3", "[2, 19]", .doc = "Exponent of the adhesion", IF_ADHESIVE},
    {REAL(impact_threshold), "N", NULL, POSITIVE, .doc = "Normal force that starts an impact"},

    {REAL(initial_gap), "m", NULL, POSITIVE, .doc = "Initial gap to the plane below the body",
     .used_when = "no initial_position_z"},
    {REAL_VECTOR(initial_position), "m", NULL, .doc = "Initial centre of mass",
     .used_when = "initial_position_x or initial_position_y or initial_position_z"},
    {REAL_VECTOR(initial_rotation), "rad", "0", .doc = "Initial rotation vector"},
    {REAL_VECTOR(initial_velocity), "m s-1", "0", .doc = "Initial velocity"},
    {REAL_VECTOR(initial_angular_velocity), "rad s-1", "0", .doc = "Initial angular velocity"},
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT ObstacleKeys

const Param affine_plane_keys[] = {
    {CHOICE(shape), "plane", "plane", .doc = "Shape of the obstacle"},
    {REAL_VECTOR(center), "m", "0", .doc = "A point of the plane", DRIVEN(center, MOTION)},
    {REAL_VECTOR(normal), "1", "0 0 1", .doc = "Direction out of the plane"},
    {REAL_VECTOR(velocity), "m s-1", "0", .doc = "Steady velocity"},
    {0},
};

// A number would be the amplitude of a sine, and the defaults would so add one unasked.
static int check_driven_stretch(const AffineParams *p, const char **culprit, Error *err) {
  static const char *const names[] = {"log_stretch_x", "log_stretch_y", "log_stretch_z"};
  for (int i = 0; i < 3; i++)
    if (!drive_varies(p->log_stretch_drive, i) && p->log_stretch[i] != 0) {
      *culprit = names[i];
      return error_set(err,
                       "%s is %g, the amplitude of a sine, while another component is driven; "
                       "drive it too, or set it to 0",
                       names[i], p->log_stretch[i]);
    }
  return 0;
}

int affine_check(const void *params, const char **culprit, Error *err) {
  const Scene *scene = &((const AffineParams *)params)->scene;
  const AffineParams *p = affine_body_params(params);
  if (isnan(p->repulsion_pressure) && norm(vec3_load(p->gravity)) == 0 && !p->gravity_drive &&
      !scene->is_given) {
    *culprit = "gravity_z";
    return error_set(err, "without gravity there is no weight to set the repulsion from; "
                          "give repulsion_pressure");
  }
  if (p->adhesion_pressure > 0 && 2 * p->adhesion_exponent >= p->repulsion_exponent) {
    *culprit = "adhesion_exponent";
    return error_set(err, "repulsion_exponent (%d) must be more than twice adhesion_exponent (%d)",
                     p->repulsion_exponent, p->adhesion_exponent);
  }
  if (p->drive == DRIVE_CONTRACTION && p->log_stretch_drive &&
      check_driven_stretch(p, culprit, err))
    return -1;
  return planes_check(p, scene, culprit, err);
}
