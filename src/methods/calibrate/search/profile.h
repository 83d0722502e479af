// Where one end of an unknown's interval lies if the model is not linear: the distance at which
// chi-square has risen enough, with the other unknowns fitted again.
#pragma once

#include "methods/calibrate/search/levenberg_marquardt.h"

#define PROFILE_FAIR 0.8 // A first point of at least this height is kept as the end.

typedef struct {
  double distance; // The distance of the unknown from its estimate.
  double height;   // The root of the rise in chi-square, over the root of the rise that is sought.
  const double *x;
} Waypoint;

typedef struct {
  const Fit *fit;
  const double *best; // The estimates.
  double least, rise; // Chi-square at the estimates, and its rise from there to the interval's end.
  size_t unknown;
  Trials trials;

  // These two are the result.
  double distance; // It is no less than the distance of the first point.
  bool is_open;    // Whether no end was found within the range.

  Fit others;
  Descent descent;
  Waypoint before, inside, outside; // `outside` has no `x` until a point lies beyond the end.
  double *x;
  size_t visits;
  Arena *arena;
} Profile;

size_t profile_most_trials(size_t p);

// The caller sets the members up to `unknown`. Every sigma of the fit must be stated.
void profile_start(Profile *profile, const double *first, Arena *arena);
void profile_tell(Profile *profile, const double *const *responses, Arena *scratch);
