// Finds the modes of a posterior, from which its sampling begins.
#pragma once

#include "methods/calibrate/multistart.h"
#include "methods/calibrate/posterior/mixture.h"

typedef struct {
  Mixture proposal;      // Its first component is the highest mode.
  size_t points, rounds; // What the search has cost, the starts included.
  double *ends;          // [nends][d]: where the descents have ended.
  size_t nends;
} ModeSurvey;

// Goes on from the starts of a fit with more of its own, for as long as modes may be missing. The
// fit's best start moves to the highest. It has none afterwards if all failed, or if a case is
// pending.
ModeSurvey survey_modes(Multistart *starts, Evaluator *evaluator, size_t fit, Arena *arena);
