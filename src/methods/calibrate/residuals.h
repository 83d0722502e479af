// Runs the cases of a trial point of the unknowns, and finds the model's counterpart of each
// measurement. Those values together are the point's response.
#pragma once

#include "engine/case/fields.h"
#include "engine/resume/evaluator.h"
#include "methods/calibrate/calibration.h"

typedef struct {
  const double *varied; // As calibration_values gives them.
  bool is_tight, is_checked;

  gambol_status status;
  double *response; // A value per measurement, and room for the rest of an Objective's response.
  double common[COMMON_FIELDS]; // The steps, seconds and so on of all its cases together.
  // The reason of its failure, or else that of the case with the largest difference.
  const char *reason;
  double difference; // The largest difference that the checks of its cases have found.
} TrialPoint;

// With a model, each setup is a case. Formulas are worked out here, as a sweep's are in the gather,
// so they need only one case, which marks the point as reached.
static inline size_t count_cases_per_point(const Study *study) {
  return study->has_model ? calibration_of(study)->nfitted_setups : 1;
}

// The first evaluates the fitted experiments, and the second the held-out ones. All that the points
// get is in `arena`. Both return false if any point is pending.
bool evaluate_points(Evaluator *evaluator, TrialPoint *points, size_t count, Arena *arena);
bool evaluate_held_out(Evaluator *evaluator, TrialPoint *points, size_t count, Arena *arena);
