// Checks a solved case by solving it again, at other tolerances, until two solves agree; and
// then, if it has finite elements, on finer meshes.
#pragma once

#include "engine/case/mesh_check.h"
#include "solver/comparison.h"

// How a case is checked. One that is holding its tolerance is stored as it was first solved, since
// a difference quotient needs its neighbours at one tolerance.
typedef enum { CHECK_NONE, CHECK_TIGHTENING, CHECK_HOLDING } CheckKind;

// The tolerances that a case may still be solved at, as ratios of one to the next.
typedef struct {
  double looser; // 0 if there is no looser solve.
  double tighter;
  int most_tighter;
} Ladder;

typedef struct {
  double *values; // The values of the check, as fields.h lists them; NULL until it has begun.
  Ladder ladder;
  unsigned nsolves;
  size_t spare; // The arena that does not hold the solve that is kept.
  Comparison comparison;
  double compared[2]; // The tolerances of its two solves.
  bool is_refining;   // Whether the tolerances are done with.
} Verification;

// The first takes `runner->latest`, which has succeeded, and the second each further solve. Both
// return true if they have begun another. Otherwise the check is complete, and `runner->latest` is
// the solve to be stored, whose status may now be `unconverged`.
bool verify_begin(Runner *runner);
bool verify_continue(Runner *runner, const Attempt *other);
