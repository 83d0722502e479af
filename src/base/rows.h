// Macros that start the rows of a table of parameters or signals. A row is named after a member of
// a struct, so that the name is written once. Define ROW_STRUCT as that struct before the table:
//
//   #define ROW_STRUCT BallParams
//   const Param ball_params[] = {{REAL(mass), "kg", "1", POSITIVE, .doc = "Mass"}, {0}};
#pragma once

#include "base/model.h"

// clang-format off
// The name and place of a member of any struct, or of a struct within it.
#define MEMBER_OF(Struct, member) #member, offsetof(Struct, member)
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member cannot be put in them.
#define MEMBER_IN(Struct, part, member) #member, offsetof(Struct, part.member)
#define SIGNAL_OF(Struct, member) MEMBER_OF(Struct, member) / sizeof(double)
// clang-format on

#define MEMBER(member) MEMBER_OF(ROW_STRUCT, member)
#define SIGNAL(member) SIGNAL_OF(ROW_STRUCT, member)

// The units come next.
#define REAL(member) MEMBER(member), PARAM_REAL, SCALAR
#define REAL_VECTOR(member) MEMBER(member), PARAM_REAL, VECTOR
#define REAL_MATRIX(member) MEMBER(member), PARAM_REAL, MATRIX
// These have no units, so the default comes next.
#define INTEGER(member) MEMBER(member), PARAM_INTEGER, SCALAR, "1"
#define CHOICE(member) MEMBER(member), PARAM_CHOICE, SCALAR, "1"

// This ends the row of a parameter that may be driven. The struct needs a `const Drive *` that is
// named after the member, such as `gravity_drive`. `kind` is LOAD, FEEDBACK or MOTION.
#define DRIVEN_OF(Struct, member, kind)                                                            \
  .driven = DRIVEN_##kind, .drive_offset = offsetof(Struct, member##_drive)
#define DRIVEN(member, kind) DRIVEN_OF(ROW_STRUCT, member, kind)

#define POSITIVE "(0, inf)"
#define NOT_NEGATIVE "[0, inf)"
