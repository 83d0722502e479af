// The parameters and the keys of regions that the models of moving meshes share.
#pragma once

#include "base/rows.h"
#include "physics/scene/course.h"
#include "physics/scene/scene.h"

enum { LAW_BARRIER, LAW_IMPULSES };

// The first member of a model's parameters.
typedef struct {
  double gravity[3], drag_rate, applied_force[3];
  const Drive *gravity_drive, *applied_force_drive;
  double initial_position[3], initial_gap, initial_rotation[3];
  double initial_velocity[3], initial_angular_velocity[3], initial_velocity_gradient[9];
  int self_contact, law;
  TouchLaw contact;
  double impact_threshold;
  Scene scene;
} StageParams;

// A model with more keys makes this the first member of its own struct.
typedef struct {
  Selector selector;
  int fixed, measured;
  double displacement[3], velocity[3], displacement_amplitude[3], frequency;
  const void *path;
  const char *follows;
  double force[3];
  const Drive *displacement_drive, *force_drive;
} StageRegion;

extern const Param stage_obstacle_keys[];

// clang-format off
#define TOUCH_LAW_ROW(name, member, units) \
  name, offsetof(StageParams, contact.member), PARAM_REAL, SCALAR, units
#define SHARED_IF(condition) .used_when = (condition), .is_shared = true
#define STAGE_PARAMS(default_law) \
  {MEMBER_OF(StageParams, gravity), PARAM_REAL, VECTOR, "m s-2", "0 0 -9.81", .doc = "Gravity", \
   DRIVEN_OF(StageParams, gravity, LOAD)}, \
  {MEMBER_OF(StageParams, drag_rate), PARAM_REAL, SCALAR, "s-1", "0", "[0, inf)", \
   .doc = "Drag per momentum"}, \
  {MEMBER_OF(StageParams, applied_force), PARAM_REAL, VECTOR, "N", "0", \
   .doc = "Force on the body, spread as its mass is", DRIVEN_OF(StageParams, applied_force, FEEDBACK)}, \
  {MEMBER_OF(StageParams, initial_position), PARAM_REAL, VECTOR, "m", \
   .doc = "Initial centre of mass"}, \
  {MEMBER_OF(StageParams, initial_gap), PARAM_REAL, SCALAR, "m", \
   .doc = "Initial height of the lowest point", .used_when = "no initial_position_z"}, \
  {MEMBER_OF(StageParams, initial_rotation), PARAM_REAL, VECTOR, "rad", "0", \
   .doc = "Initial rotation vector"}, \
  {MEMBER_OF(StageParams, initial_velocity), PARAM_REAL, VECTOR, "m s-1", "0", \
   .doc = "Initial velocity"}, \
  {MEMBER_OF(StageParams, initial_angular_velocity), PARAM_REAL, VECTOR, "rad s-1", "0", \
   .doc = "Initial angular velocity"}, \
  {MEMBER_OF(StageParams, initial_velocity_gradient), PARAM_REAL, MATRIX, "s-1", "0", \
   .doc = "Further initial velocity per offset from the centre of mass"}, \
  {MEMBER_OF(StageParams, self_contact), PARAM_CHOICE, SCALAR, "1", "true", "false|true", \
   .doc = "Whether the body can touch itself"}, \
  {MEMBER_OF(StageParams, law), PARAM_CHOICE, SCALAR, "1", default_law, "barrier|impulse", \
   .doc = "Law of contact", .is_shared = true}, \
  {TOUCH_LAW_ROW("contact_distance", distance, "m"), NULL, "(0, inf)", \
   .doc = "Gap within which contact acts", .is_shared = true}, \
  {TOUCH_LAW_ROW("contact_stiffness", stiffness, "N m-1"), NULL, "(0, inf)", \
   .doc = "Stiffness of the barrier", SHARED_IF("law=barrier")}, \
  {TOUCH_LAW_ROW("hunt_crossley_damping", damping, "s m-1"), NULL, "[0, inf)", \
   .doc = "Growth of the barrier's force with the speed of approach; by default 0, "\
          "but for a solid whose barrier is automatic", SHARED_IF("law=barrier")}, \
  {TOUCH_LAW_ROW("restitution", restitution, "1"), "0", "[0, 1]", \
   .doc = "Coefficient of restitution of each impulse", SHARED_IF("law=impulse")}, \
  {TOUCH_LAW_ROW("static_friction", static_friction, "1"), NULL, "[0, inf)", \
   .doc = "Coefficient of static friction; by default the dynamic one, or 0", .is_shared = true}, \
  {TOUCH_LAW_ROW("dynamic_friction", dynamic_friction, "1"), NULL, "[0, inf)", \
   .doc = "Coefficient of sliding friction; by default the static one", .is_shared = true}, \
  {TOUCH_LAW_ROW("static_speed", static_speed, "m s-1"), NULL, "(0, inf)", \
   .doc = "Slip up to which friction is static", .is_shared = true}, \
  {TOUCH_LAW_ROW("dynamic_speed", dynamic_speed, "m s-1"), NULL, "(0, inf)", \
   .doc = "Slip at which friction reaches its dynamic value", SHARED_IF("law=barrier")}, \
  {MEMBER_OF(StageParams, impact_threshold), PARAM_REAL, SCALAR, "N", NULL, "(0, inf)", \
   .doc = "Normal force that starts an impact", .is_shared = true}

#define STAGE_REGION_KEYS(force_doc) \
  SELECTOR_KEYS(StageRegion), \
  {MEMBER_OF(StageRegion, fixed), PARAM_CHOICE, SCALAR, "1", "false", "false|true", \
   .doc = "Hold the nodes still"}, \
  {MEMBER_OF(StageRegion, displacement), PARAM_REAL, VECTOR, "m", \
   .doc = "Holds the nodes along that axis alone: 0 is a roller, and a drive moves them", \
   DRIVEN_OF(StageRegion, displacement, MOTION)}, \
  {MEMBER_OF(StageRegion, velocity), PARAM_REAL, VECTOR, "m s-1", .doc = "Move them steadily"}, \
  {MEMBER_OF(StageRegion, displacement_amplitude), PARAM_REAL, VECTOR, "m", \
   .doc = "Move them by this times sin(2 pi frequency t)"}, \
  {MEMBER_OF(StageRegion, frequency), PARAM_REAL, SCALAR, "Hz", NULL, "[0, inf)", \
   .doc = "Of that motion"}, \
  {MEMBER_OF(StageRegion, path), PARAM_FILE, SCALAR, "1", \
   .doc = "Move them by a CSV table of time, x, y and z", .load = path_load, .is_optional = true}, \
  {MEMBER_OF(StageRegion, follows), PARAM_NAME, SCALAR, "1", \
   .doc = "Keep their offsets from the one node of this other region"}, \
  {MEMBER_OF(StageRegion, force), PARAM_REAL, VECTOR, "N", "0", .doc = (force_doc), \
   DRIVEN_OF(StageRegion, force, LOAD)}, \
  {MEMBER_OF(StageRegion, measured), PARAM_CHOICE, SCALAR, "1", "false", "false|true", \
   .doc = "The measured position and velocity, and the reaction force, are those of such regions"}
// clang-format on
