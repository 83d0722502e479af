// What one fit has found, in the same form for least squares and for a posterior. Whatever a method
// does not give is NaN.
#pragma once

#include "methods/calibrate/multistart.h"

typedef enum {
  FIGURE_ESTIMATE,
  FIGURE_STANDARD_ERROR,
  FIGURE_LOWER,
  FIGURE_UPPER,
  FIGURE_AT_BOUND,
  FIGURE_IDENTIFIABLE,
  NFIGURES
} ParameterFigure;

// How a posterior was sampled, and what its draws hold besides the parameters.
typedef struct {
  bool is_converged;
  double log_evidence, effective, cases, rounds;
  // The factor by which the residuals show it to be too narrow; 1 if they are as assumed.
  double too_narrow;
  double *log_densities; // The log density of each draw, in the normal scores of the priors.
  double *scales;        // [draws][groups]: the sigmas that are not stated.
  double *responses;     // [draws][fitted values]; NULL if they are too many to keep.
} PosteriorDraws;

typedef struct {
  double *figures[NFIGURES]; // Each has a value per parameter, in that parameter's units.
  double *correlation;
  double *draws;                     // [draws][draw_width]
  double *fitted, *sigma, *bands[2]; // These have a value for each measurement.
  double freedom, reduced_chi_square;
  double held_out_error, held_out_coverage;
  PosteriorDraws posterior;
  const char *warnings, *notes; // Each has a line. A note tells of what may be mere chance.
  const char *codes;            // The code of each warning, line for line.
} Conclusion;

// A calibration, from its starts to what it has found.
typedef struct {
  Multistart starts;
  Conclusion *conclusions; // There is one for each fit.
  size_t ndraws;
} FitInference;

// An inquiry holds all that is needed to work out the conclusion of one fit.
typedef struct {
  const Multistart *starts;
  const Calibration *cal;
  Evaluator *evaluator;
  size_t fit, ndraws;
  BestFit *verdict;
  Conclusion *found;
  FILE *warnings, *codes, *notes;
  bool is_tight; // Whether its cases are solved at the tighter tolerance.
  Arena *arena;  // The conclusion lives in it.
} Inquiry;

Conclusion conclusion_create(const Calibration *cal, size_t ndraws, Arena *arena);

// Adds a line to the fit's warnings, and one to their codes.
PRINTF_LIKE(3) void inquiry_warn(const Inquiry *inquiry, WarningCode code, const char *format, ...);

// A key for random numbers that depends only on the seed and their purpose, so that a fit keeps its
// cases when a list grows.
uint64_t inquiry_key(const Inquiry *inquiry, const char *purpose);

typedef struct {
  double value, weight;
} WeightedValue;

// Sets a parameter's mean, standard deviation and central 95% from a sample, which it sorts.
// Returns the median.
double describe_sample(Conclusion *conclusion, size_t parameter, WeightedValue *sample,
                       size_t count);
// Sets the correlations of the parameters from `first` on with all others, from the draws.
void correlate_draws(const Inquiry *inquiry, size_t first);
// Blanks the parameters that the fit's choices leave unused.
void forget_unused(const Inquiry *inquiry);
