// A descent: least squares within bounds from one start, by the method of Levenberg and Marquardt.
#pragma once

#include "methods/calibrate/search/fit.h"

typedef enum { DESCENT_RUNNING, DESCENT_CONVERGED, DESCENT_EXHAUSTED, DESCENT_FAILED } DescentState;

typedef struct {
  const Fit *fit;
  Trials trials;
  DescentState state; // A descent fails only if its first point does.
  size_t rounds;
  size_t round_of_stride; // The latest round that made real progress.
  double cost_at_stride;

  // The best point so far.
  double *x, *response, cost;
  double *reach; // For each unknown, as fit_scale explains.
  // For each unknown, the factor that lengthens a difference step which was lost in noise.
  double *stretch;
  // Whether its latest difference was lost in noise, though its range has room for a longer step.
  bool *is_lost;

  // |J s + r| near x, less a constant, is |R s + q|.
  double *r, *q, chi_square, signal, condition;
  double *lengths; // For each unknown, the unit of the trust region.
  double radius;
  bool is_central;

  // The trials hold a new point, or differences, or both.
  bool has_point, has_differences, is_last;
  double *candidate, step_length;
  // The predicted fall in chi-square. At the end, it is what a full step would still promise.
  double predicted;
  bool *is_pressed; // Whether the latest step that was taken pressed each unknown against a bound.
  bool *presses;    // Whether the candidate step does so.
} Descent;

void descent_start(Descent *descent, const Fit *fit, const double *x, Arena *arena);
void descent_tell(Descent *descent, const double *const *responses, Arena *scratch);
