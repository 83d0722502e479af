// The appraisal of a least-squares minimum finds its standard errors and intervals, and which
// unknowns the data cannot identify. It takes a few rounds of cases of its own.
#pragma once

#include "methods/calibrate/search/noise.h"
#include "methods/calibrate/search/profile.h"

// Why the data do not fix an unknown.
enum {
  DOUBT_NO_EFFECT = 1, // It has no effect that the finite differences can see.
  DOUBT_NOISY = 2,     // Its derivative is lost in noise or roughness.
  DOUBT_FAILS = 4,     // Cases fail on every side of it.
  DOUBT_COMBINED = 8,  // Other unknowns can make up for it.
  DOUBT_WIDE = 16,     // Its interval is wider than its range.
  DOUBT_FLAT = 32,     // Chi-square hardly rises, right to an end of its range.
  DOUBT_RIVAL = 64,    // Another start fits as well, far outside its interval.
  DOUBT_DECADES = 128, // Its interval spans more than two decades.
};

// The uncertainty of one unknown, in the coordinates of the search.
typedef struct {
  double error;   // The standard error, which is infinite if the data say nothing.
  double ends[2]; // The ends of its 95% interval.
  unsigned doubts;
  bool is_rough;  // Whether its derivative is uncertain by more than a tenth.
  bool is_skewed; // Whether its interval reaches twice as far as its error implies.
} Judgement;

// A column of the Jacobian.
typedef struct {
  double *values, defect; // `defect` is the weighted norm of the values' error.
  double step, noise;     // The step of the differences, and the response's noise in them.
  // It is 1 if a longer step was better in the last round, and -1 if a shorter one was.
  double trend;
} Slope;

typedef struct Purpose Purpose;

typedef struct {
  Fit fit; // Its noise is that of the tolerance in use.
  const Descent *best;
  Trials trials;
  size_t rounds; // The rounds that have been run at that tolerance.
  enum { APPRAISAL_DIFFERENCING, APPRAISAL_PROBING, APPRAISAL_PROFILING } phase;
  bool is_tight;

  Judgement *unknowns;
  double *correlation;
  double quantile;    // A 95% interval reaches so many standard errors to each side.
  double *directions; // [ndirections][p]: the response does not change along these.
  size_t ndirections;
  bool is_blurred; // Whether better derivatives might show a change along one of those.

  double freedom; // The degrees of freedom.
  double *sigmas; // The sigma of each value, as stated or as estimated from the residuals.
  // It counts the values that have a stated sigma, and is NaN without any.
  double reduced_chi_square;
  double widening; // The factor that widens those sigmas if the residuals exceed them; else 1.
  double fall;     // How much lower chi-square still is at a nearby point.
  NoiseFindings noise;
  double solver_shift; // The most that a tighter solve moves an estimate, in standard errors.

  double *centre;    // The best point's response, at the tolerance in use.
  double *weights;   // The inverses of the widened sigmas.
  Slope *slopes;     // There is one for each unknown.
  Purpose *purposes; // What each trial point is for.
  // The covariance is [p][p]. The gain is [p][n], and maps a change of the data to one of the
  // unknowns.
  double *covariance, *gain;
  Profile *profiles;
  size_t nprofiles;
  Arena *arena;
} Appraisal;

void appraisal_start(Appraisal *appraisal, const Descent *best, Arena *arena);
void appraisal_tell(Appraisal *appraisal, const double *const *responses, Arena *scratch);

// Call this once the appraisal has finished. Returns whether another start reached the same
// chi-square. If that start fits as well at a far different point, the intervals grow to hold it.
bool appraisal_compare(Appraisal *appraisal, const Descent *other);
