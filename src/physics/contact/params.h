// The parameters of the laws of contact, which a model mounts in its own table.
#pragma once

#include "base/rows.h"
#include "base/usercode/routine.h"

enum { LAW_POWER, LAW_HUNT_CROSSLEY, LAW_IMPULSE, LAW_USER };
enum { FRICTION_SMOOTH, FRICTION_STICK };
enum { TENSION_FALSE, TENSION_TRUE, TENSION_AUTO };

typedef struct {
  int law, tension, friction_law, pen_sign;
  double stiffness, damping, stiffness_exponent, damping_speed_exponent, damping_depth_exponent;
  double young_modulus, poisson_ratio, hunt_crossley_damping, restitution;
  double static_friction, dynamic_friction, rolling_friction, spinning_friction;
  double static_speed, dynamic_speed, tangential_stiffness;
  const void *routine;
  double upar[MAX_UPAR];
} ContactParams;

int contact_check(const ContactParams *params, const char **culprit, Error *err);
// Fills in the automatic ones, once the model has set the stiffness. The dampings and a force law's
// restitution stay NaN unless given. `speed` is typical of the scene, in m/s.
void contact_complete(ContactParams *params, double speed);

// Lets either coefficient of sliding friction stand in for the other. Both may stay NaN.
void contact_pair_frictions(ContactParams *params);

// The coefficient of a built-in law's damping.
static inline double *contact_damping(ContactParams *p) {
  return p->law == LAW_POWER ? &p->damping : &p->hunt_crossley_damping;
}

static inline bool contact_has_damping(const ContactParams *p) {
  return !isnan(p->law == LAW_POWER ? p->damping : p->hunt_crossley_damping);
}

// The rows for a `ContactParams contact` in the struct Type.
#define CONTACT_REAL(Type, member, units)                                                          \
  MEMBER_IN(Type, contact, member), PARAM_REAL, SCALAR, units
#define CONTACT_CHOICE(Type, member) MEMBER_IN(Type, contact, member), PARAM_CHOICE, SCALAR, "1"
#define IF_SPRING_LAW .used_when = "law=power|hunt_crossley"
#define FOR_ALL_IF(condition) .used_when = (condition), .is_shared = true
#define IF_BUILT_IN_LAW .used_when = "law=power|hunt_crossley|impulse"

#define CONTACT_UPAR(Type, n)                                                                      \
  {                                                                                                \
    "upar_" #n, offsetof(Type, contact.upar[(n)-1]), PARAM_REAL, SCALAR, "1", "0",                 \
        .tells_if_given = true, .doc = "Value " #n " for the routine", FOR_ALL_IF("law=user")      \
  }
#define CONTACT_UPARS(T, a, b, c, d, e)                                                            \
  CONTACT_UPAR(T, a), CONTACT_UPAR(T, b), CONTACT_UPAR(T, c), CONTACT_UPAR(T, d), CONTACT_UPAR(T, e)

// clang-format off
#define CONTACT_PARAMS(T) \
  {CONTACT_CHOICE(T, law), "power", "power|hunt_crossley|impulse|user", \
   .doc = "Law of contact", .is_shared = true}, \
  {CONTACT_REAL(T, young_modulus, "Pa"), NULL, "(0, inf)", \
   .doc = "Young's modulus of the body, which sets Hertz's stiffness", \
   .used_when = "law=power|hunt_crossley and no stiffness"}, \
  {CONTACT_REAL(T, poisson_ratio, "1"), "0.3", "(-1, 0.5]", .doc = "Poisson's ratio of the body", \
   .used_when = "law=power|hunt_crossley and young_modulus and no stiffness or " \
                "friction_law=stick and no tangential_stiffness"}, \
  {CONTACT_REAL(T, stiffness, "1"), NULL, "(0, inf)", \
   .doc = "Stiffness K, in N / m^stiffness_exponent; by default from young_modulus, or else 1e7, " \
          "or more if the body would sink in deeply", IF_SPRING_LAW}, \
  {CONTACT_REAL(T, stiffness_exponent, "1"), "1.5", "[0.5, 8]", \
   .doc = "Exponent M1 of the overlap in the elastic force", \
   FOR_ALL_IF("law=power|hunt_crossley")}, \
  {CONTACT_REAL(T, restitution, "1"), NULL, "[0, 1]", \
   .doc = "Coefficient of restitution; by default 0.5 under impulses, and 1 under a law of force", \
   .used_when = "law=power and no damping or law=hunt_crossley and no hunt_crossley_damping or " \
                "law=impulse"}, \
  {CONTACT_REAL(T, damping, "1"), NULL, "[0, inf)", \
   .doc = "Damping C, in N / (m^M3 (m/s)^M2); by default from restitution, or 0", \
   .used_when = "law=power"}, \
  {CONTACT_REAL(T, damping_speed_exponent, "1"), "1", "[0.25, 8]", \
   .doc = "Exponent M2 of the speed in the damping", FOR_ALL_IF("law=power")}, \
  {CONTACT_REAL(T, damping_depth_exponent, "1"), NULL, "[0, 8]", \
   .doc = "Exponent M3 of the overlap in the damping; by default (M1 - 1) / 2, and at least 0", \
   FOR_ALL_IF("law=power")}, \
  {CONTACT_REAL(T, hunt_crossley_damping, "s m-1"), NULL, "[0, inf)", \
   .doc = "Damping alpha; by default from restitution, or 0", \
   .used_when = "law=hunt_crossley"}, \
  {CONTACT_CHOICE(T, tension), "auto", "false|true|auto", \
   .doc = "Whether the normal force may pull; with auto, only a routine's may", \
   FOR_ALL_IF("law=power|hunt_crossley|user")}, \
  {CONTACT_CHOICE(T, friction_law), "stick", "smooth|stick", \
   .doc = "Friction that follows the speed of slip, or a spring that holds", \
   FOR_ALL_IF("law=power|hunt_crossley")}, \
  {CONTACT_REAL(T, static_friction, "1"), NULL, "[0, inf)", \
   .doc = "Coefficient of static friction; by default dynamic_friction, or 0", IF_BUILT_IN_LAW}, \
  {CONTACT_REAL(T, dynamic_friction, "1"), NULL, "[0, inf)", \
   .doc = "Coefficient of sliding friction; by default static_friction, or 0", IF_BUILT_IN_LAW}, \
  {CONTACT_REAL(T, rolling_friction, "1"), "0", "[0, inf)", \
   .doc = "Torque against rolling, over normal force times radius"}, \
  {CONTACT_REAL(T, spinning_friction, "1"), NULL, "[0, inf)", \
   .doc = "Torque against spin about the normal, over normal force times radius; by default " \
          "rolling_friction"}, \
  {CONTACT_REAL(T, static_speed, "m s-1"), NULL, "(0, inf)", \
   .doc = "Slip at which smooth friction reaches its static value", \
   FOR_ALL_IF("friction_law=smooth or law=user")}, \
  {CONTACT_REAL(T, dynamic_speed, "m s-1"), NULL, "(0, inf)", \
   .doc = "Slip at which smooth friction reaches its dynamic value", \
   FOR_ALL_IF("friction_law=smooth")}, \
  {CONTACT_REAL(T, tangential_stiffness, "1"), NULL, "(0, inf)", \
   .doc = "Rate of the tangential spring over overlap^(M1 - 1), in N / m^stiffness_exponent; " \
          "by default Mindlin's", \
   .used_when = "friction_law=stick"}, \
  {MEMBER_IN(T, contact, routine), PARAM_FILE, SCALAR, "1", \
   .doc = "Source or library with contact_force", \
   FOR_ALL_IF("law=user"), .load = routine_load, .companion = routine_companion}, \
  {CONTACT_CHOICE(T, pen_sign), "negative", "negative|positive", \
   .doc = "Sign of the routine's pen in overlap", FOR_ALL_IF("law=user")}, \
  CONTACT_UPARS(T, 1, 2, 3, 4, 5), CONTACT_UPARS(T, 6, 7, 8, 9, 10), \
  CONTACT_UPARS(T, 11, 12, 13, 14, 15), CONTACT_UPARS(T, 16, 17, 18, 19, 20), \
  CONTACT_UPARS(T, 21, 22, 23, 24, 25), CONTACT_UPARS(T, 26, 27, 28, 29, 30)
// clang-format on
