// Takes every start of a calibration as far as the evaluator lets it. The starts advance in step,
// in waves that bound the memory, so each round is a batch whose size does not depend on the ranks.
#pragma once

#include "methods/calibrate/objective.h"
#include "methods/calibrate/search/appraisal.h"
#include "methods/calibrate/search/evolution.h"

#include <math.h>

// The search from one start, for one value of each list. Starts are numbered as a sweep's cases
// are.
typedef struct {
  gambol_status status; // It is step_limit if the search did not converge.
  Evolution evolution;
  Descent descent;              // Its cost is finite once the search has a point.
  bool is_waiting;              // Whether it waits for a case that is not stored.
  double common[COMMON_FIELDS]; // The steps, seconds and so on of the cases at its point.
  double chi_square;            // At its point, under the common weights; NaN if it has no point.
  bool is_checked;              // Whether `verify` has checked the cases at its point.
  double difference;            // The largest difference that the check found.
  const char *doubt;            // Why one of those cases is unconverged; NULL if none is.

  size_t evaluations, failures;
  double seconds;
  gambol_status failure; // The first failure, whose reason and time follow.
  const char *reason;
  double failure_time;
} FitStart;

// The best start of one fit, and its errors.
typedef struct {
  FitStart *best;      // It is NULL if all starts failed, or while any is pending.
  Appraisal appraisal; // Least squares fills this in, if the best start is ok.
  size_t agreeing;     // How many starts reached the best chi-square, the best one included.
} BestFit;

typedef struct {
  const Study *study;
  Objective objective;
  FitStart *searches;
  BestFit *verdicts;
  size_t rounds;
  const Descent *lowest; // The descent with the lowest cost in all fits; NULL if none has a point.
  double *weights;       // The common weights, which put every chi-square on one scale.
  bool is_checked;       // Whether `verify` is on.
} Multistart;

// These come in turn. The first finds each fit's best start. The second, which is for least
// squares, finds its errors. The third compares the starts and checks their cases.
void multistart_search(Evaluator *evaluator, Arena *arena, Multistart *multistart);
void multistart_appraise(Evaluator *evaluator, Arena *arena, Multistart *multistart);
void multistart_finish(Evaluator *evaluator, Arena *arena, Multistart *multistart);

static inline bool search_has_point(const FitStart *search) {
  return search->descent.fit && isfinite(search->descent.cost);
}

static inline bool is_appraised(const BestFit *fit) {
  return fit->best && fit->best->status == GAMBOL_STATUS_OK && fit->appraisal.best;
}

// Marks a fit as waiting for a case, by making its best start pending.
static inline void put_off(BestFit *fit) {
  fit->best->status = GAMBOL_STATUS_PENDING;
  fit->best = NULL;
}
