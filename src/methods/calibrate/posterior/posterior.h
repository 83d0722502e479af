// Samples the posterior of one fit, and works out its estimates, draws and bands.
#pragma once

#include "methods/calibrate/conclusion.h"
#include "methods/calibrate/posterior/modes.h"

// The fit must have a best start. Returns false if a case is pending.
bool conclude_posterior(Inquiry *inquiry, const ModeSurvey *survey);

// The most points whose responses are held at once.
static inline size_t posterior_batch_size(const Fit *fit) {
  return (size_t)fmax(16, 1.6e7 / (double)fit->width);
}

// Whether the result holds a value for each draw and measurement.
static inline bool posterior_keeps_responses(const Study *study) {
  const Calibration *cal = study->plan;
  return (double)study_count_lists(study) * cal->draws * (double)cal->nfitted <= 2e7;
}

// The number of points in each round of sampling.
static inline size_t posterior_round_size(const Calibration *cal) {
  return (size_t)fmax(fmax(cal->draws / 2.0, 250), 50 * (double)cal->nunknowns);
}
