// What the searches of a calibration minimise, and the coordinates that they move in.
//
// Those of least squares are the unknowns, or their logarithms. Those of a posterior are the normal
// scores of the priors, so that every prior is the standard normal distribution. It is then one
// more residual for each unknown, with the observed value 0 and the sigma 1.
#pragma once

#include "methods/calibrate/residuals.h"
#include "methods/calibrate/search/fit.h"

typedef struct {
  const Study *study;
  Fit data; // It describes the fitted values, but its arrays go on with the held-out ones.
  // The same with a residual for each prior, if there are any. A response then ends with the
  // COMMON_FIELDS.
  Fit fit;
  bool has_prior;
  bool *is_used;     // [fits][p]
  bool holds_unused; // Whether the unknowns that a fit does not use stay put, and so cost no cases.
} Objective;

// A run that `is_former` must ask for the points that release 0.1.0 stored.
Objective objective_create(const Study *study, bool is_former, Arena *arena);

// These convert between an unknown's value and its coordinate. The value stays within the range,
// and meets its ends exactly.
double unknown_value(const Objective *objective, size_t unknown, double x);
double unknown_coordinate(const Objective *objective, size_t unknown, double value);

static inline bool fit_uses(const Objective *o, size_t fit, size_t unknown) {
  return o->is_used[fit * o->fit.p + unknown];
}

// Sets up a point for each trial of a fit.
void objective_place(const Objective *objective, size_t fit, const Trials *trials,
                     TrialPoint *points, Arena *arena);
// Gives the responses of those points, with NULL for each that has failed. They must have been
// evaluated, and none may be pending.
const double **objective_responses(const Objective *objective, const Trials *trials,
                                   TrialPoint *points, Arena *arena);
// Places the points, evaluates them and gives their responses; or NULL if a point is pending.
// Unless `evaluated` is NULL, it gets the points.
const double **objective_evaluate(const Objective *objective, Evaluator *evaluator, size_t fit,
                                  const Trials *trials, TrialPoint **evaluated, Arena *arena);

// Whether the size of a quantity cannot be compared with that of others. Formulas and commands
// state no units, and pure numbers have no common size.
bool has_unknown_scale(const Quantity *quantity);
